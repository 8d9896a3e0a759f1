import * as vscode from 'vscode';
import { LensError } from '../../core/errors';
import { plainLabel } from '../../core/escape';
import type { TextEdit } from '../../core/span';
import type { EntryChange, EntryKey } from '../../core/suppressions';
import { DAY, dayOf, toDay } from '../../core/time';
import { asIgnoreFile } from '../../intel/suppressions/ignoreFiles';
import type { Session } from '../session';

const DEFAULT_DAYS = 90;

function expiryFrom(typed: string): string | undefined {
  const text = typed.trim();
  const day = /^\d{1,4}$/.test(text) ? dayOf(Date.now() + Number(text) * DAY) : text;
  return toDay(day) === day && day > dayOf(Date.now()) ? day : undefined;
}

/** A day, `''` for none where that is allowed, or undefined if the user gave up. */
export async function askExpiry(title: string, mayBeEmpty: boolean): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title: plainLabel(title),
    prompt: `Expiry: a date, or a number of days${mayBeEmpty ? '; empty for none' : ''}`,
    value: dayOf(Date.now() + DEFAULT_DAYS * DAY),
    ignoreFocusOut: true,
    validateInput: (text) =>
      expiryFrom(text) || (mayBeEmpty && !text.trim())
        ? undefined
        : 'Give a date after today as YYYY-MM-DD, or a number of days.',
  });
  return typed === undefined ? undefined : (expiryFrom(typed) ?? '');
}

/** Shows the file and makes the edit that `compute` gives for its text, as one step to undo. */
export async function editShown(
  uri: vscode.Uri,
  compute: (text: string) => Promise<TextEdit>,
): Promise<void> {
  const shown = vscode.window.visibleTextEditors.find(
    ({ document }) => document.uri.toString() === uri.toString(),
  );
  const editor = await vscode.window.showTextDocument(uri, { viewColumn: shown?.viewColumn, preview: false });
  const { document } = editor;
  const { version } = document;
  const { start, end, text } = await compute(document.getText());
  const range = new vscode.Range(document.positionAt(start), document.positionAt(end));
  const edit = new vscode.WorkspaceEdit();
  edit.replace(uri, range, text);
  if (document.version !== version || !(await vscode.workspace.applyEdit(edit))) {
    throw new LensError(
      'bad-input',
      'The ignore file changed meanwhile, or is read-only. Nothing was edited.',
    );
  }
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

export async function changeSuppression(
  session: Session,
  file: string,
  key: EntryKey,
  kind: EntryChange['kind'],
): Promise<void> {
  const day = kind === 'expire' ? await askExpiry(`Ignore ${key.id} until`, false) : dayOf(Date.now());
  if (!day) {
    return;
  }
  await editShown(vscode.Uri.file(file), async (text) => {
    const ignoreFile = asIgnoreFile(file, text);
    if (!ignoreFile) {
      throw new LensError('bad-input', `${key.id} is no longer in this file.`);
    }
    const change = kind === 'remove' ? { kind } : { kind, day };
    return (await session.engine()).workers.run('changeIgnoreEntry', { ...ignoreFile, key, change });
  });
}
