import { chunk } from 'es-toolkit';
import * as v from 'valibot';
import { LensError } from '../base/errors';
import { EPSS_MODELS, epssModelOn, type ModelScore } from '../model/models';
import { DAY, formatDay, toTimestamp } from '../base/time';
import { epss, EPSS_API, EPSS_BATCH, EpssPageSchema, type EpssPoint } from './feeds/epss';
import type { Priority } from '../platform/http/requestLimiter';
import type { Cache } from '../platform/storage/cache';
import type { FeedClient } from '../platform/http/feedClient';
import type { CveSources } from './lookUp/sources';

export interface ScoreServices {
  readonly cache: Cache;
  readonly feeds: FeedClient;
  readonly sources: CveSources;
}

export const FIRST_EPSS_DAY = EPSS_MODELS[0].since;

/** A day's scores may come out this late, so until then their absence is not final. */
const PUBLISHING_DELAY_MS = 2 * DAY;

/** The number is the version of `StoredSchema`. */
const NAMESPACE = 'epss-history 1';

const StoredSchema = v.object({
  /** By the date that the reply gave. */
  points: v.record(v.string(), v.object({ model: v.string(), score: v.number(), percentile: v.number() })),
  /** For each day that was asked for, the date of its reply, or null if there was no score. */
  asked: v.record(v.string(), v.nullable(v.string())),
  /** When the last 30 days were fetched. */
  recentAt: v.number(),
});

type Stored = v.InferOutput<typeof StoredSchema>;

/** EPSS's scores of earlier days. The past doesn't change, so each day is asked for once. */
export class PastScores {
  private readonly requests = new Map<string, Promise<void>>();

  constructor(private readonly services: ScoreServices) {}

  all(id: string): ModelScore[] {
    return Object.entries(this.read(id).points).map(([date, point]) => dated(date, point));
  }

  /** Null if EPSS had no score on that day, and undefined if it has not been asked. */
  on(id: string, day: string): ModelScore | null | undefined {
    const { points, asked } = this.read(id);
    const date = day < FIRST_EPSS_DAY ? null : day in points ? day : asked[day];
    const point = date ? points[date] : undefined;
    return date && point ? dated(date, point) : date === null ? null : undefined;
  }

  async fetchRecent(id: string): Promise<void> {
    if (this.services.sources.isExpired(this.read(id).recentAt, epss.ttlMs)) {
      await this.share(id, async () => {
        const points = await fetchRecentScores(this.services.feeds, id);
        this.services.cache.put(NAMESPACE, [
          [id, { ...withPoints(this.read(id), points), recentAt: Date.now() }],
        ]);
      });
    }
  }

  /** @param ids No more than one request takes. */
  fetchDay(ids: readonly string[], day: string, priority: Priority): Promise<void> {
    return this.share(`${day} ${ids.join()}`, async () => {
      const points = await fetchScoresOn(this.services.feeds, ids, day, priority);
      const entries = ids.map((id): [string, Stored] => {
        const point = points.get(id);
        const stored = withPoints(this.read(id), point ? [point] : []);
        return [id, { ...stored, asked: { ...stored.asked, [day]: point?.date ?? null } }];
      });
      this.services.cache.put(NAMESPACE, entries);
    });
  }

  private read(id: string): Stored {
    return (
      this.services.cache.get(NAMESPACE, id, StoredSchema)?.value ?? { points: {}, asked: {}, recentAt: 0 }
    );
  }

  private share(key: string, ask: () => Promise<void>): Promise<void> {
    const request = this.requests.get(key) ?? ask().finally(() => this.requests.delete(key));
    this.requests.set(key, request);
    return request;
  }
}

function dated(date: string, point: Stored['points'][string]): ModelScore {
  return { ...point, computedAt: toTimestamp(date) };
}

function withPoints(stored: Stored, points: readonly EpssPoint[]): Stored {
  const added = points.map(
    ({ date, epss: score, percentile }) => [date, { model: epssModelOn(date), score, percentile }] as const,
  );
  return { ...stored, points: { ...stored.points, ...Object.fromEntries(added) } };
}

export interface ScoresOnDay {
  /** Each has the date and model of EPSS's reply. Null: no score then. Absent: it could not be asked. */
  readonly scores: Map<string, ModelScore | null>;
  /** Why some are absent. */
  readonly problem: string | null;
}

/** The EPSS scores that these CVEs had on a day, or on the last day whose scores are sure to be out. */
export async function scoreOn(
  services: ScoreServices,
  ids: Iterable<string>,
  day: string,
  { signal }: { signal?: AbortSignal } = {},
): Promise<ScoresOnDay> {
  const past = new PastScores(services);
  const lastSettledDay = formatDay(Date.now() - PUBLISHING_DELAY_MS);
  const askedDay = day < lastSettledDay ? day : lastSettledDay;
  const distinct = [...new Set(ids)];
  let problem: string | null = null;
  try {
    for (const batch of inBatches(distinct.filter((id) => past.on(id, askedDay) === undefined))) {
      signal?.throwIfAborted();
      await past.fetchDay(batch, askedDay, 'background');
    }
  } catch (error) {
    if (!(error instanceof LensError)) {
      throw error;
    }
    problem = error.message;
  }
  const scores = new Map<string, ModelScore | null>();
  for (const id of distinct) {
    const score = past.on(id, askedDay);
    if (score !== undefined) {
      scores.set(id, score);
    }
  }
  return { scores, problem };
}

/** The latest score of a CVE, and those of the 30 days before it. */
async function fetchRecentScores(client: FeedClient, id: string): Promise<EpssPoint[]> {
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
async function fetchScoresOn(
  client: FeedClient,
  ids: readonly string[],
  day: string,
  priority: Priority,
): Promise<Map<string, EpssPoint>> {
  const url = `${EPSS_API}?cve=${ids.join(',')}&date=${day}`;
  const { data } = await client.json({ feed: 'epss', url, priority }, EpssPageSchema);
  return new Map(data.map(({ cve, epss, percentile, date }) => [cve, { epss, percentile, date }]));
}

function inBatches(ids: readonly string[]): string[][] {
  const longest = ids.reduce((length, id) => Math.max(length, id.length), 0);
  const size = Math.min(EPSS_BATCH.size, Math.floor(EPSS_BATCH.maxCharacters / (longest + 1)));
  return chunk(ids, size);
}
