import * as vscode from 'vscode';
import type { Session } from '../session';
import type { CommandRegistry } from '../commands';
import type { WorkspaceSuppressions } from './workspaceSuppressions';
import type { WorkspaceFindings } from '../findings/workspaceFindings';

export function registerSuppressions(
  _session: Session,
  _commands: CommandRegistry,
  _suppressions: WorkspaceSuppressions,
  _findings: WorkspaceFindings,
): vscode.Disposable {
  return vscode.Disposable.from();
}
