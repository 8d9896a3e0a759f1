import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { type ErrorKind, isKind, type LensError } from '../core/errors';
import type { SourceName } from '../core/sources';
import { MINUTE, SECOND } from '../core/time';

export const PRIORITIES = ['background', 'visible', 'asked'] as const;

/** `asked` is for what a person waits for, `visible` for what is on the screen. */
export type Priority = (typeof PRIORITIES)[number];

export const MAX_CONCURRENT_REQUESTS = 6;

const REST_MS = 30 * SECOND;
const DEFAULT_THROTTLE_MS = 10 * SECOND;
const MAX_THROTTLE_MS = 2 * MINUTE;
const MAX_THROTTLED_TRIES = 4;

/** Failures of a source as a whole, rather than of one request. */
const OUTAGES: ErrorKind[] = [
  'unreachable',
  'timed-out',
  'certificate',
  'forbidden',
  'not-this-api',
  'server-error',
  'throttled',
  'refused-token',
  'not-signed-in',
];

interface Trouble {
  readonly error: LensError;
  readonly until: number;
  /** Requests wait until then; otherwise they fail at once. */
  readonly wait: boolean;
}

/**
 * Keeps requests polite: a few at a time, the urgent first, none to a source that asked for a
 * pause, and none for a while to one that is down, so that 400 ids don't wait for 400 timeouts.
 */
export class Gate {
  private readonly slots = new PQueue({ concurrency: MAX_CONCURRENT_REQUESTS });
  // FIRST asks for no concurrent calls.
  private readonly lanes: Partial<Record<SourceName, PQueue>> = { epss: new PQueue({ concurrency: 1 }) };
  private readonly troubles = new Map<SourceName, Trouble>();

  constructor(
    private readonly signal: AbortSignal,
    private readonly onDidChange: () => void,
  ) {}

  /** The last failure of each source that has not answered since. */
  get problems(): Map<SourceName, LensError> {
    return new Map([...this.troubles].map(([source, { error }]) => [source, error]));
  }

  /** Lets the sources that were down be tried again now. A pause that one asked for still holds. */
  reset(): void {
    for (const [source, { wait }] of this.troubles) {
      if (!wait) {
        this.troubles.delete(source);
      }
    }
    this.onDidChange();
  }

  async run<T>(source: SourceName, priority: Priority, request: () => Promise<T>): Promise<T> {
    const options = { priority: PRIORITIES.indexOf(priority) };
    const inSlot = (): Promise<T> => this.slots.add(() => this.attempt(source, request), options);
    for (let tries = 1; ; tries++) {
      try {
        return await (this.lanes[source]?.add(inSlot, options) ?? inSlot());
      } catch (error) {
        const trouble = this.troubles.get(source);
        if (!isKind(error, 'throttled') || !trouble?.wait) {
          throw error;
        }
        if (tries === MAX_THROTTLED_TRIES) {
          this.note(source, { error, until: Math.max(trouble.until, Date.now() + REST_MS), wait: false });
          throw error;
        }
        // Timers may fire a moment early.
        await sleep(Math.max(0, trouble.until - Date.now()) + 20, undefined, { signal: this.signal });
      }
    }
  }

  private async attempt<T>(source: SourceName, request: () => Promise<T>): Promise<T> {
    const before = this.troubles.get(source);
    if (before && before.until > Date.now()) {
      throw before.error;
    }
    try {
      const result = await request();
      if (before && this.troubles.get(source) === before) {
        this.troubles.delete(source);
        this.onDidChange();
      }
      return result;
    } catch (error) {
      if (isKind(error, ...OUTAGES)) {
        const throttled = error.kind === 'throttled';
        const pause = throttled ? (error.retryAfterMs ?? DEFAULT_THROTTLE_MS) : REST_MS;
        this.note(source, { error, until: Date.now() + pause, wait: throttled && pause <= MAX_THROTTLE_MS });
      }
      throw error;
    }
  }

  private note(source: SourceName, trouble: Trouble): void {
    this.troubles.set(source, trouble);
    this.onDidChange();
  }
}
