import * as vscode from 'vscode';

/** Calls `listener` when a file that matches is created, changed or deleted. */
export function watchFiles(
  pattern: vscode.GlobPattern,
  listener: (uri: vscode.Uri) => unknown,
): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(pattern);
  const events = [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete];
  return vscode.Disposable.from(watcher, ...events.map((event) => event(listener)));
}
