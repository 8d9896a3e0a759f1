import type * as vscode from 'vscode';
import type { CommandRegistry } from '../commands';
import type { Session } from '../session';

export function registerSearch(session: Session, commands: CommandRegistry): vscode.Disposable {
  return commands.register('cveLens.searchCves', async (query) => {
    const { openCveSearch: search } = await import('./search');
    // A view's title button passes its selected row.
    await search(session, typeof query === 'string' ? query : '');
  });
}
