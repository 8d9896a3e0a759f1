import * as vscode from 'vscode';
import { hasCopy, watchCopy } from '../../cve/copy/presence';
import type { CommandRegistry } from '../commands';
import type { CveData } from '../cveData';
import { DailyRefresh } from './dailyRefresh';

declare module '../commands' {
  interface Commands {
    'cveLens.importCopy': [file?: vscode.Uri];
  }
}

export function registerCopy(
  _context: vscode.ExtensionContext,
  cveData: CveData,
  log: vscode.LogOutputChannel,
  commands: CommandRegistry,
): vscode.Disposable {
  const actions = (): Promise<typeof import('./actions')> => import('./actions');
  const showPresence = (): void =>
    void vscode.commands.executeCommand('setContext', 'cveLens.hasCopy', hasCopy());
  let download: Promise<void> | undefined;

  showPresence();
  return vscode.Disposable.from(
    commands.register('cveLens.downloadAll', () => {
      download ??= actions()
        .then(({ downloadAll }) => downloadAll(cveData, log))
        .finally(() => (download = undefined));
      return download.then(showPresence);
    }),
    commands.register('cveLens.importCopy', async (file) =>
      (await actions()).importCopy(cveData, log, file).then(showPresence),
    ),
    commands.register('cveLens.deleteCopy', async () =>
      (await actions()).confirmDeleteCopy(cveData).then(showPresence),
    ),
    watchCopy(() => {
      showPresence();
      actions()
        .then(({ reloadCopy }) => reloadCopy(cveData))
        .catch((error: unknown) => log.debug(String(error)));
    }),
    new DailyRefresh(cveData, log),
  );
}
