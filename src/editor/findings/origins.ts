import path from 'node:path';
import * as vscode from 'vscode';
import { DEPENDENCY_FILE_NAMES, kindOfFile } from '../../core/dependencyFiles';
import { forLog, messageOf } from '../../core/errors';
import type { LocatedFinding } from '../../core/findings';
import { describeProblem, type Problem } from '../../core/problems';
import type { Engine } from '../../intel/engine';
import { askOsv, readReportsInWorker } from '../../intel/findings/origins';
import type { ReportContribution } from '../../intel/findings/readReports';
import type { Contribution } from '../../intel/findings/sighting';
import { searchService } from '../../intel/findings/service';
import type { Project } from '../../intel/findings/targets';
import { inSlices } from '../../intel/slices';
import type { Session } from '../session';
import { globForNames, WorkspaceFiles } from '../workspaceFiles';
import type { ReportFiles } from './reportFiles';
import { Task } from '../../core/task';

const NOTHING: Contribution = { sightings: [], problems: [], sourcesRead: 0 };

async function markedStale<T extends { stale: string | null }>(
  items: readonly T[],
  stale: string,
): Promise<T[]> {
  const marked: T[] = [];
  for await (const item of inSlices(items)) {
    marked.push({ ...item, stale });
  }
  return marked;
}

/** The reports, the OSV check and the service. Each loads apart, so that a slow one holds up no other. */
export class Origins implements vscode.Disposable {
  readonly reportsTask = this.task('The reports could not be read.', (signal) => this.readReports(signal));
  readonly osvTask = this.task('The OSV check failed.', (signal) => this.checkOsv(signal));
  readonly serviceTask = this.task("The service's findings could not be had.", (signal) =>
    this.askService(signal),
  );
  readonly tasks = [this.reportsTask, this.osvTask, this.serviceTask];

  private readonly dependencyFiles = new WorkspaceFiles(() => [globForNames(DEPENDENCY_FILE_NAMES)]);
  private readonly subscriptions: vscode.Disposable;
  private readonly failures = new Map<string, Problem>();
  /** The reports that have not changed since they were read. */
  private readonly upToDate = new Set<string>();
  private reports = new Map<string, ReportContribution>();
  private osv = NOTHING;
  private service:
    { engine: Engine; findings: readonly LocatedFinding[]; problems: readonly Problem[] } | undefined;
  /** Stands in while the service's first answer is on its way. */
  private firstOfService: readonly LocatedFinding[] = [];
  private usesOsv = false;
  private usesService = false;

  /** @param onChange Called when an origin starts to load, and with `true` when it has. */
  constructor(
    private readonly session: Session,
    private readonly reportFiles: ReportFiles,
    private readonly onChange: (hasLoaded: boolean) => void,
  ) {
    this.subscriptions = vscode.Disposable.from(
      ...this.tasks,
      this.dependencyFiles,
      reportFiles.onDidChange((files) => {
        [...files].forEach((file) => this.upToDate.delete(file));
        this.reportsTask.restart();
      }),
      this.dependencyFiles.onDidChange((files) => [...files].some(kindOfFile) && this.reload()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.reload()),
      session.onDidChangeAccount(() => this.reload()),
      session.onDidRefresh(() => this.reload()),
    );
    this.reportsTask.request();
  }

  get contributions(): Contribution[] {
    return [...this.reports.values(), this.osv];
  }

  get serviceFindings(): readonly LocatedFinding[] {
    return this.service?.findings ?? this.firstOfService;
  }

  get problems(): Problem[] {
    const others = [...this.contributions, this.service ?? NOTHING].flatMap(({ problems }) => problems);
    return [...this.failures.values(), ...others];
  }

  get sourcesRead(): number {
    return this.contributions.reduce((sum, { sourcesRead }) => sum + sourcesRead, this.service ? 1 : 0);
  }

  failureOf(report: string): string | undefined {
    const read = this.reports.get(report);
    return read?.status === 'failed' ? read.problems.map(describeProblem)[0] : undefined;
  }

  useOsv(isEnabled: boolean): void {
    if (isEnabled !== this.usesOsv) {
      this.usesOsv = isEnabled;
      this.osvTask.restart();
    }
  }

  useService(): void {
    if (!this.usesService) {
      this.usesService = true;
      this.serviceTask.request();
    }
  }

  async project(): Promise<Project & { dependencyFiles: string[] }> {
    return {
      roots: workspaceRoots(),
      dependencyFiles: (await this.dependencyFiles.list()).filter(kindOfFile),
    };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private reload(): void {
    this.upToDate.clear();
    this.tasks.forEach((task) => task.restart());
  }

  private task(failure: string, work: (signal: AbortSignal) => Promise<void>): Task {
    return new Task(
      (signal) => {
        this.failures.delete(failure);
        this.onChange(false);
        return work(signal);
      },
      (error) => {
        this.session.log.error(forLog(error));
        this.failures.set(failure, {
          message: `${failure} ${messageOf(error)}`,
          code: 'untyped',
          severity: 'error',
        });
      },
      () => this.onChange(true),
    );
  }

  private async readReports(signal: AbortSignal): Promise<void> {
    const files = await this.reportFiles.list();
    const changed = files.filter(({ file }) => !this.upToDate.has(file));
    const fresh = new Map<string, ReportContribution>();
    if (changed.length > 0) {
      for (const read of await readReportsInWorker(
        await this.session.engine(),
        changed,
        await this.project(),
        signal,
      )) {
        fresh.set(read.file, await this.withLastGood(read));
      }
    }
    signal.throwIfAborted();
    fresh.forEach(({ file }) => this.upToDate.add(file));
    const latest = files.flatMap(({ file }) => fresh.get(file) ?? this.reports.get(file) ?? []);
    this.reports = new Map(latest.map((read) => [read.file, read]));
  }

  /** A report that is being rewritten, or whose scan failed, keeps the findings that it last had. */
  private async withLastGood(read: ReportContribution): Promise<ReportContribution> {
    const { sightings = [] } = this.reports.get(read.file) ?? {};
    if (read.status === 'read' || sightings.length === 0) {
      return read;
    }
    const stale = `${path.basename(read.file)} can't be read now. This is from its last good version.`;
    return { ...read, sightings: await markedStale(sightings, stale) };
  }

  private async checkOsv(signal: AbortSignal): Promise<void> {
    const files = this.usesOsv ? (await this.project()).dependencyFiles : [];
    this.osv = files.length > 0 ? await askOsv(await this.session.engine(), files, signal) : NOTHING;
  }

  private async askService(signal: AbortSignal): Promise<void> {
    const engine = this.usesService && this.session.account.url ? await this.session.engine() : undefined;
    if (this.service && this.service.engine !== engine) {
      // They were another account's.
      this.service = undefined;
      this.onChange(true);
    }
    if (!engine?.service) {
      return;
    }
    try {
      const onPartial = (first: readonly LocatedFinding[]): void => {
        this.firstOfService = first;
        this.onChange(true);
      };
      const options = { project: await this.project(), scoring: this.session.scoring, signal, onPartial };
      this.service = { engine, ...(await searchService(engine, engine.service.intel, '', options)) };
    } catch (error) {
      if (this.service && !signal.aborted) {
        const stale = "The service can't be asked now. This is from its last answer.";
        this.service = { ...this.service, findings: await markedStale(this.service.findings, stale) };
      }
      throw error;
    } finally {
      this.firstOfService = [];
    }
  }
}

export function workspaceRoots(): string[] {
  return (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === 'file')
    .map(({ uri }) => uri.fsPath);
}
