import { MessageChannel, type ResourceLimits, Worker } from 'node:worker_threads';
import { wrap } from 'comlink';
import { Semaphore } from 'es-toolkit';
import { SECOND } from '../../base/time';
import './transfer';

/** Slow work for a worker thread. Its input, its events and its result are copied between the threads. */
export type Job = (input: never, emit: (event: unknown) => void) => unknown;

type JobInput<T> = T extends (input: infer Input, ...rest: never[]) => unknown ? Input : never;
type JobOutput<T> = T extends (...args: never[]) => infer Output ? Awaited<Output> : never;
type JobEvent<T> = T extends (input: never, emit: (event: infer Event) => void) => unknown ? Event : never;

export interface JobOptions<Event> {
  /** Aborting ends the job's thread. */
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: Event) => void;
  /** For a job that makes much garbage and keeps little: its thread has a small heap, and ends with it. */
  readonly hasOwnThread?: boolean;
}

/** Runs any of `Jobs`, by name, on another thread. */
export interface JobRunner<Jobs> {
  /** The built `worker.js`. */
  readonly script: string;
  run<Name extends keyof Jobs>(
    name: Name,
    input: JobInput<Jobs[Name]>,
    options?: JobOptions<JobEvent<Jobs[Name]>>,
  ): Promise<JobOutput<Jobs[Name]>>;
}

const MAX_THREADS = 4;
const IDLE_MS = 20 * SECOND;

/** V8 collects garbage sooner when its limits are lower. With the defaults, four times the live data piles up. */
const SMALL_HEAP = { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 400 };

/** Threads start on demand, and give their memory back when idle. */
export class Workers<Jobs> implements JobRunner<Jobs> {
  private readonly threads = new Set<Worker>();
  private readonly idle = new Set<Worker>();
  private readonly turns = new Semaphore(MAX_THREADS);
  private closing = new AbortController();
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly script: string,
    private readonly limits?: ResourceLimits,
  ) {}

  async run<Name extends keyof Jobs>(
    name: Name,
    input: JobInput<Jobs[Name]>,
    { signal: given, onEvent, hasOwnThread }: JobOptions<JobEvent<Jobs[Name]>> = {},
  ): Promise<JobOutput<Jobs[Name]>> {
    const signal = AbortSignal.any([this.closing.signal, ...(given ? [given] : [])]);
    const turns = hasOwnThread ? undefined : this.turns;
    await turns?.acquire();
    let thread: Worker | undefined;
    try {
      signal.throwIfAborted();
      thread = hasOwnThread ? this.start(SMALL_HEAP) : this.take();
      return await callJob(thread, name, input, signal, onEvent);
    } catch (error) {
      signal.throwIfAborted();
      throw error;
    } finally {
      if (thread && (hasOwnThread || signal.aborted)) {
        await thread.terminate();
      } else if (thread && this.threads.has(thread)) {
        this.release(thread);
      }
      turns?.release();
    }
  }

  /** Jobs that are under way fail as cancelled. */
  async close(): Promise<void> {
    this.closing.abort();
    this.closing = new AbortController();
    await this.end(this.threads);
  }

  private take(): Worker {
    const [thread = this.start(this.limits)] = this.idle;
    this.idle.delete(thread);
    return thread;
  }

  private start(resourceLimits: ResourceLimits | undefined): Worker {
    const thread = new Worker(this.script, { resourceLimits });
    const forget = (): void => [this.threads, this.idle].forEach((each) => each.delete(thread));
    this.threads.add(thread);
    return thread.on('error', forget).on('exit', forget);
  }

  private release(thread: Worker): void {
    this.idle.add(thread);
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => void this.end(this.idle), IDLE_MS).unref();
  }

  private async end(threads: Iterable<Worker>): Promise<void> {
    const ends = [...threads].map((thread) => thread.terminate());
    this.idle.clear();
    await Promise.all(ends);
  }
}

/** Each job has a channel of its own, on which its events arrive before its result. */
async function callJob<Output>(
  thread: Worker,
  name: PropertyKey,
  input: unknown,
  signal: AbortSignal,
  onEvent: ((event: never) => void) | undefined,
): Promise<Output> {
  const { port1, port2 } = new MessageChannel();
  const run = wrap<(name: PropertyKey, input: unknown) => { result: Output }>(port1);
  let fail: (error: unknown) => void = () => undefined;
  const onEnd = (): void => fail(new Error('A worker thread ended before its job did.'));
  try {
    return await new Promise<Output>((resolve, reject) => {
      thread.once('error', (fail = reject)).once('exit', onEnd);
      signal.addEventListener('abort', onEnd);
      port1.on('message', (message: { event: never } | { id: string }) => {
        if ('event' in message) {
          onEvent?.(message.event);
        }
      });
      thread.postMessage(port2, [port2]);
      run(name, input).then(({ result }) => resolve(result), reject);
    });
  } finally {
    thread.off('error', fail).off('exit', onEnd);
    signal.removeEventListener('abort', onEnd);
    port1.close();
  }
}
