import { baselineAsSeen } from './alerts';
import type { CveRecord } from '../../model/records';
import type { WatchStore } from './database';
import { sourceKey, type WatchSource } from './recheck';

/**
 * Makes what the user saw the baseline of a CVE that they start to watch.
 * @param seen The record of a hover or a page. Without it, they saw what a lens or a row shows: the stored data.
 */
export async function setBaseline(
  source: WatchSource,
  store: WatchStore,
  id: string,
  seen: CveRecord | undefined,
): Promise<void> {
  const record =
    seen ?? (await source.lookUp([id], { depth: 'quick', priority: 'asked' })).get(id)?.records[0];
  if (record) {
    store.advance(id, sourceKey(source), Date.now(), () => ({
      baseline: baselineAsSeen(record),
      alerts: [],
    }));
  }
}
