import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { DEFAULT_SCORING } from '../../src/model/models';
import { splitWords } from '../../src/query/words';
import { VERDICTS } from '../../src/model/verdict';
import { syncCopy } from '../../src/cve/copy/sync';
import { searchCves } from '../../src/cve/search';
import { testEngine } from '../support/engine';
import { plainSearch } from '../support/plainSearch';
import { realMirror, sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';
import { wireRecord } from '../support/wire';

const REAL_RECORDS = 49_620;

describe('the offline copy of the real records @slow', function () {
  this.timeout(180_000);
  let records, imported, synced, mirror;

  // Side by side, as each leaves a core idle.
  before(async () => {
    const from = path.join(tempFolder(), 'bulk.jsonl.gz');
    const making = promisify(execFile)('python3', [sharedPath('tools', 'make_bulk.py'), from]);
    mirror = await realMirror();
    [imported, synced] = [testEngine(), testEngine({ feedMirror: mirror.url })];
    await Promise.all([syncCopy(synced), making.then(() => syncCopy(imported, { from }))]);
    records = String(gunzipSync(fs.readFileSync(from)))
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  });
  after(() => Promise.all([imported?.close(), synced?.close()]));

  it('reads back each record as it was imported', () => {
    assert.deepEqual([records.length, imported.copy.info().count], [REAL_RECORDS, REAL_RECORDS]);
    for (const record of records) {
      assert.deepEqual(wireRecord(imported.copy.get(record.identifier)), record);
    }
  });

  it('answers seeded random queries as a plain filter does', async () => {
    // The terms of a query come from one record, so that most queries match something.
    const termsOf = ({ description, platforms, cwes, cvss, published_at }, at) => {
      const all = splitWords(description);
      const words = all.slice(at % all.length);
      return [
        words[0].slice(0, 4),
        words[0],
        `"${words.slice(0, 2).join(' ')}"`,
        ...platforms
          .slice(0, 1)
          .flatMap(({ vendor, product }) => [`vendor:"${vendor}"`, `product:"${product}"`]),
        ...cwes.slice(0, 1).map(({ identifier }) => `cwe:${identifier}`),
        `cvss_score:>=${cvss[0]?.score ?? 9}`,
        `published_at:<=${published_at.slice(0, 10)}`,
        `score:>${at % 10}`,
        `verdict:${VERDICTS[at % VERDICTS.length]}`,
      ].reverse(); // Text last, as the plain filter is slowest on it.
    };
    const query = fc
      .tuple(fc.noBias(fc.nat(REAL_RECORDS - 1)), fc.nat(100))
      .chain(([index, at]) => fc.subarray(termsOf(records[index], at), { minLength: 2, maxLength: 3 }))
      .chain((terms) => fc.constantFrom(terms.join(' '), terms.join(' '), terms.join(' -')));
    // The real records have fixed dates.
    const scoring = { ...DEFAULT_SCORING, maxAgeDays: 36_500 };
    let matched = 0;
    for (const text of fc.sample(query, { seed: 5, numRuns: 16 })) {
      const found = await searchCves(imported, text, scoring, { limit: Infinity, blocking: true });
      assert.deepEqual(
        found.records.map(({ id }) => id),
        plainSearch(records, text, scoring),
        text,
      );
      matched += Number(found.total > 0);
    }
    assert.ok(matched > 8);
  });

  it('syncs from the feeds, and downloads no year a second time', async () => {
    const { records: found } = await searchCves(synced, 'xz malicious', DEFAULT_SCORING);
    const exploited = await searchCves(synced, 'verdict:exploited', DEFAULT_SCORING, { countAll: true });
    const before = (await mirror.requests()).length;

    const { info, changed, problems } = await syncCopy(synced);

    assert.deepEqual([info.count, changed, problems], [REAL_RECORDS, false, []]);
    assert.equal(found[0].id, 'CVE-2024-3094');
    assert.equal(exploited.total, records.filter((record) => record.known_exploited_added_at).length);
    const asked = (await mirror.requests()).slice(before).map((request) => request.path);
    assert.deepEqual(
      asked.filter((url) => url.endsWith('.json.gz')),
      [],
    );
  });
});
