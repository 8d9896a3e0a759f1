import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { type ErrorKind, isKind, LensError } from '../../base/errors';
import type { SourceName } from '../../model/sources';
import { MINUTE, SECOND } from '../../base/time';

export const PRIORITIES = ['background', 'visible', 'asked'] as const;

/** `asked` is for what a person waits for, `visible` for what is on the screen. */
export type Priority = (typeof PRIORITIES)[number];

export const MAX_CONCURRENT_REQUESTS = 6;

const PAUSE_MS = 30 * SECOND;
const DEFAULT_THROTTLE_MS = 10 * SECOND;
const MAX_THROTTLE_MS = 2 * MINUTE;
const MAX_THROTTLED_TRIES = 4;

/**
 * How many different requests must fail in a row before their source is paused. One bad record can cause
 * a server error, and slow failures bunch up, so that count is above the number of concurrent requests.
 */
const FAILURES_BEFORE_PAUSE: Partial<Record<ErrorKind, number>> = {
  throttled: 1,
  'refused-token': 1,
  'not-signed-in': 1,
  unreachable: 3,
  'timed-out': 3,
  certificate: 3,
  forbidden: 3,
  'not-this-api': 3,
  'server-error': MAX_CONCURRENT_REQUESTS + 2,
};

interface CircuitState {
  readonly error: LensError;
  /** The requests that have failed since the last success. */
  readonly failed: ReadonlySet<unknown>;
  readonly pausedUntil: number;
  /** Requests wait out the pause; otherwise they fail at once. */
  readonly wait: boolean;
}

/**
 * Limits requests: a few at a time, the urgent first, none to a source that asked for a
 * pause, and none for a while to one that is down, so that 400 ids don't wait for 400 timeouts.
 */
export class RequestLimiter {
  private readonly slots = new PQueue({ concurrency: MAX_CONCURRENT_REQUESTS });
  // FIRST asks for no concurrent calls.
  private readonly lanes: Partial<Record<SourceName, PQueue>> = { epss: new PQueue({ concurrency: 1 }) };
  private readonly circuits = new Map<SourceName, CircuitState>();

  constructor(
    private readonly signal: AbortSignal,
    private readonly onDidChange: () => void,
  ) {}

  /** The last failure of each source that has not answered since. */
  get problems(): Map<SourceName, LensError> {
    return new Map([...this.circuits].map(([source, { error }]) => [source, error]));
  }

  /** Lets the sources that were down be tried again now. A pause that one asked for still holds. */
  reset(): void {
    for (const [source, { wait }] of this.circuits) {
      if (!wait) {
        this.circuits.delete(source);
      }
    }
    this.onDidChange();
  }

  /** @param requestId Is the same for a request that is repeated. */
  async run<T>(
    source: SourceName,
    priority: Priority,
    request: () => Promise<T>,
    requestId: unknown = request,
  ): Promise<T> {
    const options = { priority: PRIORITIES.indexOf(priority) };
    const inSlot = (): Promise<T> => this.slots.add(() => this.attempt(source, request, requestId), options);
    for (let tries = 1; ; tries++) {
      try {
        return await (this.lanes[source]?.add(inSlot, options) ?? inSlot());
      } catch (error) {
        const circuit = this.circuits.get(source);
        if (!isKind(error, 'throttled') || !circuit?.wait) {
          throw error;
        }
        if (tries === MAX_THROTTLED_TRIES) {
          this.note(source, {
            ...circuit,
            error,
            pausedUntil: Math.max(circuit.pausedUntil, Date.now() + PAUSE_MS),
            wait: false,
          });
          throw error;
        }
        // Timers may fire a moment early.
        await sleep(Math.max(0, circuit.pausedUntil - Date.now()) + 20, undefined, { signal: this.signal });
      }
    }
  }

  private async attempt<T>(source: SourceName, request: () => Promise<T>, requestId: unknown): Promise<T> {
    const before = this.circuits.get(source);
    if (before && before.pausedUntil > Date.now()) {
      throw before.error;
    }
    try {
      const result = await request();
      // A request that was sent before the source asked for a pause does not end it.
      const now = this.circuits.get(source);
      if (now && (now === before || now.error.kind !== 'throttled')) {
        this.circuits.delete(source);
        this.onDidChange();
      }
      return result;
    } catch (error) {
      if (error instanceof LensError) {
        this.noteFailure(source, error, requestId);
      }
      throw error;
    }
  }

  private noteFailure(source: SourceName, error: LensError, requestId: unknown): void {
    const limit = FAILURES_BEFORE_PAUSE[error.kind];
    if (limit === undefined) {
      return;
    }
    const before = this.circuits.get(source);
    const failed = new Set(before?.failed).add(requestId);
    const isThrottled = error.kind === 'throttled';
    const pause = isThrottled ? (error.retryAfterMs ?? DEFAULT_THROTTLE_MS) : PAUSE_MS;
    if (failed.size >= limit) {
      const wait = isThrottled && pause <= MAX_THROTTLE_MS;
      this.note(source, { error, failed, pausedUntil: Date.now() + pause, wait });
    } else if (!before || before.pausedUntil <= Date.now()) {
      this.note(source, { error, failed, pausedUntil: 0, wait: false });
    }
  }

  private note(source: SourceName, circuit: CircuitState): void {
    this.circuits.set(source, circuit);
    this.onDidChange();
  }
}
