import * as v from 'valibot';
import { CVSS_BANDS, mainCvss } from './cvss';
import { modelName, scoreOf, type Scoring } from './models';
import { type CveRecord, CveRecordSchema, RECORD_STATES } from './records';
import type { SourceName } from './sources';
import { toDay } from './time';
import { hasExploit, isExploited, replacementsOf, silentSource } from './verdict';
import { formatCvss, formatScore } from './wording';

/** What a CVE was like at its last check. A member is absent until its feed has been had. */
export const BaselineSchema = v.object({
  state: v.optional(v.picklist(RECORD_STATES)),
  exploited: v.optional(v.boolean()),
  hasExploit: v.optional(v.boolean()),
  scores: CveRecordSchema.entries.scores,
  cvssBand: v.optional(v.nullable(v.picklist(CVSS_BANDS))),
});

export type Baseline = v.InferOutput<typeof BaselineSchema>;

/** A change that matters. */
export interface Alert {
  /** A CVE has each kind of alert once, so a score that wavers around the threshold doesn't nag. */
  readonly kind: string;
  readonly message: string;
  /** Listed, but not worth a notification. */
  readonly quiet: boolean;
}

/** A feed that could not be had, or that has dropped a score or a rating, leaves its part as it was. */
export function nextBaseline(before: Baseline, record: CveRecord): Baseline {
  const had = (...feeds: SourceName[]): boolean => !silentSource(record, ...feeds);
  const scores = record.scores ?? {};
  return {
    ...before,
    ...(had('cve-list') && { state: record.cve_lens?.state ?? 'published' }),
    ...((had('kev') || isExploited(record)) && { exploited: isExploited(record) }),
    ...((had('metasploit', 'exploit-db') || hasExploit(record)) && { hasExploit: hasExploit(record) }),
    ...(had('epss') && { scores: Object.keys(scores).length > 0 ? scores : (before.scores ?? {}) }),
    ...(had('cve-list', 'nvd') && { cvssBand: mainCvss(record)?.band ?? before.cvssBand ?? null }),
  };
}

/** Worst first. What the baseline doesn't know can't have changed. */
export function alertsBetween(before: Baseline, record: CveRecord, scoring: Scoring): Alert[] {
  const now = nextBaseline(before, record);
  const alerts: Alert[] = [];
  const add = (kind: string, message: string, quiet = false): void =>
    void alerts.push({ kind, message, quiet });

  if (before.exploited === false && now.exploited) {
    const since = toDay(record.known_exploited_added_at);
    add('exploited', since ? `known exploited since ${since}` : 'exploitation is now reported');
  }
  const [oldScore, score] = [scoreOf(before, scoring.model), scoreOf(now, scoring.model)];
  const wasBelow = before.scores && (oldScore?.score ?? -1) < scoring.likelyThreshold;
  if (wasBelow && score && score.score >= scoring.likelyThreshold && !now.exploited) {
    const atModelChange = oldScore !== null && oldScore.model !== score.model;
    const cause = atModelChange ? `, at the change to ${modelName(score.model)}` : '';
    add(
      `likely ${score.model}`,
      `now Likely${cause}: ${formatScore(oldScore)} → ${formatScore(score)}`,
      atModelChange,
    );
  }
  if (before.hasExploit === false && now.hasExploit) {
    add('exploit', 'a first public exploit');
  }
  if (
    before.cvssBand &&
    now.cvssBand &&
    CVSS_BANDS.indexOf(now.cvssBand) > CVSS_BANDS.indexOf(before.cvssBand)
  ) {
    add(`cvss ${now.cvssBand}`, `up from ${before.cvssBand} to ${formatCvss(mainCvss(record))}`);
  }
  if ((before.state === 'reserved' || before.state === 'not-found') && now.state === 'published') {
    add('published', 'now published');
  }
  if (before.state && before.state !== 'rejected' && now.state === 'rejected') {
    const [replacement] = replacementsOf(record);
    add('rejected', replacement ? `rejected, and replaced by ${replacement}` : 'rejected');
  }
  return alerts;
}
