import { findIds } from '../../model/ids';

/** How much of its line is kept before and after an id. */
const BEFORE = 16;
const AFTER = 100;

/** Where an id is written. */
export interface MentionPlace {
  /** From 1. */
  readonly line: number;
  /** From 0. */
  readonly column: number;
  readonly length: number;
}

/** One id in one file. */
export interface Mention {
  readonly id: string;
  readonly first: MentionPlace;
  /** On how many lines it is. */
  readonly lines: number;
}

export interface MentionLine extends MentionPlace {
  /** The id as the line spells it. */
  readonly spelling: string;
  /** The part of the line around it. */
  readonly preview: string;
}

/** Each id with its place. Lines end as in the editor: at LF, CRLF or a lone CR. */
function* placedIds(text: string): Generator<{ id: string; start: number; place: MentionPlace }> {
  const breaks = /\r\n?|\n/g;
  let [line, lineStart] = [1, 0];
  let next = breaks.exec(text);
  for (const { id, start, end } of findIds(text)) {
    for (; next && next.index < start; next = breaks.exec(text)) {
      [line, lineStart] = [line + 1, breaks.lastIndex];
    }
    yield { id, start, place: { line, column: start - lineStart, length: end - start } };
  }
}

export function findMentions(text: string): Mention[] {
  const found = new Map<string, { first: MentionPlace; lines: number; lastLine: number }>();
  for (const { id, place } of placedIds(text)) {
    const { first = place, lines = 0, lastLine = 0 } = found.get(id) ?? {};
    found.set(id, { first, lines: lines + Number(place.line > lastLine), lastLine: place.line });
  }
  return [...found].map(([id, { first, lines }]) => ({ id, first, lines }));
}

/** The first lines that mention an id. */
export function findLines(text: string, wanted: string, limit: number): MentionLine[] {
  const lines: MentionLine[] = [];
  for (const { id, start, place } of placedIds(text)) {
    if (id === wanted && place.line !== lines.at(-1)?.line && lines.length < limit) {
      const before = text.slice(start - Math.min(place.column, BEFORE), start).trimStart();
      const [rest = ''] = text.slice(start, start + place.length + AFTER).split(/[\r\n]/, 1);
      const preview = (before.length === BEFORE && place.column > BEFORE ? '…' : '') + before + rest;
      lines.push({ ...place, spelling: rest.slice(0, place.length), preview });
    }
  }
  return lines;
}
