import type { Span } from '../base/span';

/** JSON, YAML and TOML all parse to this tree. */
export type SyntaxNode = Scalar | List | Table;

/** The span is that of the content, without any quotes. */
export interface Scalar extends Span {
  readonly kind: 'scalar';
  /** Numbers, booleans and dates stay as written, so that version `1.10` doesn't become `1.1`. */
  readonly value: string | null;
}

export interface List extends Span {
  readonly kind: 'list';
  readonly items: SyntaxNode[];
}

export interface Table extends Span {
  readonly kind: 'table';
  /** In the order of the text. A key that is repeated is listed each time. */
  readonly members: Member[];
}

export interface Member {
  readonly key: string;
  readonly keySpan: Span;
  readonly value: SyntaxNode;
}

/** A scalar that is not null. */
export interface Text extends Scalar {
  readonly value: string;
}

/** The node under these keys. Of a repeated key the last one counts. */
export function nodeAt(node: SyntaxNode | undefined, ...path: string[]): SyntaxNode | undefined {
  return descend(node, path);
}

/** Empty if there is no table under these keys. */
export function membersAt(node: SyntaxNode | undefined, ...path: string[]): readonly Member[] {
  const found = descend(node, path);
  return found?.kind === 'table' ? found.members : [];
}

/** Empty if there is no list under these keys. */
export function itemsAt(node: SyntaxNode | undefined, ...path: string[]): readonly SyntaxNode[] {
  const found = descend(node, path);
  return found?.kind === 'list' ? found.items : [];
}

/** Readers call this for every field of every package, so it allocates nothing. */
function descend(node: SyntaxNode | undefined, path: readonly string[], depth = 0): SyntaxNode | undefined {
  if (depth === path.length) {
    return node;
  }
  if (node?.kind === 'table') {
    for (let at = node.members.length - 1; at >= 0; at--) {
      const member = node.members[at];
      if (member && member.key === path[depth]) {
        return descend(member.value, path, depth + 1);
      }
    }
  }
  return undefined;
}

export function isText(node: SyntaxNode | undefined): node is Text {
  return node?.kind === 'scalar' && node.value !== null;
}

export function textAt(node: SyntaxNode | undefined, ...path: string[]): Text | undefined {
  const found = descend(node, path);
  return isText(found) ? found : undefined;
}

export function stringAt(node: SyntaxNode | undefined, ...path: string[]): string | undefined {
  const found = descend(node, path);
  return isText(found) ? found.value : undefined;
}

/** The strings in the list under these keys. */
export function stringsAt(node: SyntaxNode | undefined, ...path: string[]): string[] {
  return itemsAt(node, ...path).flatMap((item) => stringAt(item) ?? []);
}

/** Just the offsets, so that a result doesn't hold on to the tree. */
export function copySpan({ start, end }: Span): Span {
  return { start, end };
}
