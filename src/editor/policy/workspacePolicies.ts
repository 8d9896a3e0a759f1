import { existsSync } from 'node:fs';
import path from 'node:path';
import { isEqual } from 'es-toolkit';
import * as vscode from 'vscode';
import { POLICY_FILE_NAME, type PolicyFile } from '../../model/policy';
import type { Problem } from '../../model/problems';
import { combinePolicies } from '../../scan/policy/apply';
import { foldersUpFrom } from '../../workspace/paths';
import { watchFiles } from '../watchFiles';

export interface LoadedPolicies extends ReturnType<typeof combinePolicies> {
  /** The workspace folders that were looked at. */
  readonly roots: readonly string[];
  readonly policies: readonly PolicyFile[];
  readonly problems: readonly Problem<'policy-invalid'>[];
}

function listRoots(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) =>
    uri.scheme === 'file' ? uri.fsPath : [],
  );
}

/** The policy of each workspace folder. The code that reads one loads only where there is one. */
export async function loadWorkspacePolicies(): Promise<LoadedPolicies> {
  const policies = new Map<string, PolicyFile>();
  const problems = new Map<string, Problem<'policy-invalid'>>();
  const mayHavePolicy = (root: string): boolean =>
    foldersUpFrom(root).some((folder) => existsSync(path.join(folder, POLICY_FILE_NAME)));
  const roots = listRoots();
  for (const root of roots.filter(mayHavePolicy)) {
    const { loadPolicies, PolicyError } = await import('../../scan/policy/load');
    try {
      (await loadPolicies([root])).forEach((policy) => policies.set(policy.file, policy));
    } catch (error) {
      if (!(error instanceof PolicyError)) {
        throw error;
      }
      problems.set(error.file, error.problem);
    }
  }
  return toLoaded(roots, [...policies.values()], [...problems.values()]);
}

function toLoaded(
  roots: LoadedPolicies['roots'],
  policies: LoadedPolicies['policies'],
  problems: LoadedPolicies['problems'],
): LoadedPolicies {
  const settings = combinePolicies(policies);
  // A file that can't be read may call any name private.
  return {
    ...settings,
    roots,
    policies,
    problems,
    privatePackages: problems.length > 0 ? ['*'] : settings.privatePackages,
  };
}

/** Follows the saved policy files, which may be above the workspace. */
export class WorkspacePolicies implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;
  /** What is known now. Before anything is sent, wait for `load`. */
  current = toLoaded(listRoots(), [], []);

  private watchers = this.watch();
  private latest = this.reload();
  private readonly subscription = vscode.workspace.onDidChangeWorkspaceFolders(() => {
    this.watchers.dispose();
    this.watchers = this.watch();
    void this.load();
  });

  async load(): Promise<LoadedPolicies> {
    const reload = (): Promise<void> => this.reload();
    await (this.latest = this.latest.then(reload, reload));
    return this.current;
  }

  dispose(): void {
    vscode.Disposable.from(this.watchers, this.subscription, this.changeEmitter).dispose();
  }

  private async reload(): Promise<void> {
    const loaded = await loadWorkspacePolicies();
    if (!isEqual(loaded, this.current)) {
      this.current = loaded;
      this.changeEmitter.fire();
    }
  }

  /** Each root, and the folders above it up to its repository's. */
  private watch(): vscode.Disposable {
    const folders = listRoots().flatMap((root) => {
      const above = foldersUpFrom(root);
      return above.slice(
        0,
        Math.max(
          above.findIndex((folder) => existsSync(path.join(folder, '.git'))),
          0,
        ) + 1,
      );
    });
    return vscode.Disposable.from(
      ...[...new Set(folders)].map((folder) =>
        watchFiles(new vscode.RelativePattern(vscode.Uri.file(folder), POLICY_FILE_NAME), () => this.load()),
      ),
    );
  }
}
