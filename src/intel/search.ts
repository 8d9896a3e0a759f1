import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { DEFAULT_SCORING, scoreOf, type Scoring } from '../core/models';
import { matchesCve } from '../core/query/match';
import { parseCveQuery } from '../core/query/parse';
import type { CveRecord } from '../core/records';
import { assess, worstFirst } from '../core/verdict';
import { cachedRecords } from './copy/cachedRecords';
import { inSlices } from './copy/slices';
import type { Engine } from './engine';

export type SearchScope = 'copy' | 'cache';

export interface StreamOptions {
  readonly order?: 'score' | 'verdict';
  readonly limit?: number;
  readonly offset?: number;
  readonly blocking?: boolean;
  readonly signal?: AbortSignal;
}

export interface SearchOptions extends StreamOptions {
  readonly countAll?: boolean;
}

export interface SearchResult {
  readonly records: CveRecord[];
  readonly hasMore: boolean;
  readonly total: number | undefined;
  readonly scope: SearchScope;
}

export function searchScope(engine: Engine): SearchScope {
  return engine.copy.info() ? 'copy' : 'cache';
}

export async function searchCves(
  engine: Engine,
  text: string,
  scoring: Scoring,
  options: SearchOptions = {},
): Promise<SearchResult> {
  const { order = 'score', limit = 100, offset = 0, signal } = options;
  const query = parseCveQuery(text);
  const matches = [];
  for await (const record of inSlices(await cachedRecords(engine, signal), signal)) {
    if (matchesCve(query, record, scoring)) {
      matches.push({
        record,
        score: scoreOf(record, scoring.model)?.score ?? -1,
        assessment: assess(record, scoring),
      });
    }
  }
  matches.sort(
    (a, b) =>
      (order === 'score' ? b.score - a.score : worstFirst(a.assessment, b.assessment)) ||
      (a.record.identifier < b.record.identifier ? -1 : 1),
  );
  const records = matches.slice(offset, offset + limit).map(({ record }) => record);
  return { records, hasMore: matches.length > offset + limit, total: matches.length, scope: 'cache' };
}

export async function* streamCves(
  engine: Engine,
  text: string,
  scoring: Scoring,
  options: StreamOptions = {},
): AsyncGenerator<CveRecord> {
  yield* (await searchCves(engine, text, scoring, { ...options, limit: options.limit ?? Infinity })).records;
}

export async function* bulkFile(
  engine: Engine,
  { signal }: { signal?: AbortSignal } = {},
): AsyncGenerator<Uint8Array> {
  const lines = Readable.from(streamCves(engine, '', DEFAULT_SCORING, { signal })).map(
    (record) => `${JSON.stringify(record)}\n`,
  );
  yield* pipeline(lines, createGzip(), () => undefined);
}
