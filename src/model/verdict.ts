import { memoize } from 'es-toolkit';
import { measureAge } from './age';
import type { Answer } from './answer';
import { type Assessment, type StoredData, type Verdict, type VerdictReason, VERDICTS } from './assessment';
import { mainCvss, rateCvss } from './cvss';
import { decidingIds, findingIds, type LocatedFinding, type RatedFinding } from './findings';
import { distinctIds, isMalwareId } from './ids';
import { decidingScore, type ModelScore, type Scoring } from './models';
import { isFailure } from './problems';
import type { CveRecord, RecordState } from './records';
import { SOURCE_NAMES, type SourceName, type StaleSources } from './sources';
import { rankCodeUsage } from './codeUsage';

export { type Assessment, type Verdict, VERDICTS };

/** The sources without which a CVE can't be called Unlikely. */
const NEEDED_FOR_UNLIKELY: readonly SourceName[] = ['service', 'kev', 'epss'];

/** The lowest CVSS score of each severity. */
const SEVERITY_SCORES = new Map(
  Object.entries({ critical: 9, high: 7, important: 7, medium: 4, moderate: 4, low: 0.1 }),
);

/** For what has no CVE to rate. */
export const UNKNOWN: Assessment = {
  verdict: 'unknown',
  stored: null,
  score: null,
  cvss: null,
  exploitationChecked: true,
};

/** For what has not been looked up yet. */
export const UNCHECKED: Assessment = { ...UNKNOWN, exploitationChecked: false };

const MALICIOUS: Assessment = { ...UNKNOWN, verdict: 'exploited', state: 'malicious' };

export function recordState(record: CveRecord): RecordState {
  return record.state ?? 'published';
}

export function isExploited(record: CveRecord): boolean {
  return (
    Boolean(record.knownExploitedAt) ||
    record.hasActivity === true ||
    Object.values(record.activity ?? {}).includes(true)
  );
}

/** Code repositories don't count: nobody reviews them, and many are not exploits. */
export function hasExploit({ exploits }: CveRecord): boolean {
  return Boolean(exploits?.modules?.length) || Boolean(exploits?.archive?.length);
}

/** The first of these feeds that has not answered for a record. An unavailable service counts for all of them. */
export function unavailableSource(record: CveRecord, ...feeds: SourceName[]): SourceName | undefined {
  return [...feeds, 'service' as const].find((name) => record.missingSources?.includes(name));
}

export function isExploitationChecked(record: CveRecord): boolean {
  return !unavailableSource(record, 'kev');
}

export function replacementIds(record: CveRecord): string[] {
  return distinctIds(JSON.stringify(record.replacedBy ?? null));
}

/** A record with only the members that this file reads. */
export function verdictFacts(record: CveRecord): CveRecord {
  const { exploits } = record;
  return {
    id: record.id,
    scores: record.scores,
    cvss: record.cvss?.map(({ version, vector, score, sources }) => ({ version, vector, score, sources })),
    knownExploitedAt: record.knownExploitedAt,
    hasActivity: record.hasActivity,
    activity: record.activity,
    exploits: exploits && {
      modules: exploits.modules?.slice(0, 1),
      archive: exploits.archive?.slice(0, 1),
    },
    replacedBy: record.replacedBy,
    state: record.state,
    asOf: record.asOf,
    missingSources: record.missingSources,
    staleSources: record.staleSources,
  };
}

/** The age of each of these sources' data, the source that matters most first. */
export function listStoredData(
  stale: StaleSources | undefined,
  maxAgeDays: number | undefined,
): StoredData[] {
  return SOURCE_NAMES.flatMap((source) => {
    const confirmedAt = stale?.[source];
    return confirmedAt === undefined ? [] : [{ source, ...measureAge(confirmedAt, maxAgeDays) }];
  });
}

