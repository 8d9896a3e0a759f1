import { memoize } from 'es-toolkit';
import { LensError } from '../../base/errors';
import type { Span } from '../../base/span';
import { type Member, nodeAt, type SyntaxNode } from '../tree';
import { Lines } from './lines';

export type Language = 'json' | 'yaml' | 'toml' | 'plain';

/** A `#` comment, with the lines that continue it. */
export interface Comment extends Span {
  readonly firstLine: number;
  readonly lastLine: number;
  /** False if it follows something on its line. */
  readonly alone: boolean;
  readonly text: string;
}

/** The stamp of a line that was commented out says nothing of the entry below it. */
const STAMPED_LINE = /\s#\s[^#]*reviewed:/i;

const QUOTES = new Set(['"', "'"]);

/** A parsed file with what its tree leaves out: comments, quotes, brackets and commas. */
export class ParsedText extends Lines {
  /** The text with `x` for every character of a key or a value, and a space for those of a comment. */
  readonly skeleton: string;
  private readonly headingEnd: number;
  private readonly byFirstLine = new Map<number, Comment>();
  private readonly byLastLine = new Map<number, Comment>();
  private readonly closer = memoize((opener: number) => this.findCloser(opener));

  constructor(
    text: string,
    readonly language: Language,
    readonly root?: SyntaxNode,
  ) {
    super(text);
    if (root && root.kind !== 'table' && !isNull(root)) {
      throw this.shapeError(root, 'the file should contain keys with values');
    }
    this.headingEnd = /^[ \t]*[^#\s]/m.exec(text)?.index ?? text.length;
    let open: Comment | undefined;
    this.skeleton = maskScalars(text, root).replace(/#[^\r\n]*/g, (found: string, start: number) => {
      open = this.addComment(start, start + found.length, open);
      return ' '.repeat(found.length);
    });
  }

  /** The list or table under these keys, if it is set. Anything else that holds a value is an error. */
  collection<Kind extends 'list' | 'table'>(
    kind: Kind,
    ...path: string[]
  ): Extract<SyntaxNode, { kind: Kind }> | undefined {
    const node = nodeAt(this.root, ...path);
    const isWanted = (found: SyntaxNode): found is Extract<SyntaxNode, { kind: Kind }> => found.kind === kind;
    if (!node || isWanted(node)) {
      return node;
    }
    if (isNull(node) || isEmpty(node)) {
      return undefined;
    }
    throw this.shapeError(node, `${path.join('.')} should be ${kind === 'list' ? 'a list' : 'a mapping'}`);
  }

  shapeError({ start }: Span, problem: string): LensError {
    const line = this.lineOf(start);
    return new LensError('bad-input', `Line ${line} can't be read: ${problem}.`, { line });
  }

  /** Whether a collection is written in brackets, rather than by indentation or TOML's headers. */
  isBracketed(node: SyntaxNode): boolean {
    const opener = this.skeleton[node.start];
    return node.kind === 'table'
      ? opener === '{'
      : node.kind === 'list' && opener === '[' && node.items[0]?.start !== node.start;
  }

  /** A node or a member with its quotes and brackets. */
  extent(part: SyntaxNode | Member): Span {
    if ('key' in part) {
      const key = this.quoted(part.keySpan);
      return { start: key.start, end: Math.max(key.end, this.extent(part.value).end) };
    }
    if (part.kind === 'scalar') {
      return part.value === null ? part : this.quoted(part);
    }
    if (this.isBracketed(part)) {
      return { start: part.start, end: this.closer(part.start) + 1 };
    }
    const last = childNodes(part).at(-1);
    const end = part.start + this.text.slice(part.start, part.end).trimEnd().length;
    return { start: part.start, end: Math.max(end, last ? this.extent(last).end : 0) };
  }

  /** The offset of the next thing that is neither space nor comment. */
  next(offset: number): number {
    const solid = /\S/g;
    solid.lastIndex = offset;
    return solid.exec(this.skeleton)?.index ?? this.text.length;
  }

