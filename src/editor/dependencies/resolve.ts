import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import { oneLine, plainLabel } from '../../base/escape';
import { commandLine, detectShell } from '../../base/shell';
import type { ToolRun } from '../../ecosystems/resolver';
import { createToolAsker, planRun, runKey } from '../../inventory/resolve/ask';
import type { ResolveOffer } from '../../model/coverage';
import { describeProblemAt, isFailure, type Problem } from '../../model/problems';
import { count } from '../../model/wording';
import { dataFolder } from '../../platform/storage/dataFolder';
import { execute } from '../commands';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { withCancellableProgress } from '../progress';
import { rootsOnDisk, showPath } from '../workspaceFiles';

const QUESTIONS = ['graph', 'compiled'] as const;

/** One file's project, or all those of one tool. With neither, the user picks a tool. */
interface ResolveChoice {
  readonly file?: string;
  readonly tool?: string;
}

/** Runs the projects' own tool, once the user has seen its commands. */
export async function resolveProjects(
  findings: WorkspaceFindings,
  log: vscode.LogOutputChannel,
  choice: ResolveChoice = {},
): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    throw new LensError('bad-input', "Resolving runs the project's code, so it needs a trusted workspace.");
  }
  const offers = await chooseOffers((await findings.load()).coverage.resolveOffers ?? [], choice);
  const roots = rootsOnDisk().map(({ uri }) => uri.fsPath);
  const planned = await Promise.all(
    offers.flatMap(({ project }) => QUESTIONS.map((question) => planRun(project, question, roots))),
  );
  const runs = new Map(planned.flatMap((run) => (run ? [[runKey(run), run] as const] : [])));
  const tool = offers[0]?.tool;
  if (!tool || !(await confirm(tool, [...runs.values()]))) {
    return;
  }
  const problems = await withCancellableProgress(
    vscode.ProgressLocation.Notification,
    `Resolving with ${tool}`,
    async ({ signal, onProgress }) => {
      const askTool = createToolAsker({
        home: dataFolder(),
        roots,
        signal,
        // A file may have changed while the dialog was open.
        isApproved: (run) => runs.has(runKey(run)),
        onStart: ({ folder }) => onProgress({ message: plainLabel(showPath(folder)) }),
      });
      const all: Problem[] = [];
      for (const { project } of offers) {
        const graph = await askTool(project, 'graph');
        all.push(
          ...graph.problems,
          ...(graph.resolutions.length > 0 ? (await askTool(project, 'compiled')).problems : []),
        );
      }
      return all;
    },
  ).finally(() => findings.retry());
  void reportProblems(problems, log);
}

async function chooseOffers(
  offers: readonly ResolveOffer[],
  { file, tool }: ResolveChoice,
): Promise<ResolveOffer[]> {
  const matching = offers.filter((offer) =>
    file ? offer.project.files.includes(file) : !tool || offer.tool === tool,
  );
  const tools = [...new Set(matching.map((offer) => offer.tool))];
  if (tools.length === 0) {
    void vscode.window.showInformationMessage(
      'No project here needs resolving with a tool that CVE Lens can run.',
    );
  }
  const items = tools.map((label) => {
    const own = matching.filter((offer) => offer.tool === label);
    return { label, description: count(own.length, 'project'), own };
  });
  const picked =
    items.length > 1
      ? await vscode.window.showQuickPick(items, { placeHolder: 'Choose the tool to run' })
      : items[0];
  return picked?.own ?? [];
}

async function confirm(tool: string, runs: readonly ToolRun[]): Promise<boolean> {
  const shell = detectShell(vscode.env.shell);
  const sections = runs.map(({ folder, commands }) =>
    [
      `In ${showPath(folder)}:`,
      ...commands.map(({ program, args }) => commandLine([program, ...args], shell)),
    ]
      .map(oneLine)
      .join('\n'),
  );
  const warning = `This can run the project's own code, and ${tool} connects to its registries. It works on a temporary copy, so your files stay as they are.`;
  const detail = [...sections, warning].join('\n\n');
  return (
    (await vscode.window.showWarningMessage(
      `Resolve the dependencies with ${tool}?`,
      { modal: true, detail },
      'Run',
    )) !== undefined
  );
}

async function reportProblems(problems: readonly Problem[], log: vscode.LogOutputChannel): Promise<void> {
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
