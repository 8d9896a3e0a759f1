import os from 'node:os';
import path from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import * as vscode from 'vscode';
import { LensError, errorMessage } from '../base/errors';
import { plainLabel } from '../base/escape';
import { writeFiles } from '../workspace/writeFiles';

export interface ExportChoice extends vscode.QuickPickItem {
  readonly extension: string;
}

/** Asks for a format and a file. */
export async function askExport<Format extends ExportChoice>(
  formats: readonly Format[],
  title: string,
  name: string,
): Promise<{ format: Format; target: vscode.Uri } | undefined> {
  const format = await vscode.window.showQuickPick(formats, { title, placeHolder: 'Choose a format' });
  if (!format) {
    return undefined;
  }
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(os.homedir());
  const target = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(folder, `${name}.${format.extension}`),
    filters: { [format.label]: [format.extension] },
  });
  return target && { format, target };
}

/** @param what Such as "12 CVEs". */
export function announceExport(what: string, target: vscode.Uri): void {
  void vscode.window
    .showInformationMessage(plainLabel(`Exported ${what} to ${path.posix.basename(target.path)}.`), 'Open')
    .then((open) => open && vscode.commands.executeCommand('vscode.open', target));
}

/** The target keeps what it had unless all of the content arrives. */
export async function saveExport(
  target: vscode.Uri,
  content: string | AsyncIterable<string | Uint8Array>,
): Promise<void> {
  if (target.scheme === 'file') {
    return writeFiles([{ file: target.fsPath, content }], (file) => path.basename(file));
  }
  // Only the editor can reach its other file systems.
  const bytes = await buffer(Readable.from(content));
  try {
    await vscode.workspace.fs.writeFile(target, bytes);
  } catch (error) {
    throw new LensError(
      'storage',
      `The export could not be written (${errorMessage(error)}). Choose another place.`,
    );
  }
}
