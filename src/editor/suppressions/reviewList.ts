import * as vscode from 'vscode';
import { plainLabel } from '../../base/escape';
import { describeProblem, type Problem, isFailure } from '../../model/problems';
import { append } from '../../base/lists';
import { type ReviewedSuppression, STATUS_LABELS } from '../../model/suppressions';
import { count, joinParts } from '../../model/wording';
import { execute } from '../commands';
import { verdictGlyph } from '../verdictIcons';
import type { LiveReview } from './liveReview';
import { entryRange } from './marks';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { completeReview } from './fullReview';
import type { Review } from '../../suppressions/reviewed';
import { showPath } from '../workspaceFiles';

interface Row extends vscode.QuickPickItem {
  readonly place?: { readonly file: string; readonly selection: vscode.Range };
  readonly cve?: string;
}

const TITLE = 'Review Suppressions';
const DETAILS: vscode.QuickInputButton = { iconPath: new vscode.ThemeIcon('info'), tooltip: 'Show Details' };

/** Lists the workspace's entries, worst first. Resolves when the list is filled. */
export async function showReviewList(
  live: LiveReview,
  findings: Pick<WorkspaceFindings, 'current'>,
): Promise<void> {
  const list = vscode.window.createQuickPick<Row>();
  list.title = TITLE;
  list.placeholder = 'Reading the ignore files and their history…';
  list.matchOnDescription = list.matchOnDetail = list.busy = true;
  list.onDidAccept(() => {
    const place = list.selectedItems[0]?.place;
    list.hide();
    if (place) {
      void vscode.window.showTextDocument(vscode.Uri.file(place.file), { selection: place.selection });
    }
  });
  list.onDidTriggerItemButton(({ item }) => {
    list.hide();
    void execute('cveLens.showDetail', item.cve);
  });
  list.onDidHide(() => list.dispose());
  list.show();

  const snapshot = await completeReview(await live.reviewAll(), findings.current.problems).catch(
    (error: unknown) => {
      list.hide();
      throw error;
    },
  );
  list.items = reviewRows(snapshot);
  list.title = reviewTitle(snapshot, live.texts.length);
  list.placeholder = reviewSummary(snapshot, live.texts.length);
  list.busy = false;
}

/** What the list covers. The placeholder would cut that off, and lose it once the user types. */
function reviewTitle({ entries, problems, asOf }: Review, files: number): string {
  return joinParts(
    TITLE,
    files > 0 && `${count(entries.length, 'entry', 'entries')} in ${count(files, 'file')}`,
    problems.some(isFailure) && 'incomplete',
    asOf && `as of ${asOf}`,
  );
}

function reviewSummary({ entries }: Review, files: number): string {
  if (files === 0) {
    return 'This workspace has no ignore file, such as .trivyignore or osv-scanner.toml';
  }
  const urgent = entries.filter(({ needsReview }) => needsReview).length;
  const accepted = entries.filter(({ status, needsReview }) => status === 'exploited' && !needsReview);
  const unchecked = entries.filter(({ status }) => status === 'not-checked').length;
  return joinParts(
    urgent > 0 ? `${count(urgent, 'needs', 'need')} review` : 'none needs review',
    accepted.length > 0 && `${accepted.length} already exploited when ignored`,
    unchecked > 0 && `${unchecked} not checked`,
  );
}

function reviewRows({ entries, problems }: Review): Row[] {
  const problemRows = (severity: Problem['severity']): Row[] =>
    problems.filter((problem) => problem.severity === severity).map(problemRow);
  const groups = new Map<string, Row[]>([['Could not be reviewed', problemRows('error')]]);
  for (const entry of entries) {
    append(groups, entry.needsReview ? 'Needs review' : STATUS_LABELS[entry.status], entryRow(entry));
  }
  groups.set('Notes', [...problemRows('warning'), ...problemRows('note')]);
  return [...groups].flatMap(([label, rows]) =>
    rows.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...rows] : [],
  );
}

function entryRow(entry: ReviewedSuppression): Row {
  const { id, file, line, status, verdict, message, evidence } = entry;
  return {
    label: `${status === 'expired' ? '$(history)' : verdictGlyph(verdict)} ${plainLabel(id)}`,
    description: plainLabel(`${showPath(file)}:${line}`),
    detail: plainLabel(message),
    place: { file, selection: entryRange(entry) },
    cve: evidence?.cve,
    buttons: evidence ? [DETAILS] : [],
  };
}

function problemRow(problem: Problem): Row {
  const { file, line = 1, severity } = problem;
  const message = describeProblem(problem);
  return {
    label: `$(${severity === 'error' ? 'error' : 'info'}) ${file ? plainLabel(showPath(file)) : 'Data'}`,
    detail: plainLabel(message),
    place: file ? { file, selection: new vscode.Range(line - 1, 0, line - 1, 0) } : undefined,
  };
}
