import * as vscode from 'vscode';
import { kindOfFile } from '../../core/dependencyFiles';
import type { RatedFinding } from '../../core/findings';
import type { Problem } from '../../core/problems';
import type { Session } from '../session';
import { isOsvEnabled } from '../settings';
import type { WorkspaceSuppressions } from '../suppressions/workspaceSuppressions';
import type { FindingsList } from './list';
import { ReportFiles } from './reportFiles';

/** The search for reports stays out of the way of the window's own start. */
const START_DELAY_MS = 500;

export interface FindingsSnapshot {
  /** From all three origins, worst first. Those with `suppressed` set are not to be counted. */
  readonly findings: readonly RatedFinding[];
  /** Reports, lockfiles and sources that could not be read or checked. */
  readonly problems: readonly Problem[];
  /** How many reports, checked lockfiles and services were read. With none, "no findings" is not "clean". */
  readonly sourcesRead: number;
  readonly loading: boolean;
}

/**
 * The one list of findings that the view, the marks, the status item and the tools all show. This
 * part only notices when there is something to list. `FindingsList` loads then, and does the work.
 */
export class WorkspaceFindings implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;
  readonly reports: ReportFiles;

  private readonly subscriptions: vscode.Disposable;
  private readonly startTimer = setTimeout(() => void this.start(), START_DELAY_MS);
  private list: Promise<FindingsList> | undefined;
  private snapshot: FindingsSnapshot = { findings: [], problems: [], sourcesRead: 0, loading: false };

  constructor(
    context: vscode.ExtensionContext,
    private readonly session: Session,
    private readonly suppressions: WorkspaceSuppressions,
  ) {
    this.reports = new ReportFiles(context.workspaceState);
    this.subscriptions = vscode.Disposable.from(
      this.changeEmitter,
      this.reports,
      this.reports.onDidChange(() => void this.getList()),
      session.onDidChangeAccount(() => void this.start()),
      session.onDidRefresh(() => void this.start()),
      vscode.workspace.onDidOpenTextDocument((document) => void this.askServiceFor([document])),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('cveLens.osv.enabled')) {
          void this.getList().then((list) => list.useOsv(isOsvEnabled()));
        }
      }),
    );
  }

  /** What is known now. Reading it starts nothing. */
  get current(): FindingsSnapshot {
    return this.snapshot;
  }

  /** Loads all origins, the service too, if that has not been done, and resolves when the list has settled. */
  async load(): Promise<FindingsSnapshot> {
    const list = await this.getList();
    list.useService();
    await list.settled();
    return this.snapshot;
  }

  /** Resolves, as soon as a report has been read, with what kept it from being read. */
  async failureOf(report: string): Promise<string | undefined> {
    return (await this.getList()).failureOf(report);
  }

  /**
   * Runs a query over the service's findings and the project's. Yields the matches at once, and again
   * as their verdicts arrive; the last has `loading` false. Fails with a `LensError`.
   */
  async *search(query: string, signal?: AbortSignal): AsyncGenerator<FindingsSnapshot> {
    yield* (await this.getList()).search(query, signal);
  }

  dispose(): void {
    clearTimeout(this.startTimer);
    this.subscriptions.dispose();
    void this.list?.then((list) => list.dispose());
  }

  private async start(): Promise<void> {
    if ((await this.reports.list()).length > 0 || isOsvEnabled()) {
      await this.getList();
    }
    await this.askServiceFor(vscode.workspace.textDocuments);
  }

  /** A service's findings can be many, so they are fetched only once a file is open that could show them. */
  private async askServiceFor(documents: readonly vscode.TextDocument[]): Promise<void> {
    if (
      this.session.account.url &&
      documents.some(({ uri }) => uri.scheme === 'file' && kindOfFile(uri.path))
    ) {
      (await this.getList()).useService();
    }
  }

  private getList(): Promise<FindingsList> {
    return (this.list ??= import('./list').then(({ FindingsList }) => {
      const list = new FindingsList(this.session, this.reports, this.suppressions, (snapshot) => {
        this.snapshot = snapshot;
        this.changeEmitter.fire();
      });
      list.useOsv(isOsvEnabled());
      return list;
    }));
  }
}
