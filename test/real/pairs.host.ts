import * as vscode from 'vscode';
import { activateExtension, eventually } from '../support/host';

/** Waits for this many marks, and gives the text of each marked line, by file. */
export async function run({ total }) {
  await activateExtension();
  const ours = () =>
    vscode.languages
      .getDiagnostics()
      .flatMap(([uri, all]) =>
        all.filter(({ source }) => source === 'CVE Lens').map(({ range }) => ({ uri, range })),
      );
  await eventually(() => ours().length >= total).catch(() => undefined);
  const marked = {};
  for (const { uri, range } of ours()) {
    const document = await vscode.workspace.openTextDocument(uri);
    (marked[vscode.workspace.asRelativePath(uri)] ??= []).push(document.lineAt(range.start.line).text.trim());
  }
  return marked;
}
