import type { SourceProblem } from '../../model/answer';
import type { SourceFailure } from '../../model/problems/sources';
import { affectsVerdict, type SourceName, type StaleSources } from '../../model/sources';
import { DAY, formatDay } from '../../base/time';
import type { Depth, LookUpState, Timing } from '../feeds/feed';
import type { CachedSource } from './cachedSource';

/** Something that an answer lacks, or has only past its expiry. */
export interface SourceNeed {
  readonly source: CachedSource<unknown>;
  readonly key: string;
  readonly timing: Timing;
  readonly hasOldCopy: boolean;
}

export type RequestState = 'loading' | 'done' | SourceFailure;

/** Reads the stores for one answer, requests what they lack, and notes the problems. */
export class SourceReading implements LookUpState {
  /** The needs that are being fetched. */
  readonly loading: SourceNeed[] = [];
  /** Set when the offline copy gives a part of the answer. */
  copySource: string | undefined;
  /** Set when expired data gives a part of a verdict. */
  staleSources: StaleSources | undefined;
  private readonly problemsBySource = new Map<SourceName, SourceProblem>();

  constructor(
    readonly depth: Depth,
    private readonly request: (need: SourceNeed) => RequestState,
  ) {}

  get problems(): SourceProblem[] {
    return [...this.problemsBySource.values()];
  }

  isLoading(name: SourceName): boolean {
    return this.loading.some(({ source, hasOldCopy }) => source.name === name && !hasOldCopy);
  }

  lacks(name: SourceName): boolean {
    const code = this.problemsBySource.get(name)?.code;
    return code !== undefined && code !== 'source-outdated';
  }

  /**
   * Returns what the source says, and when that was fetched.
   * @param timing Without one, only what is stored is used.
   * @param copyTime That of an offline copy which covers this source. The value is then undefined
   * unless the source has something newer.
   * @param copyConfirmedAt When the copy's source last confirmed it.
   */
  use<T>(
    source: CachedSource<T>,
    key: string,
    timing: Timing | undefined,
    copyTime?: number,
    copyConfirmedAt = copyTime,
  ): { value?: T | null; time?: number } {
    const entry = source.read(key);
    const isNewest = entry && entry.fetchedAt > (copyTime ?? 0);
    const time = isNewest ? entry.fetchedAt : copyTime;
    if (timing && !source.isCurrent(time)) {
      const need = { source, key, timing, hasOldCopy: time !== undefined };
      const state = this.request(need);
      if (state === 'loading') {
        this.loading.push(need);
      }
      const confirmedAt = isNewest ? entry.fetchedAt : copyConfirmedAt;
      // Data of the last day needs no date for the moment that it takes to renew it.
      if (
        confirmedAt !== undefined &&
        state !== 'done' &&
        (state !== 'loading' || Date.now() - confirmedAt > DAY)
      ) {
        this.noteStale(source.name, confirmedAt);
      }
      const problem = requestProblem(source.name, state, time);
      // An answer may have several records, and one that lacks the source matters most.
      if (problem && !(need.hasOldCopy && this.problemsBySource.has(source.name))) {
        this.problemsBySource.set(source.name, problem);
      }
    }
    return { value: isNewest ? entry.value : undefined, time };
  }

  noteStale(source: SourceName, confirmedAt: number): void {
    if (affectsVerdict(source) && confirmedAt < (this.staleSources?.[source] ?? Infinity)) {
      this.staleSources = { ...this.staleSources, [source]: confirmedAt };
    }
  }

  /** Fetches an entry that is newer than the offline copy. The answer can do without, so a failure is not a problem. */
  tryBeyondCopy<T>(source: CachedSource<T>, key: string, copyTime: number): void {
    const need = { source, key, timing: 'wait', hasOldCopy: false } as const;
    if ((source.read(key)?.fetchedAt ?? 0) <= copyTime && this.request(need) === 'loading') {
      this.loading.push(need);
    }
  }
}

function requestProblem(
  source: SourceName,
  state: RequestState,
  copyTime: number | undefined,
): SourceProblem | undefined {
  const failure = typeof state === 'string' ? undefined : state;
  if (copyTime === undefined) {
    const severity = affectsVerdict(source) ? 'warning' : 'note';
    return failure
      ? { code: 'source-unavailable', severity, source, failure }
      : { code: 'source-loading', severity, source };
  }
  // Offline, old data is what the user expects: its date says enough.
  return failure && failure.kind !== 'offline'
    ? { code: 'source-outdated', severity: 'note', source, failure, asOf: formatDay(copyTime) }
    : undefined;
}
