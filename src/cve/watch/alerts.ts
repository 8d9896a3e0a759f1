import * as v from 'valibot';
import { CVSS_BANDS, mainCvss } from '../../model/cvss';
import { decidingScore, modelName, type Scoring } from '../../model/models';
import { type CveRecord, RECORD_STATES } from '../../model/records';
import { CveRecordSchema } from '../../wire/schemas';
import type { SourceName } from '../../model/sources';
import { toDay } from '../../base/time';
import { hasExploit, isExploited, replacementIds, unavailableSource } from '../../model/verdict';
import { formatCvss, formatScore } from '../../model/wording';
import { converting, fromWireScores } from '../../wire/records';

/** What a CVE was like at its last check. A member is absent until its feed has answered. */
export const BaselineSchema = v.object({
  state: v.optional(v.picklist(RECORD_STATES)),
  /** Null: the user was shown that exploitation is unknown. */
  exploited: v.optional(v.nullable(v.boolean())),
  hasExploit: v.optional(v.boolean()),
  scores: v.optional(converting(CveRecordSchema.entries.scores, fromWireScores)),
  cvssBand: v.optional(v.nullable(v.picklist(CVSS_BANDS))),
});

export type Baseline = v.InferOutput<typeof BaselineSchema>;

/** A change that matters. */
export interface Alert {
  /** A CVE has each kind of alert once, even if a score keeps crossing the threshold. */
  readonly kind: string;
  readonly message: string;
  /** Listed, but not worth a notification. */
  readonly quiet: boolean;
}

/** A feed that is unavailable, or that has dropped a score or a rating, leaves its part as it was. */
export function nextBaseline(before: Baseline, record: CveRecord): Baseline {
  const answered = (...feeds: SourceName[]): boolean => !unavailableSource(record, ...feeds);
  const scores = record.scores ?? {};
  return {
    ...before,
    ...(answered('cve-list') && { state: record.state ?? 'published' }),
    ...((answered('kev') || isExploited(record)) && { exploited: isExploited(record) }),
    ...((answered('metasploit', 'exploit-db') || hasExploit(record)) && { hasExploit: hasExploit(record) }),
    ...(answered('epss') && { scores: Object.keys(scores).length > 0 ? scores : (before.scores ?? {}) }),
    ...(answered('cve-list', 'nvd') && { cvssBand: mainCvss(record)?.band ?? before.cvssBand ?? null }),
  };
}

/** The baseline of a CVE that the user starts to watch while this record is shown. */
export function baselineAsSeen(record: CveRecord): Baseline {
  return nextBaseline({ exploited: null }, record);
}

/** Worst first. A member that is absent from the baseline causes no alert. */
export function alertsBetween(before: Baseline, record: CveRecord, scoring: Scoring): Alert[] {
  const now = nextBaseline(before, record);
  const alerts: Alert[] = [];
  const add = (kind: string, message: string, quiet = false): void =>
    void alerts.push({ kind, message, quiet });

  if ((before.exploited === false || before.exploited === null) && now.exploited) {
    const since = toDay(record.knownExploitedAt);
    add('exploited', since ? `known exploited since ${since}` : 'exploitation is now reported');
  }
  const [oldScore, score] = [decidingScore(before, scoring), decidingScore(now, scoring)];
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
    const [replacement] = replacementIds(record);
    add('rejected', replacement ? `rejected, and replaced by ${replacement}` : 'rejected');
  }
  return alerts;
}
