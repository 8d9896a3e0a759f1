import * as vscode from 'vscode';
import type { Mark, MarkPlace } from '../../inventory/markTypes';

/** A longer document is never copied out of the editor: it is read from disk, and its edits are replayed. */
const MAX_COPIED_CHARACTERS = 1_000_000;

type Point = Pick<MarkPlace, 'line' | 'character'>;

/** An edit without its text, which may be megabytes of a paste. */
export interface Edit {
  readonly start: Point;
  readonly oldEnd: Point;
  readonly end: Point;
}

export function isSmall(document: vscode.TextDocument): boolean {
  const end = new vscode.Position(document.lineCount, 0);
  // Counting characters takes a step for each line, so the lines are counted first.
  return document.lineCount < MAX_COPIED_CHARACTERS / 20 && document.offsetAt(end) < MAX_COPIED_CHARACTERS;
}

export function toEdit({ range: { start, end: oldEnd }, text }: vscode.TextDocumentContentChangeEvent): Edit {
  let [line, character] = [start.line, start.character + text.length];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
    [line, character] = [line + 1, text.length - at - 1];
  }
  return { start, oldEnd, end: { line, character } };
}

export function placeRange({ line, character, text }: MarkPlace): vscode.Range {
  return new vscode.Range(line, character, line, character + text.length);
}

/** Moves marks as the edits moved their text. A mark whose own text was edited is dropped. */
export function followEdits<T extends Mark>(marks: readonly T[], edits: readonly Edit[]): T[] {
  const follow = (place: MarkPlace | undefined): MarkPlace | undefined => edits.reduce(moved, place);
  return marks.flatMap((mark) => {
    const [place, versionPlace] = [follow(mark.place), follow(mark.versionPlace)];
    if (place === mark.place && versionPlace === mark.versionPlace) {
      return [mark];
    }
    return place ? [{ ...mark, place, versionPlace }] : [];
  });
}

function moved(place: MarkPlace | undefined, { start, oldEnd, end }: Edit): MarkPlace | undefined {
  if (!place) {
    return undefined;
  }
  const { line, character, text } = place;
  if (line < start.line || (line === start.line && character + text.length <= start.character)) {
    return place;
  }
  if (line > oldEnd.line) {
    return end.line === oldEnd.line ? place : { ...place, line: line + end.line - oldEnd.line };
  }
  return line === oldEnd.line && character >= oldEnd.character
    ? { text, line: end.line, character: character + end.character - oldEnd.character }
    : undefined;
}
