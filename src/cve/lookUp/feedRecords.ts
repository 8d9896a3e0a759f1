import type { CveRecord } from '../../model/records';
import { affectsVerdict, type SourceName } from '../../model/sources';
import { FEEDS } from '../feeds';
import { cveList } from '../feeds/cveList';
import type { RecordFeed } from '../feeds/feed';
import { emptyRecord } from '../feeds/record';
import { type Copy, copyConfirmedAt } from '../copy/store/copy';
import type { SourceReading } from './reading';
import type { CveSources } from './sources';

/** Joins the record of `id` from what is stored: the offline copy, and whatever the feeds have said since. */
export function readFeedRecord(
  id: string,
  reading: SourceReading,
  sources: CveSources,
  copy: Copy,
): CveRecord {
  const base = copy.get(id);
  const copyInfo = base && copy.info();
  const missing = new Set<SourceName>();
  const times: number[] = [];

  const fill = (feed: RecordFeed<unknown>, record: CveRecord, isNeeded: boolean): CveRecord => {
    const timing = isNeeded ? feed.timing[reading.depth] : undefined;
    // A record for a verdict also lists what it lacks of a summary, or that would read as "none".
    const isExpected = affectsVerdict(feed.name) || (isNeeded && (timing ?? feed.timing.summary));
    const isLeftOut =
      base?.missingSources?.includes(feed.name) === true ||
      (copyInfo?.source === 'feeds' && feed.isLeftOutOfSync);
    const copyTime = isLeftOut ? undefined : copyInfo?.asOf;
    const confirmedAt = isLeftOut ? undefined : copyInfo && copyConfirmedAt(copyInfo);
    return feed.fill(record, (key = id) => {
      const { value, time } = reading.use(sources.of(feed), key, timing, copyTime, confirmedAt);
      if (time === undefined && isExpected) {
        missing.add(feed.name);
      } else if (time !== undefined && affectsVerdict(feed.name) && isNeeded) {
        times.push(value === undefined ? Date.parse(base?.asOf ?? '') || time : time);
      }
      if (copyInfo && value === undefined && affectsVerdict(feed.name)) {
        reading.copySource = copyInfo.source;
      }
      return value;
    });
  };

  let record: CveRecord = base
    ? { ...base, state: base.state ?? 'published', asOf: null, kev: base.kev ?? null }
    : emptyRecord(id);
  for (const feed of FEEDS) {
    // What a feed has stored can itself show a need: an old record may say that a scored CVE is rejected.
    const withStored = feed.isNeeded?.(record, reading) === false ? fill(feed, record, false) : undefined;
    record = withStored && !feed.isNeeded?.(withStored, reading) ? withStored : fill(feed, record, true);
  }

  // A copy made from NVD's files lacks the affected versions and the vendor's advice.
  if (copyInfo?.source === 'feeds' && reading.depth === 'full') {
    reading.tryBeyondCopy(sources.of(cveList), id, copyInfo.asOf);
  }

  // A feed may date its data itself: behind a mirror, a score fetched today may have been computed long ago.
  const oldest = Math.min(...times, Date.parse(record.asOf ?? '') || Infinity);
  // A list that merely lacks the id is no data about it.
  const hasData = record.state !== null && record.state !== 'not-found';
  const asOf = hasData && Number.isFinite(oldest) ? new Date(oldest).toISOString() : null;
  return { ...record, asOf, missingSources: [...missing], staleSources: undefined };
}
