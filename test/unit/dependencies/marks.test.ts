import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { placeMarks } from '../../../src/intel/dependencies/marks';
import { tempFolder } from '../../support/temp';
import { NPM_LOCKFILES, PACKAGE_JSON, SAMPLES } from './samples';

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
    };
  });
  const request = {
    files: [path.join(folder, shown)],
    packages,
    texts: new Map(),
    withPartners: false,
    withUnchecked: false,
  };
  const [{ marks }] = await placeMarks(request);
  const lines = fs.readFileSync(request.files[0], 'utf8').split('\n');
  return marks.map((mark) => {
    const { place, text } = mark.fix?.edit ?? {};
    const line = lines[place?.line];
    const edited =
      place && line.slice(0, place.character) + text + line.slice(place.character + place.text.length);
    return { ...mark, edited: edited?.trim(), ways: mark.hits.map((hit) => hit.path.join(' > ')) };
  });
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
        inManifest.map(({ place, ways, edited }) => [place.text, ways, edited]),
        [
          ['web', ['web 4.1.0 > qs 6.7.0'], undefined],
          ['old', [''], '"old": "npm:@acme/util@~1.0.5",'],
        ],
      );
      const [inLockfile] = await marksOf(files, file, file, findings[0]);
      assert.deepEqual(
        [inLockfile.ways, inLockfile.fix.version, inLockfile.edited],
        [['web 4.1.0 > qs 6.7.0'], '6.7.3', undefined],
      );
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

  const FIXES = [
    [
      ['pyproject', 'uv'],
      ['web-kit', '2.0.0', '2.0.3'],
      '"Web_Kit[tls]>=2.0.3; python_version < \\"3.13\\"",',
      'uv sync',
    ],
    [
      ['pyproject'],
      ['caret', '2.1.0', '2.4'],
      'caret = { version = "^2.4", extras = ["x"] }',
      'pip install .',
    ],
    [['requirements'], ['bare', '1.0', '1.1'], 'bare>=1.1', 'pip install -r requirements-dev.txt'],
    [
      ['Go'],
      ['example.org/new', '1.1.0', '1.1.2'],
      'example.org/old => example.org/new v1.1.2',
      'go mod tidy',
    ],
    [['Cargo.toml', 'Cargo.lock'], ['web', '4.1.0', '4.1.6', '4.1.2'], 'web = "4.1.6"', 'cargo check'],
    [['Maven'], ['org.x:json', '2.9.1', '2.9.10'], '<base>2.9.10</base>', 'mvn verify'],
    [['Pipfile', 'Pipfile.lock'], ['web-kit', '2.0.0', '2.0.3'], 'version = ">=2.0.3"', 'pipenv install'],
    [['Gemfile', 'Bundler'], ['markup', '1.13.0', '1.13.4'], `'~> 1.13.4', ">= 1.13.4",`, 'bundle install'],
    [['composer.json', 'Composer'], ['acme/http', 'v6.3.3', '6.5.8'], '"^6.5.8"', 'composer update'],
    [['pnpm catalogs', 'pnpm 9'], ['web', '4.1.0', '4.2.0'], 'web: ^4.2.0', 'pnpm install'],
    [['workflow'], ['acme/checkout', '4.1.1', '4.2.0'], 'acme/checkout@v4.2.0', ''],
  ];
  for (const [titles, finding, expected, install] of FIXES) {
    const [manifest, lockfile = manifest] = titles.map((title) => SAMPLES[title].file);
    it(`raise ${finding[0]} in ${manifest}`, async () => {
      const [mark] = await marksOf(filesOf(...titles), manifest, lockfile, finding);
      assert.ok(mark.edited.includes(expected), mark.edited);
      assert.equal(mark.install, install);
    });
  }

  it('say when a fix is a major step, leaves a finding, or has been made', async () => {
    const fixOf = async (pin) =>
      (
        await marksOf({ 'requirements.txt': `web==${pin}` }, 'requirements.txt', 'requirements.txt', [
          'web',
          '1.0',
          '2.1',
          null,
        ])
      )[0].fix;
    const [before, between, after] = [await fixOf('1.0'), await fixOf('2.0'), await fixOf('2.2')];
    assert.deepEqual([before.isMajor, before.unfixed, before.isRaised], [true, 1, false]);
    assert.deepEqual([between.isMajor, between.edit.text], [false, '==2.1']);
    assert.deepEqual([after.isRaised, after.edit], [true, undefined]);
  });
});
