import type { CveRecord } from '../../core/records';
import { affectsVerdict, type SourceName } from '../../core/sources';
import { FEEDS } from '../../sources/feeds';
import { emptyRecord } from '../../sources/feeds/record';
import type { Copy } from '../../store/copy/copy';
import type { Reading } from './reading';
import type { Sources } from './sources';

/** Joins the record of `id` from what is stored: the offline copy, and whatever the feeds have said since. */
export function readFeedRecord(id: string, reading: Reading, sources: Sources, copy: Copy): CveRecord {
  const base = copy.get(id);
  const copyInfo = base && copy.info();
  const missing = new Set<SourceName>();
  const times: number[] = [];

  const { state, kev = null } = base?.cve_lens ?? {};
  let record: CveRecord = base
    ? { ...base, cve_lens: { state: state ?? 'published', kev } }
    : emptyRecord(id);
  for (const feed of FEEDS) {
    const isNeeded = feed.isNeeded?.(record, reading) ?? true;
    const timing = isNeeded ? feed.timing[reading.depth] : undefined;
    const isLeftOut =
      base?.cve_lens?.missing?.includes(feed.name) === true ||
      (copyInfo?.source === 'feeds' && feed.isLeftOutOfSync);
    record = feed.fill(record, (key = id) => {
      const { value, time } = reading.use(
        sources.of(feed),
        key,
        timing,
        isLeftOut ? undefined : copyInfo?.asOf,
      );
      if (time === undefined && (affectsVerdict(feed.name) || timing)) {
        missing.add(feed.name);
      } else if (time !== undefined && affectsVerdict(feed.name) && isNeeded) {
        times.push(value === undefined ? Date.parse(base?.cve_lens?.as_of ?? '') || time : time);
      }
      return value;
    });
  }

  // A feed may date its data itself: behind a mirror, a score fetched today may have been computed long ago.
  const oldest = Math.min(...times, Date.parse(record.cve_lens?.as_of ?? '') || Infinity);
  const asOf = Number.isFinite(oldest) ? new Date(oldest).toISOString() : null;
  return { ...record, cve_lens: { ...record.cve_lens, as_of: asOf, missing: [...missing] } };
}
