import assert from 'node:assert/strict';

import path from 'node:path';
import { placeMarks } from '../../../src/inventory/marks';
import { ParsedFiles } from '../../../src/inventory/parsedFiles';
import { EMPTY_INVENTORY } from '../../../src/model/inventory';
import { tempFolder } from '../../support/temp';
import { NPM_LOCKFILES, PACKAGE_JSON, SAMPLES } from '../ecosystems/samples';

const filesOf = (...titles) =>
  Object.fromEntries(titles.map((title) => [SAMPLES[title].file, SAMPLES[title].text]));

/** The marks in `shown` for findings in `scanned`, each `[name, version, fix]`. */
async function marksOf(files, shown, scanned, ...findings) {
  const folder = tempFolder(files);
  const packages = findings.map(([name, version, ...fixes], index) => {
    return {
      index,
      file: path.join(folder, scanned),
      name,
      version,
      fixes: fixes.map((fix) => (fix ? [fix] : [])),
      urgent: 0,
    };
  });
  const request = {
    files: [path.join(folder, shown)],
    packages,
    texts: new Map(),
    withPartners: false,
    withUnchecked: false,
  };
  const [{ marks }] = await placeMarks(
    { parsedFiles: new ParsedFiles([folder]), inventory: EMPTY_INVENTORY },
    request,
  );
  return marks.map((mark) => ({ ...mark, ways: mark.hits.map((hit) => hit.path.join(' > ')) }));
}

describe('marks', () => {
  for (const [title, { file, text }] of Object.entries(NPM_LOCKFILES)) {
    it(`lead from a direct dependency to a transitive finding with ${title}`, async () => {
      const files = { 'package.json': PACKAGE_JSON, [file]: text };
      const findings = [
        ['qs', '6.7.0', '6.7.3'],
        ['@acme/util', '1.0.2', '1.0.5'],
      ];
      const inManifest = await marksOf(files, 'package.json', file, ...findings);
      assert.deepEqual(
        inManifest.map(({ place, ways, fix }) => [place.text, ways, fix?.version]),
        [
          ['web', ['web 4.1.0 > qs 6.7.0'], undefined],
          ['old', [''], '1.0.5'],
        ],
      );
      const [inLockfile] = await marksOf(files, file, file, findings[0]);
      assert.deepEqual([inLockfile.ways, inLockfile.fix.version], [['web 4.1.0 > qs 6.7.0'], '6.7.3']);
    });
  }

  it("follow a range that Yarn's resolutions override", async () => {
    const text = SAMPLES['Yarn Berry'].text.replace(', qs@npm:~6.7', '');
    const files = { 'package.json': PACKAGE_JSON, 'yarn.lock': text };
    const [mark] = await marksOf(files, 'package.json', 'yarn.lock', ['qs', '6.7.0']);
    assert.deepEqual(mark.ways, ['web 4.1.0 > qs 6.7.0']);
  });

  it('tell two versions of a crate apart', async () => {
    const marks = await marksOf(filesOf('Cargo.toml', 'Cargo.lock'), 'Cargo.toml', 'Cargo.lock', [
      'time',
      '0.1.40',
      '0.2.23',
    ]);
    assert.deepEqual(
      marks.map(({ name, ways }) => [name, ways]),
      [['web', ['web 4.1.0 > time 0.1.40']]],
    );
  });

  it("reach a workspace's member, and no other manifest below the lockfile", async () => {
    const manifest = '{"dependencies": {"qs": "^6.7.0"}}';
    const packages = { 'apps/a': JSON.parse(manifest), 'node_modules/qs': { version: '6.7.0' } };
    const files = {
      'package-lock.json': JSON.stringify({ packages }),
      'apps/a/package.json': manifest,
      'demo/package.json': manifest,
    };
    const count = async (shown) => (await marksOf(files, shown, 'package-lock.json', ['qs', '6.7.0'])).length;
    assert.deepEqual([await count('apps/a/package.json'), await count('demo/package.json')], [1, 0]);
  });

  it("stay on a Yarn member's range that was upgraded past the locked version", async () => {
    const files = {
      'package.json': '{"workspaces": {"packages": ["./apps/*/", "!apps/demo"]}}',
      'apps/a/package.json': '{"dependencies": {"qs": "^6.8.1"}}',
      'apps/demo/package.json': '{"dependencies": {"qs": "^6.8.1"}}',
      'yarn.lock': 'qs@^6.7.0:\n  version "6.7.0"\n',
    };
    const requested = async (shown) =>
      (await marksOf(files, shown, 'yarn.lock', ['qs', '6.7.0', '6.8.1'])).map(({ fix }) => fix.requested);
    assert.deepEqual(await requested('apps/a/package.json'), ['6.8.1']);
    assert.deepEqual(await requested('apps/demo/package.json'), []);
  });

  it('say when a fix leaves a finding, or has been asked for', async () => {
    const fixOf = async (pin) =>
      (
        await marksOf({ 'requirements.txt': `web==${pin}` }, 'requirements.txt', 'requirements.txt', [
          'web',
          '1.0',
          '2.1',
          null,
        ])
      )[0].fix;
    assert.deepEqual(await fixOf('2.0'), { version: '2.1', unfixed: 1, requested: undefined });
    assert.equal((await fixOf('2.2')).requested, '2.2');
  });
});
