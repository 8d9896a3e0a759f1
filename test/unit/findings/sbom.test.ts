import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { runCli } from '../../support/cli';
import { assertValidSbom } from '../../support/cycloneDx';
import { IDS, startFeedServer } from '../../support/feedServer';
import { tempFolder } from '../../support/temp';

const manifest = { name: 'shop', dependencies: { web: '^1.0.0' }, devDependencies: { lint: '^2.0.0' } };
const FILES = {
  'package.json': JSON.stringify(manifest),
  'package-lock.json': JSON.stringify({
    lockfileVersion: 3,
    packages: {
      '': manifest,
      'node_modules/web': { version: '1.0.0', dependencies: { widget: '1.0.0' } },
      'node_modules/widget': {
        version: '1.0.0',
        integrity: `sha512-${Buffer.alloc(64, 1).toString('base64')}`,
      },
      'node_modules/lint': { version: '2.0.0', dev: true },
    },
  }),
};

describe('the files that a scan writes', () => {
  let feeds;
  before(async () => {
    feeds = await startFeedServer();
    for (const [name, id, record] of [
      ['widget|1.0.0', 'GHSA-aaaa-bbbb-cccc', { aliases: [IDS.likely] }],
      [
        'web|1.0.0',
        'GHSA-dddd-bbbb-cccc',
        {
          aliases: [IDS.unlikely],
          summary: undefined,
          details: 'Runs any command. More text.',
          severity: [{ type: 'CVSS_V3', score: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H' }],
        },
      ],
      [
        'lint|2.0.0',
        'RUSTSEC-2030-0001',
        {
          affected: [
            {
              package: { ecosystem: 'npm', name: 'lint' },
              database_specific: { informational: 'unmaintained' },
            },
          ],
        },
      ],
    ] as const) {
      feeds.data.matches[`npm|${name}`] = [id];
      feeds.data.advisories[id] = record;
    }
  });
  after(() => feeds.close());

  const run = (cwd: string, ...args: string[]) => runCli(args, { cwd, mirror: feeds.url });

  it('an SBOM has the graph, the scope and the hashes, and needs no network', async () => {
    const before = feeds.requests.length;
    const { stdout, status } = await run(tempFolder(FILES), 'sbom');
    assert.deepEqual([status, feeds.requests.length], [0, before]);
    await assertValidSbom(stdout);
    const { metadata, components, dependencies, compositions } = JSON.parse(stdout);
    assert.equal(metadata.component.name, 'shop');
    assert.deepEqual(
      components.map(({ purl, scope, hashes }) => [purl, scope, hashes]),
      [
        ['pkg:npm/lint@2.0.0', 'excluded', undefined],
        ['pkg:npm/web@1.0.0', 'required', undefined],
        ['pkg:npm/widget@1.0.0', 'required', [{ alg: 'SHA-512', content: '01'.repeat(64) }]],
      ],
    );
    assert.deepEqual(
      dependencies.map(({ dependsOn }) => dependsOn),
      [[], ['pkg:npm/widget@1.0.0'], [], ['pkg:npm/lint@2.0.0', 'pkg:npm/web@1.0.0']],
    );
    assert.equal(compositions[0].aggregate, 'complete');
  });

  it('an SBOM says which projects are not complete, and leaves out an earlier one', async () => {
    const cwd = tempFolder({ ...FILES, 'a/package.json': FILES['package.json'], 'b/yarn.lock': '\0' });
    const first = (await run(cwd, 'sbom')).stdout;
    await assertValidSbom(first);
    const { components, compositions } = JSON.parse(first);
    assert.deepEqual(
      compositions.map(({ aggregate }) => aggregate),
      ['incomplete', 'unknown', 'complete'],
    );
    fs.writeFileSync(path.join(cwd, 'sbom.cdx.json'), first);
    assert.deepEqual(JSON.parse((await run(cwd, 'sbom')).stdout).components, components);
  });

  it('--vex calls a finding not affected only with an OpenVEX statement', async () => {
    const statement = {
      vulnerability: { name: IDS.unlikely },
      products: [{ '@id': 'pkg:npm/web@1.0.0' }],
      status: 'not_affected',
      justification: 'vulnerable_code_not_in_execute_path',
    };
    const cwd = tempFolder({
      ...FILES,
      'osv-scanner.toml': `[[IgnoredVulns]]\nid = "${IDS.likely}"\nreason = "Internal only"\n`,
      'shop.openvex.json': JSON.stringify({
        '@context': 'https://openvex.dev/ns/v0.2.0',
        statements: [statement],
      }),
    });
    const { stdout } = await run(cwd, 'sbom', '--vex');
    await assertValidSbom(stdout);
    const byRef = Object.fromEntries(
      JSON.parse(stdout).vulnerabilities.map(({ affects, analysis }) => [affects[0].ref, analysis]),
    );
    assert.equal(byRef['pkg:npm/lint@2.0.0'], undefined);
    const [accepted, cleared] = [byRef['pkg:npm/widget@1.0.0'], byRef['pkg:npm/web@1.0.0']];
    assert.deepEqual(
      [accepted.state, cleared.state, cleared.justification],
      ['exploitable', 'not_affected', 'code_not_reachable'],
    );
    assert.match(accepted.detail, /Internal only/);
  });

  it('--vex takes the state from the statement that counts', async () => {
    const states = async (statement: object, files = {}) => {
      const statements = [{ vulnerability: { name: IDS.unlikely }, ...statement }];
      const document = JSON.stringify({ '@context': 'https://openvex.dev/ns/v0.2.0', statements });
      const { stdout } = await run(
        tempFolder({ ...FILES, 'openvex.json': document, ...files }),
        'sbom',
        '--vex',
      );
      await assertValidSbom(stdout);
      return JSON.parse(stdout).vulnerabilities.flatMap(({ analysis }) => analysis?.state ?? []);
    };
    assert.deepEqual(await states({ status: 'not_affected', impact_statement: 'Unused' }), ['not_affected']);
    assert.deepEqual(await states({ status: 'fixed' }), ['resolved']);
    const misspelled = { status: 'not_affected', justification: 'component_not_present', product: [] };
    assert.deepEqual(await states(misspelled, { '.trivyignore': IDS.unlikely }), ['exploitable']);
  });

  it('a check does not read back our SBOM or our JSON, unless the project is not there', async () => {
    const cwd = tempFolder(FILES);
    const sbom = (await run(cwd, 'sbom', '--vex')).stdout;
    const { stdout } = await run(cwd, 'check', '--json', '--output', 'osv.json');
    fs.writeFileSync(path.join(cwd, 'bom.cdx.json'), sbom);
    const again = await run(cwd, 'check', '--json');
    assert.equal(again.stdout, stdout);
    assert.match(again.stderr, /bom.cdx.json, osv.json: Skipped. CVE Lens wrote it/);
    const elsewhere = tempFolder({ 'bom.cdx.json': sbom, 'requirements.txt': 'six==1.16.0' });
    assert.equal((await run(elsewhere, 'check')).status, 1);
  });

  it('--output does not replace an input', async () => {
    const files = { ...FILES, '.cve-lens.json': '{}', 'scan.json': '[]' };
    const cwd = tempFolder(files);
    for (const [file, text] of Object.entries(files)) {
      const { status, stderr } = await run(cwd, 'check', '.', 'scan.json', '--output', file);
      assert.match(stderr, /It is an input/);
      assert.deepEqual([status, fs.readFileSync(path.join(cwd, file), 'utf8')], [2, text]);
    }
  });

  it('--output writes each format as it is printed, and does not read it back', async () => {
    const cwd = tempFolder({ ...FILES, 'osv-scanner.toml': `[[IgnoredVulns]]\nid = "${IDS.unlikely}"\n` });
    const formats = { 'out.sarif': 'sarif', 'out.md': 'markdown', 'out.csv': 'csv', 'out.json': 'json' };
    const printed = await Promise.all(
      Object.values(formats).map((each) => run(cwd, 'check', '--format', each)),
    );
    const flags = Object.keys(formats).flatMap((file) => ['--output', file]);
    const read = (file: string) => fs.readFileSync(path.join(cwd, file), 'utf8');
    for (let round = 0; round < 2; round++) {
      assert.equal((await run(cwd, 'check', ...flags)).status, 1);
      assert.deepEqual(
        Object.keys(formats).map(read),
        printed.map(({ stdout }) => stdout),
      );
    }
    await run(cwd, 'check', '--output', 'out.sarif', '--omit-suppressed');
    const amounts = [printed[0].stdout, read('out.sarif')].map(
      (text) => JSON.parse(text).runs[0].results.length,
    );
    assert.deepEqual(amounts, [3, 2]);
    assert.match((await run(cwd, 'check', '--output', 'out.txt')).stderr, /must end in/);
  });

  it('a report lists a critical finding with a title, and the notices last, in one line', async () => {
    const cwd = tempFolder(FILES);
    for (const format of ['table', 'markdown']) {
      const lines = (await run(cwd, 'check', '--format', format)).stdout.replaceAll('\\', '').split('\n');
      const critical = lines.findIndex((line) => line.includes(IDS.unlikely));
      const notices = lines.filter((line) => /RUSTSEC|unmaintained/.test(line));
      assert.deepEqual(notices, ['1 notice (unmaintained): lint 2.0.0 (RUSTSEC-2030-0001).']);
      assert.ok(critical >= 0 && critical < lines.indexOf(notices[0]), lines.join('\n'));
      assert.match(lines[critical], format === 'table' ? /Runs any command\.$/ : /9\.8/);
    }
  });
});
