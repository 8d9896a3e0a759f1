import { hasCheckedAnything, isComplete } from '../../model/coverage';
import { type RatedFinding, UNCOUNTED, whyUncounted } from '../../model/findings';
import { isFailure } from '../../model/problems';
import { type Verdict, VERDICTS } from '../../model/verdict';
import { count, formatNumber, joinParts, VERDICT_LABELS } from '../../model/wording';
import { type FindingsReport, listedFindings } from './report';

/** "3 findings in 1 file · 1 Exploited · 2 Unlikely · data as of 2026-08-07". */
export function reportSummary(report: FindingsReport): string {
  const { findings, asOf } = report.list;
  const listed = listedFindings(report);
  const uncounted = findings.map(whyUncounted);
  return joinParts(
    reportHeadline(report, listed.length),
    ...VERDICTS.map((verdict) => verdictTally(listed, verdict)),
    ...UNCOUNTED.map((why) => {
      const amount = uncounted.filter((each) => each === why).length;
      return amount > 0 && `${formatNumber(amount)} ${why} and not counted`;
    }),
    asOf && `data as of ${asOf}`,
  );
}

function reportHeadline(
  { list: { coverage, problems }, query, comparison }: FindingsReport,
  amount: number,
): string {
  if (amount === 0 && !hasCheckedAnything(coverage)) {
    return 'No result, as nothing could be checked';
  }
  const noun = [comparison && 'new', query && 'matching', 'finding'].filter(Boolean).join(' ');
  const fileCount = coverage.reports + coverage.files;
  const files = fileCount > 0 ? ` in ${count(fileCount, 'file')}` : '';
  if (amount > 0) {
    return count(amount, noun) + files;
  }
  const isClean = isComplete(coverage) && !problems.some(isFailure);
  return `No ${noun}s${files}${isClean ? '' : ', but not everything could be read or checked'}`;
}

function verdictTally(findings: readonly RatedFinding[], verdict: Verdict): string | false {
  const matching = findings.filter(({ assessment }) => assessment.verdict === verdict);
  const withoutCve = matching.filter((finding) => finding.cveIds.length === 0).length;
  const others = formatNumber(matching.length - withoutCve);
  const causes = ` (${formatNumber(withoutCve)} with no CVE, ${others} with no score or not checked)`;
  return (
    matching.length > 0 &&
    `${formatNumber(matching.length)} ${VERDICT_LABELS[verdict]}${verdict === 'unknown' ? causes : ''}`
  );
}
