import * as vscode from 'vscode';
import { oneLine } from '../../base/escape';
import { distinctIds } from '../../model/ids';
import { MIB } from '../../base/sizes';
import { type CommandRegistry, execute } from '../commands';
import { idAt } from '../idTarget';
import type { WorkspaceImpacts } from '../impact/workspaceImpacts';
import type { Session } from '../session';
import { RecentLookUps } from './recent';

/** A longer selection with no id in it is not something to search for. */
const MAX_SEARCH_TEXT = 80;
const MAX_SELECTION = MIB;

export function registerLookUp(
  state: vscode.Memento,
  session: Session,
  commands: CommandRegistry,
  impacts: WorkspaceImpacts,
): vscode.Disposable {
  const recent = new RecentLookUps(state, session.account);

  async function pickId(text: string): Promise<string | undefined> {
    const { pickItem } = await import('./picker');
    const item = await pickItem(session, impacts, await recent.ids(), text);
    if (item?.query) {
      await execute('cveLens.searchCves', item.query);
    }
    return item?.id;
  }

  async function open(id: string | undefined): Promise<void> {
    if (id) {
      await Promise.all([recent.add(id), execute('cveLens.showDetail', id)]);
    }
  }

  return vscode.Disposable.from(
    session.onWillChangeAccount(({ leftService }) => leftService && recent.clear()),
    commands.register('cveLens.pickId', () => pickId('')),
    commands.register('cveLens.lookUp', async (text) => {
      // Menus pass the resource that they were opened on.
      const given = typeof text === 'string' ? text : undefined;
      const ids = distinctIds(given ?? '');
      if (ids.length === 1) {
        await open(ids[0]);
      } else {
        void pickId(given ?? textAtCursor()).then(open);
      }
    }),
  );
}

function textAtCursor(): string {
  const editor = vscode.window.activeTextEditor;
  if (!editor) {
    return '';
  }
  const selected = editor.document.getText(editor.selection).slice(0, MAX_SELECTION);
  return (
    distinctIds(selected).join(' ') ||
    (idAt(editor.document, editor.selection.active)?.id ??
      (selected.length <= MAX_SEARCH_TEXT ? oneLine(selected) : ''))
  );
}
