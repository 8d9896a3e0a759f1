import { setImmediate as nextTurn } from 'node:timers/promises';
import * as vscode from 'vscode';
import { findIds } from '../../model/ids';

/** Lenses stop after this many lines with ids. Hovers go on. */
export const MAX_ID_LINES = 5000;

/** How much text is searched before other work may run. */
const SLICE_LENGTH = 512 * 1024;
/** Longer than any spelling, so that an id on the edge of a slice is seen whole. */
const OVERLAP = 4096;

/** The ids on each line, by line number. It is cut short once it is past `MAX_ID_LINES`. */
export type IdLines = ReadonlyMap<number, ReadonlySet<string>>;

/** Resolves with nothing if the document changes or the request is cancelled meanwhile. */
export async function findIdLines(
  document: vscode.TextDocument,
  token: vscode.CancellationToken,
): Promise<IdLines | undefined> {
  const { version } = document;
  const lines = new Map<number, Set<string>>();
  const length = document.offsetAt(new vscode.Position(document.lineCount, 0));
  for (let sliceStart = 0; sliceStart < length; sliceStart += SLICE_LENGTH) {
    const from = document.positionAt(Math.max(0, sliceStart - OVERLAP));
    const text = document.getText(
      new vscode.Range(from, document.positionAt(sliceStart + SLICE_LENGTH + OVERLAP)),
    );
    const textStart = document.offsetAt(from);
    for (const { id, start } of findIds(text)) {
      const offset = textStart + start;
      if (offset >= sliceStart && offset < sliceStart + SLICE_LENGTH) {
        const { line } = document.positionAt(offset);
        lines.set(line, (lines.get(line) ?? new Set<string>()).add(id));
      }
      if (lines.size > MAX_ID_LINES) {
        return lines;
      }
    }
    await nextTurn();
    if (token.isCancellationRequested || document.version !== version) {
      return undefined;
    }
  }
  return lines;
}
