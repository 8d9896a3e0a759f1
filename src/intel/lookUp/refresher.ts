import { LRUCache } from 'lru-cache';
import { isCancellation, isKind, LensError, messageOf } from '../../core/errors';
import type { Log } from '../../core/log';
import type { SourceFailure } from '../../core/problems/sources';
import { SECOND } from '../../core/time';
import type { Priority } from '../../sources/gate';
import type { Need } from './reading';
import { TableSupply } from './tableSupply';

/** Without a rest, a failure would redraw a lens, which would ask again. */
const FAILURE_TTL_MS = 30 * SECOND;

/** One name for all the needs that one request meets. */
export function requestKey({ supply, key }: Need): string {
  return supply instanceof TableSupply ? supply.name : `${supply.name} ${key}`;
}

/** Fetches what answers need, remembers what failed, and says what has arrived. */
export class Refresher {
  private readonly failures = new LRUCache<string, SourceFailure>({ max: 100_000, ttl: FAILURE_TTL_MS });
  private readonly logged = new LRUCache<string, true>({ max: 100, ttl: FAILURE_TTL_MS });
  private readonly running = new Map<string, Promise<SourceFailure | null>>();

  /** @param onDidSettle Gets the id that a request was about, or nothing if it was about all. */
  constructor(
    private readonly log: Log,
    private readonly onDidSettle: (id?: string) => void,
  ) {}

  recentFailure(need: Need): SourceFailure | undefined {
    return this.failures.get(requestKey(need));
  }

  forgetFailures(): void {
    this.failures.clear();
  }

  /** Resolves with the problem, or with null once the need is met. */
  start(need: Need, priority: Priority): Promise<SourceFailure | null> {
    const key = requestKey(need);
    // Asked even if it is under way, as that may move it up the queue.
    const request = need.supply.refresh(need.key, priority);
    const outcome =
      this.running.get(key) ??
      request
        .then(
          () => null,
          (error: unknown) => this.noteFailure(key, error),
        )
        .finally(() => {
          this.running.delete(key);
          this.onDidSettle(need.supply instanceof TableSupply ? undefined : need.key);
        });
    request.catch(() => undefined);
    this.running.set(key, outcome);
    return outcome;
  }

  private noteFailure(key: string, error: unknown): SourceFailure {
    const problem = messageOf(error);
    const failure = { kind: error instanceof LensError ? error.kind : undefined, message: problem };
    this.failures.set(key, failure);
    if (!this.logged.has(problem) && !isCancellation(error) && !isKind(error, 'offline')) {
      this.logged.set(problem, true);
      this.log.info(problem);
    }
    return failure;
  }
}
