import { countVerdicts } from '../model/totals';
import type { Assessment } from '../model/verdict';
import { count } from '../model/wording';

/** "3 findings: 1 Exploited, 2 Unlikely." */
export function tally(assessments: readonly Assessment[], noun: string): string {
  const { total, byVerdict } = countVerdicts(assessments);
  return `${count(total, noun)}${total > 0 ? `: ${byVerdict.join(', ')}` : ''}.`;
}
