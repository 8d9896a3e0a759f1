import path from 'node:path';
import * as v from 'valibot';
import * as vscode from 'vscode';
import { REPORT_NAMES } from '../../reports/fileNames';
import { setting } from '../settings';
import { watchFiles } from '../watchFiles';
import { globForNames, WorkspaceFiles } from '../workspaceFiles';

const STATE_KEY = 'openedReports';
const StateSchema = v.object({ version: v.literal(1), files: v.array(v.string()) });

/** The globs of `cveLens.reports`. */
export function reportGlobs(root: vscode.WorkspaceFolder): string[] {
  return setting('reports', v.array(v.string()), [], root)
    .map((glob) => glob.trim().replaceAll('\\', '/').replace(/^\.\//, ''))
    .filter(Boolean);
}

/** The reports to read: those with the usual names, those of `cveLens.reports`, and those that the user opened. */
export class ReportFiles implements vscode.Disposable {
  private readonly found = new WorkspaceFiles((root) => [
    ...REPORT_NAMES.map((name) => globForNames([name])),
    ...reportGlobs(root),
  ]);
  private readonly changeEmitter = new vscode.EventEmitter<string>();
  /** A report in the workspace came, changed or went. */
  readonly onDidChange = this.found.onDidChange;
  /** Gives a report that was opened or closed, or that has changed while it is open. */
  readonly onDidChangeOpened = this.changeEmitter.event;

  /** Each with its watcher, as it may lie outside the workspace. */
  private readonly watched = new Map<string, vscode.Disposable>();
  private readonly subscriptions = vscode.Disposable.from(
    this.changeEmitter,
    this.found,
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('cveLens.reports')) {
        this.found.reset();
      }
    }),
  );

  constructor(private readonly state: vscode.Memento) {
    const stored = v.safeParse(StateSchema, state.get(STATE_KEY));
    for (const file of stored.success ? stored.output.files : []) {
      this.watch(file);
    }
    this.updateContext();
  }

  get opened(): string[] {
    return [...this.watched.keys()];
  }

  async hasAny(): Promise<boolean> {
    return this.watched.size > 0 || (await this.found.list()).length > 0;
  }

  async open(file: string): Promise<void> {
    this.watch(file);
    await this.save(file);
  }

  async close(file: string): Promise<void> {
    this.watched.get(file)?.dispose();
    this.watched.delete(file);
    await this.save(file);
  }

  dispose(): void {
    vscode.Disposable.from(this.subscriptions, ...this.watched.values()).dispose();
  }

  private watch(file: string): void {
    // The name itself could read as a glob.
    const inFolder = new vscode.RelativePattern(vscode.Uri.file(path.dirname(file)), '*');
    const watcher = watchFiles(inFolder, ({ fsPath }) => fsPath === file && this.changeEmitter.fire(file));
    this.watched.get(file)?.dispose();
    this.watched.set(file, watcher);
  }

  private async save(changed: string): Promise<void> {
    this.updateContext();
    this.changeEmitter.fire(changed);
    await this.state.update(STATE_KEY, { version: 1, files: this.opened });
  }

  private updateContext(): void {
    void vscode.commands.executeCommand('setContext', 'cveLens.hasOpenedReports', this.watched.size > 0);
  }
}