export function assess(record: CveRecord, scoring: Scoring): Assessment {
  const state = recordState(record);
  const all = listStoredData(record.staleSources, scoring.maxAgeDays);
  const tooOld = all.find(({ source, isTooOld }) => isTooOld && NEEDED_FOR_UNLIKELY.includes(source));
  const stored = tooOld ?? all[0] ?? null;
  const exploitationChecked = isExploitationChecked(record) && (!tooOld || tooOld.source === 'epss');
  // KEV lists some CVEs before their record is published, and that must not read as merely "Reserved".
  if (state !== 'published' && !isExploited(record)) {
    return { ...UNKNOWN, state, stored, exploitationChecked };
  }
  const score = decidingScore(record, scoring);
  const verdict = recordVerdict(record, score, scoring.likelyThreshold, exploitationChecked && !tooOld);
  const rating = { verdict, score, cvss: mainCvss(record) };
  return verdict === 'exploited' ? { ...UNKNOWN, ...rating } : { ...rating, stored, exploitationChecked };
}

function recordVerdict(
  record: CveRecord,
  score: ModelScore | null,
  likelyThreshold: number,
  mayBeUnlikely: boolean,
): Verdict {
  if (isExploited(record)) {
    return 'exploited';
  }
  if (score && score.score >= likelyThreshold) {
    return 'likely';
  }
  if (hasExploit(record)) {
    return 'exploit-available';
  }
  return score && mayBeUnlikely ? 'unlikely' : 'unknown';
}

/** The verdict on any id: that of its worst CVE. */
export function assessAnswer(answer: Answer, scoring: Scoring): Assessment {
  if ([answer.id, ...(answer.advisory?.aliases ?? [])].some(isMalwareId)) {
    return MALICIOUS;
  }
  if (answer.advisory === null) {
    return { ...UNKNOWN, state: 'not-found' };
  }
  if (answer.advisory && answer.records.length === 0) {
    const { cvss, severity, informational } = answer.advisory;
    return {
      ...UNKNOWN,
      cvss: cvss ? rateCvss({ score: cvss.score }) : null,
      severity: SEVERITY_SCORES.get(severity ?? ''),
      reason: informationalReason(informational),
    };
  }
  return worstOfAll(
    answer.records.map((record) => assessReplaced(record, answer.replacements ?? [], scoring)),
  );
}

function informationalReason(kind: string | null | undefined): VerdictReason | undefined {
  return kind ? { code: 'informational', kind } : undefined;
}

/** The id itself was rejected, and other CVEs stand for it. */
export function isRejectedDuplicate({ id, records, replacements = [] }: Answer): boolean {
  return (
    replacements.length > 0 && records.some((each) => each.id === id && recordState(each) === 'rejected')
  );
}

/** A rejected CVE takes the verdict of the CVEs that replace it, since it is the same vulnerability. */
function assessReplaced(record: CveRecord, replacements: readonly CveRecord[], scoring: Scoring): Assessment {
  const isReplaced = (each: CveRecord): boolean => recordState(each) === 'rejected' && !isExploited(each);
  const reached = new Set([record]);
  for (const each of reached) {
    const ids = isReplaced(each) ? replacementIds(each) : [];
    replacements.filter((each) => ids.includes(each.id)).forEach((next) => reached.add(next));
  }
  const current = [...reached].slice(1).filter((each) => !isReplaced(each));
  return current.length === 0
    ? assess(record, scoring)
    : worstOfAll(
        current.map((each) => ({ ...assess(each, scoring), reason: { code: 'replaced', by: each.id } })),
      );
}

/**
 * Returns the function that gives a finding its verdict: that of its worst CVE, or of its own score.
 * @param answerFor Gives undefined for an id that has not been looked up yet.
 */
export function findingAssessor(
  answerFor: (id: string) => Answer | undefined,
  scoring: Scoring,
): (finding: LocatedFinding) => Assessment {
  // A long list has the same few CVEs again and again.
  const assessId = memoize((id: string) => assessForFinding(answerFor(id), scoring));
  return (located) => {
    if (findingIds(located).some(isMalwareId)) {
      return MALICIOUS;
    }
    const { informational } = located;
    const worst = withOwnScore(worstOfAll(decidingIds(located).map(assessId)), located, scoring);
    return {
      ...worst,
      cvss: findingCvss(located, worst),
      severity: SEVERITY_SCORES.get(located.severity?.toLowerCase() ?? ''),
      reason: worst.reason ?? (worst.verdict === 'unknown' ? informationalReason(informational) : undefined),
    };
  };
}

