import * as vscode from 'vscode';
import { difference, type FileChange } from '../../base/fileChange';
import { notChanged } from '../../workspace/writeFiles';
import { replaceText } from '../applyChanges';
import { showPath } from '../workspaceFiles';

export interface PreparedEdit {
  readonly edit: vscode.WorkspaceEdit;
  /** The changes as they apply to the open documents. */
  readonly changes: readonly FileChange[];
}

/** One edit for all files, so that one Undo restores them. */
export async function prepareEdit(
  planned: readonly FileChange[],
  metadata?: vscode.WorkspaceEditEntryMetadata,
): Promise<PreparedEdit> {
  const edit = new vscode.WorkspaceEdit();
  const changes: FileChange[] = [];
  for (const change of planned) {
    const uri = vscode.Uri.file(change.file);
    if (change.before === null) {
      edit.createFile(uri, { contents: Buffer.from(change.after) }, metadata);
      changes.push(change);
    } else {
      const document = await vscode.workspace.openTextDocument(uri);
      const before = document.getText();
      const after = carryOver(change.before, change.after, before);
      if (after === undefined) {
        throw notChanged(showPath(change.file), 'It has changed. Save it, then try again.');
      }
      replaceText(edit, document, after, metadata);
      changes.push({ file: change.file, before, after });
    }
  }
  return { edit, changes };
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
