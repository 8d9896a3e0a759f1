import type { Answer } from '../model/answer';
import { decidingIds, isCounted, type RatedFinding } from '../model/findings';
import { indexBy } from '../base/lists';
import type { Scoring } from '../model/models';
import type { Problem } from '../model/problems';
import type { FindingSubject } from '../query/facts';
import { matchesFinding, undecidedKey } from '../query/match';
import { type FindingValueKey, listConditions, type Query } from '../query/query';
import { memoize } from 'es-toolkit';
import { EMPTY_INVENTORY, findProject, type Inventory } from '../model/inventory';
import { LensError } from '../base/errors';
import { truncate } from '../model/wording';
import { ECOSYSTEM_NAMES } from '../ecosystems';
import { productNameKey } from '../query/words';

/** What a query reads beside the findings. */
export interface QueryFacts {
  readonly answerFor: (id: string) => Answer | undefined;
  readonly scoring: Scoring;
  readonly inventory?: Inventory;
}

function subjectMaker({
  answerFor,
  inventory = EMPTY_INVENTORY,
}: QueryFacts): (finding: RatedFinding) => FindingSubject {
  const listAncestors = memoize(
    ({ file, packageName, version }: RatedFinding) => {
      const graph = findProject(inventory, file ?? '')?.graph;
      return [...(graph?.ancestorsOf(graph.find(packageName ?? '', version)) ?? [])].map(({ name }) => name);
    },
    { getCacheKey: ({ file, packageName, version }) => [file, packageName, version].join('\n') },
  );
  return (finding) => {
    const answers = decidingIds(finding).flatMap((id) => answerFor(id) ?? []);
    const records = answers.flatMap((answer) => [...answer.records, ...(answer.replacements ?? [])]);
    return { ...finding, records, listAncestors: () => listAncestors(finding) };
  };
}

/** Fails with a `LensError` for a name such as `cargo`, which no finding has. */
export function requireKnownEcosystems(query: Query<FindingValueKey>): void {
  const known = ECOSYSTEM_NAMES.map(productNameKey);
  for (const term of listConditions(query)) {
    if (term.kind === 'value' && term.key === 'ecosystem' && !known.includes(term.value)) {
      const message = `Unknown ecosystem "${truncate(term.value, 40)}". Expected one of ${ECOSYSTEM_NAMES.join(', ')}.`;
      throw new LensError('bad-input', message);
    }
  }
}

export function filterFindings(
  findings: readonly RatedFinding[],
  query: Query<FindingValueKey>,
  facts: QueryFacts,
): RatedFinding[] {
  const toSubject = subjectMaker(facts);
  return findings.filter((finding) => matchesFinding(query, toSubject(finding), facts.scoring));
}

/** Says how many findings a query leaves out only because something about them is unknown. */
export function undecidedNotes(
  findings: readonly RatedFinding[],
  query: Query<FindingValueKey>,
  facts: QueryFacts,
): Problem[] {
  const toSubject = subjectMaker(facts);
  const byKey = indexBy(findings.filter(isCounted), (finding) => {
    const key = undecidedKey(query, toSubject(finding), facts.scoring);
    return key === undefined ? [] : [key];
  });
  return [...byKey].map(([key, { length }]) => ({
    code: 'query-undecided',
    severity: 'note',
    key,
    amount: length,
  }));
}
