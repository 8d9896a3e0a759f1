import { type Answer, isLoading } from '../model/answer';
import { decidingIds, isCounted, type LocatedFinding, type RatedFinding } from '../model/findings';
import type { FindingsList } from '../model/findingsList';
import type { Scoring } from '../model/models';
import { verdictProblems } from '../cve/lookUp/sourceProblems';
import { oldestDay, toDay } from '../base/time';
import { findingAssessor, mostUrgentFirst } from '../model/verdict';
import { isAnswerPending } from './answers';

export type RatedList = Omit<FindingsList, 'coverage'>;

/** Gives each finding its verdict by what is known so far, and sorts them worst first. */
export function rateFindings(
  findings: readonly LocatedFinding[],
  answerFor: (id: string) => Answer | undefined,
  scoring: Scoring,
): RatedList {
  const assess = findingAssessor(answerFor, scoring);
  const rated = findings
    .map((finding): RatedFinding => ({ ...finding, assessment: assess(finding) }))
    .sort(mostUrgentFirst);
  const needed = [...new Set(findings.filter(isCounted).flatMap(decidingIds))].map(answerFor);
  const answers = needed.filter((answer) => answer !== undefined);
  const records = answers.flatMap((answer) => [...answer.records, ...(answer.replacements ?? [])]);
  return {
    findings: rated,
    problems: verdictProblems(answers, scoring).filter((problem) => !isLoading(problem)),
    asOf: oldestDay(records.map(({ asOf }) => toDay(asOf))),
    loading: needed.some(isAnswerPending),
  };
}
