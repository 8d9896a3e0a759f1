import type { Intel } from '../../../core/intel';
import type { Scoring } from '../../../core/models';
import { count } from '../../../core/wording';
import { describeGaps } from '../../../intel/copy/describe';
import type { Engine } from '../../../intel/engine';
import { searchCves } from '../../../intel/search';
import { type ListedCve, listRecord, worstCveFirst } from '../listedCve';

export interface QueryResult {
  /** The worst of the matches, worst first. */
  readonly worst: readonly ListedCve[];
  readonly total: number;
  /** How the result is less than what was asked for. */
  readonly notices: readonly string[];
  readonly isCacheOnly: boolean;
}

export interface RunOptions {
  readonly scoring: Scoring;
  /** How many of the matches to keep. */
  readonly limit: number;
  readonly signal?: AbortSignal;
  readonly onProgress?: (received: number) => void;
}

/** A service sends its matches in no order, so all are read, and only the worst are kept. */
export async function runSharedQuery(
  source: Intel,
  id: string,
  { scoring, limit, signal, onProgress }: RunOptions,
): Promise<QueryResult> {
  const notices: string[] = [];
  const skipped = { amount: 0, first: '' };
  const records = source.runSavedQuery(id, {
    signal,
    model: scoring.model === 'auto' ? undefined : scoring.model,
    onNotice: (notice) => notices.push(notice),
    onSkipped(reason) {
      skipped.amount++;
      skipped.first ||= reason;
    },
  });
  let worst: ListedCve[] = [];
  let total = 0;
  for await (const record of records) {
    total++;
    if (worst.push(listRecord(record, scoring)) === 2 * limit) {
      worst = worst.sort(worstCveFirst).slice(0, limit);
      onProgress?.(total);
    }
  }
  if (skipped.amount > 0) {
    notices.push(`${count(skipped.amount, 'unreadable record')} skipped (${skipped.first})`);
  }
  return { worst: worst.sort(worstCveFirst).slice(0, limit), total, notices, isCacheOnly: false };
}

export async function runOwnQuery(
  engine: Engine,
  query: string,
  { scoring, limit, signal }: RunOptions,
): Promise<QueryResult> {
  const options = { order: 'verdict', countAll: true, limit, signal } as const;
  const { records, total = records.length, scope } = await searchCves(engine, query, scoring, options);
  const worst = records.map((record) => listRecord(record, scoring));
  const copy = engine.copy.info();
  const gaps = copy && describeGaps(copy);
  return {
    worst,
    total,
    notices: gaps ? [`The offline copy is ${gaps}`] : [],
    isCacheOnly: scope === 'cache',
  };
}
