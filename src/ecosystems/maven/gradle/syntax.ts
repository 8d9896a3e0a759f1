import type { Span } from '../../../base/span';
import { MAX_DEPTH, tooDeep } from '../../../syntax/errors';
import { Shared, type SharedParser } from '../../readContext';

// Just enough of Groovy and Kotlin to find declarations: names, strings and brackets. Nothing is run.

/** A `word` may be a dotted name. The text and span of a `string` are without its quotes. */
export interface GradleToken extends Span {
  readonly kind: 'word' | 'string' | 'symbol';
  readonly text: string;
}

export interface TokenGroup extends Span {
  readonly kind: '(' | '[' | '{';
  /** The statements between braces, or what commas separate between other brackets. */
  readonly items: Phrase[];
}

export type Node = GradleToken | TokenGroup;

/** A statement or an expression. */
export type Phrase = Node[];

const TOKEN = /\/\/.*|\/\*|"""|'''|["']|\.?[\w$]+(?:\.[\w$]+)*|[=!<>+]=|->|\S|\n/g;
const STRING_PART = /\\[^]|\$\{|"""|'''|["'}\n]/g;
/** Groovy's `/pattern/`, where a value can start. */
const SLASHY_STRING = /(?<=[(,=~:[] {0,8})\/(?![/*])(?:\\.|[^\\/\n]){1,1000}\//y;
const OPENING = ['(', '[', '{'] as const;

export const SCRIPT: SharedParser<Phrase[]> = new Shared(parseScript);

/** The statements of a script. Brackets that don't match are not errors, as only Gradle can validate a script. */
export function parseScript(text: string): Phrase[] {
  const root: TokenGroup = { kind: '{', items: [[]], start: 0, end: text.length };
  const open: TokenGroup[] = [root];
  for (const token of tokenizeScript(text)) {
    const group = open.at(-1) ?? root;
    const phrase = group.items.at(-1) ?? [];
    const symbol = token.kind === 'symbol' ? token.text : '';
    const kind = OPENING.find((bracket) => bracket === symbol);
    if (kind) {
      if (open.push({ kind, items: [[]], start: token.start, end: token.end }) > MAX_DEPTH) {
        throw tooDeep('script');
      }
    } else if ([')', ']', '}'].includes(symbol)) {
      close(open, token.end);
    } else if (endsPhrase(group, phrase, symbol)) {
      group.items.push([]);
    } else if (symbol !== '\n') {
      phrase.push(token);
    }
  }
  while (open.length > 1) {
    close(open, text.length);
  }
  return root.items;
}

function close(open: TokenGroup[], end: number): void {
  const group = open.length > 1 ? open.pop() : undefined;
  if (group) {
    const items = group.items.filter((item) => item.length > 0);
    open
      .at(-1)
      ?.items.at(-1)
      ?.push({ ...group, items, end });
  }
}

function endsPhrase({ kind }: TokenGroup, phrase: Phrase, symbol: string): boolean {
  if (kind !== '{') {
    return symbol === ',';
  }
  const isContinued = [',', '=', '+', ':'].some((each) => isSymbol(phrase.at(-1), each));
  return symbol === ';' || symbol === '->' || (symbol === '\n' && !isContinued && phrase.length > 0);
}

function* tokenizeScript(text: string): Generator<GradleToken> {
  const pattern = new RegExp(TOKEN);
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [{ 0: found, index: start }, end] = [match, pattern.lastIndex];
    SLASHY_STRING.lastIndex = start;
    if (found === '/' && SLASHY_STRING.test(text)) {
      pattern.lastIndex = SLASHY_STRING.lastIndex;
      yield {
        kind: 'string',
        text: text.slice(end, pattern.lastIndex - 1),
        start: end,
        end: pattern.lastIndex - 1,
      };
    } else if (found === '/*') {
      const closing = text.indexOf('*/', end);
      pattern.lastIndex = closing < 0 ? text.length : closing + 2;
    } else if (/^["']/.test(found)) {
      const closing = endOfString(text, end, found);
      yield { kind: 'string', text: text.slice(end, closing), start: end, end: closing };
      pattern.lastIndex = text.startsWith(found, closing) ? closing + found.length : closing;
    } else if (!found.startsWith('//')) {
      yield { kind: /[\w$]/.test(found) ? 'word' : 'symbol', text: found, start, end };
    }
  }
}

/** A short string ends with its line at the latest, so that a stray quote hides no more than that. */
function endOfString(text: string, start: number, quote: string): number {
  let templates = 0;
  STRING_PART.lastIndex = start;
  for (let match = STRING_PART.exec(text); match; match = STRING_PART.exec(text)) {
    const [part] = match;
    if ((templates === 0 && part.startsWith(quote)) || (part === '\n' && quote.length === 1)) {
      return match.index;
    }
    if (part === '${' && quote.startsWith('"')) {
      templates++;
    } else if (part === '}' && templates > 0) {
      templates--;
    }
  }
  return text.length;
}

export function isGroup(node: Node): node is TokenGroup {
  return 'items' in node;
}

export function isSymbol(node: Node | undefined, symbol: string): boolean {
  return node?.kind === 'symbol' && node.text === symbol;
}

/** Empty if the node is no word. */
export function nodeWord(node: Node | undefined): string {
  return node?.kind === 'word' ? node.text : '';
}

/** The statements in the braces that end a phrase. */
export function phraseBlock(phrase: Phrase): Phrase[] {
  const last = phrase.at(-1);
  return last?.kind === '{' ? last.items : [];
}

export function splitAt(phrase: Phrase, symbol: string): Phrase[] {
  const parts: Phrase[] = [[]];
  for (const node of phrase) {
    if (isSymbol(node, symbol)) {
      parts.push([]);
    } else {
      parts.at(-1)?.push(node);
    }
  }
  return parts;
}

/** Those of `f(a, b)` and of `f a, b`. */
export function phraseArguments([, ...rest]: Phrase): Phrase[] {
  const [first] = rest;
  const written = rest.filter(({ kind }) => kind !== '{');
  return first?.kind === '(' && !written.some((node) => isSymbol(node, ','))
    ? first.items
    : splitAt(written, ',').filter((argument) => argument.length > 0);
}

/** Of `key: value`, `key = value` and `"key" to value`. */
export function namedArguments(items: readonly Phrase[]): Map<string, Phrase> {
  return new Map(
    items.flatMap(([key, separator, ...value]): [string, Phrase][] => {
      const isNamed = isSymbol(separator, ':') || isSymbol(separator, '=') || nodeWord(separator) === 'to';
      return key && !isGroup(key) && isNamed ? [[key.text, value]] : [];
    }),
  );
}

/** The items of a list or map literal. */
export function phraseItems([first, second]: Phrase): Phrase[] | undefined {
  if (first?.kind === '[') {
    return first.items;
  }
  return /^(list|set|array|map|mutableMap)Of$/.test(nodeWord(first)) && second?.kind === '('
    ? second.items
    : undefined;
}

/** The statement that an `if (…)` or `else` without braces leads to. */
export function withoutCondition(statement: Phrase): Phrase {
  const start = statement.findIndex(
    (node, at) => !/^(if|else)$/.test(nodeWord(node)) && nodeWord(statement[at - 1]) !== 'if',
  );
  return statement.slice(Math.max(start, 0));
}
