import { setTimeout as pause } from 'node:timers/promises';
import { debounce, isEqual, throttle } from 'es-toolkit';
import * as vscode from 'vscode';
import { errorMessage } from '../../base/errors';
import type { ImpactOptions } from '../../impact/checkAffected';
import { findingIds } from '../../model/findings';
import { EMPTY_LIST, type FindingsList } from '../../model/findingsList';
import { type Impact, isImpactPending, isImpactUnavailable } from '../../model/impact';
import { HOUR, SECOND } from '../../base/time';
import type { CveData } from '../cveData';

const MAX_ENTRIES = 5000;
const CHANGE_DELAY_MS = 250;

/** An answer that has problems may get better without any file changing. */
const TTL_MS = { complete: HOUR, withProblems: 30 * SECOND };

/** How long after its request an answer is waited for. A pipeline that is loading may be too busy to reply. */
const WAIT_MS = { idle: 1500, loading: 300 };

interface Findings {
  readonly current: FindingsList;
  readonly onDidChange: vscode.Event<void>;
  checkAffected(id: string, options: ImpactOptions): Promise<Impact>;
}

interface Entry {
  readonly request: Promise<Impact>;
  readonly requestedAt: number;
  expiresAt: number;
  isSettled: boolean;
  /** Until the request has settled, this is the answer before it. */
  impact: Impact | undefined;
}

/** Whether ids affect this workspace. The pipeline's thread answers, and this keeps the answers for drawing. */
export class WorkspaceImpacts implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  /** An answer has changed, or may have. */
  readonly onDidChange = this.changeEmitter.event;

  private readonly entries = new Map<string, Entry>();
  private readonly allowed = new Set<string>();
  /** The ids whose last answer was made without OSV. */
  private readonly withheld = new Set<string>();
  private readonly fireSoon = throttle(() => this.changeEmitter.fire(), CHANGE_DELAY_MS, {
    edges: ['trailing'],
  });
  /** Whatever still shows an answer that failed then asks for it again. */
  private readonly retryLater = debounce(() => this.changeEmitter.fire(), TTL_MS.withProblems + SECOND);
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly cveData: CveData,
    private readonly findings: Findings,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.changeEmitter,
      findings.onDidChange(() => this.expireAll()),
      cveData.onDidRefresh(() => this.expireAll()),
      cveData.onWillChangeSource(() =>
        [this.entries, this.allowed, this.withheld].forEach((each) => each.clear()),
      ),
    );
  }

  /** Lets an id go to OSV: it is from the user's own text, or they have asked for that. */
  allow(id: string): void {
    this.allowed.add(id);
    if (this.withheld.delete(id)) {
      this.entries.delete(id);
      this.fireSoon();
    }
  }

  /** With a service, any id but the user's and the project's may tell what their organization runs. */
  async maySend(id: string): Promise<boolean> {
    const { service } = await this.cveData.engine();
    return (
      !service ||
      this.allowed.has(id) ||
      this.findings.current.findings.some(
        (each) => each.origin === 'project' && findingIds(each).includes(id),
      )
    );
  }

  /** The last answer, at once. If it is missing or has expired, `onDidChange` announces the next. */
  last(id: string): Impact | undefined {
    return this.entryFor(id).impact;
  }

  /** The current answer, which may be pending. A failure is an unknown answer. */
  get(id: string): Promise<Impact> {
    return this.entryFor(id).request;
  }

  /** The current answer, unless it takes too long for a hover. */
  soon(id: string): Promise<Impact | undefined> {
    const { request, requestedAt, isSettled } = this.entryFor(id);
    if (isSettled) {
      return request;
    }
    const list = this.findings.current;
    const waitMs = list === EMPTY_LIST || list.loading ? WAIT_MS.loading : WAIT_MS.idle;
    return Promise.race([request, pause(Math.max(0, requestedAt + waitMs - Date.now()), undefined)]);
  }

  expireAll(): void {
    this.entries.forEach((entry) => (entry.expiresAt = 0));
    if (this.entries.size > 0) {
      this.fireSoon();
    }
  }

  dispose(): void {
    this.retryLater.cancel();
    this.fireSoon.cancel();
    this.subscriptions.dispose();
  }

  private entryFor(id: string): Entry {
    const previous = this.entries.get(id);
    if (previous && previous.expiresAt > Date.now()) {
      return previous;
    }
    const entry: Entry = {
      request: this.check(id).then((impact) => this.settle(entry, impact)),
      requestedAt: Date.now(),
      expiresAt: Infinity,
      isSettled: false,
      impact: previous?.impact,
    };
    if (this.entries.size >= MAX_ENTRIES) {
      this.entries.clear();
    }
    this.entries.set(id, entry);
    return entry;
  }

  private async check(id: string): Promise<Impact> {
    try {
      const askOsv = await this.maySend(id);
      if (!askOsv) {
        this.withheld.add(id);
      }
      return await this.findings.checkAffected(id, { askOsv });
    } catch (error) {
      const problem = {
        code: 'origin-failed',
        severity: 'error',
        title: 'project',
        cause: errorMessage(error),
      } as const;
      return { id, status: 'unknown', packages: [], listed: [], checked: 0, asOf: null, problems: [problem] };
    }
  }

  private settle(entry: Entry, impact: Impact): Impact {
    if (!isEqual(impact, entry.impact)) {
      this.fireSoon();
    }
    if (isImpactUnavailable(impact)) {
      this.retryLater();
    }
    const ttlMs = isImpactPending(impact)
      ? 0
      : impact.problems.length > 0
        ? TTL_MS.withProblems
        : TTL_MS.complete;
    Object.assign(entry, {
      impact,
      isSettled: true,
      expiresAt: Math.min(entry.expiresAt, Date.now() + ttlMs),
    });
    return impact;
  }
}
