import * as vscode from 'vscode';
import type { Mark, Place } from '../../intel/dependencies/markTypes';

type Point = Pick<Place, 'line' | 'character'>;

/** An edit without its text, which may be megabytes of a paste. */
export interface Edit {
  readonly start: Point;
  readonly oldEnd: Point;
  readonly end: Point;
}

export function editOf({ range: { start, end: oldEnd }, text }: vscode.TextDocumentContentChangeEvent): Edit {
  let [line, character] = [start.line, start.character + text.length];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
    [line, character] = [line + 1, text.length - at - 1];
  }
  return { start, oldEnd, end: { line, character } };
}

export function rangeOf({ line, character, text }: Place): vscode.Range {
  return new vscode.Range(line, character, line, character + text.length);
}

/** Moves marks as the edits moved their text. A mark or a fix whose own text was edited is dropped. */
export function followEdits<T extends Mark>(marks: readonly T[], edits: readonly Edit[]): T[] {
  const follow = (place: Place | undefined): Place | undefined => edits.reduce(moved, place);
  return marks.flatMap((mark) => {
    const { fix } = mark;
    const [place, fixPlace] = [follow(mark.place), follow(fix?.edit?.place)];
    if (place === mark.place && fixPlace === fix?.edit?.place) {
      return [mark];
    }
    const edit = fix?.edit && fixPlace && { ...fix.edit, place: fixPlace };
    return place ? [{ ...mark, place, fix: fix && { ...fix, edit } }] : [];
  });
}

function moved(place: Place | undefined, { start, oldEnd, end }: Edit): Place | undefined {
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
