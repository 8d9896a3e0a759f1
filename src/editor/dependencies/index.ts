import * as vscode from 'vscode';
import { kindOfFile } from '../../core/dependencyFiles';
import { isCancellation, messageOf } from '../../core/errors';
import type { CommandRegistry } from '../commands';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import type { Session } from '../session';
import type { DependencyMarks } from './marks';

const isDependencyFile = ({ uri }: vscode.TextDocument): boolean =>
  uri.scheme === 'file' && kindOfFile(uri.fsPath) !== undefined;

/** The marks load when there is first something to mark. Showing a manifest or lockfile looks for findings. */
export function registerDependencies(
  session: Session,
  commands: CommandRegistry,
  findings: WorkspaceFindings,
): vscode.Disposable {
  let marks: Promise<DependencyMarks> | undefined;
  const log = (error: unknown): void => {
    if (!isCancellation(error)) {
      session.log.error(messageOf(error));
    }
  };
  const startMarks = (): void => {
    const { findings: found, problems } = findings.current;
    if (!marks && found.length + problems.length > 0) {
      marks = import('./marks').then(
        ({ DependencyMarks }) => new DependencyMarks(session, commands, findings),
      );
      marks.catch(log);
    }
  };
  const loadFindings = (editors: readonly vscode.TextEditor[]): void => {
    if (editors.some(({ document }) => isDependencyFile(document))) {
      findings.load().then(startMarks, log);
    }
  };
  loadFindings(vscode.window.visibleTextEditors);

  return vscode.Disposable.from(
    commands.register('cveLens.checkDependencies', async () =>
      (await import('./check')).checkDependencies(findings),
    ),
    findings.onDidChange(startMarks),
    vscode.window.onDidChangeVisibleTextEditors(loadFindings),
    { dispose: () => marks?.then((loaded) => loaded.dispose(), log) },
  );
}