  /** The offset of the last such thing before `offset`. */
  previous(offset: number): number {
    let at = offset - 1;
    while (at > 0 && !this.skeleton[at]?.trim()) {
      at--;
    }
    return at;
  }

  commentAbove(offset: number): Comment | undefined {
    const comment = this.byLastLine.get(this.lineOf(offset) - 1);
    return comment?.alone ? comment : undefined;
  }

  /** The comments that start on the lines of a span. */
  commentsOn({ start, end }: Span): Comment[] {
    const [first, last] = [this.lineOf(start), this.lineOf(end)];
    return Array.from({ length: last - first + 1 }, (_, at) => this.byFirstLine.get(first + at) ?? []).flat();
  }

  /** Where a span ends, or the comment that trails it. */
  endWithComment({ end }: Span): number {
    const line = this.lineOf(end);
    const comment =
      this.byFirstLine.get(line) ?? this.byFirstLine.get(this.byLastLine.get(line)?.firstLine ?? 0);
    return Math.max(end, comment?.end ?? 0);
  }

  /** Returns the comment that the next line may continue. */
  private addComment(start: number, end: number, open: Comment | undefined): Comment | undefined {
    const [line, alone] = [this.lineOf(start), this.startsLine(start)];
    const words = this.text.slice(start, end).replace(/^#+/, '').trim();
    if (alone && STAMPED_LINE.test(words)) {
      return undefined;
    }
    const column = (offset: number): number => offset - this.lineStart(offset);
    const continues =
      open && alone && open.lastLine === line - 1 && (open.alone || column(open.start) === column(start));
    const comment = continues
      ? { ...open, end, lastLine: line, text: words ? `${open.text} ${words}` : open.text }
      : { start, end, firstLine: line, lastLine: line, alone, text: words };
    this.byFirstLine.set(comment.firstLine, comment);
    this.byLastLine.set(line, comment);
    // A bare `#` sets a file's heading apart from the reason of its first entry.
    return !words && start < this.headingEnd ? undefined : comment;
  }

  private quoted({ start, end }: Span): Span {
    const isBlock = this.text[end - 1] === '\n' && !QUOTES.has(this.text[start - 1] ?? '');
    if (isBlock) {
      return { start, end: start + this.text.slice(start, end).trimEnd().length };
    }
    while (QUOTES.has(this.skeleton[start - 1] ?? '') && this.skeleton[start - 1] === this.skeleton[end]) {
      [start, end] = [start - 1, end + 1];
    }
    return { start, end };
  }

  private findCloser(opener: number): number {
    const brackets = /[[\]{}]/g;
    brackets.lastIndex = opener;
    let depth = 0;
    for (const { 0: bracket, index } of this.skeleton.matchAll(brackets)) {
      depth += '[{'.includes(bracket) ? 1 : -1;
      if (depth === 0) {
        return index;
      }
    }
    return this.text.length - 1;
  }
}

export function isNull(node: SyntaxNode): boolean {
  return node.kind === 'scalar' && node.value === null;
}

export function isEmpty(node: SyntaxNode): boolean {
  return node.kind !== 'scalar' && childNodes(node).length === 0;
}

export function childNodes(node: SyntaxNode): readonly (SyntaxNode | Member)[] {
  return node.kind === 'list' ? node.items : node.kind === 'table' ? node.members : [];
}

function maskScalars(text: string, root: SyntaxNode | undefined): string {
  const spans: Span[] = [];
  const visit = (part: SyntaxNode | Member): void => {
    if ('key' in part) {
      spans.push(part.keySpan);
      visit(part.value);
    } else if (part.kind === 'scalar') {
      spans.push(part);
    } else {
      childNodes(part).forEach(visit);
    }
  };
  if (root) {
    visit(root);
  }
  let masked = '';
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    // An alias repeats the span of its anchor.
    if (start >= masked.length) {
      masked += text.slice(masked.length, start) + 'x'.repeat(Math.max(0, end - start));
    }
  }
  return masked + text.slice(masked.length);
}
