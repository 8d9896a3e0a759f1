import * as vscode from 'vscode';
import { LensError } from '../../core/errors';
import { plainLabel } from '../../core/escape';
import { joinParts, verdictLine } from '../../core/wording';
import { command, execute } from '../commands';
import { verdictGlyph } from '../verdictIcons';
import type { RatedMark } from './groups';
import { rangeOf } from './places';
import type { MarkStore } from './store';
import { fixTitle, idOf, markSummary, nextSteps, subjectOf } from './wording';

/** Names a mark in a link or a lens. */
interface MarkTarget {
  readonly file: string;
  readonly name: string;
  readonly line: number;
}

declare module '../commands' {
  interface Commands {
    'cveLens.showDependency': [target: MarkTarget];
    'cveLens.raiseDependency': [target: MarkTarget];
    'cveLens.explainRaise': [message: string, install: string];
  }
}

export function targetOf(file: string, { name, place }: RatedMark): MarkTarget {
  return { file, name, line: place.line };
}

/** The nearest of that name, as lines may have moved since the link was drawn. */
function markAt(store: MarkStore, { file, name, line }: MarkTarget): RatedMark {
  const distance = ({ place }: RatedMark): number => Math.abs(place.line - line);
  const [mark] = store
    .of(file)
    .filter((each) => each.name === name)
    .sort((a, b) => distance(a) - distance(b));
  if (!mark) {
    throw new LensError('not-found', `${name} has no findings in this file any more.`);
  }
  return mark;
}

/** Opens the dependency's finding, or lets the user pick one of several. */
export async function showDependency(store: MarkStore, target: MarkTarget): Promise<void> {
  const mark = markAt(store, target);
  const items = mark.findings.map((marked) => ({
    label: `${verdictGlyph(marked.assessment.verdict)} ${plainLabel(idOf(marked))}`,
    description: plainLabel(joinParts(marked.suppressed && 'Suppressed', verdictLine(marked.assessment))),
    detail: plainLabel(joinParts(marked.path.join(' → '), marked.finding.title)),
    run: () => execute('cveLens.showFinding', marked.finding.finding_id),
  }));
  const raise = {
    label: `$(arrow-up) ${plainLabel(fixTitle(mark))}`,
    run: () => raiseDependency(store, target),
  };
  const title = plainLabel(joinParts(subjectOf(mark), markSummary(mark)));
  // The fix comes last, so that a hasty Enter edits nothing.
  const choices = [...items, ...(mark.fix?.edit ? [raise] : [])];
  const picked =
    choices.length === 1
      ? choices[0]
      : await vscode.window.showQuickPick(choices, { title, matchOnDescription: true, matchOnDetail: true });
  await picked?.run();
}

export function quickFix(document: vscode.TextDocument, mark: RatedMark): vscode.CodeAction | undefined {
  const { fix, name, install } = mark;
  if (!fix?.edit || document.getText(rangeOf(fix.edit.place)) !== fix.edit.place.text) {
    return undefined;
  }
  const action = new vscode.CodeAction(plainLabel(fixTitle(mark)), vscode.CodeActionKind.QuickFix);
  action.isPreferred = !fix.isMajor;
  action.edit = new vscode.WorkspaceEdit();
  action.edit.replace(document.uri, rangeOf(fix.edit.place), fix.edit.text);
  const { line } = fix.edit.place;
  const hasHashes = /--hash|\\$/.test(document.lineAt(line).text.trimEnd());
  const message = [
    `${name} is raised to ${fix.edit.text}.`,
    fix.isMajor && 'That is a major step: read its release notes.',
    hasHashes && 'Its hashes must be generated again.',
    nextSteps(mark),
  ];
  action.command = command('Explain', 'cveLens.explainRaise', message.filter(Boolean).join(' '), install);
  return action;
}

/** A lockfile is never edited, so its marks offer the fixes of the manifests that ask for the package. */
export function fixesInManifests(store: MarkStore, { name, findings }: RatedMark): vscode.CodeAction[] {
  const id = findings[0]?.finding.finding_id;
  const isFix = (mark: RatedMark): boolean =>
    mark.name === name &&
    mark.fix?.edit !== undefined &&
    mark.findings.some(({ isOwn, finding }) => isOwn && finding.finding_id === id);
  return [...store.files].flatMap((file) =>
    store
      .of(file)
      .filter(isFix)
      .map((mark) => {
        const title = plainLabel(`${vscode.workspace.asRelativePath(file)}: ${fixTitle(mark)}`);
        const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
        action.command = command(title, 'cveLens.raiseDependency', targetOf(file, mark));
        return action;
      }),
  );
}

export async function raiseDependency(store: MarkStore, target: MarkTarget): Promise<void> {
  const mark = markAt(store, target);
  const { document } = await vscode.window.showTextDocument(vscode.Uri.file(target.file), {
    selection: rangeOf(mark.place),
  });
  const { edit, command: after } = quickFix(document, mark) ?? {};
  if (!edit || !after || !(await vscode.workspace.applyEdit(edit))) {
    throw new LensError('bad-input', `The requirement of ${target.name} has changed, or can't be edited.`);
  }
  // A hover whose link was clicked would go on offering the fix.
  await vscode.commands.executeCommand('editor.action.hideHover');
  const args: unknown[] = after.arguments ?? [];
  await vscode.commands.executeCommand(after.command, ...args);
}

/** Returns at once: the editor would otherwise count the quick fix as running until the message closes. */
export function explainRaise(message: string, install: string): void {
  void vscode.window
    .showInformationMessage(plainLabel(message), 'Copy Command')
    .then((choice) => choice && vscode.env.clipboard.writeText(install));
}
