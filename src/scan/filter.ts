import type { Answer } from '../model/answer';
import { decidingIds, isCounted, type RatedFinding } from '../model/findings';
import { indexBy } from '../base/lists';
import type { Scoring } from '../model/models';
import type { Problem } from '../model/problems';
import type { FindingSubject } from '../query/facts';
import { matchesFinding, undecidedKey } from '../query/match';
import type { FindingValueKey, Query } from '../query/query';

type AnswerFor = (id: string) => Answer | undefined;

function toQuerySubject(finding: RatedFinding, answerFor: AnswerFor): FindingSubject {
  const answers = decidingIds(finding).flatMap((id) => answerFor(id) ?? []);
  const records = answers.flatMap((answer) => [...answer.records, ...(answer.replacements ?? [])]);
  return { ...finding, records };
}

export function filterFindings(
  findings: readonly RatedFinding[],
  query: Query<FindingValueKey>,
  answerFor: AnswerFor,
  scoring: Scoring,
): RatedFinding[] {
  return findings.filter((finding) => matchesFinding(query, toQuerySubject(finding, answerFor), scoring));
}

/** Says how many findings a query leaves out only because something about them is unknown. */
export function undecidedNotes(
  findings: readonly RatedFinding[],
  query: Query<FindingValueKey>,
  answerFor: AnswerFor,
  scoring: Scoring,
): Problem[] {
  const byKey = indexBy(findings.filter(isCounted), (finding) => {
    const key = undecidedKey(query, toQuerySubject(finding, answerFor), scoring);
    return key === undefined ? [] : [key];
  });
  return [...byKey].map(([key, { length }]) => ({
    code: 'query-undecided',
    severity: 'note',
    key,
    amount: length,
  }));
}
