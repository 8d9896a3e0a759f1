import * as vscode from 'vscode';
import type { CommandRegistry } from '../commands';
import type { WorkspaceFindings } from './workspaceFindings';

export function registerReports(_commands: CommandRegistry, _findings: WorkspaceFindings): vscode.Disposable {
  return vscode.Disposable.from();
}
