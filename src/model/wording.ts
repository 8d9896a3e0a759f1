import type { DataAge } from './age';
import type { Assessment, StoredData, Verdict, VerdictReason } from './assessment';
import type { RatedCvss } from './cvss';
import { modelName, type ModelScore } from './models';
import { sourceTitle } from './sources';

// Everything here returns plain text. The surface that shows it escapes it.

/** For a group of verdicts, or a level. One finding's verdict is worded by `verdictText`. */
export const VERDICT_LABELS: Record<Verdict, string> = {
  exploited: 'Exploited',
  likely: 'Likely',
  'exploit-available': 'Exploit available',
  unknown: 'Unknown',
  unlikely: 'Unlikely',
};

const STATE_LABELS = {
  rejected: 'Rejected',
  reserved: 'Reserved',
  'not-found': 'Not found',
  malicious: 'Malicious package',
};
const STATE_REASONS = { rejected: 'CVE rejected', reserved: 'CVE reserved', 'not-found': 'id not found' };

export const SEPARATOR = ' · ';

export function joinParts(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(SEPARATOR);
}

export function formatNumber(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** "1 finding", "2,000 findings". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${formatNumber(amount)} ${amount === 1 ? singular : plural}`;
}

/** "a, b, c and 4 more". */
export function listSome(items: readonly string[], limit = 3): string {
  const more = items.length - limit;
  return items.slice(0, limit).join(', ') + (more > 0 ? ` and ${formatNumber(more)} more` : '');
}

/**
 * A probability with two significant digits. It never rounds to 0% or 100%, which no model claims.
 * @param threshold More digits are shown where rounding would put the value on its other side.
 */
export function formatPercent(probability: number, threshold = 0): string {
  if (probability > 0.999) {
    return '>99.9%';
  }
  if (probability < 0.0001) {
    return '<0.01%';
  }
  let digits = probability > 0.99 ? 3 : 2;
  const rounded = (): number => Number(probability.toPrecision(digits));
  while (rounded() >= threshold !== probability >= threshold) {
    digits++;
  }
  return `${Number((rounded() * 100).toPrecision(digits))}%`;
}

/** A threshold is shown exactly as it was set. */
export function formatThreshold(threshold: number): string {
  return `${Number((threshold * 100).toPrecision(12))}%`;
}

export function formatPercentile(percentile: number): string {
  // A percentile is the share of CVEs that score lower, which is never all of them.
  const rank = Math.min(99, Math.round(percentile * 100));
  const suffix = rank >= 11 && rank <= 13 ? 'th' : (['th', 'st', 'nd', 'rd'][rank % 10] ?? 'th');
  return `${rank}${suffix} percentile`;
}

/** "EPSS v5 0.36%". */
export function formatScore(score: ModelScore | null): string {
  return score ? `${modelName(score.model)} ${formatPercent(score.score, score.threshold)}` : 'no score';
}

/** "EPSS v5 0.36% (57th percentile)". */
export function formatRankedScore(score: ModelScore | null): string {
  return formatScore(score) + (score?.percentile == null ? '' : ` (${formatPercentile(score.percentile)})`);
}

/** "CVSS 9.8 Critical". */
export function formatCvss(cvss: RatedCvss | null): string {
  return cvss ? `CVSS ${cvss.score.toFixed(1)} ${cvss.band}` : 'no CVSS';
}

/** "2026-03-01, 40 days old", or only the day while the data is within the limit. */
export function formatAge({ day, days, isTooOld }: DataAge): string {
  return isTooOld ? `${day}, ${count(days, 'day')} old` : day;
}

/** "KEV as of 2026-03-01". */
export function describeStoredData(stored: StoredData): string {
  return `${stored.source === 'service' ? 'data' : sourceTitle(stored.source)} as of ${formatAge(stored)}`;
}

export function describeVerdictReason(reason: VerdictReason): string {
  switch (reason.code) {
    case 'replaced':
      return `replaced by ${reason.by}`;
    case 'informational':
      return reason.kind;
    default:
      return STATE_REASONS[reason.code];
  }
}

/** What to say beside these verdicts about the data that they lack. */
export function verdictCaveats(assessments: readonly Assessment[]): string[] {
  const stored = assessments.find((each) => each.stored)?.stored;
  // The date of a list that is too old says it already.
  const isUnchecked = assessments.some((each) => !each.exploitationChecked && !each.stored?.isTooOld);
  return [
    ...(isUnchecked ? ['exploitation not checked'] : []),
    ...(stored ? [describeStoredData(stored)] : []),
  ];
}

/** For a layout that sets the two apart. Show both: the remark has the date of stored data, and is often empty. */
export function verdictParts(assessment: Assessment): [label: string, remark: string] {
  const { verdict, state, reason } = assessment;
  const remarks = [...(reason ? [describeVerdictReason(reason)] : []), ...verdictCaveats([assessment])];
  return [state ? STATE_LABELS[state] : VERDICT_LABELS[verdict], remarks.join(', ')];
}

/** "Unlikely (KEV as of 2026-03-01)". */
export function verdictText(assessment: Assessment): string {
  const [label, remark] = verdictParts(assessment);
  return remark ? `${label} (${remark})` : label;
}

/** "Likely · EPSS v5 64% · CVSS 9.8 Critical", for rows. A narrow view cuts the end off, so a date comes early. */
export function verdictLine(assessment: Assessment, scoreText = formatScore): string {
  const { score, cvss } = assessment;
  return joinParts(verdictText(assessment), (score ?? cvss) && scoreText(score), cvss && formatCvss(cvss));
}

/** The same for a lens, which is shown whole: these remarks follow the scores, and a date comes last. */
export function verdictLensLine(assessment: Assessment, ...remarks: (string | false | undefined)[]): string {
  const { stored } = assessment;
  return joinParts(
    verdictLine({ ...assessment, stored: null }),
    ...remarks,
    stored && describeStoredData(stored),
  );
}

export function truncate(text: string, length: number): string {
  return text.length <= length
    ? text
    : `${text.slice(0, length - 1).replace(/\s+\S{0,30}$|[\ud800-\udbff]$/, '')}…`;
}

/** About the first sentences. */
export function opening(text: string, length = 320, sentences = 2): string {
  const start = text
    .slice(0, length * 4)
    .replace(/\s+/g, ' ')
    .trim();
  return truncate(start.split(/(?<=[.!?]) (?=[A-Z])/, sentences).join(' '), length);
}
