import assert from 'node:assert/strict';
import { DEFAULT_SCORING as scoring } from '../../../src/model/models';
import { describeProblem } from '../../../src/model/problems';
import { Loads } from '../../../src/editor/sidebar/loads';
import { runOwnQuery, runSharedQuery } from '../../../src/editor/sidebar/queries/run';
import { testEngine } from '../../support/engine';
import { eventually } from '../../support/eventually';
import { IDS, startFeedServer } from '../../support/feedServer';
import { listen } from '../../support/loopback';

describe('a saved query', () => {
  it('keeps the worst of a long stream, counts all, and says what it skipped', async () => {
    const TOTAL = 100_000;
    const record = (n) => ({
      identifier: `CVE-2024-${100_000 + n}`,
      scores: { epss_v5: { score: ((n * 7919) % TOTAL) / TOTAL } },
      has_exploitation_activity: n === 0,
    });
    const lines = Array.from({ length: TOTAL }, (_, n) => JSON.stringify(record(n)));
    const service = await listen((_request, response) =>
      response.end(`${lines.join('\n')}\n{"identifier":5}\n`),
    );
    const engine = testEngine({
      connection: { url: service.url, credentials: { kind: 'token', token: 't' } },
    });
    try {
      const { worst, total, notices } = await runSharedQuery(engine.service.intel, 'all', {
        scoring,
        limit: 3,
      });
      assert.equal(total, TOTAL);
      assert.deepEqual(
        worst.map(({ assessment }) => assessment.score.score),
        [0, 0.99999, 0.99998],
      );
      assert.match(notices.map(describeProblem).join(), /^1 unreadable record skipped .*\(record 100001/);
    } finally {
      await Promise.all([engine.close(), service.close()]);
    }
  });

  it("of the user's own says when only the cache was searched", async () => {
    const feeds = await startFeedServer();
    const engine = testEngine({ feedMirror: feeds.url });
    try {
      await engine.lookUp([IDS.unlikely, IDS.likely, IDS.exploited], { depth: 'summary' });
      const { worst, total, isCacheOnly } = await runOwnQuery(engine, 'score:>0', { scoring, limit: 2 });
      assert.deepEqual(
        [worst.map(({ id }) => id), total, isCacheOnly],
        [[IDS.exploited, IDS.likely], 3, true],
      );
    } finally {
      await Promise.all([engine.close(), feeds.close()]);
    }
  });
});

describe('what a row has fetched', () => {
  it('is fetched once, and stays while it is fetched again', async () => {
    let calls = 0;
    const loads = new Loads({ error: assert.fail }, () => undefined);
    const get = () => loads.get('a', async () => ++calls);
    await eventually(() => get().value === 1);
    assert.equal(calls, 1);
    loads.expire(() => true);
    assert.deepEqual(get(), { value: 1, isLoading: true });
    await eventually(() => get().value === 2);
  });

  it('is never replaced by a slow reply from before a reset', async () => {
    const loads = new Loads({ error: assert.fail }, () => undefined);
    let reply;
    loads.get('a', () => new Promise((resolve) => (reply = resolve)));
    loads.clear();
    await eventually(() => loads.get('a', async () => 'new').value === 'new');
    reply('old');
    await new Promise(setImmediate);
    assert.equal(loads.peek('a').value, 'new');
  });
});
