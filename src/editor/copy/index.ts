import * as vscode from 'vscode';
import { hasCopy, watchCopy } from '../../cve/copy/presence';
import type { CommandRegistry } from '../commands';
import type { Session } from '../session';
import { DailyRefresh } from './dailyRefresh';

declare module '../commands' {
  interface Commands {
    'cveLens.importCopy': [file?: vscode.Uri];
  }
}

export function registerCopy(
  _context: vscode.ExtensionContext,
  session: Session,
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
        .then(({ downloadAll }) => downloadAll(session))
        .finally(() => (download = undefined));
      return download.then(showPresence);
    }),
    commands.register('cveLens.importCopy', async (file) =>
      (await actions()).importCopy(session, file).then(showPresence),
    ),
    commands.register('cveLens.deleteCopy', async () =>
      (await actions()).confirmDeleteCopy(session).then(showPresence),
    ),
    watchCopy(() => {
      showPresence();
      actions()
        .then(({ reloadCopy }) => reloadCopy(session))
        .catch((error: unknown) => session.log.debug(String(error)));
    }),
    new DailyRefresh(session),
  );
}
