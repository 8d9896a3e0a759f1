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

/** The first step needs something to hover. It is no file, and unlike an untitled one it closes without a question. */
export function registerWalkthrough(commands: CommandRegistry): vscode.Disposable {
  const uri = vscode.Uri.from({ scheme: 'cve-lens-example', path: '/Example ids.txt' });
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(uri.scheme, {
      provideTextDocumentContent: () => EXAMPLE,
    }),
    commands.register('cveLens.openExample', async () => {
      await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside });
    }),
  );
}
