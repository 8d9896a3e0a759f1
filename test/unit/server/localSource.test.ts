import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ServedBulkFile } from '../../../src/cli/server/bulkFile';
import { collect } from '../../../src/model/intel';
import { describeProblem } from '../../../src/model/problems';
import { LocalSource } from '../../../src/service/local/localSource';
import { scoreOn } from '../../../src/cve/pastScores';
import { testEngine } from '../../support/engine';
import { eventually } from '../../support/eventually';
import { IDS, startFeedServer } from '../../support/feedServer';

const YOUNG = 'CVE-2026-900200';
const days = (scores) => scores.map(({ computedAt }) => computedAt.slice(0, 10));

describe('the local source', () => {
  let feeds, engine, source;
  const askedDays = () => feeds.asked('date=').map((asked) => asked.split('date=')[1]);

  beforeEach(async () => {
    feeds = await startFeedServer();
    const pastEpss = { '2026-05-01': 0.1, '2026-06-14': 0.2, '2026-06-15': 0.6 };
    feeds.data.cves[YOUNG] = { published: '2026-04-20', epss: [0.7, 0.9], pastEpss };
    engine = testEngine({ feedMirror: feeds.url });
    source = new LocalSource(engine);
  });

  afterEach(() => Promise.all([engine.close(), feeds.close()]));

  it("asks for each month and both sides of a model change once, and keeps the reply's dates", async () => {
    const [history] = await Promise.all([
      source.scoreHistory(YOUNG, 'all'),
      source.scoreHistory(YOUNG, 'all'),
    ]);
    assert.deepEqual(days(history.scores.epss_v5), ['2026-08-16', '2026-06-15']);
    assert.deepEqual(days(history.scores.epss_v4), ['2026-06-14', '2026-05-01']);
    // The days of the first reply are not asked for again.
    assert.deepEqual(
      askedDays().filter((day) => day < '2026-07-02'),
      ['2026-07-01', '2026-06-01'],
    );
    assert.equal(new Set(askedDays()).size, askedDays().length);

    const before = feeds.requests.length;
    const again = await new LocalSource(engine).scoreHistory(YOUNG, 'epss_v4');
    assert.deepEqual(again.scores, { epss_v4: history.scores.epss_v4 });
    assert.deepEqual(
      feeds.requests.slice(before).filter(({ path }) => path.includes('epss')),
      [],
    );
  });

  it('goes back to the first day of EPSS, a call at a time, and shows old models only for all', async () => {
    feeds.data.cves[IDS.ratedByNvd].pastEpss = { '2021-05-01': 0.01, '2022-03-01': 0.02 };
    await source.cve(IDS.ratedByNvd);
    await engine.lookUp([IDS.ratedByNvd], { depth: 'full' });
    feeds.mostAtOnce = 0;
    const { scores } = await source.scoreHistory(IDS.ratedByNvd, 'all');
    assert.deepEqual(Object.keys(scores).sort(), ['epss_v1', 'epss_v2', 'epss_v5']);
    assert.equal(askedDays().at(-1), '2021-04-14');
    for (const day of ['2022-02-03', '2022-02-04', '2023-03-06', '2023-03-07', '2025-03-16', '2025-03-17']) {
      assert.ok(askedDays().includes(day), day);
    }
    assert.equal(feeds.mostAtOnce, 1);
    assert.deepEqual((await source.scoreHistory(IDS.ratedByNvd, 'epss_v3')).scores, { epss_v3: [] });
  });

  it('gives the recent points first, and stops asking when cancelled', async () => {
    const controller = new AbortController();
    const onPartial = ({ scores }) => scores.epss_v4 && controller.abort();
    await assert.rejects(source.scoreHistory(YOUNG, 'all', { onPartial, signal: controller.signal }), {
      name: 'AbortError',
    });
    assert.deepEqual(askedDays(), []);
  });

  it('gives what is stored while EPSS is down, with a notice, or else the cause', async () => {
    await source.cve(YOUNG);
    feeds.intercept = (asked, response) => asked.includes('epss') && response.writeHead(403).end();
    const notices = [];
    const { scores } = await source.scoreHistory(YOUNG, 'all', {
      onNotice: (notice) => notices.push(describeProblem(notice)),
    });
    assert.deepEqual(days(scores.epss_v5), ['2026-08-16']);
    assert.match(notices.join(), /only the points that were stored.*EPSS/);
    await assert.rejects(source.scoreHistory(IDS.likely, 'all'), { name: 'LensError', message: /EPSS/ });
  });

  it('answers offline for a model that has no points, unless nothing is known', async () => {
    await source.cve(YOUNG);
    const offline = testEngine({ home: engine.home, offline: true });
    const notices = [];
    const history = (id) =>
      new LocalSource(offline).scoreHistory(id, 'epss_v3', {
        onNotice: (notice) => notices.push(describeProblem(notice)),
      });
    try {
      assert.deepEqual((await history(YOUNG)).scores, { epss_v3: [] });
      assert.match(notices.join(), /only the points that were stored/);
      await assert.rejects(history(IDS.likely), { kind: 'offline' });
    } finally {
      await offline.close();
    }
  });

  it('gives the scores of a day in batches, and tells no score from not checked', async () => {
    const ids = [IDS.likely, ...Array.from({ length: 150 }, (_, n) => `CVE-2020-${1000 + n}`)];
    await scoreOn(engine, ids, '2024-01-10');
    const { scores, problem } = await scoreOn(engine, ids, '2024-01-10');
    const expected = {
      model: 'epss_v3',
      score: 0.021,
      percentile: 0.98,
      computedAt: '2023-06-01T00:00:00.000Z',
    };
    assert.deepEqual([scores.get(IDS.likely), scores.get(ids[150]), problem], [expected, null, null]);
    assert.equal(askedDays().length, 2);

    feeds.intercept = (_, response) => response.writeHead(403).end();
    const failed = await scoreOn(engine, ids, '2024-02-10');
    assert.equal(failed.scores.size, 0);
    assert.match(failed.problem, /EPSS/);
  });

  it('serves old data at once, and keeps the change that follows through a rebuilt cache', async () => {
    await engine.lookUp([IDS.likely], { depth: 'full' });
    feeds.data.cves[IDS.likely].epss = [0.9, 0.99];
    engine.refresh();
    assert.equal((await source.cve(IDS.likely)).scores.epss_v5.score, 0.64);
    await eventually(async () => (await collect(source.changeHistory(IDS.likely))).length > 0);
    await engine.close();
    fs.rmSync(path.join(engine.home, 'cache.db'));

    engine = testEngine({ home: engine.home });
    const [{ record: data, diff }, ...rest] = await collect(
      new LocalSource(engine).changeHistory(IDS.likely),
    );
    assert.deepEqual([diff.scores.old.epss_v5.score, data.scores.epss_v5.score, rest], [0.64, 0.9, []]);
  });

  it('answers without NVD when that is slow, and says so', async () => {
    feeds.intercept = (asked) => asked.includes('services.nvd');
    assert.ok((await source.cve(IDS.ratedByNvd)).missingSources.includes('nvd'));
  });

  it("lets the bulk file's links expire", async () => {
    await source.cve(IDS.likely);
    const bulkFile = new ServedBulkFile(source, engine);
    const now = Date.now;
    try {
      let key;
      await eventually(() => Boolean((key = bulkFile.request({}))));
      await (await bulkFile.open(key)).close();
      Date.now = () => now() + 6 * 60_000;
      assert.equal(await bulkFile.open(key), undefined);
    } finally {
      Date.now = now;
      await bulkFile.close();
    }
  });
});
