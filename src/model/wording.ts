import type { RatedCvss } from './cvss';
import { modelName, type ModelScore } from './models';

// Everything here returns plain text. The surface that shows it escapes it.

/** The members of an `Assessment` that are shown. */
interface ShownVerdict {
  readonly label: string;
  readonly score: ModelScore | null;
  readonly cvss: RatedCvss | null;
  readonly exploitationChecked: boolean;
  readonly reason?: string;
}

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

export function verdictText({ label, reason, exploitationChecked }: ShownVerdict): string {
  const remarks = [reason, !exploitationChecked && 'exploitation not checked'].filter(Boolean);
  return remarks.length > 0 ? `${label} (${remarks.join(', ')})` : label;
}

/** "Likely · EPSS v5 64% · CVSS 9.8 Critical", for lenses and rows. */
export function verdictLine(assessment: ShownVerdict, scoreText = formatScore): string {
  const { score, cvss } = assessment;
  return joinParts(verdictText(assessment), (score ?? cvss) && scoreText(score), cvss && formatCvss(cvss));
}

export function truncate(text: string, length: number): string {
  return text.length <= length
    ? text
    : `${text.slice(0, length - 1).replace(/\s+\S{0,30}$|[\ud800-\udbff]$/, '')}…`;
}

/** About the first two sentences. */
export function opening(text: string, length = 320): string {
  const start = text
    .slice(0, length * 4)
    .replace(/\s+/g, ' ')
    .trim();
  return truncate(start.split(/(?<=[.!?]) (?=[A-Z])/, 2).join(' '), length);
}
