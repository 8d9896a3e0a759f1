import type * as vscode from 'vscode';
import { execute } from '../commands';
import type { CveData } from '../cveData';
import type { ScoringSettings } from '../settings';
import { exportResults } from './exportResults';
import { SearchPicker } from './picker';

export async function openCveSearch(
  cveData: CveData,
  settings: ScoringSettings,
  log: vscode.LogOutputChannel,
  text: string,
): Promise<void> {
  const choice = await new SearchPicker(cveData, settings, log, text).choice;
  switch (choice?.action) {
    case 'open':
      await execute('cveLens.showDetail', choice.id);
      break;
    case 'download':
      await execute('cveLens.downloadAll');
      break;
    case 'save':
      await execute('cveLens.addQuery', choice.query);
      break;
    case 'export':
      await exportResults(cveData, settings, choice.query);
      break;
  }
}
