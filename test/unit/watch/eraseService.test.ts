import assert from 'node:assert/strict';
import * as v from 'valibot';
import { serviceNamespace } from '../../../src/cve/lookUp/serviceRecords';
import { WatchStore } from '../../../src/cve/watch/database';
import { testEngine } from '../../support/engine';
import { filesHolding } from '../../support/temp';

describe("erasing a service's data", () => {
  it('leaves none of its bytes in any file, while another window has the stores open', async () => {
    const url = 'https://intel.example.org';
    const engine = testEngine();
    const { home, cache } = engine;
    const watched = new WatchStore(home, engine.log);
    try {
      const rows = (text) => Array.from({ length: 300 }, (_, n) => [`CVE-2024-${1000 + n}`, text.repeat(n)]);
      // A replaced row stays in a free page, where deleting the current rows does not reach it.
      cache.put(serviceNamespace(url), rows('confidential, replaced '));
      cache.put('cve-list', rows('public '));
      cache.put(serviceNamespace(url), rows('confidential '));
      const alerts = [{ kind: 'exploited', message: 'confidential', quiet: false }];
      watched.advance('CVE-2024-1001', url, 0, () => ({ baseline: {}, alerts }));
      watched.setWatched('CVE-2024-1002', true);
      assert.ok(filesHolding(home, 'confidential').some((file) => file.endsWith('watch.db-wal')));

      await engine.workers.run('eraseServiceRows', { home, url });
      assert.deepEqual([...filesHolding(home, 'confidential'), ...filesHolding(home, url)], []);
      assert.equal(cache.get('cve-list', 'CVE-2024-1001', v.string()).value, 'public ');
      assert.deepEqual(watched.watchedIds(), ['CVE-2024-1002']);
    } finally {
      watched.close();
      await engine.close();
    }
  });
});
