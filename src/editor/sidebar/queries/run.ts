import type { Intel } from '../../../model/intel';
import type { Scoring } from '../../../model/models';
import { Notices } from '../../../model/notices';
import type { Problem } from '../../../model/problems';
import { leftOutSources } from '../../../cve/copy/missingSources';
import { searchCves, type SearchServices } from '../../../cve/search';
import { type ListedCve, listRecord, worstCveFirst } from '../listedCve';

export interface QueryResult {
  /** The worst of the matches, worst first. */
  readonly worst: readonly ListedCve[];
  readonly total: number;
  /** Why the result may be incomplete. */
  readonly notices: readonly Problem[];
  readonly isCacheOnly: boolean;
}

export interface QueryRunOptions {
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
  { scoring, limit, signal, onProgress }: QueryRunOptions,
): Promise<QueryResult> {
  const notices = new Notices();
  const records = source.runSavedQuery(id, {
    signal,
    model: scoring.model === 'auto' ? undefined : scoring.model,
    onNotice: notices.onNotice,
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
  return {
    worst: worst.sort(worstCveFirst).slice(0, limit),
    total,
    notices: notices.problems,
    isCacheOnly: false,
  };
}

export async function runOwnQuery(
  engine: SearchServices,
  query: string,
  { scoring, limit, signal }: QueryRunOptions,
): Promise<QueryResult> {
  const options = { order: 'verdict', countAll: true, limit, signal } as const;
  const { records, total = records.length, scope } = await searchCves(engine, query, scoring, options);
  const worst = records.map((record) => listRecord(record, scoring));
  const copy = engine.copy.info();
  return {
    worst,
    total,
    notices: copy ? leftOutSources(copy) : [],
    isCacheOnly: scope === 'cache',
  };
}
