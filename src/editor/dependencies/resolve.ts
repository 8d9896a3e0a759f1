import * as vscode from 'vscode';
import { plainLabel } from '../../base/escape';
import { createToolAsker, planRun, runKey } from '../../inventory/resolve/ask';
import type { ResolveOffer } from '../../model/coverage';
import type { Problem } from '../../model/problems';
import { count } from '../../model/wording';
import { dataFolder } from '../../platform/storage/dataFolder';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { withCancellableProgress } from '../progress';
import { confirmRuns, reportToolProblems, requireTrust } from '../toolRuns';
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
  requireTrust('Resolving');
  const offers = await chooseOffers((await findings.load()).coverage.resolveOffers ?? [], choice);
  const roots = rootsOnDisk().map(({ uri }) => uri.fsPath);
  const planned = await Promise.all(
    offers.flatMap(({ project }) => QUESTIONS.map((question) => planRun(project, question, roots))),
  );
  const runs = new Map(planned.flatMap((run) => (run ? [[runKey(run), run] as const] : [])));
  const tool = offers[0]?.tool;
  if (!tool || !(await confirmRuns(`Resolve the dependencies with ${tool}?`, [...runs.values()]))) {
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
  void reportToolProblems(problems, log);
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
