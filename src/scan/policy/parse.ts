import { closest } from 'fastest-levenshtein';
import { parse } from 'jsonc-parser';
import * as v from 'valibot';
import { isKind, LensError } from '../../base/errors';
import { oneLine } from '../../base/escape';
import { lineFinder } from '../../base/span';
import type { Policy } from '../../model/policy';
import { truncate } from '../../model/wording';
import { parseFindingQuery } from '../../query/parse';
import { parseJson } from '../../syntax/json';
import { membersAt, nodeAt, type SyntaxNode } from '../../syntax/tree';
import { requireKnownEcosystems } from '../filter';
import { POLICY_SCHEMA, SUPPRESSION_RULES_SCHEMA } from './schema';

type Refuse = (offset: number, message: string) => never;

/** Throws a `LensError` that has the line. */
export function parsePolicy(text: string): Policy {
  const root = parseJson(text);
  const refuse: Refuse = (offset, message) => {
    const line = lineFinder(text)(offset);
    throw new LensError('bad-input', `Line ${line}: ${message}`, { line });
  };
  checkMembers(root, 'The policy', Object.keys(POLICY_SCHEMA.entries), refuse);
  checkMembers(
    nodeAt(root, 'suppressions'),
    '"suppressions"',
    Object.keys(SUPPRESSION_RULES_SCHEMA.entries),
    refuse,
  );

  const result = v.safeParse(POLICY_SCHEMA, parse(text), { abortEarly: true });
  if (!result.success) {
    const [{ path = [], message }] = result.issues;
    const keys = path.map(({ key }) => key).filter((key) => typeof key === 'string');
    return refuse(nodeAt(root, ...keys)?.start ?? 0, `"${keys.join('.')}" must be ${message}.`);
  }
  try {
    requireKnownEcosystems(parseFindingQuery(result.output.query ?? ''));
  } catch (error) {
    if (!isKind(error, 'bad-input', 'limit')) {
      throw error;
    }
    refuse(nodeAt(root, 'query')?.start ?? 0, `"query" is not valid. ${error.message}`);
  }
  return result.output;
}

/** A member that is misspelled or repeated would drop a rule without a word. */
function checkMembers(node: SyntaxNode | undefined, title: string, known: string[], refuse: Refuse): void {
  if (node && node.kind !== 'table') {
    refuse(node.start, `${title} must be an object.`);
  }
  const seen = new Set<string>();
  for (const { key, keySpan } of membersAt(node)) {
    const shown = truncate(oneLine(key), 40);
    if (!known.includes(key)) {
      const meant = Object.hasOwn(SUPPRESSION_RULES_SCHEMA.entries, key)
        ? `suppressions": { "${key}": … }`
        : `${closest(shown, known)}"`;
      refuse(keySpan.start, `"${shown}" is not a known member. Did you mean "${meant}?`);
    }
    if (seen.has(key)) {
      refuse(keySpan.start, `"${key}" is given twice.`);
    }
    seen.add(key);
  }
}
