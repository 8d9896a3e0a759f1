import * as vscode from 'vscode';
import type { Session } from '../session';
import type { CommandRegistry } from '../commands';
import type { WorkspaceFindings } from '../findings/workspaceFindings';

export function registerSidebar(
  _context: vscode.ExtensionContext,
  _session: Session,
  _commands: CommandRegistry,
  _findings: WorkspaceFindings,
): vscode.Disposable {
  return vscode.Disposable.from();
}
