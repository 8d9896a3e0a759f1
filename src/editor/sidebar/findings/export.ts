import * as vscode from 'vscode';
import { BYTE_ORDER_MARK } from '../../../base/csv';
import type { ReportOptions } from '../../../engine/findingsReport';
import { announceExport, askExport, saveExport } from '../../exportFile';
import type { WorkspaceFindings } from '../../findings/workspaceFindings';

const FORMATS = [
  {
    name: 'markdown',
    label: 'Markdown',
    description: 'a summary with the fix plan, for a pull request',
    extension: 'md',
  },
  { name: 'csv', label: 'CSV', description: 'every finding, for spreadsheets', extension: 'csv' },
] as const;

/** Writes what the Findings view lists to a file that the user names. */
export async function saveFindingsExport(
  findings: WorkspaceFindings,
  scope: () => ReportOptions,
): Promise<void> {
  const choice = await askExport(FORMATS, 'Export Findings', 'findings');
  if (!choice) {
    return;
  }
  const { format, target } = choice;
  const text = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: 'Exporting findings' },
    async () => {
      await findings.load();
      return findings.call((pipeline) => pipeline.exportFindings(format.name, scope()));
    },
  );
  await saveExport(target, (format.name === 'csv' ? BYTE_ORDER_MARK : '') + text);
  announceExport('the findings', target);
}
