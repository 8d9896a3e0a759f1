import workerpool from 'workerpool';
import { LensError } from '../../base/errors';
import { SECOND } from '../../base/time';
import type { JobOutcome } from './job';
import type { Jobs } from '../../engine/worker';

type JobInput<Name extends keyof Jobs> = Parameters<Jobs[Name]>[0];
type JobOutput<Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;
type JobEvent<Name extends keyof Jobs> =
  Parameters<Jobs[Name]> extends [unknown, (event: infer E) => void] ? E : never;

export interface JobOptions<Event> {
  /** Aborting ends the job's thread. */
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: Event) => void;
  /** For a job that makes much garbage and keeps little: its thread has a small heap, and ends with it. */
  readonly hasOwnThread?: boolean;
}

const MAX_THREADS = 4;
const IDLE_MS = 20 * SECOND;

/** V8 collects garbage sooner when its limits are lower. With the defaults, four times the live data piles up. */
const SMALL_HEAP = { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 400 };

/** Runs the jobs of `worker.ts`. Threads start on demand, and give their memory back when idle. */
export class Workers {
  private pool: workerpool.Pool | undefined;
  private readonly ownThreads = new Set<workerpool.Pool>();
  private idleTimer: NodeJS.Timeout | undefined;
  private running = 0;

  /** @param script The built `worker.js`. */
  constructor(readonly script: string) {}

  async run<Name extends keyof Jobs>(
    name: Name,
    input: JobInput<Name>,
    { signal, onEvent, hasOwnThread }: JobOptions<JobEvent<Name>> = {},
  ): Promise<JobOutput<Name>> {
    signal?.throwIfAborted();
    clearTimeout(this.idleTimer);
    this.running++;
    const pool = hasOwnThread ? this.startOwnThread() : this.sharedPool();
    const task = pool.exec<(input: JobInput<Name>) => JobOutcome<JobOutput<Name>>>(name, [input], {
      on: onEvent,
    });
    const cancel = (): void => void task.cancel();
    signal?.addEventListener('abort', cancel);
    try {
      const outcome = await task;
      if ('failure' in outcome) {
        throw new LensError(outcome.failure.kind, outcome.failure.message);
      }
      return outcome.value;
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    } finally {
      signal?.removeEventListener('abort', cancel);
      if (this.ownThreads.delete(pool)) {
        await pool.terminate(true);
      }
      if (--this.running === 0) {
        this.idleTimer = setTimeout(() => void this.close(), IDLE_MS).unref();
      }
    }
  }

  async close(): Promise<void> {
    const pools = [this.pool, ...this.ownThreads].filter((pool) => pool !== undefined);
    this.pool = undefined;
    this.ownThreads.clear();
    await Promise.all(pools.map(async (pool) => pool.terminate(true)));
  }

  private sharedPool(): workerpool.Pool {
    return (this.pool ??= workerpool.pool(this.script, { workerType: 'thread', maxWorkers: MAX_THREADS }));
  }

  private startOwnThread(): workerpool.Pool {
    const pool = workerpool.pool(this.script, {
      workerType: 'thread',
      workerThreadOpts: { resourceLimits: SMALL_HEAP },
    });
    this.ownThreads.add(pool);
    return pool;
  }
}
