import { sumBy } from 'es-toolkit';
import { isCounted, type RatedFinding } from './findings';
import { type Assessment, isAtLeast, type Verdict, VERDICTS } from './verdict';
import { describeStoredData, formatNumber, VERDICT_LABELS } from './wording';

export interface Totals {
  readonly total: number;
  /** Those that are Likely or worse. */
  readonly urgent: number;
  /** "1 Exploited", "2 Unlikely": worst first. The date of stored data comes last. */
  readonly byVerdict: readonly string[];
}

/** Of the findings that count. */
export function countFindings(findings: readonly RatedFinding[]): Totals {
  return countVerdicts(findings.filter(isCounted).map(({ assessment }) => assessment));
}

export function countVerdicts(assessments: readonly Assessment[]): Totals {
  const amounts = new Map<Verdict, number>();
  for (const { verdict } of assessments) {
    amounts.set(verdict, (amounts.get(verdict) ?? 0) + 1);
  }
  const amountOf = (verdict: Verdict): number => amounts.get(verdict) ?? 0;
  const present = VERDICTS.filter(amountOf);
  const stored = assessments.find((each) => each.stored)?.stored;
  return {
    total: sumBy(present, amountOf),
    urgent: sumBy(present, (verdict) => (isAtLeast(verdict, 'likely') ? amountOf(verdict) : 0)),
    byVerdict: [
      ...present.map((verdict) => `${formatNumber(amountOf(verdict))} ${VERDICT_LABELS[verdict]}`),
      ...(stored ? [describeStoredData(stored)] : []),
    ],
  };
}
