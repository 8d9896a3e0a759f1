import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Answer } from '../../model/answer';
import { sourceTitle } from '../../model/sources';
import type { LookUpOptions } from './idLookUp';
import { type SourceNeed, SourceReading, type RequestState } from './reading';
import { type Refresher, requestKey } from './refresher';

export interface LookUpContext {
  readonly refresher: Refresher;
  readonly offline: boolean;
  read(id: string, reading: SourceReading): Answer;
  /** Gets the answers as they are read, a few at a time. */
  onAnswers(answers: readonly Answer[]): void;
}

/** The longest that reading the stores may block the thread. */
const SLICE_MS = 8;

/** One call of `lookUp`: it reads the stores, fetches what they lack, and reads again. */
export class LookUp {
  private readonly answers = new Map<string, Answer>();
  private readonly states = new Map<string, RequestState>();
  private readonly requests = new Map<string, Promise<unknown>>();
  private readonly deadline: number;

  constructor(
    private readonly ids: readonly string[],
    private readonly context: LookUpContext,
    private readonly options: LookUpOptions,
  ) {
    this.deadline = Date.now() + (options.timeoutMs ?? Infinity);
  }

  async run(): Promise<Map<string, Answer>> {
    let open = await this.read(this.ids);
    // A reply can show a further need: an alias has a CVE record, a record without CVSS needs NVD.
    const hadToWait = this.pending(open, true).length > 0;
    while (this.pending(open, true).length > 0 && Date.now() < this.deadline) {
      await this.wait(this.pending(open, true), this.deadline);
      open = await this.read([...open.keys()]);
    }
    if (hadToWait && this.options.graceMs && open.size > 0) {
      await this.wait(this.pending(open, false), Math.min(this.deadline, Date.now() + this.options.graceMs));
      await this.read([...open.keys()]);
    }
    return this.answers;
  }

  /** Returns the needs that are being fetched, by id. */
  private async read(ids: readonly string[]): Promise<Map<string, SourceNeed[]>> {
    const open = new Map<string, SourceNeed[]>();
    let slice: Answer[] = [];
    let sliceStart = performance.now();
    for (const id of ids) {
      this.options.signal?.throwIfAborted();
      const reading = new SourceReading(this.options.depth ?? 'verdict', (need) => this.request(need));
      const answer = this.context.read(id, reading);
      if (reading.loading.length > 0) {
        open.set(id, reading.loading);
      }
      this.answers.set(id, answer);
      slice.push(answer);
      if (performance.now() - sliceStart > SLICE_MS) {
        this.context.onAnswers(slice);
        await nextTurn();
        [slice, sliceStart] = [[], performance.now()];
      }
    }
    this.context.onAnswers(slice);
    return open;
  }

  /** Sends at most one request for each need. */
  private request(need: SourceNeed): RequestState {
    const { refresher, offline } = this.context;
    if (offline || this.options.storedOnly) {
      const why = offline ? 'CVE Lens is set to work offline' : 'only stored data was requested';
      return { kind: 'offline', message: `${sourceTitle(need.source.name)} was not queried, as ${why}.` };
    }
    const key = requestKey(need);
    const known = this.states.get(key) ?? refresher.recentFailure(need);
    if (!known) {
      const priority = this.isAwaited(need) ? (this.options.priority ?? 'background') : 'background';
      const request = refresher.start(need, { priority, idCount: this.ids.length });
      this.requests.set(
        key,
        request.then((state) => this.states.set(key, state)),
      );
    }
    this.states.set(key, known ?? 'loading');
    return known ?? 'loading';
  }

  private isAwaited({ timing, hasOldCopy }: SourceNeed): boolean {
    return timing === 'wait' && (!hasOldCopy || this.options.fresh === true);
  }

  private pending(open: Map<string, SourceNeed[]>, awaitedOnly: boolean): Promise<unknown>[] {
    const needs = [...open.values()]
      .flat()
      .filter((need) => (awaitedOnly ? this.isAwaited(need) : !need.hasOldCopy));
    return [...new Set(needs.map(requestKey))].flatMap((key) => this.requests.get(key) ?? []);
  }

  private wait(requests: Promise<unknown>[], deadline: number): Promise<void> {
    const { signal } = this.options;
    return new Promise((resolve) => {
      const timer = Number.isFinite(deadline) ? setTimeout(stop, deadline - Date.now() + 1) : undefined;
      function stop(): void {
        clearTimeout(timer);
        signal?.removeEventListener('abort', stop);
        resolve();
      }
      signal?.addEventListener('abort', stop);
      void Promise.all(requests).then(stop);
    });
  }
}
