import * as vscode from 'vscode';
import { isCancellation, errorMessage } from '../../base/errors';
import type { CommandRegistry } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import type { LazyFixes } from '../fixes';
import type { DependencyMarks } from './marks';

/** The marks load when there is first something to mark. */
export function registerDependencies(
  cveData: CveData,
  log: vscode.LogOutputChannel,
  commands: CommandRegistry,
  findings: WorkspaceFindings,
  fixes: LazyFixes,
): vscode.Disposable {
  let marks: Promise<DependencyMarks> | undefined;
  const logError = (error: unknown): void => {
    if (!isCancellation(error)) {
      log.error(errorMessage(error));
    }
  };
  const startMarks = (): void => {
    const { findings: found, problems } = findings.current;
    if (!marks && found.length + problems.length > 0) {
      marks = import('./marks').then(
        ({ DependencyMarks }) => new DependencyMarks(log, commands, findings, fixes),
      );
      marks.catch(logError);
    }
  };

  return vscode.Disposable.from(
    commands.register('cveLens.checkDependencies', async () =>
      (await import('./check')).checkDependencies(cveData, findings),
    ),
    commands.register('cveLens.resolve', async (choice) =>
      (await import('./resolve')).resolveProjects(findings, log, choice),
    ),
    commands.register('cveLens.showUsage', async (target) =>
      (await import('../impact/codeUsage')).showUsage(findings, target),
    ),
    findings.onDidChange(startMarks),
    { dispose: () => marks?.then((loaded) => loaded.dispose(), logError) },
  );
}
