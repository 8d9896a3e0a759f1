import * as vscode from 'vscode';
import type { FixCommand } from '../../model/fixPlan';
import { describeCommand } from '../../model/fixWording';
import { indexBy } from '../../base/lists';
import { detectShell } from '../../base/shell';

/** The commands as one line for the user's default shell. */
export function terminalLine(commands: readonly FixCommand[]): string {
  const shell = detectShell(vscode.env.shell);
  // Windows PowerShell 5 has no `&&`.
  return commands
    .map((command) => describeCommand(command, shell))
    .join(shell === 'powershell' ? '; ' : ' && ');
}

/** Opens a terminal in each folder and types its commands. Only the user presses Enter. */
export function typeInTerminal(commands: readonly FixCommand[]): void {
  for (const [cwd, ofFolder] of indexBy(commands, ({ folder }) => [folder])) {
    const terminal = vscode.window.createTerminal({ name: 'CVE Lens', cwd });
    terminal.show();
    terminal.sendText(terminalLine(ofFolder), false);
  }
}
