import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import { difference, type FileChange } from '../../base/fileChange';
import { notChanged } from '../../workspace/writeFiles';
import { refuseUnsaved, replaceText } from '../applyChanges';
import { showPath } from '../workspaceFiles';

/** Those of these files that have unsaved changes. */
export function listUnsaved(files: Iterable<string>): string[] {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file',
  );
  const wanted = new Set(unsaved.length > 0 ? files : []);
  return unsaved.map(({ uri }) => uri.fsPath).filter((file) => wanted.has(file));
}

export function requireSaved(files: Iterable<string>): void {
  listUnsaved(files).forEach(refuseUnsaved);
}

/** Edits the open documents and saves none. It is one edit, so that one Undo restores them all. */
export async function editDocuments(changes: readonly FileChange[]): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  for (const { file, before, after } of changes) {
    if (before === null) {
      throw notChanged(showPath(file), 'It is a new file. Save your changes to the others, then try again.');
    }
    const document = await vscode.workspace.openTextDocument(vscode.Uri.file(file));
    const text = carryOver(before, after, document.getText());
    if (text === undefined) {
      throw notChanged(showPath(file), 'It has changed. Save it, then try again.');
    }
    replaceText(edit, document, text);
  }
  if (!(await vscode.workspace.applyEdit(edit))) {
    throw new LensError('bad-input', 'The manifest has changed, or is read-only. Nothing was edited.');
  }
}

/**
 * Makes a change in a text that was edited elsewhere since. That happens while a manifest is half typed,
 * as the plan is then for the saved file.
 */
function carryOver(planned: string, changed: string, current: string): string | undefined {
  const [before = '', after = '', now = ''] = [planned, changed, current].map((text) =>
    text.replaceAll('\r\n', '\n'),
  );
  const [ours, theirs] = [difference(before, after), difference(before, now)];
  if (theirs.start > ours.end || before === now) {
    return now.slice(0, ours.start) + ours.text + now.slice(ours.end);
  }
  const shift = now.length - before.length;
  return theirs.end < ours.start
    ? now.slice(0, ours.start + shift) + ours.text + now.slice(ours.end + shift)
    : undefined;
}
