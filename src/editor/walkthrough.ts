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
GHSA-35jh-r3h4-6jhm
`;

const TOUR_KEY = 'hasOpenedTour';

/** `npm start` names a file to open at the first start. In the address, it would open again on every reload. */
async function openTour(state: vscode.Memento): Promise<void> {
  const file = process.env.CVE_LENS_TOUR;
  if (file && !state.get(TOUR_KEY)) {
    await state.update(TOUR_KEY, true);
    if (vscode.window.tabGroups.all.every(({ tabs }) => tabs.length === 0)) {
      await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
    }
  }
}

/** The first step needs something to hover. Unlike an untitled file, this document closes without a prompt. */
export function registerWalkthrough(state: vscode.Memento, commands: CommandRegistry): vscode.Disposable {
  void openTour(state);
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
