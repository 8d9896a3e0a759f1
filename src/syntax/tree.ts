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
  return path.reduce(
    (parent, key) => membersAt(parent).findLast((member) => member.key === key)?.value,
    node,
  );
}

/** Empty if there is no table under these keys. */
export function membersAt(node: SyntaxNode | undefined, ...path: string[]): readonly Member[] {
  const found = nodeAt(node, ...path);
  return found?.kind === 'table' ? found.members : [];
}

/** Empty if there is no list under these keys. */
export function itemsAt(node: SyntaxNode | undefined, ...path: string[]): readonly SyntaxNode[] {
  const found = nodeAt(node, ...path);
  return found?.kind === 'list' ? found.items : [];
}

export function isText(node: SyntaxNode | undefined): node is Text {
  return node?.kind === 'scalar' && node.value !== null;
}

export function textAt(node: SyntaxNode | undefined, ...path: string[]): Text | undefined {
  const found = nodeAt(node, ...path);
  return isText(found) ? found : undefined;
}

export function stringAt(node: SyntaxNode | undefined, ...path: string[]): string | undefined {
  return textAt(node, ...path)?.value;
}

/** The strings in the list under these keys. */
export function stringsAt(node: SyntaxNode | undefined, ...path: string[]): string[] {
  return itemsAt(node, ...path).flatMap((item) => stringAt(item) ?? []);
}

/** Just the offsets, so that a result doesn't hold on to the tree. */
export function copySpan({ start, end }: Span): Span {
  return { start, end };
}
