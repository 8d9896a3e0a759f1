import { isKind } from '../base/errors';
import { collect } from '../model/intel';
import { modelScore, type Scoring } from '../model/models';
import { matchesCve } from '../query/match';
import { parseCveQuery } from '../query/parse';
import type { CveRecord } from '../model/records';
import { assess, listStoredData, worstFirst } from '../model/verdict';
import type { Generation } from './copy/store/generation';
import { find, type Found, type CopyQuestion } from './copy/find';
import { cachedRecords, staleSourcesInCopy, withProvenance, type CacheServices } from './copy/stored';
import { inSlices } from '../base/slices';
import type { JobRunner } from '../platform/threads/workers';
import type { copyJobs } from './copy/jobs';

export interface SearchServices extends CacheServices {
  readonly home: string;
  readonly signal: AbortSignal;
  readonly workers: JobRunner<typeof copyJobs>;
}

/** Without an offline copy, only the CVEs that have been looked up are searched. */
export type SearchScope = 'copy' | 'cache';

export interface StreamOptions {
  /** `score`, the default: the highest first, unscored last. `verdict`: as `worstFirst`. Ties go by id. */
  readonly order?: CopyQuestion['order'];
  readonly limit?: number;
  /** Runs the query on this thread, which spares a command the start of another. */
  readonly blocking?: boolean;
  readonly signal?: AbortSignal;
}

export interface SearchOptions extends StreamOptions {
  /** Counting all matches can take longer than finding the best. */
  readonly countAll?: boolean;
}

export interface SearchResult {
  readonly records: CveRecord[];
  readonly hasMore: boolean;
  /** Undefined when there are more matches than the limit, and they were not counted. */
  readonly total: number | undefined;
  readonly scope: SearchScope;
}

const DEFAULT_LIMIT = 100;

export function searchScope(services: SearchServices): SearchScope {
  return services.copy.info() ? 'copy' : 'cache';
}

/** Unscored last, ties by id: the order in which the copy gives its matches. */
export function highestScoreFirst({ model }: Scoring): (a: CveRecord, b: CveRecord) => number {
  const score = (record: CveRecord): number => modelScore(record, model)?.score ?? -1;
  return (a, b) => score(b) - score(a) || byId(a, b);
}

function byId(a: CveRecord, b: CveRecord): number {
  return a.id < b.id ? -1 : 1;
}

/** The best matches of a query: 100 by default. No source is asked. */
export async function searchCves(
  services: SearchServices,
  text: string,
  scoring: Scoring,
  options: SearchOptions = {},
): Promise<SearchResult> {
  const { limit = DEFAULT_LIMIT } = options;
  // One more than was asked for shows whether there are more.
  const question = { ...toCopyQuestion(text, scoring, options), limit: limit + 1 };
  const generation = services.copy.open();
  try {
    const { records, total } = await matches(services, generation, question, options);
    const found = await collect(inSlices(records, options.signal));
    return {
      records: found.slice(0, limit),
      hasMore: found.length > limit,
      total,
      scope: generation ? 'copy' : 'cache',
    };
  } catch (error) {
    if (generation && isSuperseded(services, generation, error)) {
      return await searchCves(services, text, scoring, options);
    }
    throw error;
  } finally {
    generation?.close();
  }
}

/** All matches by default, read one at a time. */
export async function* streamCves(
  services: SearchServices,
  text: string,
  scoring: Scoring,
  options: StreamOptions = {},
): AsyncGenerator<CveRecord> {
  const question = toCopyQuestion(text, scoring, options);
  const generation = services.copy.open();
  let records: Iterable<CveRecord> | undefined;
  try {
    ({ records } = await matches(services, generation, question, options));
    yield* inSlices(records, options.signal);
  } catch (error) {
    if (records || !generation || !isSuperseded(services, generation, error)) {
      throw error;
    }
    yield* streamCves(services, text, scoring, options);
  } finally {
    generation?.close();
  }
}

function toCopyQuestion(
  text: string,
  { model, likelyThreshold, maxAgeDays }: Scoring,
  options: SearchOptions,
): CopyQuestion {
  const { order = 'score', limit = Infinity, countAll = false } = options;
  return {
    query: parseCveQuery(text),
    scoring: { model, likelyThreshold, maxAgeDays },
    order,
    limit,
    countAll,
  };
}

/** Whether reading failed as the generation is damaged, or as a sync removed it before the worker opened it. */
function isSuperseded(services: SearchServices, { manifest }: Generation, error: unknown): boolean {
  if (!isKind(error, 'storage')) {
    return false;
  }
  services.copy.close();
  return services.copy.info()?.generation !== manifest.generation;
}

async function matches(
  services: SearchServices,
  generation: Generation | undefined,
  question: CopyQuestion,
  { blocking, signal }: StreamOptions,
): Promise<{ records: Iterable<CveRecord>; total: number | undefined }> {
  signal?.throwIfAborted();
  services.signal.throwIfAborted();
  if (!generation) {
    const all = await cachedMatches(services, question, signal);
    return { records: all.slice(0, question.limit), total: all.length };
  }
  const { manifest } = generation;
  const [age] = listStoredData(staleSourcesInCopy(manifest), question.scoring.maxAgeDays);
  const dated = { ...question, isTooOld: age?.isTooOld };
  // The job gets no signal: ending its thread at each key that is typed would cost more than it saves.
  const found = blocking
    ? find(generation, dated)
    : await services.workers
        .run('findInCopy', { home: services.home, manifest, question: dated })
        .finally(() => {
          signal?.throwIfAborted();
          services.signal.throwIfAborted();
        });
  return { records: readFoundRecords(generation, found), total: found.total };
}

function* readFoundRecords(generation: Generation, { numbers }: Found): Generator<CveRecord> {
  for (const n of numbers) {
    yield withProvenance(generation.at(n), generation.manifest);
  }
}

async function cachedMatches(
  services: SearchServices,
  { query, scoring, order }: CopyQuestion,
  signal: AbortSignal | undefined,
): Promise<CveRecord[]> {
  const found: CveRecord[] = [];
  for await (const record of inSlices(await cachedRecords(services, signal), signal)) {
    if (matchesCve(query, record, scoring)) {
      found.push(record);
    }
  }
  if (order === 'score') {
    return found.sort(highestScoreFirst(scoring));
  }
  return found
    .map((record) => ({ record, assessment: assess(record, scoring) }))
    .sort((a, b) => worstFirst(a.assessment, b.assessment) || byId(a.record, b.record))
    .map(({ record }) => record);
}
