import * as vscode from 'vscode';
import { LensError, errorMessage } from '../base/errors';
import { plainLabel } from '../base/escape';
import { difference, type FileChange } from '../base/fileChange';
import { checkWritable, notChanged } from '../workspace/writeFiles';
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
  metadata?: vscode.WorkspaceEditEntryMetadata,
): vscode.Range {
  const { start, end, text } = difference(document.getText(), withDocumentLineEndings(document, wanted));
  const range = new vscode.Range(document.positionAt(start), document.positionAt(end));
  edit.replace(document.uri, range, text, metadata);
  return range;
}

/** A change, with where it starts in its file. */
export interface AppliedChange extends FileChange {
  readonly position: vscode.Position;
}

/**
 * Changes several files as one saved step. Other programs read these files from disk, so the
 * editor's Undo and Redo of that step are saved too.
 */
export class ChangeApplier implements vscode.Disposable {
  private actions: (readonly FileChange[])[] = [];
  private readonly subscription = vscode.workspace.onDidChangeTextDocument((event) =>
    this.saveIfUndone(event),
  );

  /** Changes every file or none. */
  async apply(changes: readonly FileChange[]): Promise<AppliedChange[]> {
    const edit = new vscode.WorkspaceEdit();
    const applied: AppliedChange[] = [];
    const documents: vscode.TextDocument[] = [];
    for (const change of changes) {
      refuseUnsaved(change.file);
      await checkWritable(change, showPath);
      const uri = vscode.Uri.file(change.file);
      if (change.before === null) {
        edit.createFile(uri, { contents: Buffer.from(change.after) });
        applied.push({ ...change, position: new vscode.Position(0, 0) });
      } else {
        const document = await openAt(change.file, change.before);
        documents.push(document);
        applied.push({ ...change, position: replaceText(edit, document, change.after).start });
      }
    }
    const isApplied = await vscode.workspace.applyEdit(edit);
    if (!isApplied || !(await saveAll(documents))) {
      await restore(changes, isApplied ? documents : []);
      const names = changes.map(({ file }) => showPath(file)).join(', ');
      throw notChanged(names, 'The editor could not write the change.');
    }
    this.track(changes);
    // Format on Save may have changed the text, and Undo expects it is now.
    return applied.map((change) => {
      const saved = documents.find(({ uri }) => uri.fsPath === change.file);
      return { ...change, after: saved?.getText() ?? change.after };
    });
  }

  /** After a refactor preview: saves the changes that the user has accepted, and returns them. */
  async saveApplied(changes: readonly FileChange[]): Promise<FileChange[]> {
    const applied: FileChange[] = [];
    for (const change of changes) {
      const document = await openAt(change.file, change.after).catch(() => undefined);
      if (document && (await saveAll([document]))) {
        applied.push(change);
      }
    }
    this.track(applied);
    return applied;
  }

  /** Shows a notification whose Undo takes applied changes back, wherever the focus is by then. */
  async offerUndo(changes: readonly FileChange[], message: string): Promise<void> {
    if (await vscode.window.showInformationMessage(message, 'Undo')) {
      await this.revert(changes).catch((error: unknown) =>
        vscode.window.showErrorMessage(plainLabel(errorMessage(error))),
      );
    }
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private track(changes: readonly FileChange[]): void {
    this.actions = [...this.actions, changes].slice(-TRACKED_ACTIONS);
  }

  private async revert(changes: readonly FileChange[]): Promise<void> {
    changes.forEach(({ file }) => refuseUnsaved(file));
    const documents = await Promise.all(changes.map(({ file, after }) => openAt(file, after)));
    if (!(await restore(changes, documents))) {
      throw new LensError('bad-input', 'The editor could not undo the change in every file.');
    }
  }

  private saveIfUndone({ document, reason }: vscode.TextDocumentChangeEvent): void {
    if (reason === undefined) {
      return;
    }
    const side = reason === vscode.TextDocumentChangeReason.Undo ? 'before' : 'after';
    const isTracked = ({ file, [side]: text }: FileChange): boolean =>
      file === document.uri.fsPath &&
      text !== null &&
      document.getText() === withDocumentLineEndings(document, text);
    if (this.actions.flat().some(isTracked)) {
      void document.save();
    }
  }
}

export function refuseUnsaved(file: string): void {
  if (vscode.workspace.textDocuments.some(({ uri, isDirty }) => isDirty && uri.fsPath === file)) {
    throw notChanged(showPath(file), 'It has unsaved changes. Save or revert them, then try again.');
  }
}

async function openAt(file: string, text: string): Promise<vscode.TextDocument> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(file));
  if (document.getText() !== withDocumentLineEndings(document, text)) {
    throw notChanged(showPath(file), 'It has changed in the meantime.');
  }
  return document;
}

async function saveAll(documents: readonly vscode.TextDocument[]): Promise<boolean> {
  await Promise.all(documents.map(async (document) => document.save()));
  return documents.every(({ isDirty }) => !isDirty);
}

/** Deletes the new files, and gives these documents their old text. */
async function restore(
  changes: readonly FileChange[],
  documents: readonly vscode.TextDocument[],
): Promise<boolean> {
  const edit = new vscode.WorkspaceEdit();
  const restored: vscode.TextDocument[] = [];
  for (const { file, before } of changes) {
    const document = documents.find(({ uri }) => uri.fsPath === file);
    if (before === null) {
      edit.deleteFile(vscode.Uri.file(file), { ignoreIfNotExists: true });
    } else if (document) {
      replaceText(edit, document, before);
      restored.push(document);
    }
  }
  return (await vscode.workspace.applyEdit(edit)) && saveAll(restored);
}
