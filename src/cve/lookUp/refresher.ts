import { LRUCache } from 'lru-cache';
import { isCancellation } from '../../base/errors';
import type { Log } from '../../base/log';
import type { SourceFailure } from '../../model/problems/sources';
import { SECOND } from '../../base/time';
import { type FetchOptions, toFailure } from './cachedSource';
import type { SourceNeed } from './reading';

/** Without a pause, a failure would redraw a lens, which would send the request again. */
const FAILURE_TTL_MS = 30 * SECOND;

/** One name for all the needs that one request meets. */
export function requestKey({ source, key }: SourceNeed): string {
  return source.fetchesAll ? source.name : `${source.name} ${key}`;
}

/** Fetches what answers need, remembers what failed, and says what has arrived. */
export class Refresher {
  /** With `max`, the room for all entries would be allocated at each start. */
  private readonly failures = new LRUCache<string, SourceFailure>({
    maxSize: 100_000,
    sizeCalculation: () => 1,
    ttl: FAILURE_TTL_MS,
  });
  private readonly logged = new LRUCache<string, true>({ max: 100, ttl: FAILURE_TTL_MS });
  private readonly running = new Map<string, Promise<'done' | SourceFailure>>();

  /** @param onDidSettle Gets the id that a request was about, or nothing if it was about all. */
  constructor(
    private readonly log: Log,
    private readonly onDidSettle: (id?: string) => void,
  ) {}

  recentFailure(need: SourceNeed): SourceFailure | undefined {
    return this.failures.get(requestKey(need));
  }

  forgetFailures(): void {
    this.failures.clear();
  }

  start(need: SourceNeed, options: FetchOptions): Promise<'done' | SourceFailure> {
    const key = requestKey(need);
    // Also if it is running, as that may move it up the queue.
    const request = need.source.fetch(need.key, options);
    const outcome =
      this.running.get(key) ??
      request
        .then(
          () => 'done' as const,
          (error: unknown) => this.noteFailure(key, error),
        )
        .finally(() => {
          this.running.delete(key);
          this.onDidSettle(need.source.fetchesAll ? undefined : need.key);
        });
    request.catch(() => undefined);
    this.running.set(key, outcome);
    return outcome;
  }

  private noteFailure(key: string, error: unknown): SourceFailure {
    const failure = toFailure(error);
    this.failures.set(key, failure);
    if (!this.logged.has(failure.message) && !isCancellation(error) && failure.kind !== 'offline') {
      this.logged.set(failure.message, true);
      this.log.info(failure.message);
    }
    return failure;
  }
}
