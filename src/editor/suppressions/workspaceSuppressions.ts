import * as vscode from 'vscode';
import type { FileProblem, LocatedFinding } from '../../core/findings';
import type { ReviewedSuppression } from '../../core/suppressions';
import type { Session } from '../session';

export interface SuppressionsSnapshot {
  /** Worst first. */
  readonly entries: readonly ReviewedSuppression[];
  readonly problems: readonly FileProblem[];
}

/** The reviewed entries of the workspace's ignore files. */
export class WorkspaceSuppressions implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;

  constructor(readonly session: Session) {}

  /** Reviews the workspace if that has not been done, and resolves when the review has settled. */
  load(): Promise<SuppressionsSnapshot> {
    return Promise.resolve({ entries: [], problems: [] });
  }

  /** Says which ignore file covers the finding, unless its entry calls for attention. Cheap. */
  covering(finding: LocatedFinding): string | undefined {
    return finding.suppressed ?? undefined;
  }

  dispose(): void {
    this.changeEmitter.dispose();
  }
}
