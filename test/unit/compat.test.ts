import assert from 'node:assert/strict';
import { WatchStore } from '../../src/cve/watch/database';
import { dataFolderContent, publicNames, serviceContent, storedFindings } from '../compat/observe';
import { assertIncludes, copyOfFixture, hasCheck, readFixture, RELEASES, STORED } from '../compat/release';
import { ROOT } from '../support/temp';

for (const release of RELEASES) {
  describe(`compatibility with release ${release}`, () => {
    it('has all its commands, settings, assistant tools, flags and JSON members', async () => {
      const today = await publicNames(ROOT, release);
      assert.deepEqual(
        readFixture(release, 'names.json').filter((name) => !today.includes(name)),
        [],
      );
    });

    it('reads its cache, feed tables, observed history and offline copy', async () => {
      assertIncludes(await dataFolderContent(ROOT, release), readFixture(release, 'home.json'));
    });

    if (hasCheck(release)) {
      it('reads its advisory database, and gives its findings the same ids', async () => {
        assert.deepEqual(await storedFindings(ROOT, release), readFixture(release, 'findings.json'));
      });
    }

    it('has all its routes, and gives the same replies on its "serve --data" folder', async () => {
      assertIncludes(await serviceContent(ROOT, release), readFixture(release, 'service.json'));
    });

    it('reads its watch list, with the state of each alert and what each CVE was last compared with', () => {
      const store = new WatchStore(copyOfFixture(release, 'home'), console);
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
}
