import type { Answer } from '../../core/answer';
import { decidingIds, type RatedFinding } from '../../core/findings';
import type { Scoring } from '../../core/models';
import { matchesFinding } from '../../core/query/match';
import type { FindingValueKey, Query } from '../../core/query/query';

export function filterFindings(
  findings: readonly RatedFinding[],
  query: Query<FindingValueKey>,
  answerFor: (id: string) => Answer | undefined,
  scoring: Scoring,
): RatedFinding[] {
  return findings.filter((finding) => {
    const answers = decidingIds(finding).flatMap((id) => answerFor(id) ?? []);
    const records = answers.flatMap((answer) => [...answer.records, ...(answer.replacements ?? [])]);
    return matchesFinding(query, { ...finding, records }, scoring);
  });
}
