// Helpers for code that runs inside the extension host.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';

export { eventually, retry } from './eventually';

const ALL_LENSES = 10_000;

/** What `cleanUp` has to undo, oldest first. */
const undoSteps: (() => unknown)[] = [];

export async function activateExtension() {
  const extension = vscode.extensions.getExtension('cve-lens.cve-lens');
  assert.ok(extension, 'The editor has not loaded the extension.');
  await extension.activate();
  return extension;
}

/** A path in the workspace's first root, or in another. */
export function workspaceUri(name = '', root = 0) {
  return vscode.Uri.joinPath(vscode.workspace.workspaceFolders[root].uri, name);
}

/** Writes a file as another program would. `cleanUp` deletes it, and any folder made for it. */
export async function writeFile(name: string, content: string | Uint8Array, root = 0) {
  const uri = workspaceUri(name, root);
  const newFolder = fs.mkdirSync(path.dirname(uri.fsPath), { recursive: true });
  fs.writeFileSync(uri.fsPath, content);
  undoSteps.push(() => fs.rmSync(newFolder ?? uri.fsPath, { recursive: true, force: true }));
  return uri;
}

/** Writes a file and shows it in an editor. */
export async function openFile(name: string, content: string | Uint8Array, root = 0) {
  const uri = await writeFile(name, content, root);
  const wasLoaded = vscode.workspace.textDocuments.some((known) => known.uri.fsPath === uri.fsPath);
  const { document } = await vscode.window.showTextDocument(uri, { preview: false });
  if (wasLoaded) {
    // The editor keeps a closed document for minutes, with the text that an earlier test gave it.
    await vscode.commands.executeCommand('workbench.action.files.revert');
  }
  return document;
}

/** Each has a name of its own: with a reused one, the editor may give the document that was just closed. */
export async function openUntitled(content: string, language = 'plaintext') {
  const empty = await vscode.workspace.openTextDocument(vscode.Uri.parse(`untitled:${randomUUID()}`));
  const document = await vscode.languages.setTextDocumentLanguage(empty, language);
  const editor = await vscode.window.showTextDocument(document, { preview: false });
  assert.ok(await editor.edit((builder) => builder.insert(new vscode.Position(0, 0), content)));
  return document;
}

/** The range of the first occurrence of `text`. */
export function rangeOf(document: vscode.TextDocument, text: string) {
  const offset = document.getText().indexOf(text);
  assert.notEqual(offset, -1, `The document does not hold "${text}".`);
  return new vscode.Range(document.positionAt(offset), document.positionAt(offset + text.length));
}

/** The Markdown of all hovers at a position, or on the first occurrence of a text. Empty if there is none. */
export async function hoverText(document: vscode.TextDocument, at: vscode.Position | string) {
  const position = typeof at === 'string' ? rangeOf(document, at).start : at;
  const hovers = await vscode.commands.executeCommand<vscode.Hover[]>(
    'vscode.executeHoverProvider',
    document.uri,
    position,
  );
  return hovers
    .flatMap(({ contents }) => contents.map((part) => (typeof part === 'string' ? part : part.value)))
    .join('\n\n');
}

/** The document's lenses, resolved, from the top. Lines count from 0. */
export async function lenses(document: vscode.TextDocument) {
  const found = await vscode.commands.executeCommand<vscode.CodeLens[]>(
    'vscode.executeCodeLensProvider',
    document.uri,
    ALL_LENSES,
  );
  return found
    .map(({ range, command }) => ({ line: range.start.line, ...command }))
    .sort((a, b) => a.line - b.line);
}

/** Changes a user setting, for one language if given. The returned function restores it, as does `cleanUp`. */
export async function changeSetting(key: string, value: unknown, languageId?: string) {
  const configuration = () =>
    vscode.workspace.getConfiguration(undefined, languageId ? { languageId } : null);
  const set = (to: unknown) =>
    configuration().update(key, to, vscode.ConfigurationTarget.Global, languageId !== undefined);
  const before = configuration().inspect(key)?.[languageId ? 'globalLanguageValue' : 'globalValue'];
  const restore = () => set(before);
  undoSteps.push(restore);
  await set(value);
  return restore;
}

/** Closes every editor without saving, deletes the files written and restores the settings changed. */
export async function cleanUp() {
  for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
    await vscode.window.showTextDocument(document);
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  }
  await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  for (const undo of undoSteps.splice(0).reverse()) {
    await undo();
  }
}
