import path from 'node:path';
import { throttle } from 'es-toolkit';
import * as v from 'valibot';
import * as vscode from 'vscode';
import { errorMessage, toError } from '../../../base/errors';
import { splitPath } from '../../../base/paths';
import { MentionIndex } from '../../../cve/mentions/mentionIndex';
import type { ScanRoot } from '../../../cve/mentions/textFiles';
import { Task } from '../../../base/task';
import type { CveData } from '../../cveData';
import { excludeGlobs } from '../../settings';
import { watchFiles } from '../../watchFiles';

/** A save or a checkout gives many events. */
const SETTLE_MS = 400;

/** With more changed paths than this, one whole scan is cheaper. */
const MAX_CHANGES = 200;

const SETTINGS = ['files.exclude', 'search.exclude', 'search.useIgnoreFiles', 'cveLens.exclude'];
const ExcludesSchema = v.fallback(v.record(v.string(), v.unknown()), {});
const SiblingSchema = v.object({ when: v.string() });

function scanRoot({ uri }: vscode.WorkspaceFolder): ScanRoot {
  const settings = vscode.workspace.getConfiguration(undefined, uri);
  const excludesOf = (key: string): Record<string, unknown> => v.parse(ExcludesSchema, settings.get(key));
  const excludes = Object.entries({ ...excludesOf('files.exclude'), ...excludesOf('search.exclude') })
    .filter(([, value]) => value)
    .map(([glob, value]) => ({ glob, when: v.is(SiblingSchema, value) ? value.when : undefined }));
  return {
    folder: uri.fsPath,
    excludes,
    exclude: excludeGlobs(uri),
    usesGitignore: settings.get('search.useIgnoreFiles') !== false,
  };
}

/** Keeps an index of the workspace's ids current. It works only while the view is visible. */
export class MentionScanner implements vscode.Disposable {
  readonly index = new MentionIndex();
  error: Error | undefined;
  /** A full scan is due, or running. */
  isScanningAll = true;

  private readonly task: Task;
  private readonly subscriptions: vscode.Disposable;
  private changed = new Set<string>();
  private readonly catchUpSoon = throttle(() => this.catchUp(), SETTLE_MS, { edges: ['trailing'] });

  constructor(
    private readonly cveData: CveData,
    log: vscode.LogOutputChannel,
    private readonly isWatched: () => boolean,
    private readonly onChange: () => void,
  ) {
    this.task = new Task(
      (signal) => this.scan(signal),
      (error) => {
        log.error(errorMessage(error));
        this.error = toError(error);
        onChange();
      },
    );
    this.subscriptions = vscode.Disposable.from(
      this.task,
      watchFiles('**', (uri) => this.noteChange(uri)),
      // The old engine's worker has stopped, perhaps during a scan.
      cveData.onDidChangeSource(() => this.scanAll()),
      cveData.onDidRefresh(() => this.scanAll()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.scanAll()),
      vscode.workspace.onDidChangeConfiguration(
        (event) => SETTINGS.some((key) => event.affectsConfiguration(key)) && this.scanAll(),
      ),
    );
  }

  /** Scans what has changed since the last scan. */
  catchUp(): void {
    this.task.request();
  }

  scanAll(): void {
    [this.isScanningAll, this.error] = [true, undefined];
    this.task.restart();
    this.onChange();
  }

  dispose(): void {
    this.catchUpSoon.cancel();
    this.subscriptions.dispose();
  }

  private noteChange({ fsPath }: vscode.Uri): void {
    if (this.changed.size <= MAX_CHANGES && !splitPath(fsPath).includes('.git')) {
      this.changed.add(path.basename(fsPath) === '.gitignore' ? path.dirname(fsPath) : fsPath);
      this.catchUpSoon();
    }
  }

  private async scan(signal: AbortSignal): Promise<void> {
    const { changed, isScanningAll } = this;
    if (!this.isWatched() || this.error || (!isScanningAll && changed.size === 0)) {
      return;
    }
    this.changed = new Set();
    const roots = (vscode.workspace.workspaceFolders ?? [])
      .filter(({ uri }) => uri.scheme === 'file')
      .map(scanRoot);
    const only = isScanningAll || changed.size > MAX_CHANGES ? undefined : [...changed];
    const hasChanged = await this.index.update(await this.cveData.engine(), { roots, only }, signal);
    signal.throwIfAborted();
    this.isScanningAll = false;
    if (hasChanged || isScanningAll) {
      this.onChange();
    }
  }
}
