import path from 'node:path';
import type * as vscode from 'vscode';
import { BUILD_FILE_NAMES, hasLikelyName, xmlNamesIn } from '../../suppressions/xmlFiles';
import { globForNames, WorkspaceFiles } from '../workspaceFiles';

/** Leaves out the XML files that are unlikely to be Dependency-Check's. */
export class XmlFilter implements vscode.Disposable {
  private readonly buildFiles = new WorkspaceFiles(() => [globForNames(BUILD_FILE_NAMES)]);
  private readonly namesByBuildFile = new Map<string, string[]>();

  /** @param onChange Called with a build file that has changed. */
  constructor(onChange: (file: string) => void) {
    this.buildFiles.onDidChange((files) => {
      for (const file of files) {
        this.namesByBuildFile.delete(file);
        onChange(file);
      }
    });
  }

  async filter(files: readonly string[]): Promise<readonly string[]> {
    const isUnlikely = (file: string): boolean => /\.xml$/i.test(file) && !hasLikelyName(file);
    if (!files.some(isUnlikely)) {
      return files;
    }
    for (const file of await this.buildFiles.list()) {
      this.namesByBuildFile.set(file, this.namesByBuildFile.get(file) ?? (await xmlNamesIn(file)));
    }
    const named = new Set([...this.namesByBuildFile.values()].flat());
    return files.filter((file) => !isUnlikely(file) || named.has(path.basename(file).toLowerCase()));
  }

  dispose(): void {
    this.buildFiles.dispose();
  }
}
