import path from 'node:path';
import { MessageChannel, Worker } from 'node:worker_threads';
import { proxy, type Remote, wrap } from 'comlink';
import { EMPTY_LIST, type FindingsList } from '../../model/findingsList';
import { countFindings, type Totals } from '../../model/totals';
import type { ScanPorts } from '../../scan/host';
import type { ScanOptions } from '../../scan/options';
import { listReceiver } from './listSync';
import type { MainThread, ThreadApi } from './threadApi';
import { withCallSignal } from '../../platform/threads/transfer';

export type RemotePipeline = Remote<ThreadApi>;

export interface ThreadOptions {
  /** The built `worker.js`. The thread's script is beside it. */
  readonly workerScript: string;
  /** Ends the thread. Calls that are under way then fail as cancelled. */
  readonly signal: AbortSignal;
  readonly onList?: (list: FindingsList, totals: Totals) => void;
}

/** Keeps a pipeline on a thread of its own, so that this one only fetches and draws. */
export class PipelineThread {
  /** What is known now. */
  list: FindingsList = { ...EMPTY_LIST, loading: true };
  private readonly remote: Promise<RemotePipeline>;
  private readonly pending = new Set<(reason: unknown) => void>();
  private readonly toolRuns = new Set<Promise<unknown>>();
  private readonly ending = new AbortController();
  private readonly exited: Promise<unknown>;
  private end: { readonly reason: unknown } | undefined;

  constructor(context: ScanPorts, options: ScanOptions, { workerScript, signal, onList }: ThreadOptions) {
    const publish = (list: FindingsList, totals: Totals): void => {
      if (!this.end) {
        this.list = list;
        onList?.(list, totals);
      }
    };
    const { port1, port2 } = new MessageChannel();
    const script = path.join(path.dirname(workerScript), 'pipeline.js');
    const worker = new Worker(script, { workerData: port2, transferList: [port2] });
    this.exited = new Promise((resolve) => worker.once('exit', resolve));
    const stop = (reason: unknown): void => {
      this.end ??= { reason };
      this.pending.forEach((reject) => reject(reason));
      this.ending.abort(reason);
      void Promise.allSettled(this.toolRuns).then(() => worker.terminate());
    };
    worker.once('error', (error) => {
      const problem = {
        code: 'origin-failed',
        severity: 'error',
        title: 'findings',
        cause: error.message,
      } as const;
      publish({ ...this.list, problems: [problem], loading: false }, countFindings(this.list.findings));
      stop(error);
    });
    signal.addEventListener('abort', () => stop(signal.reason), { once: true });
    const main: MainThread = {
      ...context.host,
      ...context.osv,
      log: (level, message) => context.log[level](message),
      receiveList: listReceiver(publish),
    };
    const Api =
      wrap<new (main: MainThread, home: string, options: ScanOptions, workerScript: string) => ThreadApi>(
        port1,
      );
    this.remote = new Api(proxy(main), context.home, options, workerScript);
    if (signal.aborted) {
      stop(signal.reason);
    }
  }

  get hasEnded(): boolean {
    return this.end !== undefined;
  }

  /** Calls the pipeline. Calls are handled in the order in which they are made. */
  async call<T>(action: (pipeline: RemotePipeline) => Promise<T>): Promise<T> {
    if (this.end) {
      throw this.end.reason;
    }
    let cancel: (reason: unknown) => void = () => undefined;
    try {
      return await new Promise<T>((resolve, reject) => {
        this.pending.add((cancel = reject));
        this.remote.then(action).then(resolve, reject);
      });
    } finally {
      this.pending.delete(cancel);
    }
  }

  /** A call that starts programs. Ending the thread cancels it and waits for it, so that it leaves nothing behind. */
  async runTools<T>(
    action: (pipeline: RemotePipeline, signal: AbortSignal) => Promise<T>,
    given: AbortSignal,
  ): Promise<T> {
    const signal = AbortSignal.any([given, this.ending.signal]);
    signal.throwIfAborted();
    const run = Promise.race([
      this.remote.then((pipeline) => withCallSignal(signal, (own) => action(pipeline, own))),
      this.exited.then(() => Promise.reject(new Error('The thread has ended.'))),
    ]);
    this.toolRuns.add(run);
    try {
      const result = await run;
      signal.throwIfAborted();
      return result;
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      this.toolRuns.delete(run);
    }
  }

  async settled(): Promise<FindingsList> {
    await this.call((pipeline) => pipeline.settled());
    return this.list;
  }

  /** @param onList Gets the matches at once, and again as their verdicts arrive. */
  search(query: string, onList: (list: FindingsList) => void, signal: AbortSignal): Promise<void> {
    const receive = listReceiver((list) => !signal.aborted && !this.end && onList(list));
    return this.call((pipeline) =>
      withCallSignal(signal, (own) => pipeline.search(query, proxy(receive), own)),
    );
  }
}
