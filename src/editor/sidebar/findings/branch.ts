import * as vscode from 'vscode';
import { type Comparison, onlyAdded } from '../../../model/comparison';
import { LensError, toError } from '../../../base/errors';
import { plainLabel } from '../../../base/escape';
import type { FindingsList } from '../../../model/findingsList';
import { memoizeLast } from '../../../base/memoizeLast';
import { Task } from '../../../base/task';
import type { WorkspaceFindings } from '../../findings/workspaceFindings';
import { watchFiles } from '../../watchFiles';
import { afterChanges } from '../../workspaceFiles';

/** Asks which branch to compare with. The main one is first. */
export async function pickBranch(findings: WorkspaceFindings): Promise<string | undefined> {
  const branches = await findings.call((pipeline) => pipeline.branches());
  if (branches.length === 0) {
    throw new LensError('bad-input', 'There is no branch to compare with, as this repository has no commit.');
  }
  const items = branches.map((ref) => ({
    ref,
    label: plainLabel(ref),
    iconPath: new vscode.ThemeIcon('git-branch'),
  }));
  const title = 'Show Only New Findings';
  return (
    await vscode.window.showQuickPick(items, {
      title,
      placeHolder: 'The branch that this one will be merged into',
    })
  )?.ref;
}

/** A repository's configuration can make git run programs. */
export function requireTrustForGit(): void {
  if (!vscode.workspace.isTrusted) {
    throw new LensError('bad-input', 'Comparing branches runs git, so it needs a trusted workspace.');
  }
}

/** Keeps only the findings that are new since the merge base with a ref. */
export class BranchFilter {
  comparison: Comparison | undefined;
  error: Error | undefined;
  /** The whole list as it was when it was last compared. */
  private compared: FindingsList['findings'] | undefined;
  private readonly task: Task;
  /** A rebase moves HEAD many times. */
  private readonly restartSoon = afterChanges(() => this.restart());
  private readonly watching: Promise<vscode.Disposable | undefined>;
  /** The view arranges a list again only if it is another one. */
  private readonly added = memoizeLast(onlyAdded);

  constructor(
    readonly ref: string,
    private readonly findings: WorkspaceFindings,
    onChange: () => void,
  ) {
    this.task = new Task(
      async (signal) => {
        this.compared = (await findings.load()).findings;
        const comparison = await findings.call((pipeline) => pipeline.compareSince(ref));
        signal.throwIfAborted();
        [this.comparison, this.error] = [comparison, undefined];
      },
      (error) => {
        [this.comparison, this.error] = [undefined, toError(error)];
      },
      onChange,
    );
    // Where git fails, the comparison reports why.
    this.watching = this.watchRefs().catch(() => undefined);
    this.task.request();
  }

  apply(list: FindingsList): FindingsList {
    const narrowed = this.comparison ? this.added(list, this.comparison) : { ...list, findings: [] };
    return { ...narrowed, loading: list.loading || this.task.running !== undefined };
  }

  followList(): void {
    const { loading, findings } = this.findings.current;
    if (!loading && findings !== this.compared) {
      this.task.request();
    }
  }

  /** The merge base can move while no file changes. */
  restart(): void {
    this.task.restart();
  }

  dispose(): void {
    this.restartSoon.cancel();
    void this.watching.then((watchers) => void watchers?.dispose());
    this.task.dispose();
  }

  /** A fetch or a rebase moves the merge base, and may change no file of the workspace. */
  private async watchRefs(): Promise<vscode.Disposable> {
    const folders = await this.findings.call((pipeline) => pipeline.gitFolders());
    const patterns = folders
      .map((folder) => vscode.Uri.file(folder))
      .flatMap((folder) => [
        new vscode.RelativePattern(folder, '{HEAD,FETCH_HEAD,ORIG_HEAD,packed-refs}'),
        new vscode.RelativePattern(vscode.Uri.joinPath(folder, 'refs'), '**'),
        new vscode.RelativePattern(vscode.Uri.joinPath(folder, 'reftable'), '*'),
      ]);
    return vscode.Disposable.from(
      ...patterns.map((pattern) => watchFiles(pattern, () => this.restartSoon())),
    );
  }
}
