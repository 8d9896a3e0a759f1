import assert from 'node:assert/strict';
import * as v from 'valibot';
import { listAffectedCode } from '../../../src/advisories/affected';
import { OsvAdvisorySchema } from '../../../src/model/advisory';
import { OsvRecordSchema } from '../../../src/model/osvRecord';
import { advisoryFolder, osvRecord } from '../../support/advisories';
import { runCli } from '../../support/cli';
import { tempFolder } from '../../support/temp';

const MODULE = 'example.com/net';
const RECORDS = ['http2', 'html'].map((name, at) => {
  const record = osvRecord(`GO-2026-900${at}`, 'Go', MODULE, 'introduced 0, fixed 1.2.0');
  const imports = [{ path: `${MODULE}/${name}`, symbols: ['Parse'] }];
  Object.assign(record.affected[0], { ecosystem_specific: { imports } });
  return record;
});
const FILES = {
  'go.mod': `module example.com/feed\ngo 1.21\nrequire ${MODULE} v1.0.0\n`,
  'vendor/modules.txt': `# ${MODULE} v1.0.0\n## explicit\n${MODULE}/html\n`,
  'feed.go': `package feed\nimport "${MODULE}/html"\nvar parse = html.Parse\n`,
};
const SITES = [{ file: 'feed.go', line: 3, symbol: 'html.Parse', test: false, type_only: false }];

describe('usage on the command line', function () {
  this.timeout(30_000);
  let home;
  before(async () => {
    home = tempFolder();
    await runCli(['sync', '--advisories', '--from', advisoryFolder({ Go: RECORDS })], { home });
  });
  const run = (line: string, more = {}) =>
    runCli([...line.split(' '), '--offline'], { home, cwd: tempFolder({ ...FILES, ...more }) });
  const usages = async (line: string, more?) =>
    (await run(`${line} --json`, more)).json().map((row) => [row.usage, row.usage_sites]);

  it('is looked for only on request, and orders the findings of one verdict', async () => {
    assert.deepEqual(await usages('check'), [
      [null, []],
      [null, []],
    ]);
    assert.deepEqual(await usages('check --usage'), [
      ['called', SITES],
      ['not-built', []],
    ]);
  });

  it('is the same in affected, and under a query or a policy', async () => {
    const policy = { '.cve-lens.json': '{"query": "-usage:not-built"}' };
    assert.deepEqual(await usages('affected GO-2026-9001'), [['called', SITES]]);
    assert.deepEqual(await usages('check --query usage:called'), [['called', SITES]]);
    assert.deepEqual(await usages('check', policy), [['called', SITES]]);
  });

  it('is in the table, Markdown and SARIF', async () => {
    assert.match(
      (await run('check --usage')).stdout,
      /9001.*\n {4}Calls html\.Parse in feed\.go:3\n[^]*Not in the build/,
    );
    assert.match((await run('check --usage --format markdown')).stdout, /\| Usage \|[^]*Calls html/);
    const [{ runs }] = (await run('check --usage --sarif')).json();
    assert.deepEqual(runs[0].results[0].relatedLocations[0].physicalLocation, {
      artifactLocation: { uri: 'feed.go' },
      region: { startLine: 3 },
    });
  });

  it('tells a record that release 0.2.0 stored from one that names no code', () => {
    const used = { ecosystem: 'Go', name: MODULE, version: 'v1.0.0' };
    const plain = v.parse(OsvRecordSchema, osvRecord('GO-2026-1', 'Go', MODULE, 'introduced 0'));
    const stored = JSON.parse(JSON.stringify(plain, (key, value) => (key === 'code' ? undefined : value)));
    assert.deepEqual(listAffectedCode(plain, used), []);
    assert.equal(listAffectedCode(v.parse(OsvAdvisorySchema, stored), used), 'unknown');
  });
});
