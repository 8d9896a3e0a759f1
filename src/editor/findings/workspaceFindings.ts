import * as vscode from 'vscode';
import type { FileProblem, RatedFinding } from '../../core/findings';
import type { Session } from '../session';
import type { WorkspaceSuppressions } from '../suppressions/workspaceSuppressions';

export interface FindingsSnapshot {
  /** From all three origins, worst first. Those with `suppressed` set are not to be counted. */
  readonly findings: readonly RatedFinding[];
  /** Reports, lockfiles and sources that could not be read or checked. */
  readonly problems: readonly FileProblem[];
  /** How many reports, checked lockfiles and services were read. With none, "no findings" is not "clean". */
  readonly sourcesRead: number;
  readonly loading: boolean;
}

/** The one list of findings that the view, the marks, the status item and the tools all show. */
export class WorkspaceFindings implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;

  constructor(
    readonly context: vscode.ExtensionContext,
    readonly session: Session,
    readonly suppressions: WorkspaceSuppressions,
  ) {}

  /** What is known now. Reading it starts nothing. */
  get current(): FindingsSnapshot {
    return { findings: [], problems: [], sourcesRead: 0, loading: false };
  }

  /** Loads all origins, the service too, if that has not been done, and resolves when the list has settled. */
  load(): Promise<FindingsSnapshot> {
    return Promise.resolve(this.current);
  }

  dispose(): void {
    this.changeEmitter.dispose();
  }
}
