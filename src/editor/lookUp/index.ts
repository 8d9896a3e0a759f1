import * as v from 'valibot';
import * as vscode from 'vscode';
import { oneLine } from '../../base/escape';
import { distinctIds } from '../../model/ids';
import { MIB } from '../../base/sizes';
import type { Account } from '../account/account';
import { type CommandRegistry, execute } from '../commands';
import type { CveData } from '../cveData';
import { idAt } from '../idTarget';
import type { WorkspaceImpacts } from '../impact/workspaceImpacts';
import type { ScoringSettings } from '../settings';

const KEY = 'recentLookUps';
const MAX_RECENT = 15;
const StoredSchema = v.object({
  version: v.literal(1),
  ids: v.array(v.string()),
  /** The service that was in use. Its ids are never offered with another source. */
  service: v.optional(v.string()),
});

/** A longer selection with no id in it is not something to search for. */
const MAX_SEARCH_TEXT = 80;
const MAX_SELECTION = MIB;

export function registerLookUp(
  state: vscode.Memento,
  account: Account,
  cveData: CveData,
  settings: ScoringSettings,
  commands: CommandRegistry,
  impacts: WorkspaceImpacts,
): vscode.Disposable {
  const recent = new RecentLookUps(state, account);

  async function pickId(text: string): Promise<string | undefined> {
    const { pickItem } = await import('./picker');
    const item = await pickItem(cveData, settings, impacts, await recent.ids(), text);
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
    cveData.onWillChangeSource(({ leftService }) => leftService && recent.clear()),
    commands.register('cveLens.pickId', () => pickId('')),
    commands.register('cveLens.lookUp', async (text) => {
      // Menus pass the resource that they were opened on.
      const given = typeof text === 'string' ? text : undefined;
      const ids = distinctIds(given ?? '');
      ids.forEach((id) => impacts.allow(id));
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

/** The ids last chosen in Look Up, newest first. */
class RecentLookUps {
  constructor(
    private readonly state: vscode.Memento,
    private readonly account: Pick<Account, 'serviceUrl'>,
  ) {}

  async ids(): Promise<string[]> {
    const current = await this.account.serviceUrl();
    const stored = v.safeParse(StoredSchema, this.state.get(KEY));
    return stored.success && [undefined, current].includes(stored.output.service) ? stored.output.ids : [];
  }

  async add(id: string): Promise<void> {
    const [service, earlier] = await Promise.all([this.account.serviceUrl(), this.ids()]);
    const ids = [...new Set([id, ...earlier])].slice(0, MAX_RECENT);
    await this.state.update(KEY, { version: 1, ids, service });
  }

  clear(): Thenable<void> {
    return this.state.update(KEY, undefined);
  }
}
