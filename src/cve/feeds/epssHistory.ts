import type { Priority } from '../../platform/http/requestLimiter';
import type { FeedClient } from '../../platform/http/feedClient';
import { EPSS_API, EPSS_BATCH, EpssPageSchema, type EpssPoint } from './epss';

/** The latest score of a CVE, and those of the 30 days before it. */
export async function fetchRecentScores(client: FeedClient, id: string): Promise<EpssPoint[]> {
  const url = `${EPSS_API}?cve=${id}&scope=time-series`;
  const { data } = await client.json({ feed: 'epss', url, priority: 'asked' }, EpssPageSchema);
  return data
    .filter(({ cve }) => cve === id)
    .flatMap(({ epss, percentile, date, 'time-series': earlier }) => [
      { epss, percentile, date },
      ...(earlier ?? []),
    ]);
}

/** The scores of one of `inBatches`' batches on a day. A point may be dated earlier than was asked. */
export async function fetchScoresOn(
  client: FeedClient,
  ids: readonly string[],
  day: string,
  priority: Priority,
): Promise<Map<string, EpssPoint>> {
  const url = `${EPSS_API}?cve=${ids.join(',')}&date=${day}`;
  const { data } = await client.json({ feed: 'epss', url, priority }, EpssPageSchema);
  return new Map(data.map(({ cve, epss, percentile, date }) => [cve, { epss, percentile, date }]));
}

export function inBatches(ids: readonly string[]): string[][] {
  const longest = ids.reduce((length, id) => Math.max(length, id.length), 0);
  const size = Math.min(EPSS_BATCH.size, Math.floor(EPSS_BATCH.maxCharacters / (longest + 1)));
  return Array.from({ length: Math.ceil(ids.length / size) }, (_, index) =>
    ids.slice(index * size, (index + 1) * size),
  );
}
