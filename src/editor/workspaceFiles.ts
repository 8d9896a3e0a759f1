import path from 'node:path';
import { uniqBy, xor } from 'es-toolkit';
import { debounce, type DebouncedFunc } from 'es-toolkit/compat';
import * as vscode from 'vscode';
import { splitPath, SKIPPED_FOLDERS } from '../base/paths';
import type { FileFilter, FoundFiles } from '../workspace/findFiles';
import { excludeGlobs } from './settings';
import { watchFiles } from './watchFiles';
import { POLICY_FILE_NAME } from '../model/policy';
import { loadWorkspacePolicies } from './policy/workspacePolicies';

/** A scanner writes its report in several steps, and a checkout touches many files. */
const SETTLE_MS = 300;
/** A log or a build can write without a pause. */
const MAX_SETTLE_MS = 2000;

/** No project is read from these, unlike from `vendor` and `.venv`. */
const UNREAD_FOLDERS = ['.git', 'node_modules'];

/** Delays `action` until files stop changing. */
export function afterChanges(action: () => void): DebouncedFunc<() => void> {
  return debounce(action, SETTLE_MS, { maxWait: MAX_SETTLE_MS });
}

/** A reader may follow a file of any name, such as a parent pom or one that `-r` includes. */
export function watchProjectFiles(listener: (file: string) => void): vscode.Disposable {
  return watchFiles('**', (uri) => isInSkippedFolder(uri, UNREAD_FOLDERS) || listener(uri.fsPath));
}

/** A glob for files with any of these names, at any depth and in any letter case. A name may hold `*`. */
export function globForNames(names: readonly string[]): string {
  const anyCase = names
    .join(',')
    .replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
  return names.length > 1 ? `**/{${anyCase}}` : `**/${anyCase}`;
}

/** A path as the user sees it: from the workspace, if it is inside. */
export function showPath(file: string): string {
  return vscode.workspace.asRelativePath(file);
}

export function isInSkippedFolder(uri: vscode.Uri, skipped = SKIPPED_FOLDERS): boolean {
  return splitPath(vscode.workspace.asRelativePath(uri, false)).some((name) => skipped.includes(name));
}

export function rootsOnDisk(): vscode.WorkspaceFolder[] {
  return (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
}

function foundPaths({ files }: FoundFiles): string[] {
  return files.map(({ file }) => file);
}

/** The files on disk that match some globs, in every root of the workspace, except those in `cveLens.exclude`. */
export class WorkspaceFiles implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<ReadonlySet<string>>();
  /** Gives the absolute paths that were created, changed or deleted. It fires only after a first `list`. */
  readonly onDidChange = this.changeEmitter.event;

  private watchers: vscode.Disposable | undefined;
  private result: Promise<FoundFiles> | undefined;
  private touched = new Set<string>();
  private mustSearch = false;
  private readonly announceSoon = afterChanges(() => void this.announce());

  /**
   * Nothing is searched or watched before `find` or `list`.
   * @param globsFor The globs, relative to a root.
   * @param isWanted Narrows the matches. Without it, the files that git ignores are listed too.
   */
  constructor(
    private readonly globsFor: (root: vscode.WorkspaceFolder) => readonly string[],
    private readonly isWanted: FileFilter = () => true,
  ) {}

  /** The files, and the folders that could not be listed. It searches again only when files come or go. */
  find(): Promise<FoundFiles> {
    this.watchers ??= this.watch();
    return (this.result ??= this.search());
  }

  /** The absolute paths of the files, sorted. */
  async list(): Promise<string[]> {
    return foundPaths(await this.find()).sort();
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
    this.announceSoon.cancel();
    this.watchers?.dispose();
    this.changeEmitter.dispose();
  }

  private patterns(): vscode.RelativePattern[] {
    return rootsOnDisk().flatMap((root) =>
      this.globsFor(root).map((glob) => new vscode.RelativePattern(root, glob)),
    );
  }

  private async search(): Promise<FoundFiles> {
    const [{ findFiles }, { globMatcher }, policy] = await Promise.all([
      import('../workspace/findFiles'),
      import('../workspace/walk/globs'),
      loadWorkspacePolicies(),
    ]);
    const results = await Promise.all(
      rootsOnDisk().map((root) => {
        const folder = path.join(root.uri.fsPath, path.sep);
        const isMatch = globMatcher(this.globsFor(root));
        const isWanted: FileFilter = (file, isInIgnoredFolder) =>
          isMatch(file.slice(folder.length).replaceAll(path.sep, '/')) &&
          this.isWanted(file, isInIgnoredFolder);
        return findFiles([folder], isWanted, { exclude: [...excludeGlobs(root.uri), ...policy.exclude] });
      }),
    );
    // One root may be inside another.
    return {
      files: uniqBy(
        results.flatMap(({ files }) => files),
        ({ file }) => file,
      ),
      problems: results.flatMap(({ problems }) => problems),
    };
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
      watchFiles(
        `**/{.gitignore,${POLICY_FILE_NAME}}`,
        (uri) => isInSkippedFolder(uri) || this.schedule(true),
      ),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration('cveLens.exclude') && this.schedule(true),
      ),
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
    if ((await this.list()).some((file) => file.startsWith(fsPath + path.sep))) {
      this.schedule(true);
    }
  }

  private schedule(mustSearch: boolean): void {
    this.mustSearch ||= mustSearch;
    this.announceSoon();
  }

  private async announce(): Promise<void> {
    const { touched, mustSearch } = this;
    [this.touched, this.mustSearch] = [new Set(), false];
    const previous = this.list();
    if (mustSearch) {
      this.result = this.search();
    }
    const [before, after] = await Promise.all([previous, this.list()]);
    // The watchers also report files that are excluded.
    const changed = new Set([...xor(before, after), ...after.filter((file) => touched.has(file))]);
    if (changed.size > 0) {
      this.changeEmitter.fire(changed);
    }
  }
}
