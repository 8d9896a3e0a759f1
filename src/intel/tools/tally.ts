import { type Assessment, VERDICT_LABELS, VERDICTS } from '../../core/verdict';
import { count, formatNumber } from '../../core/wording';

/** "3 findings: 1 Exploited, 2 Unlikely." */
export function tally(assessments: readonly Assessment[], noun: string): string {
  const parts = VERDICTS.flatMap((verdict) => {
    const amount = assessments.filter((each) => each.verdict === verdict).length;
    return amount > 0 ? `${formatNumber(amount)} ${VERDICT_LABELS[verdict]}` : [];
  });
  return `${count(assessments.length, noun)}${parts.length > 0 ? `: ${parts.join(', ')}` : ''}.`;
}
