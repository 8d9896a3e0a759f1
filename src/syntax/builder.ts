import { MAX_DEPTH, tooDeep } from './errors';
import { type Member, copySpan, type SyntaxNode } from './tree';

interface OpenCollection {
  readonly kind: 'list' | 'table';
  readonly start: number;
  /** In a table, keys and values take turns. */
  readonly children: SyntaxNode[];
}

/** Builds trees from a parser's events. */
export class TreeBuilder {
  readonly roots: SyntaxNode[] = [];
  private readonly stack: OpenCollection[] = [];

  constructor(private readonly format: string) {}

  open(kind: OpenCollection['kind'], start: number): void {
    if (this.stack.push({ kind, start, children: [] }) > MAX_DEPTH) {
      throw tooDeep(this.format);
    }
  }

  add(node: SyntaxNode): void {
    (this.stack.at(-1)?.children ?? this.roots).push(node);
  }

  /** Returns the collection that it closed, if one was open. */
  close(lastOffset: number): SyntaxNode | undefined {
    const open = this.stack.pop();
    if (!open) {
      return undefined;
    }
    const { kind, children, start } = open;
    const end = Math.max(start, lastOffset);
    const node: SyntaxNode =
      kind === 'list'
        ? { kind, items: children, start, end }
        : { kind, members: paired(children), start, end };
    this.add(node);
    return node;
  }
}

function paired(children: readonly SyntaxNode[]): Member[] {
  const members: Member[] = [];
  for (let at = 0; at < children.length; at += 2) {
    const key = children[at];
    const value = children[at + 1];
    if (key?.kind === 'scalar' && value) {
      members.push({ key: key.value ?? '', keySpan: copySpan(key), value });
    }
  }
  return members;
}
