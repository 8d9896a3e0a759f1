import * as vscode from 'vscode';
import { canonicalId, findIds, isOsvId, parseId } from '../model/ids';
import { execute } from './commands';
import { isObject } from '../base/validate';

/** An id is short, so only this much of a long line is searched around a position. */
const SEARCH_RADIUS = 1000;

export function idAt(
  document: vscode.TextDocument,
  { line, character }: vscode.Position,
): { id: string; range: vscode.Range } | undefined {
  const offset = Math.max(0, character - SEARCH_RADIUS);
  const matches = findIds(document.lineAt(line).text.slice(offset, character + SEARCH_RADIUS));
  const match = matches.find(({ start, end }) => start <= character - offset && character - offset <= end);
  return (
    match && { id: match.id, range: new vscode.Range(line, offset + match.start, line, offset + match.end) }
  );
}

/** The id that a command is about: its argument, else the one at the cursor, else one that the user picks. */
export async function resolveId(target: unknown): Promise<string | undefined> {
  const given = isObject(target) ? target.advisoryId : target;
  if (typeof given === 'string') {
    return isOsvId(given) ? canonicalId(given) : parseId(given);
  }
  const editor = vscode.window.activeTextEditor;
  const atCursor = editor && idAt(editor.document, editor.selection.active);
  const picked = atCursor?.id ?? (await execute('cveLens.pickId'));
  return typeof picked === 'string' ? picked : undefined;
}
