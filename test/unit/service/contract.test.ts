// What holds for every `Intel`: the local source, and the client against `cve-lens serve`.
import assert from 'node:assert/strict';
import { gunzipSync } from 'node:zlib';
import { collect } from '../../../src/model/intel';
import { readDataFolder } from '../../../src/service/local/dataFolder';
import { LocalSource } from '../../../src/service/local/localSource';
import { startServe } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';
import { tempFolder } from '../../support/temp';
import { onWire } from '../../support/wire';

const [HOT, COLD] = ['CVE-2024-910001', 'CVE-2024-910002'];
const [FIXABLE, OTHER] = ['0b9f6c1e-0000-4000-8000-000000000001', '0b9f6c1e-0000-4000-8000-000000000002'];
const point = (score, day) => ({ score, percentile: 0.5, computed_at: `${day}T00:00:00.000Z` });
const lines = (...values) => values.map((value) => JSON.stringify(value)).join('\n');
const HASH = { md5: 'a'.repeat(32), sha1: 'b'.repeat(40), sha256: 'c'.repeat(64) };
const INDICATORS = {
  scoring_model: 'epss_v5',
  critical_indicators_data: { Chatter: { weight_category: '2', weight: '0.4', detail: 'Much' } },
};

const DATA = {
  'manifest.json': '{"version": 1}',
  'cves.jsonl': lines(
    { identifier: HOT, description: 'The widget runs code.', scores: { epss_v5: point(0.8, '2026-07-02') } },
    { identifier: COLD, description: 'The widget crashes.', scores: { epss_v5: point(0.01, '2026-07-02') } },
  ),
  'malware.jsonl': lines({ identifier: HOT, ...HASH }),
  'critical_indicators.jsonl': lines({ identifier: HOT, ...INDICATORS }),
  'score_history.jsonl': lines({
    identifier: HOT,
    scores: {
      epss_v5: [point(0.2, '2026-07-01'), point(0.8, '2026-07-02')],
      epss_v4: [point(0.1, '2026-01-01')],
    },
  }),
  'history.jsonl': lines({
    identifier: HOT,
    data: { identifier: HOT },
    diff: { cvss: { old: [], new: [] } },
    generated_at: '2026-07-02T00:00:00.000Z',
  }),
  'findings.jsonl': lines(
    { finding_id: FIXABLE, title: 'Old widget', has_fix: true, cve_identifiers: [HOT, COLD] },
    { finding_id: OTHER, title: 'Open port', has_fix: false, cve_identifiers: [] },
  ),
  'saved_queries.jsonl': lines({ id: 'hot widgets', name: 'Hot', query_string: 'widget score:>50' }),
};

const IMPLEMENTATIONS = {
  async 'the local source'(folder, mirror) {
    const engine = testEngine({ feedMirror: mirror, lookUp: { fresh: true } });
    return {
      intel: onWire(new LocalSource(engine, await readDataFolder(folder))),
      close: () => engine.close(),
    };
  },
  async 'the client against serve'(folder, mirror) {
    const { url, token, close } = await startServe(['--data', folder], { mirror });
    const engine = testEngine({ connection: { url, credentials: { kind: 'token', token } } });
    return { intel: onWire(engine.service.intel), close: () => Promise.all([engine.close(), close()]) };
  },
};

for (const [name, start] of Object.entries(IMPLEMENTATIONS)) {
  describe(`Intel: ${name}`, () => {
    let feeds, intel, close;
    before(async () => {
      feeds = await startFeedServer();
      ({ intel, close } = await start(tempFolder(DATA), feeds.url));
    });
    after(() => Promise.all([close?.(), feeds.close()]));

    const ids = (records) => records.map(({ identifier }) => identifier);

    it("gives a team's CVE, and one from the feeds, in any spelling", async () => {
      assert.equal((await intel.cve(HOT.toLowerCase())).description, 'The widget runs code.');
      assert.equal((await intel.cve(IDS.exploited)).known_exploited_added_at, '2021-12-10T00:00:00.000Z');
    });

    it('gives hashes and indicators, and invents none', async () => {
      assert.deepEqual(await collect(intel.malware(HOT)), [HASH]);
      assert.deepEqual(await collect(intel.criticalIndicators(HOT)), [INDICATORS]);
      assert.deepEqual(await collect(intel.malware(COLD)), []);
      assert.deepEqual(await collect(intel.criticalIndicators(COLD)), []);
    });

    it('gives the score history of one model or all, newest first', async () => {
      assert.deepEqual(await intel.scoreHistory(HOT, 'epss_v5'), {
        identifier: HOT,
        scores: { epss_v5: [point(0.8, '2026-07-02'), point(0.2, '2026-07-01')] },
      });
      assert.deepEqual((await intel.scoreHistory(HOT, 'all')).scores.epss_v4, [point(0.1, '2026-01-01')]);
    });

    it('gives the change history', async () => {
      const changes = await collect(intel.changeHistory(HOT));
      assert.deepEqual(
        changes.map(({ data, diff }) => [data.identifier, Object.keys(diff)]),
        [[HOT, ['cvss']]],
      );
    });

    it('gives the bulk file', async () => {
      const text = gunzipSync(Buffer.concat(await collect(intel.allCves()))).toString();
      const all = ids(
        text
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line)),
      );
      assert.ok(all.includes(HOT) && all.includes(COLD));
    });

    it('gives, searches and follows findings', async () => {
      const found = async (query) =>
        (await intel.searchFindings(query)).map(({ finding_id: id }) => id).sort();
      assert.equal((await intel.finding(FIXABLE)).title, 'Old widget');
      assert.deepEqual(await found(''), [FIXABLE, OTHER]);
      assert.deepEqual(await found('"old widget" has_fix:true score:>50'), [FIXABLE]);
      assert.deepEqual(ids(await intel.findingCves(FIXABLE)).sort(), [HOT, COLD]);
    });

    it('lists and runs saved queries, with the model asked for', async () => {
      const [{ id, name: title }] = await intel.savedQueries();
      assert.equal(title, 'Hot');
      assert.deepEqual(ids(await collect(intel.runSavedQuery(id))), [HOT]);
      assert.deepEqual(await collect(intel.runSavedQuery(id, { model: 'epss_v3' })), []);
    });

    it('fails alike', async () => {
      await assert.rejects(intel.cve('CVE-21'), { kind: 'bad-input' });
      await assert.rejects(intel.cve(IDS.notFound), { kind: 'not-found' });
      await assert.rejects(collect(intel.malware(IDS.notFound)), { kind: 'not-found' });
      await assert.rejects(intel.finding('none'), { kind: 'not-found' });
      await assert.rejects(intel.findingCves('none'), { kind: 'not-found' });
      await assert.rejects(collect(intel.runSavedQuery('none')), { kind: 'not-found' });
      await assert.rejects(intel.scoreHistory(HOT, 'best'), {
        kind: 'invalid-parameter',
        message: /epss_v3/,
      });
      await assert.rejects(intel.searchFindings('sevrity:high'), { message: /position 1.*"severity"/ });
    });
  });
}
