import type { Scoring } from '../models';
import type { CveRecord } from '../records';
import {
  CVE_FIGURES,
  CVE_VALUES,
  cveTexts,
  findingFigures,
  findingIds,
  type FindingSubject,
  findingTexts,
  findingValues,
} from './facts';
import type { Bound, Condition, FindingValueKey, Query, RangeKey } from './query';
import { wordsOf } from './words';

interface Subject<ValueKey> {
  readonly ids: () => readonly string[];
  readonly texts: () => readonly string[];
  readonly figures: (key: RangeKey) => readonly (Bound['value'] | null)[];
  readonly values: (key: ValueKey) => readonly string[];
}

export function matchesCve(query: Query, record: CveRecord, scoring: Scoring): boolean {
  return matches(query, {
    ids: () => [record.identifier],
    texts: () => cveTexts(record),
    figures: (key) => [CVE_FIGURES[key](record, scoring)],
    values: (key) => CVE_VALUES[key](record, scoring),
  });
}

export function matchesFinding(
  query: Query<FindingValueKey>,
  subject: FindingSubject,
  scoring: Scoring,
): boolean {
  return matches(query, {
    ids: () => findingIds(subject),
    texts: () => findingTexts(subject),
    figures: (key) => findingFigures(subject, key, scoring),
    values: (key) => findingValues(subject, key, scoring),
  });
}

function matches<ValueKey>(query: Query<ValueKey>, subject: Subject<ValueKey>): boolean {
  let joined: string | undefined;
  // A space on both sides of each word, and a line for each field, make matching a substring search.
  const text = (): string =>
    (joined ??= subject
      .texts()
      .map((field) => ` ${wordsOf(field).join(' ')} `)
      .join('\n'));

  const holds = (condition: Condition<ValueKey>): boolean => {
    switch (condition.kind) {
      case 'words':
        return (
          subject.ids().some((id) => condition.id !== undefined && id.startsWith(condition.id)) ||
          condition.words.every((word) => text().includes(` ${word}`))
        );
      case 'phrase':
        return text().includes(` ${condition.words.join(' ')} `);
      case 'range':
        return subject
          .figures(condition.key)
          .some((figure) => figure !== null && condition.bounds.every((bound) => meets(figure, bound)));
      case 'value':
        return subject.values(condition.key).includes(condition.value);
    }
  };
  return query.every((term) => holds(term) !== term.negated);
}

function meets(figure: Bound['value'], { operator, value }: Bound): boolean {
  return operator.includes(figure < value ? '<' : figure > value ? '>' : '=');
}
