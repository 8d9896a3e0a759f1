import type { Answer } from '../../model/answer';
import { compareIds } from '../../model/ids';
import type { Scoring } from '../../model/models';
import type { CveRecord } from '../../model/records';
import { assess, assessListed, type Assessment, worstFirst } from '../../model/verdict';

/** All that a row needs of a CVE. Whole records would fill the memory. */
export interface ListedCve {
  readonly id: string;
  readonly assessment: Assessment;
}

export function listRecord(record: CveRecord, scoring: Scoring): ListedCve {
  return { id: record.id, assessment: assess(record, scoring) };
}

export function listAnswer(answer: Answer, scoring: Scoring): ListedCve {
  return { id: answer.id, assessment: assessListed(answer, scoring) };
}

export function worstCveFirst(a: ListedCve, b: ListedCve): number {
  return worstFirst(a.assessment, b.assessment) || compareIds(a.id, b.id);
}
