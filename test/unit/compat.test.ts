import assert from 'node:assert/strict';
import { WatchStore } from '../../src/cve/watch/database';
import { dataFolderContent, publicNames, serviceContent } from '../compat/observe';
import { assertIncludes, copyOfFixture, readFixture, STORED } from '../compat/release';
import { ROOT } from '../support/temp';

describe('compatibility with release 0.1.0', () => {
  it('has all its commands, settings, assistant tools, flags and JSON members', async () => {
    const today = await publicNames(ROOT);
    assert.deepEqual(
      readFixture('names.json').filter((name) => !today.includes(name)),
      [],
    );
  });

  it('reads its cache, feed tables, observed history and offline copy', async () => {
    assertIncludes(await dataFolderContent(ROOT), readFixture('home.json'));
  });

  it('has all its routes, and gives the same replies on its "serve --data" folder', async () => {
    assertIncludes(await serviceContent(ROOT), readFixture('service.json'));
  });

  it('reads its watch list, with the state of each alert and what each CVE was last compared with', () => {
    const store = new WatchStore(copyOfFixture('home'), console);
    try {
      assert.deepEqual(store.watchedIds().sort(), [STORED.changed, STORED.dismissed]);
      const alerts = store.alerts();
      assert.deepEqual(
        [...new Set(alerts.map(({ id, state }) => `${id} ${state}`))],
        [`${STORED.changed} unread`],
      );
      assert.match(alerts[0].message, /known exploited since 2026-08-17/);
      let stored;
      store.advance(STORED.changed, 'feeds', 0, (baseline) => ({
        baseline: (stored = baseline),
        alerts: [],
      }));
      assert.match(JSON.stringify(stored), /0\.9/);
    } finally {
      store.close();
    }
  });
});
