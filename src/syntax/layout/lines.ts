import { LensError } from '../../base/errors';
import { lineFinder, type Span, type TextEdit } from '../../base/span';
import { formatNumber } from '../../model/wording';

/** Dependency-Check's own base file, the largest known to be edited, has about 7,000. */
export const MAX_LINES = 500_000;

export function insertAt(offset: number, text: string): TextEdit {
  return { start: offset, end: offset, text };
}

export function replace({ start, end }: Span, text: string): TextEdit {
  return { start, end, text };
}

/** The edits must not overlap. Those at one offset are made in their order. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let [result, at] = ['', 0];
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return result + text.slice(at);
}

/** A text by lines, for edits that keep its line endings and indentation. */
export class Lines {
  readonly eol: string;
  /** The line of an offset, from 1. */
  readonly lineOf: (offset: number) => number;
  private readonly starts = [0];

  constructor(readonly text: string) {
    this.eol = /\r?\n/.exec(text)?.[0] ?? '\n';
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
      if (this.starts.push(at + 1) > MAX_LINES) {
        throw new LensError('limit', `It has more lines than the limit of ${formatNumber(MAX_LINES)}.`);
      }
    }
    this.lineOf = lineFinder(text);
  }

  lineStart(offset: number): number {
    return this.starts[this.lineOf(offset) - 1] ?? 0;
  }

  /** Before the line ending. */
  lineEnd(offset: number): number {
    const feed = this.text.indexOf('\n', offset);
    return feed < 0 ? this.text.length : feed - Number(this.text[feed - 1] === '\r');
  }

  indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.lineStart(offset)))?.[0] ?? '';
  }

  /** One level of indentation, as the file has it. */
  get indentStep(): string {
    return /^[ \t]+(?=[^\s#])/m.exec(this.text)?.[0] ?? '  ';
  }

  startsLine(offset: number): boolean {
    return !this.text.slice(this.lineStart(offset), offset).trim();
  }

  /** Removes every line that the span touches. */
  removeLines({ start, end }: Span): TextEdit {
    const feed = this.text.indexOf('\n', end);
    return { start: this.lineStart(start), end: feed < 0 ? this.text.length : feed + 1, text: '' };
  }

  /** Adds lines below the one that holds the offset. */
  insertBelow(offset: number, lines: readonly string[]): TextEdit {
    return insertAt(this.lineEnd(offset), lines.map((line) => this.eol + line).join(''));
  }

  /** Adds a paragraph at the end of the file. */
  append(lines: readonly string[]): TextEdit {
    const { text, eol } = this;
    const endings = text.slice(text.trimEnd().length).split('\n').length - 1;
    const gap = text.trim() ? eol.repeat(Math.max(0, 2 - endings)) : '';
    return insertAt(text.length, gap + lines.map((line) => line + eol).join(''));
  }
}
