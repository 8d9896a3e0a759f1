import * as vscode from 'vscode';
import { forLog } from '../../base/errors';
import { hasAdvisoryDatabase, watchAdvisoryDatabase } from '../../advisories/presence';
import type { CommandRegistry } from '../commands';
import type { Session } from '../session';

declare module '../commands' {
  interface Commands {
    'cveLens.downloadAdvisories': [];
    'cveLens.importAdvisories': [folder?: vscode.Uri];
    'cveLens.deleteAdvisories': [];
  }
}

export function registerAdvisories(session: Session, commands: CommandRegistry): vscode.Disposable {
  const actions = (): Promise<typeof import('./actions')> => import('./actions');
  const showPresence = (): void =>
    void vscode.commands.executeCommand('setContext', 'cveLens.hasAdvisories', hasAdvisoryDatabase());

  showPresence();
  return vscode.Disposable.from(
    commands.register('cveLens.downloadAdvisories', async () =>
      (await actions()).downloadAdvisories(session),
    ),
    commands.register('cveLens.importAdvisories', async (folder) =>
      (await actions()).importAdvisories(session, folder),
    ),
    commands.register('cveLens.deleteAdvisories', async () =>
      (await actions()).confirmDeleteAdvisories(session),
    ),
    watchAdvisoryDatabase(() => {
      showPresence();
      actions()
        .then(({ recheckIfChanged }) => recheckIfChanged(session))
        .catch((error: unknown) => session.log.error(forLog(error)));
    }),
  );
}
