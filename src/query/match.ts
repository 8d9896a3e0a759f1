import type { Scoring } from '../model/models';
import type { CveRecord } from '../model/records';
import {
  CVE_RANGE_VALUES,
  CVE_VALUES,
  cveTexts,
  findingRangeValues,
  subjectIds,
  type FindingSubject,
  findingTexts,
  findingValues,
} from './facts';
import type { Bound, FindingValueKey, Query, RangeKey, Term } from './query';
import { splitWords } from './words';

/** A report may not tell these. For the other keys, no value means none. */
const OFTEN_UNKNOWN: readonly FindingValueKey[] = ['dev', 'direct', 'severity', 'usage'];

interface Subject<ValueKey> {
  readonly ids: () => readonly string[];
  readonly texts: () => readonly string[];
  readonly rangeValues: (key: RangeKey) => readonly (Bound['value'] | null)[];
  readonly values: (key: ValueKey) => readonly string[];
}

export function matchesCve(query: Query, record: CveRecord, scoring: Scoring): boolean {
  return matches(query, {
    ids: () => [record.id],
    texts: () => cveTexts(record),
    rangeValues: (key) => [CVE_RANGE_VALUES[key](record, scoring)],
    values: (key) => CVE_VALUES[key](record, scoring),
  });
}

export function matchesFinding(
  query: Query<FindingValueKey>,
  subject: FindingSubject,
  scoring: Scoring,
): boolean {
  return matches(query, {
    ids: () => subjectIds(subject),
    texts: () => findingTexts(subject),
    rangeValues: (key) => findingRangeValues(subject, key, scoring),
    values: (key) => findingValues(subject, key, scoring),
  });
}

/** The first key that a finding has no value for, if only such keys keep it from matching. */
export function undecidedKey(
  query: Query<FindingValueKey>,
  subject: FindingSubject,
  scoring: Scoring,
): string | undefined {
  const lacksValue = (term: Term<FindingValueKey>): boolean =>
    !term.negated &&
    (term.kind === 'range'
      ? findingRangeValues(subject, term.key, scoring).every((value) => value === null)
      : term.kind === 'value' &&
        OFTEN_UNKNOWN.includes(term.key) &&
        findingValues(subject, term.key, scoring).length === 0);
  /** The keys without a value that these terms need. Undefined if something that is known rules them out. */
  const neededKeys = (terms: Query<FindingValueKey>): string[] | undefined => {
    const needs = terms.map((term) => {
      if (matchesFinding([term], subject, scoring)) {
        return [];
      }
      if (term.kind === 'choice') {
        return term.negated ? undefined : term.options.map(neededKeys).find(Boolean);
      }
      return 'key' in term && lacksValue(term) ? [term.key] : undefined;
    });
    return needs.every((keys) => keys !== undefined) ? needs.flat() : undefined;
  };
  return neededKeys(query)?.[0];
}

function matches<ValueKey>(query: Query<ValueKey>, subject: Subject<ValueKey>): boolean {
  let joined: string | undefined;
  // A space on both sides of each word, and a line for each field, make matching a substring search.
  const text = (): string =>
    (joined ??= subject
      .texts()
      .map((field) => ` ${splitWords(field).join(' ')} `)
      .join('\n'));

  const holds = (condition: Term<ValueKey>): boolean => {
    switch (condition.kind) {
      case 'choice':
        return condition.options.some(allHold);
      case 'words':
        return (
          subject.ids().some((id) => condition.id !== undefined && id.startsWith(condition.id)) ||
          condition.words.every((word) => text().includes(` ${word}`))
        );
      case 'phrase':
        return text().includes(` ${condition.words.join(' ')} `);
      case 'range':
        return subject
          .rangeValues(condition.key)
          .some((actual) => actual !== null && condition.bounds.every((bound) => meets(actual, bound)));
      case 'value':
        return subject.values(condition.key).includes(condition.value);
    }
  };
  const allHold = (terms: Query<ValueKey>): boolean => terms.every((term) => holds(term) !== term.negated);
  return allHold(query);
}

function meets(actual: Bound['value'], { operator, value }: Bound): boolean {
  return operator.includes(actual < value ? '<' : actual > value ? '>' : '=');
}
