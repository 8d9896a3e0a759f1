import type * as vscode from 'vscode';
import type { CommandRegistry } from '../commands';
import type { CveData } from '../cveData';
import type { ScoringSettings } from '../settings';

export function registerSearch(
  cveData: CveData,
  settings: ScoringSettings,
  log: vscode.LogOutputChannel,
  commands: CommandRegistry,
): vscode.Disposable {
  return commands.register('cveLens.searchCves', async (query) => {
    const { openCveSearch: search } = await import('./search');
    // A view's title button passes its selected row.
    await search(cveData, settings, log, typeof query === 'string' ? query : '');
  });
}
