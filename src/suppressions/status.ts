import { modelName, type ModelScore, modelScore, type Scoring } from '../model/models';
import type { CveRecord } from '../model/records';
import { type Evidence, SUPPRESSION_STATUSES, type SuppressionStatus } from '../model/suppressions';
import { toDay } from '../base/time';
import { assess, type Assessment, recordState, worstFirst } from '../model/verdict';
import {
  describeStoredData,
  formatPercent,
  formatScore,
  verdictCaveats,
  verdictText,
} from '../model/wording';
import type { DatedEntry } from './reviewed';

export interface EntryStatus {
  readonly status: SuppressionStatus;
  readonly needsReview: boolean;
  readonly message: string;
  readonly evidence: Evidence | null;
}

/** Everything that decides an entry's status. */
export interface ReviewFacts {
  readonly records: readonly CveRecord[];
  /** The entry's rejected CVE, if its replacement is among `records`. */
  readonly replaced: string | undefined;
  /** The worst verdict among its ids. */
  readonly assessment: Assessment;
  /** Whether OSV was unavailable, so that its CVEs are unknown. */
  readonly aliasesMissing: boolean;
  /** The score of a Likely CVE on the entry's date. */
  readonly scoreThen: (cve: string) => ModelScore | null;
}

interface Outcome {
  readonly status: SuppressionStatus;
  /** Follows "Ignored on 2018-05-10; ". */
  readonly words: string;
  readonly evidence: Evidence | null;
}

/** Whether it suppresses anything now, and so needs the feeds. */
export function isActive({ fixed, expires }: DatedEntry, today: string): boolean {
  return !fixed && !(expires !== null && expires <= today);
}

export function entryStatus(
  entry: DatedEntry,
  facts: ReviewFacts,
  scoring: Scoring,
  today: string,
): EntryStatus {
  const { day, by } = entry.dating;
  const outcomes = facts.records
    .map((record) => recordOutcome(record, day, facts, scoring))
    .sort(worstOutcomeFirst);
  const isMalicious =
    facts.assessment.verdict === 'exploited' && !outcomes[0]?.status.startsWith('exploited');
  const { status, words, evidence }: Outcome = isMalicious
    ? { status: 'exploited', words: 'it is a malicious package', evidence: null }
    : (outcomes[0] ?? { status: 'not-checked', words: `not checked: ${whyNoCve(facts)}`, evidence: null });

  if (!isActive(entry, today)) {
    return entry.fixed
      ? { status: 'ok', needsReview: false, message: 'Recorded as fixed', evidence }
      : {
          status: 'expired',
          needsReview: false,
          message: `Expired on ${entry.expires ?? ''}; it suppresses nothing now`,
          evidence,
        };
  }
  const opening = day
    ? `${by === 'review' ? 'Reviewed' : 'Ignored'} on ${day}`
    : 'Ignored on an unknown date';
  const why = facts.replaced ? `; ${facts.replaced} was rejected and replaced` : '';
  const alias = evidence && evidence.cve !== entry.id ? ` (${evidence.cve}${why})` : '';
  return {
    status,
    needsReview: status === 'exploited-since' || status === 'rising' || (status === 'exploited' && !day),
    message: `${opening}; ${words}${alias}`,
    evidence,
  };
}

function whyNoCve({ aliasesMissing }: ReviewFacts): string {
  return aliasesMissing ? 'OSV is unavailable, so its CVE is unknown' : 'no CVE is known for this id';
}

function worstOutcomeFirst(a: Outcome, b: Outcome): number {
  const byStatus = SUPPRESSION_STATUSES.indexOf(a.status) - SUPPRESSION_STATUSES.indexOf(b.status);
  return byStatus || (a.evidence && b.evidence ? worstFirst(a.evidence.now, b.evidence.now) : 0);
}

function recordOutcome(record: CveRecord, day: string | null, facts: ReviewFacts, scoring: Scoring): Outcome {
  const now = assess(record, scoring);
  const listed = toDay(record.knownExploitedAt);
  const scoreThen = now.verdict === 'likely' ? facts.scoreThen(record.id) : null;
  const outcome = (status: SuppressionStatus, words: string): Outcome => ({
    status,
    words,
    evidence: { cve: record.id, now, listed, scoreThen },
  });

  if (now.verdict === 'exploited') {
    if (!listed) {
      return outcome('exploited', 'exploitation has been reported');
    }
    return day && listed <= day
      ? outcome('exploited', `already known exploited by then, since ${listed}`)
      : outcome(day ? 'exploited-since' : 'exploited', `known exploited since ${listed}`);
  }
  if (now.verdict === 'likely' && now.score) {
    const caveat = verdictCaveats([now])
      .map((text) => `; ${text}`)
      .join('');
    const noPast = day && !scoreThen ? '; its score then is unknown' : '';
    if (scoreThen && scoreThen.score < scoring.likelyThreshold) {
      return outcome('rising', `now Likely: ${rise(scoreThen, now.score)}${caveat}`);
    }
    return outcome(
      'likely',
      `Likely ${scoreThen ? 'then and ' : ''}now, at ${formatScore(now.score)}${noPast}${caveat}`,
    );
  }
  const unchecked = whyUnchecked(record, now, scoring);
  return unchecked
    ? outcome('not-checked', `not checked: ${unchecked}`)
    : outcome('ok', `not known to be exploited (${[verdictText(now), formatScore(now.score)].join(', ')})`);
}

function rise(then: ModelScore, now: ModelScore): string {
  const [from, to] = [formatPercent(then.score, now.threshold), formatPercent(now.score, now.threshold)];
  return then.model === now.model
    ? `${modelName(now.model)} rose from ${from} to ${to}`
    : `the score rose from ${from} to ${to}, but the model changed in between, from ${modelName(then.model)} to ${modelName(now.model)}`;
}

/** Why a CVE can't be called OK. */
function whyUnchecked(record: CveRecord, now: Assessment, { model }: Scoring): string | undefined {
  const missing = record.missingSources ?? [];
  if (now.stored?.isTooOld) {
    return describeStoredData(now.stored);
  }
  if (!now.exploitationChecked) {
    return missing.includes('service')
      ? 'the service is unavailable'
      : 'the known-exploited list is unavailable';
  }
  switch (recordState(record)) {
    case 'not-found':
      return 'no such CVE is known';
    case 'reserved':
      return 'the id is reserved, and nothing is published yet';
    case 'rejected':
      return undefined;
    case 'published':
      if (!now.score && modelScore(record, 'auto')) {
        return `it has no ${modelName(model)} score, though another model has scored it`;
      }
      return !now.score && (missing.includes('epss') || record.state === null)
        ? 'its score is unavailable'
        : undefined;
  }
}
