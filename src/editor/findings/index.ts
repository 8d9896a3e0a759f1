import path from 'node:path';
import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import { describeProblem } from '../../model/problems';
import { type CommandRegistry, execute } from '../commands';
import { showPath } from '../workspaceFiles';
import type { WorkspaceFindings } from './workspaceFindings';

declare module '../commands' {
  interface Commands {
    'cveLens.closeReport': [report?: vscode.Uri];
    'cveLens.exportSbom': [];
  }
}

export function registerReports(commands: CommandRegistry, findings: WorkspaceFindings): vscode.Disposable {
  return vscode.Disposable.from(
    commands.register('cveLens.openReport', (report) => openReport(findings, report)),
    commands.register('cveLens.closeReport', (report) => closeReport(findings, report)),
    commands.register('cveLens.exportSbom', async () => (await import('./exportSbom')).saveSbom(findings)),
  );
}

async function openReport(findings: WorkspaceFindings, given: unknown): Promise<void> {
  // A view's title bar passes its selected row.
  const report = given instanceof vscode.Uri ? given : await pickFile();
  if (!report) {
    return;
  }
  const { fsPath: file } = report;
  const wasOpen = findings.reports.opened.includes(file);
  await findings.reports.open(file);
  const [failure] = await findings.call((pipeline) => pipeline.errorsOf(file));
  if (failure) {
    if (!wasOpen) {
      await findings.reports.close(file);
    }
    throw new LensError('bad-input', `${path.basename(file)}: ${describeProblem(failure)}`);
  }
  await execute('cveLens.revealFindings');
}

async function pickFile(): Promise<vscode.Uri | undefined> {
  const picked = await vscode.window.showOpenDialog({
    title: 'Open Scanner Report',
    filters: { 'Scanner reports': ['json', 'jsonl', 'sarif'], 'All files': ['*'] },
  });
  return picked?.[0];
}

async function closeReport({ reports }: WorkspaceFindings, given: unknown): Promise<void> {
  const file = given instanceof vscode.Uri ? given.fsPath : await pickOpened(reports.opened);
  if (file) {
    await reports.close(file);
  }
}

async function pickOpened(files: readonly string[]): Promise<string | undefined> {
  const items = files.map((file) => ({
    file,
    label: plainLabel(path.basename(file)),
    description: plainLabel(showPath(path.dirname(file))),
  }));
  const picked =
    items.length > 1
      ? await vscode.window.showQuickPick(items, { placeHolder: 'The report to close' })
      : items[0];
  return picked?.file;
}
