import type * as vscode from 'vscode';
import { type IgnoreFileName, isTrivyConfig } from '../../suppressions/ignoreFiles';
import { watchFiles } from '../watchFiles';

/** The ignore files that a `trivy.yaml` names. They can have any name, so no search finds them. */
export class ConfiguredFiles implements vscode.Disposable {
  names: ReadonlyMap<string, IgnoreFileName> = new Map();
  private watcher: vscode.Disposable | undefined;

  constructor(private readonly onChange: (file: string) => void) {}

  async update(candidates: readonly string[]): Promise<void> {
    // Most workspaces have none, and so need no YAML parser.
    this.names = candidates.some(isTrivyConfig)
      ? await (await import('../../suppressions/trivyConfig')).configuredIgnoreFiles(candidates)
      : new Map();
    if (this.names.size > 0) {
      this.watcher ??= watchFiles('**', ({ fsPath }) => this.names.has(fsPath) && this.onChange(fsPath));
    }
  }

  dispose(): void {
    this.watcher?.dispose();
  }
}
