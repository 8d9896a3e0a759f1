import * as vscode from 'vscode';
import { LensError } from '../base/errors';
import { oneLine, plainLabel } from '../base/escape';
import { indexBy } from '../base/lists';
import { commandLine, detectShell } from '../base/shell';
import type { ToolRun } from '../ecosystems/resolver';
import { describeProblemAt, isFailure, type Problem } from '../model/problems';
import { execute } from './commands';
import { showPath } from './workspaceFiles';

// The rules for running a project's own tool, which Resolve and Verify share.

/** @param activity "Resolving". */
export function requireTrust(activity: string): void {
  if (!vscode.workspace.isTrusted) {
    throw new LensError('bad-input', `${activity} runs the project's code, so it needs a trusted workspace.`);
  }
}

export function listTools(runs: readonly Pick<ToolRun, 'tool'>[]): string {
  return new Intl.ListFormat('en-GB').format(new Set(runs.map(({ tool }) => tool)));
}

/** Shows what will run and where, and asks for consent. */
export async function confirmRuns(
  question: string,
  runs: readonly Pick<ToolRun, 'tool' | 'folder' | 'commands'>[],
  remark?: string,
): Promise<boolean> {
  const shell = detectShell(vscode.env.shell);
  const described = runs.map(({ tool, folder, commands }) => ({
    folder: oneLine(showFolder(folder)),
    lines:
      commands.map(({ program, args }) => oneLine(commandLine([program, ...args], shell))).join('\n') || tool,
  }));
  const sections = [...indexBy(described, ({ lines }) => [lines])].map(
    ([lines, same]) => `In ${[...new Set(same.map(({ folder }) => folder))].join(', ')}:\n${lines}`,
  );
  const warning = `This can run the project's own code, and connect to its package registries. It works on a temporary copy, so your files stay as they are.`;
  const detail = [...sections, remark, warning].filter(Boolean).join('\n\n');
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Run')) !== undefined;
}

/** Logs the problems with the tool's last lines, and shows the first failure. */
export async function reportToolProblems(
  problems: readonly Problem[],
  log: vscode.LogOutputChannel,
): Promise<void> {
  for (const problem of problems) {
    log.warn(
      [describeProblemAt(problem, showPath), ...('lastLines' in problem ? problem.lastLines : [])].join('\n'),
    );
  }
  const failure = problems.find(isFailure);
  if (
    failure &&
    (await vscode.window.showErrorMessage(plainLabel(describeProblemAt(failure, showPath)), 'Show Output'))
  ) {
    await execute('cveLens.showLog');
  }
}

/** The editor gives a root of the workspace as an absolute path. */
function showFolder(folder: string): string {
  return (
    vscode.workspace.workspaceFolders?.find(({ uri }) => uri.fsPath === folder)?.name ?? showPath(folder)
  );
}
