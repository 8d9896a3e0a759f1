import * as vscode from 'vscode';
import type { Route } from '../../webview/messages';
import type { Account } from '../account/account';
import type { CommandRegistry } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { resolveId } from '../idTarget';
import type { ScoringSettings } from '../settings';
import type { WatchList } from '../watch/watchList';
import type { Panels } from './panels';
import { isObject } from '../../base/validate';

const VIEW_TYPE = 'cveLens.panel';

export function registerPanels(
  { extensionUri }: vscode.ExtensionContext,
  account: Account,
  cveData: CveData,
  settings: ScoringSettings,
  log: vscode.LogOutputChannel,
  commands: CommandRegistry,
  findings: WorkspaceFindings,
  watchList: WatchList,
): vscode.Disposable {
  let loaded: Promise<Panels> | undefined;
  const panels = (): Promise<Panels> =>
    (loaded ??= import('./panels').then(
      ({ Panels }) =>
        new Panels(VIEW_TYPE, { extensionUri, account, cveData, settings, log, findings, watchList }),
    ));
  const show = async (route: Route | undefined): Promise<void> => route && (await panels()).show(route);

  return vscode.Disposable.from(
    commands.register('cveLens.showDetail', async (target) => show(await cveRoute('detail', target))),
    commands.register('cveLens.showHistory', async (target) => show(await cveRoute('history', target))),
    commands.register('cveLens.showFinding', (target) =>
      show(findingRoute(typeof target === 'string' ? { findingId: target } : target)),
    ),
    commands.register('cveLens.openToSide', async (target) => {
      const route = findingRoute(target) ?? (await cveRoute('detail', target));
      if (route) {
        await (await panels()).showToSide(route);
      }
    }),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (tab, state) => (await panels()).restore(tab, state),
    }),
    cveData.onWillChangeSource(({ leftService }) => leftService && closeAllTabs()),
    { dispose: () => void loaded?.then((each) => each.dispose()) },
  );
}

/** Includes the background tabs that have not been restored yet, whose titles may name a finding. */
function closeAllTabs(): Thenable<boolean> {
  const { tabGroups } = vscode.window;
  const tabs = tabGroups.all.flatMap((group) => group.tabs);
  return tabGroups.close(
    tabs.filter(({ input }) => input instanceof vscode.TabInputWebview && input.viewType.endsWith(VIEW_TYPE)),
  );
}

async function cveRoute(page: 'detail' | 'history', target: unknown): Promise<Route | undefined> {
  const id = await resolveId(target);
  return id ? { page, id } : undefined;
}

function findingRoute(row: unknown): Route | undefined {
  const id = isObject(row) && row.findingId;
  return id && typeof id === 'string' ? { page: 'finding', id } : undefined;
}
