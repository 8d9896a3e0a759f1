import assert from 'node:assert/strict';
import fc from 'fast-check';
import { collect } from '../../../src/model/intel';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { VERDICTS } from '../../../src/model/verdict';
import { generationFile } from '../../../src/cve/copy/store/manifest';
import { selectSql } from '../../../src/cve/copy/store/querySql';
import { openSqlite } from '../../../src/platform/storage/sqlite';
import { parseCveQuery } from '../../../src/query/parse';
import { syncCopy } from '../../../src/cve/copy/sync';
import { searchCves, streamCves } from '../../../src/cve/search';
import { bulkRecord, gzippedBulk } from '../../support/bulk';
import { testEngine } from '../../support/engine';
import { plainSearch } from '../../support/plainSearch';

const of = fc.constantFrom;
const some = (members) => fc.record(members, { requiredKeys: [], noNullPrototype: true });
const few = (item, maxLength = 3) => fc.array(item, { maxLength });

const word = of(
  'remote',
  'Remotely',
  'code',
  'café',
  'CAFE',
  'x86_64',
  'ΟΔΟΣ',
  '日本語',
  'AND',
  'NEAR',
  "o'neil",
  'a¦b',
  'n\0ul',
  'vacme',
);
const name = of(
  'acme',
  'Acme Corp',
  'acme_corp',
  'acme-corp',
  'c++',
  'c',
  'Écrit',
  'remote',
  "x'); DROP TABLE cves;--",
  '\ud800',
);
const score = some({ score: of(0, 0.07, 0.1, 0.5, 1, null) });

const fields = some({
  description: few(word, 6).map((words) => `common ${words.join(' ')}`),
  platforms: few(some({ vendor: name, product: name })),
  cwes: few(some({ identifier: of('CWE-79', 'CWE-7', 'cwe-079', 'NVD-CWE-Other') })),
  cvss: few(some({ version: of('2.0', '3.0', '3.1', '4.0'), score: of(0, 5, 9.8, null) })),
  scores: some({ epss_v2: score, epss_v4: score, epss_v5: score, epss_v6: score, global: score }),
  published_at: of(
    '2024-01-15T10:00:00.000Z',
    '2024-01-31',
    '2024-01-15T23:00:00-05:00',
    '2023-02-30T00:00:00.000Z',
    'soon',
  ),
  known_exploited_added_at: of(null, null, null, '2024-01-01'),
  exploitation_activity: some({
    '0_to_7_days': of(false, false, true),
    '31_to_90_days': of(false, null, true),
  }),
  exploits: some({ exploit_archive: few(of({}), 1), code_repos: few(of({}), 1) }),
  cve_lens: some({
    state: of('published', 'rejected', null),
    missing: of([], ['kev']),
    kev: some({ name: word }),
  }),
});

const comparison = (key, ...values) =>
  fc
    .tuple(of('>', '>=', '<', '<=', ''), of(...values))
    .map(([operator, value]) => `${key}:${operator}${value}`);
const term = fc.oneof(
  word,
  of('common', 'rem', 'c', 'acme', 'corp', 'v', 'p', 'cve-2024-900007', 'score:[7 50]'),
  fc.tuple(fc.oneof(word, of('common')), fc.oneof(word, name)).map((words) => `"${words.join(' ')}"`),
  fc.tuple(of('vendor', 'product'), name).map(([key, value]) => `${key}:"${value}"`),
  of('cwe:79', 'cwe:7', 'cwe:NVD-CWE-Other', 'has_exploit:true', 'has_exploit:false'),
  of('true', 'false', 'cisa_kev', '0-7', '8-30', '31-90').map((value) => `exp_activity:${value}`),
  of(...VERDICTS).map((value) => `verdict:${value}`),
  comparison('score', 0, 7, 10, 100),
  of('cvss_score', 'cvss_v3_score', 'cvss_v4_score').chain((key) => comparison(key, 0, 5, 9.8)),
  comparison('published_at', '2024-01-15', '2024-01-16', '2023-03-02'),
);
const signed = (each) => fc.tuple(of('', '', '-'), each).map((parts) => parts.join(''));
const joined = (each, separator) =>
  fc.array(each, { minLength: 1, maxLength: 2 }).map((all) => all.join(separator));
const group = joined(joined(signed(term), ' '), ' OR ').map((text) => `(${text})`);
const query = fc.oneof(
  few(signed(term)).map((terms) => terms.join(' ')),
  joined(joined(signed(fc.oneof(term, group)), ' '), ' OR '),
);
const scoring = fc.record({
  model: of('auto', 'auto', 'global', 'epss_v4', 'epss_v5', 'epss_v2', 'none'),
  likelyThreshold: of(0, 0.1, 0.5),
});

