import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describeProblem } from '../../../src/model/problems';
import { readDataFolder } from '../../../src/service/local/dataFolder';
import { LocalSource } from '../../../src/service/local/localSource';
import { runCli, startServe } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { ROOT, tempFolder } from '../../support/temp';
import { jsonLines } from './requests';
import { wireHistory, wireRecord } from '../../support/wire';

const ID = 'CVE-2024-900100';
const RECORD = { identifier: ID, description: 'Café' };
const SAMPLE = path.join(ROOT, 'examples', 'service');

const problemsIn = async (folder) =>
  (await readDataFolder(folder)).problems.map(
    ({ file, line, severity, ...problem }) =>
      `${severity} ${path.basename(file)}:${line ?? ''} ${describeProblem(problem)}`,
  );

describe('a data folder', () => {
  it('is read as people save it', async () => {
    const line = JSON.stringify(RECORD);
    const variants = [
      { 'cves.jsonl': `\ufeff${line}\r\n\r\n` },
      { 'cves.jsonl': Buffer.from(`\ufeff${line}\r\n`, 'utf16le') },
      { 'CVEs.JSONL': `# Ours\n// More\n\t${line.replace(ID, ID.toLowerCase())} ` },
    ];
    for (const files of variants) {
      const { data, problems } = await readDataFolder(tempFolder(files));
      assert.deepEqual([[...data.cves.values()].map(wireRecord), problems], [[RECORD], []]);
    }
  });

  it("gives dates in the API's form, and refuses one that it would have to guess", async () => {
    const record = {
      identifier: ID,
      published_at: '2024-01-31 23:00:00 -0500',
      known_exploited_added_at: '',
      exploits: { framework_modules: [{ disclosure_date: '2024-01-31T10:00:00Z', mod_time: '2024-02-01' }] },
    };
    const { data } = await readDataFolder(tempFolder({ 'cves.jsonl': jsonLines(record) }));
    assert.deepEqual(wireRecord(data.cves.get(ID)), {
      identifier: ID,
      published_at: '2024-02-01T04:00:00.000Z',
      known_exploited_added_at: null,
      exploits: {
        framework_modules: [{ disclosure_date: '2024-01-31', mod_time: '2024-02-01T00:00:00.000Z' }],
      },
    });
    const problems = await problemsIn(
      tempFolder({
        'cves.jsonl': jsonLines({ identifier: ID, cisa_kev_added_at: 'no' }),
        'findings.jsonl': jsonLines({ finding_id: '1', first_seen: '01/02/2024' }),
      }),
    );
    assert.match(problems.join('\n'), /cves.jsonl:1 cisa_kev_added_at.*\n.*:1 first_seen.*"01\/02\/2024"/);
  });

  it('names each bad line with its file and number', async () => {
    const problems = await problemsIn(
      tempFolder({
        'cves.jsonl': `# Ours\n${jsonLines(RECORD, RECORD, { identifier: 'CVE-1' }, { ...RECORD, cvss: 7 })}{`,
        'finding.json': '[]',
        'malware.jsonl': jsonLines({ md5: 'aa' }),
        'manifest.json': '{"version": 2}',
        'saved_queries.jsonl': jsonLines({ id: 'a', query_string: 'vendr:x' }),
        'score_history.jsonl': jsonLines({ identifier: ID, scores: { global: [{ score: 0.5 }] } }),
      }),
    );
    const expected = [
      /^error cves.jsonl:3 An earlier line/,
      /^error cves.jsonl:4 .*not a CVE id/,
      /^error cves.jsonl:5 .*cvss should be/,
      /^error cves.jsonl:6 .*JSON/,
      /^note finding.json: .*findings.jsonl/,
      /^error malware.jsonl:1 .*identifier is missing/,
      /^error manifest.json: .*version 1/,
      /^error saved_queries.jsonl:1 .*vendor/,
      /^error score_history.jsonl:1 .*computed_at/,
    ];
    assert.equal(problems.length, expected.length, problems.join('\n'));
    expected.forEach((pattern, at) => assert.match(problems[at], pattern));
  });

  it('refuses a file over the limit, and a line nested too deeply', async () => {
    const deep = `{"identifier":"${ID}","more":${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
    const folder = tempFolder({ 'cves.jsonl': deep, 'findings.jsonl': '' });
    fs.truncateSync(path.join(folder, 'findings.jsonl'), 257 * 2 ** 20);
    assert.match((await problemsIn(folder)).join('\n'), /cves.jsonl:1 .*nested.*\n.*limit of 256 MB/);
  });

  it('gives data or a problem on a line of the file, whatever is in it', async () => {
    const folder = tempFolder();
    const names = fs.readdirSync(SAMPLE).filter((name) => name.endsWith('.jsonl'));
    const keys = fc.constantFrom(
      'identifier',
      'id',
      'finding_id',
      'query_string',
      'scores',
      'data',
      'cve_identifiers',
    );
    const objects = fc.dictionary(keys, fc.oneof(fc.constant(ID), fc.jsonValue({ maxDepth: 2 })));
    const lines = fc.array(
      fc.oneof(
        fc.string(),
        fc.json(),
        objects.map((each) => JSON.stringify(each)),
      ),
    );
    const property = fc.asyncProperty(lines, async (texts) => {
      names.forEach((name) => fs.writeFileSync(path.join(folder, name), texts.join('\n')));
      const { problems } = await readDataFolder(folder);
      assert.ok(problems.every(({ line }) => texts[line - 1].trim()));
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it('opens the global model when it has such scores', async () => {
    const scores = { global: [{ score: 0.5, computed_at: '2026-01-01T00:00:00.000Z' }] };
    const folder = tempFolder({ 'score_history.jsonl': jsonLines({ identifier: ID, scores }) });
    const engine = testEngine();
    try {
      const source = new LocalSource(engine, await readDataFolder(folder));
      assert.deepEqual(wireHistory(await source.scoreHistory(ID, 'global')), { identifier: ID, scores });
    } finally {
      await engine.close();
    }
  });
});

describe('the sample', () => {
  it('rates every finding of its project, and shows suppressions that no longer hold', async () => {
    const server = await startServe(['--offline', '--data', SAMPLE]);
    try {
      const env = { CVE_LENS_URL: server.url, CVE_LENS_TOKEN: server.token };
      const run = async (command) =>
        (await runCli([command, '--json'], { env, cwd: path.join(SAMPLE, '..', 'project') })).json();
      const [findings, suppressions] = await Promise.all([run('findings'), run('suppressions')]);
      assert.equal(findings.length, 14);
      assert.ok(findings.every(({ verdict, line }) => verdict !== 'unknown' && line > 1));
      assert.equal(suppressions.filter(({ status }) => status === 'exploited-since').length, 2);
    } finally {
      await server.close();
    }
  });
});
