import * as vscode from 'vscode';
import type { NewAdvisory } from '../../scan/newAdvisories';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import { forLog, isCancellation } from '../../base/errors';
import type { ImpactOptions } from '../../impact/checkAffected';
import { EMPTY_LIST, type FindingsList } from '../../model/findingsList';
import type { Impact } from '../../model/impact';
import { countVerdicts, type Totals } from '../../model/totals';
import { hasAdvisoryDatabase } from '../../advisories/presence';
import type { RemotePipeline } from '../../engine/thread/pipelineThread';
import type { Account } from '../account/account';
import type { CveData } from '../cveData';
import { WorkspaceImpacts } from '../impact/workspaceImpacts';
import { isOsvEnabled, type ScoringSettings } from '../settings';
import type { WorkspaceSuppressions } from '../suppressions/workspaceSuppressions';
import type { LivePipeline } from './livePipeline';
import { ReportFiles } from './reportFiles';

/** The search for reports stays out of the way of the window's own start. */
const START_DELAY_MS = 500;

/**
 * The one list of findings that the view, the marks, the status item and the tools all show. This part
 * only notices when there is something to list. The pipeline loads then, and does the work.
 */
export class WorkspaceFindings implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;
  readonly reports: ReportFiles;
  readonly impacts: WorkspaceImpacts;

  private readonly subscriptions: vscode.Disposable;
  private readonly startTimer = setTimeout(() => this.startIfNeeded(), START_DELAY_MS);
  private live: LivePipeline | undefined;
  private list = EMPTY_LIST;
  private counted = countVerdicts([]);
  private isWanted = false;
  private usesService = false;
  private isDisposed = false;

  constructor(
    context: vscode.ExtensionContext,
    private readonly account: Account,
    private readonly cveData: CveData,
    private readonly settings: ScoringSettings,
    private readonly log: vscode.LogOutputChannel,
    private readonly suppressions: WorkspaceSuppressions,
  ) {
    this.reports = new ReportFiles(context.workspaceState);
    this.impacts = new WorkspaceImpacts(cveData, this);
    this.subscriptions = vscode.Disposable.from(
      this.changeEmitter,
      this.reports,
      this.impacts,
      this.reports.onDidChange(() => this.startIfNeeded()),
      cveData.onWillChangeSource(() => {
        this.stop();
        this.show({ ...EMPTY_LIST, loading: this.isWanted }, countVerdicts([]));
      }),
      cveData.onDidChangeSource(() => this.startIfNeeded()),
      cveData.onDidRefresh(() => {
        this.live?.refresh();
        this.startIfNeeded();
      }),
      vscode.workspace.onDidOpenTextDocument(
        (document) => this.canShowService(document) && this.startIfNeeded(),
      ),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration('cveLens.osv.enabled') && this.startIfNeeded(),
      ),
    );
  }

  /** What is known now. Reading it starts nothing. */
  get current(): FindingsList {
    return this.list;
  }

  /** Of the findings that count. */
  get totals(): Totals {
    return this.counted;
  }

  /** Loads all origins, the service too, if that has not been done, and resolves when the list has settled. */
  async load(): Promise<FindingsList> {
    this.useService();
    await this.call((pipeline) => pipeline.settled());
    return this.list;
  }

  /** Asks the pipeline's thread. If the account or the engine changes meanwhile, the next pipeline is asked. */
  async call<T>(action: (pipeline: RemotePipeline) => Promise<T>): Promise<T> {
    const live = await this.start();
    await live.sendChanges();
    return live.thread.call(action).catch((error: unknown) => {
      if (!isCancellation(error) || !live.thread.hasEnded || this.isDisposed) {
        throw error;
      }
      return this.call(action);
    });
  }

  /** Like `call`, for work that starts the project's tools. It is never repeated by itself. */
  async runTools<T>(
    action: (pipeline: RemotePipeline, signal: AbortSignal) => Promise<T>,
    signal: AbortSignal,
  ): Promise<T> {
    const live = await this.start();
    await live.sendChanges();
    return live.thread.runTools(action, signal);
  }

  /** Does not wait for the files to be read. `impacts` keeps the answers. */
  checkAffected(id: string, options: ImpactOptions): Promise<Impact> {
    this.useService();
    const { sourceSignal } = this.cveData;
    return this.call((pipeline) => {
      sourceSignal.throwIfAborted();
      return pipeline.checkAffected(id, options);
    });
  }

  /** Asks again for whatever failed, without waiting for the next check. */
  retry(): void {
    this.live?.recheck();
    this.impacts.expireAll();
  }

  /** The advisories that have appeared for the project's packages since the last call. It starts nothing. */
  async takeNewAdvisories(): Promise<NewAdvisory[]> {
    return this.live ? this.call((pipeline) => pipeline.takeNewAdvisories()) : [];
  }

  /** Runs a query over the service's findings and the project's. Fails with a `LensError`. */
  async search(query: string, onList: (list: FindingsList) => void, signal: AbortSignal): Promise<void> {
    this.useService();
    await (await this.start()).thread.search(query, onList, signal);
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.startTimer);
    this.subscriptions.dispose();
    this.stop();
  }

  /** A service's findings can be many, so they are fetched only once something could show them. */
  private canShowService({ uri }: vscode.TextDocument): boolean {
    return this.account.url !== undefined && uri.scheme === 'file' && kindOfFile(uri.path) !== undefined;
  }

  private useService(): void {
    if (!this.usesService) {
      this.usesService = true;
      this.live?.configure();
    }
  }

  private startIfNeeded(): void {
    const decide = async (): Promise<void> => {
      if (vscode.workspace.textDocuments.some((document) => this.canShowService(document))) {
        this.useService();
      }
      const hasOrigin = this.usesService || isOsvEnabled() || hasAdvisoryDatabase();
      if (this.isWanted || hasOrigin || (await this.reports.hasAny())) {
        await this.start();
      }
    };
    decide().catch((error: unknown) => isCancellation(error) || this.log.error(forLog(error)));
  }

  private async start(): Promise<LivePipeline> {
    this.isWanted = true;
    const { cveData, settings, log, reports, suppressions } = this;
    const { LivePipeline } = await import('./livePipeline');
    if (!this.live) {
      await settings.policies.load();
    }
    const engine = await cveData.engine();
    if (this.isDisposed) {
      throw new vscode.CancellationError();
    }
    if (engine !== cveData.loadedEngine) {
      return this.start();
    }
    if (this.live?.engine !== engine || this.live.thread.hasEnded) {
      this.stop();
      const inputs = { cveData, settings, log, reports, suppressions, usesService: () => this.usesService };
      this.live = new LivePipeline(engine, inputs, (list, totals) => this.show(list, totals));
    }
    return this.live;
  }

  private stop(): void {
    this.live?.dispose();
    this.live = undefined;
  }

  private show(list: FindingsList, totals: Totals): void {
    this.list = list;
    this.counted = totals;
    this.changeEmitter.fire();
  }
}
