import { isEqual } from 'es-toolkit';
import * as vscode from 'vscode';
import { oneLine, plainLabel } from '../../base/escape';
import { describeProblem, type Problem } from '../../model/problems';
import { append } from '../../base/lists';
import { type EntryChange, entryKey, type ReviewedSuppression } from '../../model/suppressions';
import type { Review } from '../../suppressions/reviewed';
import { command } from '../commands';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { entryMarkdown } from './entryMarkdown';
import type { WorkspaceSuppressions } from './workspaceSuppressions';

const SOURCE = 'CVE Lens';

const FIX_TITLES: Record<EntryChange['kind'], (id: string) => string> = {
  review: (id) => `Mark ${id} as reviewed today`,
  expire: (id) => `Set a new expiry for ${id}...`,
  remove: (id) => `Remove the entry for ${id}`,
};

/** What only the findings show about an entry. */
type EntryProblem = Problem<'unmatched-entry' | 'entry-not-counted'>;

/** By `entryKey`. */
type UnmatchedEntries = ReadonlyMap<string, EntryProblem>;

export function entryRange({ line, column, length }: ReviewedSuppression): vscode.Range {
  return new vscode.Range(line - 1, column, line - 1, column + length);
}

/** The diagnostics, hover and quick fixes on the entries of ignore files. */
export function registerMarks(
  suppressions: WorkspaceSuppressions,
  findings: Pick<WorkspaceFindings, 'current' | 'onDidChange'>,
): vscode.Disposable {
  const diagnostics = vscode.languages.createDiagnosticCollection('cveLens.suppressions');
  const entriesAt = async (
    document: vscode.TextDocument,
    range: vscode.Range,
  ): Promise<ReviewedSuppression[]> => (await suppressions.live()).entriesAt(document, range);
  let unmatched: UnmatchedEntries = new Map();
  const update = (): void => publish(diagnostics, suppressions.current, unmatched);
  const updateUnmatched = (): void => {
    const problems = findings.current.problems.filter(
      (problem) => problem.code === 'unmatched-entry' || problem.code === 'entry-not-counted',
    );
    if (!isEqual(problems, [...unmatched.values()])) {
      unmatched = new Map(problems.map((problem) => [entryKey(problem), problem]));
      update();
    }
  };
  update();
  updateUnmatched();

  return vscode.Disposable.from(
    diagnostics,
    suppressions.onDidChange(update),
    findings.onDidChange(updateUnmatched),
    vscode.languages.registerHoverProvider(
      { scheme: 'file' },
      {
        async provideHover(document, position) {
          const onLine = await entriesAt(document, new vscode.Range(position, position));
          const entries = onLine.filter((entry) => entryRange(entry).contains(position)).slice(0, 3);
          return entries[0] && new vscode.Hover(entries.map(entryMarkdown), entryRange(entries[0]));
        },
      },
    ),
    vscode.languages.registerCodeActionsProvider(
      { scheme: 'file' },
      {
        async provideCodeActions(document, range) {
          const onLines = await entriesAt(document, range);
          const touched = onLines.filter((entry) => entryRange(entry).intersection(range));
          return (touched.length > 0 ? touched : onLines)
            .slice(0, 3)
            .flatMap((entry) => [...matchingFix(entry, unmatched.get(entryKey(entry))), ...fixesFor(entry)]);
        },
      },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
  );
}

function publish(
  collection: vscode.DiagnosticCollection,
  { entries, problems }: Review,
  unmatched: UnmatchedEntries,
): void {
  const byFile = new Map<string, vscode.Diagnostic[]>();
  for (const entry of entries) {
    const problem = unmatched.get(entryKey(entry));
    append(byFile, entry.file, problem ? unmatchedDiagnostic(entry, problem) : entryDiagnostic(entry));
  }
  for (const problem of problems) {
    // A note with no line, such as the count of rules with no id, is nothing to fix.
    if (problem.file && (problem.line ?? problem.severity === 'error')) {
      append(byFile, problem.file, problemDiagnostic(problem));
    }
  }
  collection.clear();
  collection.set(
    [...byFile].map(([file, list]): [vscode.Uri, vscode.Diagnostic[]] => [vscode.Uri.file(file), list]),
  );
}

function entryDiagnostic(entry: ReviewedSuppression): vscode.Diagnostic {
  const severity = entry.needsReview ? vscode.DiagnosticSeverity.Warning : vscode.DiagnosticSeverity.Hint;
  const diagnostic = new vscode.Diagnostic(entryRange(entry), oneLine(entry.message), severity);
  diagnostic.source = SOURCE;
  diagnostic.code = oneLine(entry.id);
  diagnostic.tags = entry.status === 'expired' ? [vscode.DiagnosticTag.Unnecessary] : undefined;
  return diagnostic;
}

function unmatchedDiagnostic(entry: ReviewedSuppression, problem: Problem): vscode.Diagnostic {
  const diagnostic = entryDiagnostic(entry);
  diagnostic.message = oneLine(describeProblem(problem));
  diagnostic.severity = vscode.DiagnosticSeverity.Warning;
  return diagnostic;
}

function problemDiagnostic(problem: Problem): vscode.Diagnostic {
  const { line = 1, severity } = problem;
  const message = describeProblem(problem);
  const diagnostic = new vscode.Diagnostic(
    new vscode.Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER),
    oneLine(
      problem.code === 'ignore-file-unreadable' ? `This ignore file was not reviewed. ${message}` : message,
    ),
    severity === 'error' ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning,
  );
  diagnostic.source = SOURCE;
  return diagnostic;
}

function matchingFix(entry: ReviewedSuppression, problem: EntryProblem | undefined): vscode.CodeAction[] {
  if (problem?.code !== 'unmatched-entry' || problem.mismatch === 'encoding') {
    return [];
  }
  const { file, id, occurrence } = entry;
  const what = problem.mismatch === 'id' ? plainLabel(problem.spelling) : 'an entry';
  const action = new vscode.CodeAction(
    `Add ${what}, which ${problem.tool} will apply`,
    vscode.CodeActionKind.QuickFix,
  );
  action.diagnostics = [unmatchedDiagnostic(entry, problem)];
  action.isPreferred = true;
  action.command = command(action.title, 'cveLens.addMatchingEntry', file, { id, occurrence });
  return [action];
}

function fixesFor(entry: ReviewedSuppression): vscode.CodeAction[] {
  const { file, id, occurrence } = entry;
  return entry.changes.map((kind) => {
    const action = new vscode.CodeAction(FIX_TITLES[kind](plainLabel(id)), vscode.CodeActionKind.QuickFix);
    action.diagnostics = [entryDiagnostic(entry)];
    action.command = command(action.title, 'cveLens.changeSuppression', file, { id, occurrence }, kind);
    return action;
  });
}
