import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import { isCveId } from '../../model/ids';
import { describeProblem } from '../../model/problems';
import { joinParts } from '../../model/wording';
import { SECOND } from '../../base/time';
import { type CommandRegistry, execute } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { resolveId } from '../idTarget';
import type { ScoringSettings } from '../settings';
import type { WorkspaceSuppressions } from '../suppressions/workspaceSuppressions';
import { Monitor } from './monitor';
import { WatchTree } from './view';
import type { WatchList } from './watchList';

declare module '../commands' {
  interface Commands {
    'cveLens.openChange': [id: string];
    'cveLens.dismissChange': [row: { readonly advisoryId: string }];
    'cveLens.dismissAllChanges': [];
  }
}

const CONFIRMATION_MS = 4 * SECOND;

export function registerWatchList(
  cveData: CveData,
  settings: ScoringSettings,
  log: vscode.LogOutputChannel,
  commands: CommandRegistry,
  watchList: WatchList,
  workspace: { findings: WorkspaceFindings; suppressions: WorkspaceSuppressions },
): vscode.Disposable {
  const monitor = new Monitor(cveData, settings, log, watchList, workspace.findings, workspace.suppressions);

  async function setWatched(id: string | undefined, watched: boolean): Promise<void> {
    const cveIds = id === undefined ? [] : await resolveCveIds(id, cveData);
    for (const cveId of cveIds) {
      await watchList.use((store) => store.setWatched(cveId, watched));
      vscode.window.setStatusBarMessage(
        watched ? `$(eye) Watching ${cveId}` : `Stopped watching ${cveId}`,
        CONFIRMATION_MS,
      );
    }
    if (watched) {
      await Promise.all(cveIds.map((cveId) => monitor.startWatching(cveId)));
    }
  }

  const pickWatched = (): Thenable<string | undefined> =>
    vscode.window.showQuickPick(watchList.ids, { placeHolder: 'The CVE to stop watching' });

  return vscode.Disposable.from(
    monitor,
    registerView(cveData, settings, watchList),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && watchList.reload()),
    commands.register('cveLens.watch', async (target) => setWatched(await resolveId(target), true)),
    commands.register('cveLens.unwatch', async (target) =>
      setWatched(await (target ? resolveId(target) : pickWatched()), false),
    ),
    commands.register('cveLens.openChange', (id) =>
      Promise.all([
        execute('cveLens.showHistory', id),
        watchList.use((store) => store.markAlerts('read', id)),
      ]),
    ),
    commands.register('cveLens.dismissChange', (row) =>
      watchList.use((store) => store.markAlerts('dismissed', row.advisoryId)),
    ),
    commands.register('cveLens.dismissAllChanges', () =>
      watchList.use((store) => store.markAlerts('dismissed')),
    ),
  );
}

async function resolveCveIds(id: string, cveData: CveData): Promise<string[]> {
  if (isCveId(id)) {
    return [id];
  }
  const {
    records,
    problems: [problem],
  } = await (await cveData.engine()).lookUpOne(id, { depth: 'aliases', priority: 'asked' });
  if (records.length === 0) {
    throw new LensError(
      'not-found',
      problem ? describeProblem(problem) : `${id} has no CVE, so there is nothing to watch.`,
    );
  }
  return records.map(({ id }) => id);
}

function registerView(cveData: CveData, settings: ScoringSettings, watchList: WatchList): vscode.Disposable {
  let model: string | undefined;
  const describe = (): void => {
    const unread = new Set(watchList.alerts.filter(({ state }) => state === 'unread').map(({ id }) => id));
    // No badge: the container adds its views' badges up, and that number is of findings.
    view.description = joinParts(unread.size > 0 && `${unread.size} unread`, model);
  };
  const tree = new WatchTree(cveData, settings, watchList, (name) => {
    model = plainLabel(name);
    describe();
  });
  const view = vscode.window.createTreeView('cveLens.watchList', { treeDataProvider: tree });
  const redraw = (): void => tree.changeEmitter.fire();
  return vscode.Disposable.from(
    view,
    tree.changeEmitter,
    cveData.onDidChangeSource(redraw),
    cveData.onDidRefresh(redraw),
    settings.onDidChange(redraw),
    cveData.onDidUpdate((ids) => (!ids || tree.ids.some((id) => ids.has(id))) && redraw()),
    watchList.onDidChange(() => {
      describe();
      void vscode.commands.executeCommand('setContext', 'cveLens.watching', watchList.ids.length > 0);
      void vscode.commands.executeCommand('setContext', 'cveLens.hasChanges', watchList.alerts.length > 0);
      redraw();
    }),
  );
}
