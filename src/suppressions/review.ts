import { setImmediate as nextTurn } from 'node:timers/promises';
import { uniqBy } from 'es-toolkit';
import type { Answer } from '../model/answer';
import { type Problem, isFailure } from '../model/problems';
import { cvesAmong, isCveId } from '../model/ids';
import type { Scoring } from '../model/models';
import type { CveRecord } from '../model/records';
import { verdictProblems } from '../cve/lookUp/sourceProblems';
import { SUPPRESSION_STATUSES } from '../model/suppressions';
import { formatDay, toDay } from '../base/time';
import {
  assess,
  assessAnswer,
  isExploited,
  replacementIds,
  worstFirst,
  worstAssessment,
} from '../model/verdict';
import type { LoadedFile } from './load';
import type { DatedEntry, Review, Reviewed } from './reviewed';
import { findObjection, withObjection } from './objections';
import { type PastScoreSource, ScoresThen } from './scoresThen';
import { isActive, entryStatus } from './status';

export type { Review, Reviewed } from './reviewed';

/** How many entries are reviewed before the event loop gets a turn. */
const SLICE = 500;

export interface ReviewSource extends PastScoreSource {
  lookUp(ids: Iterable<string>): Promise<Map<string, Answer>>;
}

/** An entry that names its CVE needs no other id resolved. */
function idsToAsk({ id, aliases }: DatedEntry): string[] {
  const ids = [id, ...aliases].map((each) => cvesAmong([each])[0] ?? each);
  return ids.some(isCveId) ? ids.filter((each) => isCveId(each) || each.startsWith('MAL-')) : ids;
}

function answerRecords(answers: readonly Answer[]): CveRecord[] {
  return uniqBy(
    answers.flatMap(({ records }) => records),
    (each) => each.id,
  );
}

/** The records that decide a status: a rejected CVE is rated by its replacements. */
function decidingRecords(answers: readonly Answer[]): CveRecord[] {
  const records = answers.flatMap(({ records: own, replacements = [] }) =>
    [...own, ...replacements].filter((record) => !isReplaced(record, replacements)),
  );
  return uniqBy(records, (each) => each.id);
}

function isReplaced(record: CveRecord, replacements: readonly CveRecord[]): boolean {
  const isKnown = (id: string): boolean => replacements.some((each) => each.id === id);
  return !isExploited(record) && replacementIds(record).some(isKnown);
}

/** Gives each entry of the ignore files its status. */
export class Reviewer {
  private readonly scoresThen: ScoresThen;

  constructor(readonly source: ReviewSource) {
    this.scoresThen = new ScoresThen(source);
  }

  async review(files: readonly LoadedFile[], scoring: Scoring): Promise<Review> {
    const today = formatDay(Date.now());
    const all = files.flatMap(({ entries }) => entries);
    const active = all.filter((entry) => isActive(entry, today));
    const known = await this.source.lookUp(all.flatMap(idsToAsk));
    const answersOf = (entry: DatedEntry): Answer[] => idsToAsk(entry).flatMap((id) => known.get(id) ?? []);

    const scores = await this.scoresThen.fetch(
      active.flatMap((entry) =>
        decidingRecords(answersOf(entry)).flatMap((record) => {
          const [{ verdict, score }, { day }] = [assess(record, scoring), entry.dating];
          return verdict === 'likely' && score && day ? { cve: record.id, day, now: score } : [];
        }),
      ),
    );

    const entries: Reviewed[] = [];
    for (const entry of all) {
      const { id, occurrence, file, line, column, span, reason, scope, expires, dating, changes } = entry;
      const answers = answersOf(entry);
      const facts = {
        records: decidingRecords(answers),
        replaced: answerRecords(answers).find((record) =>
          answers.some(({ replacements = [] }) => isReplaced(record, replacements)),
        )?.id,
        assessment: worstAssessment(answers.map((answer) => assessAnswer(answer, scoring))),
        aliasesMissing: answers.some(({ problems }) =>
          problems.some((problem) => problem.source === 'osv' && isFailure(problem)),
        ),
        scoreThen: (cve: string) => (dating.day ? scores.on(cve, dating.day) : null),
      };
      const reviewed = {
        ...{ id, occurrence, file, line, column, reason, scope, expires, dating, changes, entry },
        ...entryStatus(entry, facts, scoring, today),
        cves: answerRecords(answers).map((each) => each.id),
        length: span.end - span.start,
        suppressed_at: dating.day,
        verdict: facts.assessment.verdict,
        assessment: facts.assessment,
      };
      entries.push(withObjection(reviewed, findObjection(entry, undefined, today), today));
      if (entries.length % SLICE === 0) {
        await nextTurn();
      }
    }
    const needed = active.flatMap(answersOf);
    const [asOf] = answerRecords(needed)
      .flatMap((record) => toDay(record.asOf) ?? [])
      .sort();
    const likely = new Set(entries.filter(({ status }) => status === 'likely').map(({ entry }) => entry));
    return {
      entries: entries.sort(worstEntryFirst),
      asOf,
      problems: [
        ...files.flatMap((file) => [...file.problems, ...undatedProblems(file, likely, today)]),
        ...verdictProblems(needed, scoring).map((problem): Problem =>
          isFailure(problem) ? { ...problem, severity: 'error' } : problem,
        ),
        ...[...scores.problems].map((cause): Problem => ({
          code: 'past-scores-unavailable',
          severity: 'error',
          cause,
        })),
      ],
    };
  }
}

function worstEntryFirst(a: Reviewed, b: Reviewed): number {
  return (
    Number(b.needsReview) - Number(a.needsReview) ||
    SUPPRESSION_STATUSES.indexOf(a.status) - SUPPRESSION_STATUSES.indexOf(b.status) ||
    worstFirst(a.assessment, b.assessment)
  );
}

/**
 * An entry that is Likely now fails if its score has risen since its date, so a missing date is an error.
 * For the others, an incomplete clone fails only the review itself.
 */
function undatedProblems(
  { entries, gitFailure: cause }: LoadedFile,
  likely: ReadonlySet<DatedEntry>,
  today: string,
): Problem[] {
  return (['shallow', 'partial', 'git-failed'] as const).flatMap((why): Problem | [] => {
    const undated = entries.filter(
      (entry) =>
        isActive(entry, today) && entry.dating.by === (why === 'git-failed' && cause ? 'no-git' : why),
    );
    const unchecked = undated.filter((entry) => likely.has(entry));
    const first = unchecked[0] ?? undated[0];
    if (!first) {
      return [];
    }
    return {
      code: 'undated-entries',
      severity: unchecked.length > 0 ? 'error' : why === 'git-failed' ? 'note' : 'warning',
      file: first.file,
      // Only a problem that the user should fix is marked in the file.
      line: why !== 'git-failed' || unchecked.length > 0 ? first.line : undefined,
      entries: undated.length,
      likely: unchecked.length,
      why,
      cause,
    };
  });
}
