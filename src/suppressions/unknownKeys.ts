import { closest, distance } from 'fastest-levenshtein';
import { membersAt, type SyntaxNode } from '../syntax/tree';
import type { UnknownKey } from './format';

const MAX_KEY_LENGTH = 60;
const MAX_TYPING_ERRORS = 2;
const EXPIRY_WORD = /^(e[xp]{1,3}t?|xep|\d{4}-\d\d-\d\d)\b|expir|until|untl|till\b|valid_?(to|thr)|deadline/i;

/**
 * The keys of an entry that its format doesn't have. Teams add their own, such as `owner`, so a key is a
 * mistake only if it is close to a real one, or reads like an expiry.
 */
export function findUnknownKeys(keys: readonly string[], known: readonly string[]): UnknownKey[] {
  return keys
    .filter((key) => !known.includes(key))
    .map((whole) => {
      const key = whole.slice(0, MAX_KEY_LENGTH);
      const nearest = known.length > 0 ? closest(key.toLowerCase(), known) : '';
      const allowed = Math.min(MAX_TYPING_ERRORS, Math.floor(nearest.length / 3));
      const isClose = distance(key.toLowerCase(), nearest.toLowerCase()) <= allowed;
      const isExpiry = EXPIRY_WORD.test(key);
      const meant = isClose ? nearest : isExpiry ? known.find((each) => EXPIRY_WORD.test(each)) : undefined;
      return { key, meant, isMistake: isClose || isExpiry };
    });
}

export function unknownMembers(table: SyntaxNode | undefined, known: readonly string[]): UnknownKey[] {
  return findUnknownKeys(
    membersAt(table).map(({ key }) => key),
    known,
  );
}
