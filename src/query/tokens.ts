import type { Span } from '../base/span';

/** One term as it is typed, whether or not it is valid. */
export interface QueryToken extends Span {
  readonly negated: boolean;
  /** In lower case. */
  readonly key: string | undefined;
  /** With its quotes or brackets. */
  readonly value: string;
}

// The colons of `std::vector`, `https://` and `C:\` make no key. Chat programs curl quotes.
const TOKEN =
  /(?=\S)(-?)(?:([a-z]\w*(?:-[a-z]\w*)*):(?!:|\/\/|\\)(["“”][^"“”]*["“”]?|\[[^\]]*\]?\S*|\S*)|(["“”][^"“”]*["“”]?|\S*))/gi;

export function tokenize(text: string): QueryToken[] {
  return [...text.matchAll(TOKEN)].map(({ 0: whole, 1: minus, 2: key, 3: value, 4: free, index }) => ({
    start: index,
    end: index + whole.length,
    negated: minus === '-',
    key: key?.toLowerCase(),
    value: value ?? free ?? '',
  }));
}
