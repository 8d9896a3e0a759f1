import type { Span } from '../base/span';

/** One term, operator or parenthesis as it is typed, whether or not it is valid. */
export interface QueryToken extends Span {
  readonly negated: boolean;
  /** In lower case. */
  readonly key: string | undefined;
  /** With its quotes or brackets. */
  readonly value: string;
}

// The colons of `std::vector`, `https://` and `C:\` make no key. Chat programs curl quotes.
const TOKEN =
  /(?=\S)(-?)(?:([a-z]\w*(?:-[a-z]\w*)*):(?!:|\/\/|\\)(["“”][^"“”]*["“”]?|\[[^\]]*\]?\S*|\S*)|([()]|["“”][^"“”]*["“”]?|\S*))/gi;

export function tokenize(text: string): QueryToken[] {
  const tokens: QueryToken[] = [];
  const pattern = new RegExp(TOKEN);
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { 1: minus, 2: key, 3: keyed, 4: free, index } = match;
    const written = keyed ?? free ?? '';
    const value = free === ')' || /^["“”]/.test(written) ? written : beforeGroupEnd(written);
    pattern.lastIndex -= written.length - value.length;
    tokens.push({
      start: index,
      end: pattern.lastIndex,
      negated: minus === '-',
      key: key?.toLowerCase(),
      value,
    });
  }
  return tokens;
}

/** A parenthesis that the term itself opened is a part of it, as in `strcpy()`. */
function beforeGroupEnd(written: string): string {
  let depth = 0;
  for (const { 0: sign, index } of written.matchAll(/[()]/g)) {
    depth += sign === '(' ? 1 : -1;
    if (depth < 0) {
      return written.slice(0, index);
    }
  }
  return written;
}

export function isSign(token: QueryToken | undefined, ...signs: string[]): boolean {
  return token !== undefined && token.key === undefined && signs.includes(token.value);
}
