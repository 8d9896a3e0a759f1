import * as vscode from 'vscode';
import { errorMessage } from '../base/errors';
import { plainLabel } from '../base/escape';
import { difference, type FileUpdate, reverseChanges } from '../base/fileChange';
import { applyEdits } from '../syntax/layout/lines';
import { notChanged, writeChanges } from '../workspace/writeFiles';
import { showPath } from './workspaceFiles';

/** How many of the latest actions are saved again when the user undoes or redoes them. */
const TRACKED_ACTIONS = 20;

/** The editor gives all lines of a document the same ending. */
function withDocumentLineEndings({ eol }: vscode.TextDocument, text: string): string {
  return text.replace(/\r?\n/g, eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n');
}

/** Adds to `edit` the smallest replacement that gives the document this text. Returns its range. */
export function replaceText(
  edit: vscode.WorkspaceEdit,
  document: vscode.TextDocument,
  wanted: string,
): vscode.Range {
  const { start, end, text } = difference(document.getText(), withDocumentLineEndings(document, wanted));
  const range = new vscode.Range(document.positionAt(start), document.positionAt(end));
  edit.replace(document.uri, range, text);
  return range;
}

/** A change, with where it starts in its file. */
export interface AppliedChange extends FileUpdate {
  readonly position: vscode.Position;
}

/**
 * Changes several files on disk as one step. Other programs read these files, so the editor's Undo
 * and Redo of that step, in any of them, reach the disk and all the others.
 */
export class ChangeApplier implements vscode.Disposable {
  private actions: (readonly FileUpdate[])[] = [];
  private readonly subscription = vscode.workspace.onDidChangeTextDocument((event) =>
    this.saveIfUndone(event).catch(showError),
  );

  /** Changes every file or none. */
  async apply(changes: readonly FileUpdate[]): Promise<AppliedChange[]> {
    // The editor can undo the reload of a document that was open before.
    const first = changes.find(({ before, after }) => before !== null && after !== null);
    await (first && vscode.workspace.openTextDocument(vscode.Uri.file(first.file)));
    await write(changes);
    this.actions = [...this.actions, changes].slice(-TRACKED_ACTIONS);
    return changes.map((change) => {
      const { start } = difference(change.before ?? '', change.after ?? '');
      const lines = (change.after ?? '').slice(0, start).split('\n');
      return { ...change, position: new vscode.Position(lines.length - 1, lines.at(-1)?.length ?? 0) };
    });
  }

  /** For each file, its texts through the latest changes that follow one another. The newest is last. */
  versions(): Map<string, (string | null)[]> {
    const versions = new Map<string, (string | null)[]>();
    for (const { file, before, after } of this.actions.flat()) {
      const known = versions.get(file) ?? [];
      versions.set(file, [...(known.at(-1) === before ? known : [before]), after]);
    }
    return versions;
  }

  /**
   * Shows a notification whose Undo takes applied changes back, wherever the focus is by then.
   * Returns the other button that was chosen.
   */
  async offerUndo(
    changes: readonly FileUpdate[],
    message: string,
    others: readonly string[] = [],
  ): Promise<string | undefined> {
    const choice = await vscode.window.showInformationMessage(message, ...others, 'Undo');
    if (choice !== 'Undo') {
      return choice;
    }
    await this.apply(reverseChanges(changes)).catch(showError);
    return undefined;
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private async saveIfUndone({
    document,
    reason,
    contentChanges,
  }: vscode.TextDocumentChangeEvent): Promise<void> {
    if (reason === undefined) {
      return;
    }
    const edits = contentChanges.map(({ rangeOffset: start, rangeLength, text }) => ({
      start,
      end: start + rangeLength,
      text,
    }));
    // Undoing some typing can lead to the same text, so the edits must fit too.
    const isRepeated = ({ file, before, after }: FileUpdate): boolean =>
      file === document.uri.fsPath &&
      after !== null &&
      [
        withDocumentLineEndings(document, after),
        applyEdits(withDocumentLineEndings(document, before ?? ''), edits),
      ].every((text) => text === document.getText());
    const action = this.actions
      .map((each) => (reason === vscode.TextDocumentChangeReason.Undo ? reverseChanges(each) : each))
      .findLast((changes) => changes.some(isRepeated));
    if (action && (await document.save())) {
      await write(action.filter(({ file }) => file !== document.uri.fsPath));
    }
  }
}

export function refuseUnsaved(file: string): void {
  if (vscode.workspace.textDocuments.some(({ uri, isDirty }) => isDirty && uri.fsPath === file)) {
    throw notChanged(showPath(file), 'It has unsaved changes. Save or revert them, then try again.');
  }
}

/** The editor's own Save cuts a file before it writes it. */
async function write(changes: readonly FileUpdate[]): Promise<void> {
  changes.forEach(({ file }) => refuseUnsaved(file));
  await writeChanges(changes, showPath);
}

function showError(error: unknown): void {
  void vscode.window.showErrorMessage(plainLabel(errorMessage(error)));
}
