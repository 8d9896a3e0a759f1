import * as vscode from 'vscode';
import { count, formatNumber, joinParts } from '../../model/wording';
import type { Account } from '../account/account';
import { type CommandRegistry, execute } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import type { ScoringSettings } from '../settings';
import type { WatchList } from '../watch/watchList';
import type { Row } from './row';
import { SidebarView } from './view';

declare module '../commands' {
  interface Commands {
    'cveLens.revealFindings': [];
    'cveLens.signInFromView': [viewId: string];
    'cveLens.filterFindings': [];
    'cveLens.groupFindings': [];
    'cveLens.showAllFindings': [];
    'cveLens.showNewFindings': [ref?: string];
    'cveLens.exportFindings': [];
    'cveLens.editQuery': [row: Pick<Row, 'savedQuery'>];
    'cveLens.removeQuery': [row: Pick<Row, 'savedQuery'>];
    'cveLens.exportQuery': [row: Pick<Row, 'savedQuery'>];
    'cveLens.copyId': [row: Pick<Row, 'advisoryId' | 'findingId'>];
    'cveLens.copyAsMarkdown': [row: Pick<Row, 'advisoryId' | 'markdown'>];
    'cveLens.retryRow': [row: Pick<Row, 'retry'>];
    'cveLens.clearRow': [row: Pick<Row, 'clear'>];
    'cveLens.runRowAction': [action: () => unknown];
  }
}

export function registerSidebar(
  { workspaceState }: vscode.ExtensionContext,
  account: Account,
  cveData: CveData,
  settings: ScoringSettings,
  log: vscode.LogOutputChannel,
  commands: CommandRegistry,
  findings: WorkspaceFindings,
  watchList: WatchList,
): vscode.Disposable {
  const findingsView = new SidebarView('cveLens.findings', cveData, watchList, async (view) => {
    const { FindingsContent } = await import('./findings/content');
    return new FindingsContent(view, account, cveData, settings, log, findings, workspaceState);
  });
  const queriesView = new SidebarView('cveLens.savedQueries', cveData, watchList, async (view) => {
    const { QueriesContent } = await import('./queries/content');
    return new QueriesContent(view, account, cveData, settings, log);
  });
  const mentionsView = new SidebarView('cveLens.workspace', cveData, watchList, async (view) => {
    const { MentionsContent } = await import('./mentions/content');
    return new MentionsContent(view, account, cveData, settings, log);
  });
  const views = [findingsView, queriesView, mentionsView];
  views.forEach((view) => view.describe());

  return vscode.Disposable.from(
    ...views,
    watchList.onDidChange(() => views.forEach((view) => view.redraw())),
    findings.onDidChange(() => showTotals(findingsView, findings)),
    commands.register('cveLens.revealFindings', () => findingsView.reveal()),
    commands.register('cveLens.signInFromView', async (viewId) => {
      await execute('cveLens.signIn');
      await views.find(({ id }) => id === viewId)?.reveal();
    }),
    // A view's title button passes its selected row, and not a query.
    commands.register('cveLens.searchFindings', async (query) =>
      (await findingsView.content()).search(typeof query === 'string' ? query : undefined),
    ),
    commands.register('cveLens.filterFindings', async () => (await findingsView.content()).askFilter()),
    commands.register('cveLens.groupFindings', async () => (await findingsView.content()).askGrouping()),
    commands.register('cveLens.showAllFindings', async () => (await findingsView.content()).showAll()),
    commands.register('cveLens.showNewFindings', async (ref) =>
      (await findingsView.content()).showNew(typeof ref === 'string' ? ref : undefined),
    ),
    commands.register('cveLens.exportFindings', async () => (await findingsView.content()).export()),
    commands.register('cveLens.addQuery', async (query) => {
      const { addQuery } = await import('./queries/own');
      if (await addQuery(typeof query === 'string' ? query : '')) {
        await queriesView.reveal();
      }
    }),
    commands.register('cveLens.editQuery', async (row) => (await import('./queries/own')).editQuery(row)),
    commands.register('cveLens.removeQuery', async (row) => (await import('./queries/own')).removeQuery(row)),
    commands.register('cveLens.exportQuery', async (row) => (await queriesView.content()).export(row)),
    commands.register('cveLens.copyId', (row) =>
      vscode.env.clipboard.writeText(row.advisoryId ?? row.findingId ?? ''),
    ),
    commands.register('cveLens.copyAsMarkdown', async ({ markdown, advisoryId = '' }) => {
      const { cveMarkdown } = await import('./cveRows');
      await vscode.env.clipboard.writeText(
        await (markdown?.() ?? cveMarkdown(advisoryId, cveData, settings)),
      );
    }),
    commands.register('cveLens.retryRow', (row) => row.retry?.()),
    commands.register('cveLens.clearRow', (row) => row.clear?.()),
    commands.register('cveLens.runRowAction', (action) => action()),
  );
}

/** The badge shows before the view has ever been opened, so it can't wait for the view's content. */
function showTotals(view: SidebarView, findings: WorkspaceFindings): void {
  const { findings: all, loading } = findings.current;
  const { total, urgent } = findings.totals;
  const tooltip = `${formatNumber(urgent)} exploited or likely, of ${count(total, 'finding')}`;
  view.tree.badge = urgent > 0 ? { value: urgent, tooltip } : undefined;
  view.describe(total > 0 && joinParts(count(total, 'finding'), loading && 'updating…'));
  void vscode.commands.executeCommand('setContext', 'cveLens.hasFindings', all.length > 0);
}
