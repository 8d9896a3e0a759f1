import * as vscode from 'vscode';
import { forLog } from '../../base/errors';
import { hasAdvisoryDatabase, watchAdvisoryDatabase } from '../../advisories/presence';
import type { CommandRegistry } from '../commands';
import type { CveData } from '../cveData';

declare module '../commands' {
  interface Commands {
    'cveLens.downloadAdvisories': [];
    'cveLens.importAdvisories': [folder?: vscode.Uri];
    'cveLens.deleteAdvisories': [];
  }
}

export function registerAdvisories(
  cveData: CveData,
  log: vscode.LogOutputChannel,
  commands: CommandRegistry,
): vscode.Disposable {
  const actions = (): Promise<typeof import('./actions')> => import('./actions');
  const showPresence = (): void =>
    void vscode.commands.executeCommand('setContext', 'cveLens.hasAdvisories', hasAdvisoryDatabase());

  showPresence();
  return vscode.Disposable.from(
    commands.register('cveLens.downloadAdvisories', async () =>
      (await actions()).downloadAdvisories(cveData),
    ),
    commands.register('cveLens.importAdvisories', async (folder) =>
      (await actions()).importAdvisories(cveData, folder),
    ),
    commands.register('cveLens.deleteAdvisories', async () =>
      (await actions()).confirmDeleteAdvisories(cveData),
    ),
    watchAdvisoryDatabase(() => {
      showPresence();
      actions()
        .then(({ recheckIfChanged }) => recheckIfChanged(cveData))
        .catch((error: unknown) => log.error(forLog(error)));
    }),
  );
}