/** A project's CVE has its record only once someone has opened it, which must not change a finding's rank. */
function findingCvss({ cvss, origin }: LocatedFinding, worst: Assessment): Assessment['cvss'] {
  if (cvss !== null) {
    return rateCvss({ score: cvss });
  }
  return origin === 'service' ? worst.cvss : null;
}

/** The verdict on an id in a list, where no problem is shown beside it. */
export function assessListed(answer: Answer, scoring: Scoring): Assessment {
  const assessment = assessAnswer(answer, scoring);
  // An advisory whose aliases are unavailable may be an alias of an exploited CVE.
  const lacksAliases = answer.records.length === 0 && answer.problems.some(isFailure);
  return lacksAliases && assessment.state !== 'malicious' ? UNCHECKED : assessment;
}

function assessForFinding(answer: Answer | undefined, scoring: Scoring): Assessment {
  const assessment = answer ? assessListed(answer, scoring) : UNCHECKED;
  const { state, reason } = assessment;
  // A scanner reported it, so it is Unknown, and the state is only the reason.
  return state && state !== 'malicious'
    ? { ...assessment, state: undefined, reason: reason ?? { code: state } }
    : assessment;
}

/** A service's score for the finding itself can make it Likely, but never lowers a verdict. */
function withOwnScore(worst: Assessment, finding: LocatedFinding, scoring: Scoring): Assessment {
  const scores = Object.entries(finding.scores).map(([model, score]) => [model, { score }] as const);
  const own = decidingScore({ scores: Object.fromEntries(scores) }, scoring);
  if (!own) {
    return worst;
  }
  const becomesLikely = own.score >= scoring.likelyThreshold && !isAtLeast(worst.verdict, 'likely');
  return {
    ...worst,
    ...(becomesLikely && { verdict: 'likely', reason: undefined }),
    score: own.score > (worst.score?.score ?? -1) ? own : worst.score,
    ownScore: own.score,
  };
}

/** Any of them could be exploited, so what one lacks holds for all. */
function worstOfAll(assessments: readonly Assessment[]): Assessment {
  const worst = worstAssessment(assessments);
  if (worst.verdict === 'exploited') {
    return worst;
  }
  return {
    ...worst,
    exploitationChecked: assessments.every((each) => each.exploitationChecked),
    stored: worst.stored ?? assessments.find((each) => each.stored)?.stored ?? null,
  };
}

export function worstAssessment(assessments: readonly Assessment[]): Assessment {
  return assessments.toSorted(worstFirst)[0] ?? UNKNOWN;
}

/** The one order of every list: verdict, then score, then CVSS. */
export function worstFirst(a: Assessment, b: Assessment): number {
  return (
    VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
    (b.score?.score ?? -1) - (a.score?.score ?? -1) ||
    (b.ownScore ?? -1) - (a.ownScore ?? -1) ||
    (b.cvss?.score ?? b.severity ?? -1) - (a.cvss?.score ?? a.severity ?? -1)
  );
}

/** Within a verdict, what the source uses comes first. */
export function mostUrgentFirst(a: RatedFinding, b: RatedFinding): number {
  const isSameVerdict = a.assessment.verdict === b.assessment.verdict;
  const byUsage = isSameVerdict ? rankCodeUsage(a.codeUsage) - rankCodeUsage(b.codeUsage) : 0;
  return byUsage || worstFirst(a.assessment, b.assessment);
}

export function isAtLeast(verdict: Verdict, floor: Verdict): boolean {
  return VERDICTS.indexOf(verdict) <= VERDICTS.indexOf(floor);
}
