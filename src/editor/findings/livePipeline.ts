import * as vscode from 'vscode';
import { HOUR, MINUTE, SECOND } from '../../base/time';
import type { ProblemCode } from '../../model/problems';
import { forLog, isCancellation } from '../../base/errors';
import type { FindingsList } from '../../model/findingsList';
import type { Totals } from '../../model/totals';
import { hasAdvisoryDatabase } from '../../advisories/presence';
import type { ScanOptions } from '../../scan/options';
import { type ScanServices, scanPorts } from '../../scan/setUp';
import { PipelineThread, type RemotePipeline } from '../../engine/thread/pipelineThread';
import { foldersUpFrom } from '../../workspace/paths';
import type { CveData } from '../cveData';
import { excludeGlobs, followPolicy, isOsvEnabled, privatePackages, type ScoringSettings } from '../settings';
import type { WorkspaceSuppressions } from '../suppressions/workspaceSuppressions';
import { afterChanges, rootsOnDisk, watchProjectFiles } from '../workspaceFiles';
import { type ReportFiles, reportGlobs } from './reportFiles';
import { DEFAULT_SCORING } from '../../model/models';

export interface Inputs {
  readonly cveData: CveData;
  readonly settings: ScoringSettings;
  readonly log: vscode.LogOutputChannel;
  readonly reports: ReportFiles;
  readonly suppressions: WorkspaceSuppressions;
  readonly usesService: () => boolean;
}

/** A check sends only what has expired, so it can be more frequent than any source's expiry. */
const RECHECK_MS = HOUR;
/** The clock is read this often, as a timer stands still while the machine sleeps. */
const TICK_MS = 30 * SECOND;

const OSV_FAILURES: readonly ProblemCode[] = [
  'advisories-unavailable',
  'advisory-details-unavailable',
  'osv-answer-old',
];

/** Runs the pipeline for the workspace, and tells it what changes. It lasts as long as its engine. */
export class LivePipeline implements vscode.Disposable {
  readonly thread: PipelineThread;
  private readonly lifetime = new AbortController();
  private readonly changed = new Set<string>();
  private readonly sendChangesSoon = afterChanges(() => void this.sendChanges());
  private readonly subscriptions: vscode.Disposable;
  private readonly ticker = setInterval(() => this.recheckIfDue(), TICK_MS);
  private checkedAt = Date.now();

  constructor(
    readonly engine: ScanServices,
    private readonly inputs: Inputs,
    onList: (list: FindingsList, totals: Totals) => void,
  ) {
    const { cveData, settings, reports, suppressions } = inputs;
    const context = scanPorts(engine, { reviewIgnoreFiles: () => suppressions.load() });
    const signal = AbortSignal.any([this.lifetime.signal, engine.signal]);
    this.thread = new PipelineThread(context, this.options(), {
      workerScript: cveData.workerScript,
      signal,
      onList,
    });

    this.subscriptions = vscode.Disposable.from(
      watchProjectFiles((file) => this.noteChange(file)),
      reports.onDidChangeOpened((file) => {
        this.configure();
        this.noteChange(file);
      }),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (['exclude', 'reports', 'osv'].some((key) => event.affectsConfiguration(`cveLens.${key}`))) {
          this.configure();
        }
      }),
      suppressions.onDidChange(() => void this.notify((pipeline) => pipeline.ignoreFilesChanged())),
      settings.onDidChange(() => this.configure()),
      cveData.onDidUpdate((ids) => void this.notify((pipeline) => pipeline.answersChanged(ids && [...ids]))),
    );
  }

  configure(): void {
    const options = this.options();
    void this.notify((pipeline) => pipeline.configure(options));
  }

  refresh(): void {
    this.configure();
    void this.notify((pipeline) => pipeline.refresh());
  }

  recheck(): void {
    this.checkedAt = Date.now();
    void this.notify((pipeline) => pipeline.recheck());
  }

  /** Passes on the changes that are still waiting for a pause. */
  async sendChanges(): Promise<void> {
    const changed = [...this.changed];
    this.changed.clear();
    if (changed.length > 0) {
      await this.notify((pipeline) => pipeline.filesChanged(changed));
    }
  }

  dispose(): void {
    clearInterval(this.ticker);
    this.sendChangesSoon.cancel();
    this.subscriptions.dispose();
    this.lifetime.abort();
  }

  private recheckIfDue(): void {
    const { loading, problems } = this.thread.list;
    const hasOsvFailed = !this.engine.offline && problems.some(({ code }) => OSV_FAILURES.includes(code));
    if (!loading && Date.now() - this.checkedAt >= (hasOsvFailed ? MINUTE : RECHECK_MS)) {
      this.recheck();
    }
  }

  private noteChange(file: string): void {
    this.changed.add(file);
    this.sendChangesSoon();
  }

  private notify(action: (pipeline: RemotePipeline) => Promise<void>): Promise<void> {
    return this.thread.call(action).catch((error: unknown) => {
      if (!isCancellation(error)) {
        this.inputs.log.error(forLog(error));
      }
    });
  }

  private options(): ScanOptions {
    const { settings, reports, usesService } = this.inputs;
    const policy = settings.policies.current;
    // A folder that was just added waits for its policy, which may call names private.
    const folders = rootsOnDisk().filter(({ uri }) => policy.roots.includes(uri.fsPath));
    const roots = folders.map(({ uri }) => uri.fsPath);
    return {
      locations: [
        ...folders.map((root) => ({
          path: root.uri.fsPath,
          exclude: [...excludeGlobs(root.uri), ...policy.exclude],
          reportGlobs: reportGlobs(root),
        })),
        ...reports.opened.map((file) => ({ path: file, isReport: true })),
      ],
      roots,
      base: commonFolder(roots),
      scoring: settings.scoring,
      dependencies: isOsvEnabled() ? 'osv' : hasAdvisoryDatabase() ? 'local' : 'list',
      privatePackages: [...privatePackages(), ...policy.privatePackages],
      policies: policy.policies,
      policyProblems: policy.problems,
      gateScoring: followPolicy(DEFAULT_SCORING, policy),
      usesService: usesService(),
      findsUsage: true,
    };
  }
}

/** With several roots, paths from the folder above them all tell the roots apart. */
function commonFolder(roots: readonly string[]): string | undefined {
  const [first, ...others] = roots.map(foldersUpFrom);
  return first?.find((folder) => others.every((above) => above.includes(folder)));
}
