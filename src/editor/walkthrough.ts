import * as vscode from 'vscode';
import type { CommandRegistry } from './commands';

declare module './commands' {
  interface Commands {
    'cveLens.openExample': [];
  }
}

const EXAMPLE = `Hover an id, or click the lens above it.

CVE-2021-44228
test_cve_2014_0160
GHSA-29mw-wpgm-hmr9
`;

/** The walkthrough's first step needs something to hover, and should write nothing to the workspace. */
export function registerWalkthrough(commands: CommandRegistry): vscode.Disposable {
  return commands.register('cveLens.openExample', async () => {
    const document = await vscode.workspace.openTextDocument({ content: EXAMPLE, language: 'plaintext' });
    await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
  });
}
