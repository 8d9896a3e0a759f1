import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Answer, SourceProblem } from '../../core/answer';
import type { SourceFailure } from '../../core/problems/sources';
import { sourceTitle, type SourceName, affectsVerdict, SOURCE_NAMES } from '../../core/sources';
import { dayOf } from '../../core/time';
import type { Depth, LookUpOptions } from './idLookUp';
import { type Need, Reading } from './reading';
import { type Refresher, requestKey } from './refresher';

const VERDICT_SOURCES = SOURCE_NAMES.filter(affectsVerdict);

/** What each depth of look-up waits for, and what it fetches behind the answer. */
const DEPTHS = {
  /** For hovers and lenses: no large download, and no rate limit. */
  glance: {
    awaited: ['cve-list', 'epss', 'kev', 'osv', 'service'],
    behind: ['metasploit', 'exploit-db', 'nvd', 'cwe'],
  },
  verdict: { awaited: VERDICT_SOURCES, behind: ['nvd'] },
  summary: { awaited: VERDICT_SOURCES, behind: ['nvd'] },
  full: { awaited: [...VERDICT_SOURCES, 'nvd', 'poc-in-github', 'cwe'], behind: [] },
  /** Only the CVE ids behind other advisories' ids. */
  aliases: { awaited: ['osv'], behind: [] },
} satisfies Record<Depth, Record<'awaited' | 'behind', readonly SourceName[]>>;

export interface LookUpContext {
  readonly refresher: Refresher;
  readonly refreshedAt: number;
  readonly offline: boolean;
  read(id: string, reading: Reading): Answer;
  /** Gets the finished answers, a few at a time. */
  onAnswers(answers: readonly Answer[]): void;
}

/** The longest that reading the stores may hold the thread. */
const SLICE_MS = 8;

/** One call's way to its answers: read the stores, fetch what they lack, and read again. */
export class LookUp {
  private readonly answers = new Map<string, Answer>();
  /** The requests of this call: undefined while under way, then null or the problem. */
  private readonly outcomes = new Map<string, SourceFailure | null | undefined>();
  private readonly requests = new Map<string, Promise<unknown>>();
  private readonly awaited: readonly SourceName[];
  private readonly wanted: readonly SourceName[];
  private readonly deadline: number;

  constructor(
    private readonly context: LookUpContext,
    private readonly options: LookUpOptions,
  ) {
    const { awaited, behind } = DEPTHS[options.depth ?? 'verdict'];
    this.awaited = awaited;
    this.wanted = [...awaited, ...behind];
    this.deadline = Date.now() + (options.timeoutMs ?? Infinity);
  }

  async run(ids: readonly string[]): Promise<Map<string, Answer>> {
    let open = await this.read(ids);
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
  private async read(ids: readonly string[]): Promise<Map<string, Need[]>> {
    const open = new Map<string, Need[]>();
    let slice: Answer[] = [];
    let sliceStart = performance.now();
    for (const id of ids) {
      this.options.signal?.throwIfAborted();
      const reading = new Reading(this.wanted, this.context.refreshedAt);
      const parts = this.context.read(id, reading);
      const problems = new Map<SourceName, SourceProblem>();
      for (const need of reading.needs) {
        const problem = this.request(need);
        if (problem === undefined) {
          open.set(id, [...(open.get(id) ?? []), need]);
        }
        const { name: source } = need.supply;
        const severity = affectsVerdict(source) ? 'warning' : 'note';
        if (need.storedAt === undefined) {
          problems.set(
            source,
            problem
              ? { code: 'source-unavailable', severity, source, failure: problem }
              : { code: 'source-loading', severity, source },
          );
        } else if (problem && problem.kind !== 'offline') {
          // Offline, old data is what the user expects: its date says enough.
          const asOf = dayOf(need.storedAt);
          problems.set(source, { code: 'source-outdated', severity: 'note', source, failure: problem, asOf });
        }
      }
      const answer = { ...parts, problems: [...parts.problems, ...problems.values()] };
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

  /** Asks once for each need. Returns undefined while that is under way, then null or the problem. */
  private request(need: Need): SourceFailure | null | undefined {
    const { refresher, offline } = this.context;
    if (offline || this.options.storedOnly) {
      const why = offline ? 'CVE Lens is set to work offline' : 'only stored data was wanted';
      return { kind: 'offline', message: `${sourceTitle(need.supply.name)} was not asked, as ${why}.` };
    }
    const key = requestKey(need);
    if (!this.outcomes.has(key)) {
      const failure = refresher.recentFailure(need);
      this.outcomes.set(key, failure);
      if (failure === undefined) {
        const priority = this.isAwaited(need) ? (this.options.priority ?? 'background') : 'background';
        this.requests.set(
          key,
          refresher.start(need, priority).then((problem) => this.outcomes.set(key, problem)),
        );
      }
    }
    return this.outcomes.get(key);
  }

  private isAwaited({ supply, stale }: Need): boolean {
    return this.awaited.includes(supply.name) && (!stale || this.options.fresh === true);
  }

  private pending(open: Map<string, Need[]>, awaitedOnly: boolean): Promise<unknown>[] {
    const needs = [...open.values()]
      .flat()
      .filter((need) => (awaitedOnly ? this.isAwaited(need) : !need.stale));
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
