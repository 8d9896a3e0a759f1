import * as vscode from 'vscode';
import type { Session } from '../session';
import type { CommandRegistry } from '../commands';

export function registerCopy(
  _context: vscode.ExtensionContext,
  _session: Session,
  _commands: CommandRegistry,
): vscode.Disposable {
  return vscode.Disposable.from();
}
