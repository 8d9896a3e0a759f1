import type { Answer } from './answer';
import { mainCvss, type RatedCvss } from './cvss';
import { distinctIds } from './ids';
import { type ModelScore, scoreOf, type Scoring } from './models';
import type { CveRecord, RecordState } from './records';
import type { SourceName } from './sources';

/** Worst first. */
export const VERDICTS = ['exploited', 'likely', 'exploit-available', 'unknown', 'unlikely'] as const;
export type Verdict = (typeof VERDICTS)[number];

export const VERDICT_LABELS: Record<Verdict, string> = {
  exploited: 'Exploited',
  likely: 'Likely',
  'exploit-available': 'Exploit available',
  unknown: 'Unknown',
  unlikely: 'Unlikely',
};

const STATE_LABELS = { rejected: 'Rejected', reserved: 'Reserved', 'not-found': 'Not found' };

/** The verdict on one CVE, with the figures that break ties. Plain data, so it can cross to a webview. */
export interface Assessment {
  readonly verdict: Verdict;
  /** The verdict in words, or "Rejected", "Malicious package" and the like. Show `verdictText` instead. */
  readonly label: string;
  readonly score: ModelScore | null;
  readonly cvss: RatedCvss | null;
  /** False while no copy of the known-exploited list can be had. */
  readonly exploitationChecked: boolean;
}

/** For what has no CVE to judge by. */
export const UNKNOWN: Assessment = {
  verdict: 'unknown',
  label: VERDICT_LABELS.unknown,
  score: null,
  cvss: null,
  exploitationChecked: true,
};

const MALICIOUS: Assessment = { ...UNKNOWN, verdict: 'exploited', label: 'Malicious package' };

export function stateOf(record: CveRecord): RecordState {
  return record.cve_lens?.state ?? 'published';
}

export function isExploited(record: CveRecord): boolean {
  return (
    Boolean(record.known_exploited_added_at) ||
    record.has_exploitation_activity === true ||
    Object.values(record.exploitation_activity ?? {}).includes(true)
  );
}

/** Code repositories don't count: nobody vets them, and many are no exploit. */
export function hasExploit({ exploits }: CveRecord): boolean {
  return Boolean(exploits?.framework_modules?.length) || Boolean(exploits?.exploit_archive?.length);
}

/** The first of these feeds that has not answered for a record. A silent service stands for them all. */
export function silentSource(record: CveRecord, ...feeds: SourceName[]): SourceName | undefined {
  return [...feeds, 'service' as const].find((name) => record.cve_lens?.missing?.includes(name));
}

export function isExploitationChecked(record: CveRecord): boolean {
  return !silentSource(record, 'kev');
}

export function replacementsOf(record: CveRecord): string[] {
  return distinctIds(JSON.stringify(record.replacement_cve ?? null));
}

export function assess(record: CveRecord, scoring: Scoring): Assessment {
  const state = stateOf(record);
  // KEV lists some CVEs before their record is published, and that must not read as merely "Reserved".
  if (state !== 'published' && !isExploited(record)) {
    return { ...UNKNOWN, label: STATE_LABELS[state], exploitationChecked: isExploitationChecked(record) };
  }
  const score = scoreOf(record, scoring.model);
  const verdict = verdictOf(record, score, scoring.likelyThreshold);
  return {
    verdict,
    label: VERDICT_LABELS[verdict],
    score,
    cvss: mainCvss(record),
    exploitationChecked: verdict === 'exploited' || isExploitationChecked(record),
  };
}

function verdictOf(record: CveRecord, score: ModelScore | null, likelyThreshold: number): Verdict {
  if (isExploited(record)) {
    return 'exploited';
  }
  if (score && score.score >= likelyThreshold) {
    return 'likely';
  }
  if (hasExploit(record)) {
    return 'exploit-available';
  }
  return score && isExploitationChecked(record) ? 'unlikely' : 'unknown';
}

/** The verdict on any id: that of its worst CVE. */
export function assessAnswer(answer: Answer, scoring: Scoring): Assessment {
  if ([answer.id, ...(answer.advisory?.aliases ?? [])].some((id) => id.startsWith('MAL-'))) {
    return MALICIOUS;
  }
  if (answer.advisory === null) {
    return { ...UNKNOWN, label: STATE_LABELS['not-found'] };
  }
  return worstOf(answer.records.map((record) => assess(record, scoring)));
}

export function worstOf(assessments: readonly Assessment[]): Assessment {
  return assessments.toSorted(worstFirst)[0] ?? UNKNOWN;
}

/** The one order of every list: verdict, then score, then CVSS. */
export function worstFirst(a: Assessment, b: Assessment): number {
  return (
    VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
    (b.score?.score ?? -1) - (a.score?.score ?? -1) ||
    (b.cvss?.score ?? -1) - (a.cvss?.score ?? -1)
  );
}

export function isAtLeast(verdict: Verdict, floor: Verdict): boolean {
  return VERDICTS.indexOf(verdict) <= VERDICTS.indexOf(floor);
}
