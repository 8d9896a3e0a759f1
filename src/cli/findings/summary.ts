import { isComplete } from '../../core/coverage';
import { isCounted, type RatedFinding } from '../../core/findings';
import type { FindingsList } from '../../core/findingsList';
import { isFailure } from '../../core/problems';
import { type Verdict, VERDICT_LABELS, VERDICTS } from '../../core/verdict';
import { count, formatNumber, joinParts } from '../../core/wording';

/** "3 findings in 1 file · 1 Exploited · 2 Unlikely · data as of 2026-08-07". */
export function summaryOf({ findings, coverage, problems, asOf }: FindingsList): string {
  const counted = findings.filter(isCounted);
  const files = count(coverage.reports + coverage.files, 'file');
  const outdated = findings.filter((finding) => finding.outdated !== null).length;
  const suppressed = findings.length - counted.length - outdated;
  const isClean = isComplete(coverage) && !problems.some(isFailure);
  const none = `No findings in ${files}${isClean ? '' : ', but not everything could be read or checked'}`;
  return joinParts(
    counted.length > 0 ? `${count(counted.length, 'finding')} in ${files}` : none,
    ...VERDICTS.map((verdict) => tallyOf(counted, verdict)),
    suppressed > 0 && `${formatNumber(suppressed)} suppressed and not counted`,
    outdated > 0 && `${formatNumber(outdated)} outdated and not counted`,
    asOf && `data as of ${asOf}`,
  );
}

function tallyOf(findings: readonly RatedFinding[], verdict: Verdict): string | false {
  const matching = findings.filter(({ assessment }) => assessment.verdict === verdict);
  const withoutCve = matching.filter(({ finding }) => !finding.cve_identifiers?.length).length;
  const others = formatNumber(matching.length - withoutCve);
  const causes = ` (${formatNumber(withoutCve)} with no CVE, ${others} with no score or not checked)`;
  return (
    matching.length > 0 &&
    `${formatNumber(matching.length)} ${VERDICT_LABELS[verdict]}${verdict === 'unknown' ? causes : ''}`
  );
}