describe('searching the offline copy', () => {
  // Enough of them that "common" takes the plan for broad queries.
  const records = fc
    .sample(fields, { seed: 1, numRuns: 2100 })
    .map((each, serial) => bulkRecord(serial, each));
  const ids = (found) => found.map(({ id }) => id);
  let engine, dated;

  before(async () => {
    engine = testEngine();
    const { info } = await syncCopy(engine, { from: gzippedBulk(records) });
    assert.equal(info.count, records.length);
    const stale = { kev: new Date(info.asOf).toISOString() };
    dated = records.map((record) => ({ ...record, cve_lens: { ...record.cve_lens, stale } }));
  });
  after(() => engine.close());

  it('gives what a plain filter gives, in the same order', async () => {
    const agrees = async (text, given, maxAgeDays, order) => {
      const scoring = { ...given, maxAgeDays };
      const expected = plainSearch(dated, text, scoring, order);
      const found = await searchCves(engine, text, scoring, {
        order,
        limit: 25,
        countAll: true,
        blocking: true,
      });
      assert.deepEqual([ids(found.records), found.total], [expected.slice(0, 25), expected.length]);
    };
    await fc.assert(fc.asyncProperty(query, scoring, of(36500, 7), of('score', 'verdict'), agrees), {
      seed: 2,
      numRuns: 60,
    });
  });

  it('takes the best matches of a broad text from an index, in either order and at any age', async () => {
    const file = generationFile(engine.home, engine.copy.info().generation, 'db');
    const database = openSqlite(file, { readOnly: true });
    for (const [order, isTooOld] of [
      ['score', false],
      ['verdict', false],
      ['verdict', true],
    ] as const) {
      const scoring = { ...DEFAULT_SCORING, maxAgeDays: isTooOld ? 7 : 36500 };
      const found = await collect(streamCves(engine, 'common', scoring, { order, blocking: true }));
      assert.deepEqual(ids(found), plainSearch(dated, 'common', scoring, order));

      const selection = { query: parseCveQuery('common'), scoring, isTooOld, order, limit: 9 };
      const { text, parameters } = selectSql(selection, true);
      const steps = database.prepare(`EXPLAIN QUERY PLAN ${text}`).all(parameters);
      const plan = steps.map(({ detail }) => detail).join();
      assert.match(plan, new RegExp(`INDEX by_${order}`));
      assert.doesNotMatch(plan, /TEMP B-TREE FOR ORDER BY/);
    }
    database.close();
  });

  it('finds a partly typed id', async () => {
    const start = records[1230].identifier.slice(0, -1);
    const search = async (text) =>
      ids((await searchCves(engine, text, DEFAULT_SCORING, { blocking: true })).records).sort();

    assert.deepEqual(
      await search(start.toLowerCase()),
      records.slice(1230, 1240).map(({ identifier }) => identifier),
    );
    assert.equal((await search('CVE-2024-9')).length, 100);
    assert.deepEqual(await search('CVE-2024-8'), []);
  });

  it('answers in a worker, and counts only when asked', async () => {
    const expected = plainSearch(dated, 'common -code', DEFAULT_SCORING);

    const page = await searchCves(engine, 'common -code', DEFAULT_SCORING, { limit: 5 });

    assert.deepEqual(ids(page.records), expected.slice(0, 5));
    assert.deepEqual([page.hasMore, page.total, page.scope], [true, undefined, 'copy']);
  });

  it('streams every match, each with its state and date', async () => {
    const all = await collect(streamCves(engine, '', DEFAULT_SCORING, { order: 'verdict' }));

    assert.deepEqual(ids(all), plainSearch(dated, '', DEFAULT_SCORING, 'verdict'));
    assert.ok(all.every(({ asOf, missingSources, state }) => asOf && missingSources && state !== undefined));
  });

  it('takes the widest and the deepest choice that is allowed', async () => {
    for (const text of [
      Array(200).fill('common').join(' OR '),
      `${'-(zz OR '.repeat(10)}common${')'.repeat(10)}`,
    ]) {
      const { total } = await searchCves(engine, text, DEFAULT_SCORING, { countAll: true, blocking: true });
      assert.equal(total, plainSearch(dated, text, DEFAULT_SCORING).length);
    }
  });

  it('takes the longest query that is allowed', async () => {
    for (const each of ['c', '-zz', 'score:>1', '-verdict:likely', 'CVE-2024-900007']) {
      const text = `${each} `.repeat(each.startsWith('CVE') ? 66 : 200);
      const { total } = await searchCves(engine, text, DEFAULT_SCORING, { countAll: true, blocking: true });
      assert.equal(total, plainSearch(dated, each, DEFAULT_SCORING).length);
    }
  });
});
