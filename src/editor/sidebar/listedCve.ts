import type { Answer } from '../../core/answer';
import { compareIds } from '../../core/ids';
import type { Scoring } from '../../core/models';
import type { CveRecord } from '../../core/records';
import { assess, assessListed, type Assessment, worstFirst } from '../../core/verdict';

/** All that a row needs of a CVE. Whole records would fill the memory. */
export interface ListedCve {
  readonly id: string;
  readonly assessment: Assessment;
}

export function listRecord(record: CveRecord, scoring: Scoring): ListedCve {
  return { id: record.identifier, assessment: assess(record, scoring) };
}

export function listAnswer(answer: Answer, scoring: Scoring): ListedCve {
  return { id: answer.id, assessment: assessListed(answer, scoring) };
}

export function worstCveFirst(a: ListedCve, b: ListedCve): number {
  return worstFirst(a.assessment, b.assessment) || compareIds(a.id, b.id);
}
