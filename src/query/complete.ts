import type { Keys } from './keys';
import { isSign, tokenize } from './tokens';

export interface Completion {
  /** The term, such as `verdict:` or `verdict:likely`. */
  readonly label: string;
  readonly description: string;
  /** The whole query once it is chosen. */
  readonly query: string;
}

/**
 * The ways to finish the term at the end of `text`: every key after a space, the keys that start
 * with a word, or the values of a key.
 */
export function completeQuery(text: string, keys: Keys<string>): Completion[] {
  const last = tokenize(text).at(-1);
  const token = last?.end === text.length && !isSign(last, '(') ? last : undefined;
  const before = token ? text.slice(0, token.start + Number(token.negated)) : text;
  const typed = token?.value.toLowerCase() ?? '';
  if (token?.key === undefined) {
    return [...keys]
      .filter(([name, { key }]) => name.startsWith(typed) && (name === key || !key.startsWith(typed)))
      .map(([name, { description }]) => ({ label: `${name}:`, description, query: `${before}${name}:` }));
  }
  const { key } = token;
  const { suggestions = [], description = '' } = keys.get(key) ?? {};
  return suggestions
    .filter((value) => value.startsWith(typed) && value !== typed)
    .map((value) => ({ label: `${key}:${value}`, description, query: `${before}${key}:${value} ` }));
}
