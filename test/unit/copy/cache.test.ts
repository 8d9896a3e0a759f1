import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as v from 'valibot';
import { Cache } from '../../../src/platform/storage/cache';
import { tempFolder } from '../../support/temp';

const log = { debug: assert.fail, info: assert.fail, warn: assert.fail };

describe('the cache', () => {
  it('evicts old entries when a new one is stored, and never when it is only read', async () => {
    const cache = new Cache(tempFolder(), log, { maxAgeMs: 200, maxBytes: Infinity });
    cache.put('feed', Object.entries({ confirmed: 1, old: 2 }));
    await setTimeout(250);

    assert.equal(cache.get('feed', 'old', v.number()).value, 2);
    cache.touch('feed', 'confirmed');
    cache.put('feed', [['new', 3]]);

    assert.deepEqual(cache.keys('feed'), ['confirmed', 'new']);
    cache.close();
  });

  it('stops growing at its size limit, and keeps the newest entries', () => {
    const [home, maxBytes] = [tempFolder(), 500_000];
    const cache = new Cache(home, log, { maxAgeMs: 1e9, maxBytes });
    for (let n = 0; n < 2000; n++) {
      cache.put('feed', [[String(n), 'x'.repeat(1000)]]);
    }
    const kept = cache.keys('feed').map(Number);
    cache.close();

    assert.ok(kept.length > 200 && Math.min(...kept) === 2000 - kept.length);
    assert.ok(fs.statSync(path.join(home, 'cache.db')).size < maxBytes * 1.1);
  });
});
