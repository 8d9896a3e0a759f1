import type { Span } from '../base/span';

export interface Line {
  /** Without its comment, and the white space around it. */
  readonly text: string;
  /** The offset of `text`. */
  readonly start: number;
  readonly indent: number;
}

/** The lines that hold more than a comment. */
export function* readLines(text: string, comment?: RegExp): Generator<Line> {
  for (const { 0: whole, index } of text.matchAll(/[^\r\n]+/g)) {
    const code = whole.slice(0, comment?.exec(whole)?.index).trimEnd();
    const content = code.trimStart();
    if (content) {
      const indent = code.length - content.length;
      yield { text: content, start: index + indent, indent };
    }
  }
}

/** Whether the last line of an indented format is a key whose value was lost. */
export function endsWithKey(text: string): boolean {
  const trimmed = text.trimEnd();
  return /^ +\w+:?$/.test(trimmed.slice(trimmed.lastIndexOf('\n') + 1));
}

export function spanAt(start: number, text: string): Span {
  return { start, end: start + text.length };
}

/** A carriage return alone ends a line too, as it does in the editor. Offsets stay the same. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r(?!\n)/g, '\n');
}

/** A program's text with spaces in place of its comments, so that offsets stay the same. */
export function withoutComments(text: string, comment: RegExp): string {
  return text.replace(new RegExp(`"[^"\\n]*"|${comment.source}`, 'g'), (found) =>
    found.startsWith('"') ? found : found.replace(/[^\n]/g, ' '),
  );
}
