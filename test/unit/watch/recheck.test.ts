import assert from 'node:assert/strict';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { setBaseline } from '../../../src/cve/watch/baseline';
import { recheck } from '../../../src/cve/watch/recheck';
import { WatchStore } from '../../../src/cve/watch/database';
import { testEngine } from '../../support/engine';
import { CRITICAL } from '../../support/feedData';
import { IDS, startFeedServer } from '../../support/feedServer';

describe('rechecking watched CVEs', () => {
  const ids = Object.values(IDS).filter((id) => id.startsWith('CVE'));
  let feeds, engine, store;
  const check = (force = true, from = store) => {
    engine.refresh();
    return recheck(engine, from, ids, { scoring: DEFAULT_SCORING, force });
  };
  const change = (id, fields) => Object.assign(feeds.data.cves[id], fields);

  beforeEach(async () => {
    feeds = await startFeedServer();
    engine = testEngine({ feedMirror: feeds.url });
    store = new WatchStore(engine.home, engine.log);
  });

  afterEach(async () => {
    store.close();
    await Promise.all([engine.close(), feeds.close()]);
  });

  it('sets the baseline first, then reports each change that matters once, in one window', async () => {
    assert.deepEqual(await check(), []);
    change(IDS.likely, { kev: '2026-08-01' });
    change(IDS.exploitAvailable, { state: 'REJECTED' });
    change(IDS.unlikely, { epss: [0.4, 0.9], cvss: [9.8, CRITICAL] });
    change(IDS.unscored, { modules: 1 });
    change(IDS.reserved, { state: undefined, cvss: [9.8, CRITICAL] });
    assert.deepEqual(await check(false), [], 'nothing is due yet');

    const otherWindow = new WatchStore(engine.home, engine.log);
    const raised = (await Promise.all([check(), check(true, otherWindow)])).flat();
    otherWindow.close();
    assert.deepEqual(raised.map(({ id, message }) => `${id} ${message}`).sort(), [
      `${IDS.likely} known exploited since 2026-08-01`,
      `${IDS.exploitAvailable} rejected`,
      `${IDS.unlikely} now Likely: EPSS v5 0.36% → EPSS v5 40%`,
      `${IDS.unlikely} up from Medium to CVSS 9.8 Critical`,
      `${IDS.unscored} a first public exploit`,
      `${IDS.reserved} now published`,
    ]);
    assert.deepEqual(await check(), []);
  });

  it('is quiet about a threshold crossed at a model change', async () => {
    feeds.data.day = '2026-06-14';
    await check();
    feeds.data.day = '2026-06-15';
    change(IDS.unlikely, { epss: [0.4, 0.9] });
    assert.deepEqual(
      (await check()).map(({ id, quiet }) => [id, quiet]),
      [[IDS.unlikely, true]],
    );
    assert.match(store.alerts()[0].message, /at the change to EPSS v5/);
  });

  it('takes no outage for a baseline', async () => {
    feeds.intercept = (_, response) => response.writeHead(403).end();
    await check();
    feeds.intercept = undefined;
    assert.deepEqual(await check(), []);
  });

  const seen = async (id) => (await engine.lookUpOne(id, { depth: 'quick' })).records[0];
  const messages = async () => (await check()).map(({ id, message }) => `${id} ${message}`);

  it('compares with what the user saw, although newer data has arrived since', async () => {
    const record = await seen(IDS.likely);
    change(IDS.likely, { kev: '2026-08-01' });
    await check();
    await setBaseline(engine, store, IDS.likely, record);
    assert.deepEqual(await messages(), [`${IDS.likely} known exploited since 2026-08-01`]);
  });

  it('creates an alert if exploitation was unknown when the user started to watch', async () => {
    feeds.intercept = (_, response) => response.writeHead(403).end();
    for (const id of [IDS.exploited, IDS.unlikely]) {
      await setBaseline(engine, store, id, undefined);
    }
    await check();
    feeds.intercept = undefined;
    assert.match(
      (await messages()).join('|'),
      new RegExp(`^${IDS.exploited} known exploited since [\\d-]+$`),
    );
  });

  it("lists a service's alerts only for it, and forgets them with it", () => {
    const url = 'https://intel.example.org';
    const alerts = [{ kind: 'exploited', message: 'known exploited', quiet: false }];
    store.setWatched(IDS.likely, true);
    store.advance(IDS.likely, url, 0, () => ({ baseline: {}, alerts }));
    store.advance(IDS.unlikely, 'feeds', 0, () => ({ baseline: {}, alerts }));
    const listed = (source?) => store.alerts(source).map(({ id }) => id);
    assert.deepEqual([listed(url), listed()], [[IDS.likely, IDS.unlikely], [IDS.unlikely]]);
    store.eraseService(url);
    assert.deepEqual([listed(url), store.watchedIds()], [[IDS.unlikely], [IDS.likely]]);
  });

  it('takes a score that was gone for a day for no rise', async () => {
    const { epss } = feeds.data.cves[IDS.likely];
    await check();
    change(IDS.likely, { epss: undefined });
    await check();
    change(IDS.likely, { epss });
    assert.deepEqual(await check(), []);
  });

  it('keeps a dismissed alert dismissed while the score fluctuates', async () => {
    await check();
    for (const [score, raised] of [
      [0.2, 1],
      [0.05, 0],
      [0.2, 0],
    ]) {
      change(IDS.unlikely, { epss: [score, 0.9] });
      assert.equal((await check()).length, raised);
      store.markAlerts('dismissed', IDS.unlikely);
      store.close();
      assert.deepEqual(store.alerts(), []);
    }
  });
});
