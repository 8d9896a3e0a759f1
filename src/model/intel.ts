import type { Problem } from './problems';
import type { Change, CriticalIndicators, CveRecord, MalwareHash, SavedQuery, ScoreHistory } from './records';
import type { Finding } from './findings';

export interface Progress {
  readonly message: string;
  readonly done?: number;
  readonly total?: number;
}

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** Called when the answer is incomplete, with the reason. */
  readonly onNotice?: (notice: Problem) => void;
  readonly onProgress?: (progress: Progress) => void;
}

export interface ModelOptions extends CallOptions {
  /** A key of `scores`. Left out, the source chooses. */
  readonly model?: string;
}

export interface FindingSearchOptions extends ModelOptions {
  /** Called once with the start of a long list, while the rest is on its way. */
  readonly onPartial?: (first: Finding[]) => void;
}

export interface ScoreHistoryOptions extends CallOptions {
  /** Called with the points so far, by a source that gathers a history bit by bit. */
  readonly onPartial?: (history: ScoreHistory) => void;
}

/** The eleven operations of the API, in its order. Each fails with a `LensError`. */
export interface Intel {
  cve(id: string, options?: CallOptions): Promise<CveRecord>;
  malware(id: string, options?: CallOptions): AsyncIterable<MalwareHash>;
  criticalIndicators(id: string, options?: CallOptions): AsyncIterable<CriticalIndicators>;
  /** @param model A key of `scores`, or `all`. */
  scoreHistory(id: string, model: string, options?: ScoreHistoryOptions): Promise<ScoreHistory>;
  changeHistory(id: string, options?: CallOptions): AsyncIterable<Change>;
  /** The bytes of the bulk file: gzipped JSON Lines. */
  allCves(options?: CallOptions): AsyncIterable<Uint8Array>;
  finding(id: string, options?: CallOptions): Promise<Finding>;
  searchFindings(query: string, options?: FindingSearchOptions): Promise<Finding[]>;
  findingCves(id: string, options?: CallOptions): Promise<CveRecord[]>;
  savedQueries(options?: CallOptions): Promise<SavedQuery[]>;
  runSavedQuery(id: string, options?: ModelOptions): AsyncIterable<CveRecord>;
}

/** The message of `cve-lens serve`'s 404 for a path outside the API, which must not read as an unknown id. */
export const NO_ENDPOINT = 'There is no such endpoint.';

/** `Array.fromAsync`, which Node 20 lacks. */
export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) {
    all.push(item);
  }
  return all;
}
