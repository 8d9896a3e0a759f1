import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import type { EntryChange, EntryKey } from '../../model/suppressions';
import { formatDay } from '../../base/time';
import { asNamedIgnoreFile } from '../../suppressions/ignoreFiles';
import { loadPolicies } from '../../scan/policy/load';
import { replaceText } from '../applyChanges';
import type { CveData } from '../cveData';
import { askExpiry } from './prompts';

/** Shows the file and changes one entry, as one step to undo. Like other quick fixes, it doesn't save. */
export async function changeSuppression(
  cveData: CveData,
  file: string,
  key: EntryKey,
  kind: EntryChange['kind'],
): Promise<void> {
  const day =
    kind === 'expire'
      ? await askExpiry(`Ignore ${key.id} until`, 'required', await maxDaysFor(file))
      : formatDay(Date.now());
  if (!day) {
    return;
  }
  const shown = vscode.window.visibleTextEditors.find(({ document }) => document.uri.fsPath === file);
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(file), {
    viewColumn: shown?.viewColumn,
    preview: false,
  });
  const { document } = editor;
  const { version } = document;
  const ignoreFile = asNamedIgnoreFile(file, document.getText());
  const change = kind === 'remove' ? { kind } : { kind, day };
  const text = await (
    await cveData.engine()
  ).workers.run('changeIgnoreEntry', { ...ignoreFile, key, change });
  const edit = new vscode.WorkspaceEdit();
  const range = replaceText(edit, document, text);
  if (document.version !== version || !(await vscode.workspace.applyEdit(edit))) {
    throw new LensError('bad-input', 'The ignore file has changed, or is read-only. Nothing was edited.');
  }
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

async function maxDaysFor(file: string): Promise<number | undefined> {
  const root = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))?.uri.fsPath;
  const [policy] = await loadPolicies([root ?? file]);
  return policy?.suppressions?.maxDays;
}
