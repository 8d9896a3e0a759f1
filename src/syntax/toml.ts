import { type AST, ParseError, parseTOML } from 'toml-eslint-parser';
import { LensError } from '../base/errors';
import type { Span } from '../base/span';
import { checkTokenCount, MAX_DEPTH, syntaxError, tooDeep } from './errors';
import type { SyntaxNode, Table } from './tree';

/** The parser needs about 90 bytes of memory for each character. */
export const MAX_TOML_CHARACTERS = 2_000_000;
const MAX_TOML_TOKENS = 250_000;

/**
 * The span of a `[table]` runs from its header to its last value.
 * @param part What to parse of a long text. Spans then count from its start.
 */
export function parseToml(whole: string, part: Span = { start: 0, end: whole.length }): Table {
  const text = whole.slice(part.start, part.end);
  if (text.length > MAX_TOML_CHARACTERS) {
    throw new LensError('limit', `The TOML is over the limit of ${MAX_TOML_CHARACTERS / 1e6} MB.`);
  }
  checkTokenCount(text, MAX_TOML_TOKENS);
  const root = newTable({ start: 0, end: text.length });
  const builder = new TomlBuilder(text);
  for (const statement of parseProgram(whole, part).body[0].body) {
    if (statement.type === 'TOMLKeyValue') {
      builder.assign(root, statement, 0);
    } else {
      const table = builder.openTable(root, statement);
      statement.body.forEach((pair) => builder.assign(table, pair, statement.key.keys.length));
    }
  }
  return root;
}

function parseProgram(text: string, { start, end }: Span): AST.TOMLProgram {
  try {
    return parseTOML(text.slice(start, end), { tomlVersion: '1.1' });
  } catch (error) {
    if (error instanceof ParseError) {
      throw syntaxError(
        'TOML',
        text,
        start + error.index,
        error.message.replace(/^./, (first) => first.toLowerCase()),
      );
    }
    // The parser has no limit of its own, and runs out of stack.
    throw error instanceof RangeError ? tooDeep('TOML') : error;
  }
}

type Key = AST.TOMLKey['keys'][number];

function nodeSpan({ range: [start, end] }: Pick<AST.TOMLNode, 'range'>, quotes = 0): Span {
  return { start: start + quotes, end: end - quotes };
}

function newTable(span: Span): Table {
  return { kind: 'table', members: [], ...span };
}

function keyName(key: Key): string {
  return key.type === 'TOMLBare' ? key.name : key.value;
}

/** The parser has refused keys that clash, so a key here leads to a table, or to the last of a list of them. */
class TomlBuilder {
  private readonly collections = new Map<Table, Map<string, SyntaxNode>>();

  constructor(private readonly text: string) {}

  openTable(root: Table, header: AST.TOMLTable): Table {
    const { keys } = header.key;
    const [span, last] = [nodeSpan(header), keys.at(-1)];
    if (header.kind === 'standard' || !last) {
      return this.descend(root, keys, span);
    }
    const parent = this.descend(root, keys.slice(0, -1), span);
    const list = this.child(parent, last, { kind: 'list', items: [], ...span });
    const table = newTable(span);
    if (list.kind === 'list') {
      list.items.push(table);
    }
    return table;
  }

  assign(table: Table, pair: AST.TOMLKeyValue, depth: number): void {
    const { keys } = pair.key;
    const last = keys.at(-1);
    if (last) {
      const value = this.convert(pair.value, depth + keys.length);
      this.addMember(this.descend(table, keys.slice(0, -1), nodeSpan(pair)), last, value);
    }
  }

  private descend(from: Table, keys: readonly Key[], span: Span): Table {
    if (keys.length > MAX_DEPTH) {
      throw tooDeep('TOML');
    }
    return keys.reduce((parent, key) => {
      const child = this.child(parent, key, newTable(span));
      const table = child.kind === 'list' ? child.items.at(-1) : child;
      return table?.kind === 'table' ? table : parent;
    }, from);
  }

  private child(parent: Table, key: Key, ifNew: SyntaxNode): SyntaxNode {
    const known = this.collections.get(parent) ?? new Map<string, SyntaxNode>();
    const found = known.get(keyName(key));
    if (!found) {
      this.collections.set(parent, known.set(keyName(key), ifNew));
      this.addMember(parent, key, ifNew);
    }
    return found ?? ifNew;
  }

  private addMember(parent: Table, key: Key, value: SyntaxNode): void {
    parent.members.push({
      key: keyName(key),
      keySpan: nodeSpan(key, key.type === 'TOMLBare' ? 0 : 1),
      value,
    });
  }

  private convert(node: AST.TOMLContentNode, depth: number): SyntaxNode {
    if (depth > MAX_DEPTH) {
      throw tooDeep('TOML');
    }
    if (node.type === 'TOMLArray') {
      return {
        kind: 'list',
        items: node.elements.map((item) => this.convert(item, depth + 1)),
        ...nodeSpan(node),
      };
    }
    if (node.type === 'TOMLInlineTable') {
      const table = newTable(nodeSpan(node));
      node.body.forEach((pair) => this.assign(table, pair, depth));
      return table;
    }
    return node.kind === 'string'
      ? { kind: 'scalar', value: node.value, ...nodeSpan(node, node.multiline ? 3 : 1) }
      : { kind: 'scalar', value: this.text.slice(...node.range), ...nodeSpan(node) };
  }
}
