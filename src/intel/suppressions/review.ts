import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Answer } from '../../core/answer';
import { type Problem, isFailure } from '../../core/problems';
import { isCveId } from '../../core/ids';
import { distinctBy } from '../../core/lists';
import type { Scoring } from '../../core/models';
import type { CveRecord } from '../../core/records';
import { verdictProblems } from '../../core/sourceProblems';
import { type ReviewedSuppression, SUPPRESSION_STATUSES } from '../../core/suppressions';
import { dayOf, toDay } from '../../core/time';
import { assess, assessAnswer, worstFirst, worstOf } from '../../core/verdict';
import type { Engine } from '../engine';
import type { DatedEntry, LoadedFile } from './load';
import { ScoresThen } from './scoresThen';
import { isInForce, judge } from './status';

/** How many entries are judged before the thread is given back. */
const SLICE = 500;

/** A reviewed entry, with what it takes to hold it against findings. */
export interface Reviewed extends ReviewedSuppression {
  readonly entry: DatedEntry;
}

export interface Review {
  /** Worst first. */
  readonly entries: readonly Reviewed[];
  /** An error among them means that the review is incomplete. */
  readonly problems: readonly Problem[];
  /** The day of the oldest data that an entry in force was judged by. */
  readonly asOf: string | undefined;
}

/** An entry that names its CVE needs no other id resolved. */
function idsToAsk({ id, aliases }: DatedEntry): string[] {
  // A distribution names its record after the CVE, as in `DEBIAN-CVE-2024-6387`.
  const ids = [id, ...aliases].map((each) => /^[A-Z]+-(CVE-\d{4}-\d{4,19})$/.exec(each)?.[1] ?? each);
  return ids.some(isCveId) ? ids.filter((each) => isCveId(each) || each.startsWith('MAL-')) : ids;
}

function recordsOf(answers: readonly Answer[]): CveRecord[] {
  return distinctBy(
    answers.flatMap(({ records }) => records),
    ({ identifier }) => identifier,
  );
}

/** Judges ignore files by what an engine knows. */
export class Reviewer {
  private readonly scoresThen: ScoresThen;

  constructor(readonly engine: Engine) {
    this.scoresThen = new ScoresThen(engine);
  }

  async review(files: readonly LoadedFile[], scoring: Scoring): Promise<Review> {
    const today = dayOf(Date.now());
    const all = files.flatMap(({ entries }) => entries);
    const inForce = all.filter((entry) => isInForce(entry, today));
    const known = await this.engine.lookUp(all.flatMap(idsToAsk));
    const answersOf = (entry: DatedEntry): Answer[] => idsToAsk(entry).flatMap((id) => known.get(id) ?? []);

    const scores = await this.scoresThen.ask(
      inForce.flatMap((entry) =>
        recordsOf(answersOf(entry)).flatMap((record) => {
          const [{ verdict, score }, { day }] = [assess(record, scoring), entry.dating];
          return verdict === 'likely' && score && day ? { cve: record.identifier, day, now: score } : [];
        }),
      ),
    );

    const entries: Reviewed[] = [];
    for (const entry of all) {
      const { id, occurrence, file, line, column, span, reason, scope, expires, dating, changes } = entry;
      const answers = answersOf(entry);
      const facts = {
        records: recordsOf(answers),
        assessment: worstOf(answers.map((answer) => assessAnswer(answer, scoring))),
        aliasesMissing: answers.some(({ problems }) =>
          problems.some((problem) => problem.source === 'osv' && isFailure(problem)),
        ),
        scoreThen: (cve: string) => (dating.day ? scores.on(cve, dating.day) : null),
      };
      entries.push({
        ...{ id, occurrence, file, line, column, reason, scope, expires, dating, changes, entry },
        ...judge(entry, facts, scoring, today),
        cves: facts.records.map(({ identifier }) => identifier),
        length: span.end - span.start,
        suppressed_at: dating.day,
        verdict: facts.assessment.verdict,
        assessment: facts.assessment,
      });
      if (entries.length % SLICE === 0) {
        await nextTurn();
      }
    }
    const needed = inForce.flatMap(answersOf);
    const [asOf] = recordsOf(needed)
      .flatMap((record) => toDay(record.cve_lens?.as_of) ?? [])
      .sort();
    return {
      entries: entries.sort(worstEntryFirst),
      asOf,
      problems: [
        ...files.flatMap(({ problems }) => problems),
        ...verdictProblems(needed, scoring).map((problem): Problem =>
          isFailure(problem) ? { ...problem, severity: 'error' } : problem,
        ),
        ...[...scores.problems].map((problem) =>
          failure(`Past scores could not be had, so a rise may be missed. ${problem}`),
        ),
      ],
    };
  }
}

function worstEntryFirst(a: Reviewed, b: Reviewed): number {
  return (
    Number(b.needsAttention) - Number(a.needsAttention) ||
    SUPPRESSION_STATUSES.indexOf(a.status) - SUPPRESSION_STATUSES.indexOf(b.status) ||
    worstFirst(a.assessment, b.assessment)
  );
}

function failure(message: string): Problem {
  return { message, code: 'untyped', severity: 'error' };
}
