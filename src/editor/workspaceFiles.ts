import path from 'node:path';
import * as vscode from 'vscode';
import { segmentsOf, SKIPPED_FOLDERS } from '../core/paths';

/** A scanner writes its report in several steps, and a checkout touches many files. */
const SETTLE_MS = 300;

const EXCLUDE = `**/{${SKIPPED_FOLDERS.join(',')}}/**`;

/** A glob for files with any of these names, at any depth and in any letter case. A name may hold `*`. */
export function globForNames(names: readonly string[]): string {
  const anyCase = names
    .join(',')
    .replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
  return names.length > 1 ? `**/{${anyCase}}` : `**/${anyCase}`;
}

function isInSkippedFolder(uri: vscode.Uri): boolean {
  return segmentsOf(vscode.workspace.asRelativePath(uri, false)).some((name) =>
    SKIPPED_FOLDERS.includes(name),
  );
}

/** The files on disk that match some globs, in every root of the workspace. .gitignore hides none. */
export class WorkspaceFiles implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<ReadonlySet<string>>();
  /** Gives the absolute paths that were created, changed or deleted. It fires only after a first `list`. */
  readonly onDidChange = this.changeEmitter.event;

  private watchers: vscode.Disposable | undefined;
  private files: Promise<string[]> | undefined;
  private touched = new Set<string>();
  private mustSearch = false;
  private timer: NodeJS.Timeout | undefined;

  /** @param globsFor The globs, relative to a root. Nothing is searched or watched before `list`. */
  constructor(private readonly globsFor: (root: vscode.WorkspaceFolder) => readonly string[]) {}

  /** Absolute paths, sorted. The search is made once, and again only when files come or go. */
  list(): Promise<string[]> {
    this.watchers ??= this.watch();
    return (this.files ??= this.search());
  }

  /** Call it when `globsFor` would answer differently. */
  reset(): void {
    if (this.watchers) {
      this.watchers.dispose();
      this.watchers = this.watch();
      this.schedule(true);
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.watchers?.dispose();
    this.changeEmitter.dispose();
  }

  private patterns(): vscode.RelativePattern[] {
    return (vscode.workspace.workspaceFolders ?? [])
      .filter(({ uri }) => uri.scheme === 'file')
      .flatMap((root) => this.globsFor(root).map((glob) => new vscode.RelativePattern(root, glob)));
  }

  private async search(): Promise<string[]> {
    // One malformed glob from the settings must not hide the files that the others match.
    const results = await Promise.allSettled(
      this.patterns().map(async (pattern) => vscode.workspace.findFiles(pattern, EXCLUDE)),
    );
    const uris = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
    return [...new Set(uris.map(({ fsPath }) => fsPath))].sort();
  }

  private watch(): vscode.Disposable {
    const touch = (mustSearch: boolean) => (uri: vscode.Uri) => {
      if (!isInSkippedFolder(uri)) {
        this.touched.add(uri.fsPath);
        this.schedule(mustSearch);
      }
    };
    // A folder that is moved or deleted gives one event, and none for the files in it.
    const folders = vscode.workspace.createFileSystemWatcher('**', false, true, false);
    return vscode.Disposable.from(
      folders,
      folders.onDidCreate((uri) => this.searchIfFolder(uri)),
      folders.onDidDelete((uri) => this.searchIfParent(uri)),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.reset()),
      ...this.patterns().flatMap((pattern) => {
        const watcher = vscode.workspace.createFileSystemWatcher(pattern);
        return [
          watcher,
          watcher.onDidCreate(touch(true)),
          watcher.onDidChange(touch(false)),
          watcher.onDidDelete(touch(true)),
        ];
      }),
    );
  }

  private async searchIfFolder(uri: vscode.Uri): Promise<void> {
    if (!isInSkippedFolder(uri)) {
      const stats = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
      if (stats?.type === vscode.FileType.Directory) {
        this.schedule(true);
      }
    }
  }

  private async searchIfParent({ fsPath }: vscode.Uri): Promise<void> {
    if ((await this.files)?.some((file) => file.startsWith(fsPath + path.sep))) {
      this.schedule(true);
    }
  }

  private schedule(mustSearch: boolean): void {
    this.mustSearch ||= mustSearch;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.announce(), SETTLE_MS);
  }

  private async announce(): Promise<void> {
    const { touched, mustSearch, files: previous } = this;
    [this.touched, this.mustSearch] = [new Set(), false];
    if (mustSearch) {
      this.files = this.search();
      const [before = [], after] = await Promise.all([previous, this.files]);
      const [had, has] = [new Set(before), new Set(after)];
      for (const file of [...before, ...after]) {
        if (had.has(file) !== has.has(file)) {
          touched.add(file);
        }
      }
    }
    if (touched.size > 0) {
      this.changeEmitter.fire(touched);
    }
  }
}
