import { findFixStatus, FIX_STATUS_PHRASES } from '../../model/fixStatus';
import { displayId, isCounted } from '../../model/findings';
import {
  count,
  formatNumber,
  joinParts,
  verdictCaveats,
  verdictParts,
  verdictText,
  VERDICT_LABELS,
} from '../../model/wording';
import type { MarkedFinding, RatedMark } from './groups';

// Everything here returns plain text. The surface that shows it escapes it.

export function openFindings({ findings }: RatedMark): MarkedFinding[] {
  return findings.filter(isCounted);
}

/** "lodash 4.17.4", with the version that the findings are about. */
export function markSubject({ name, findings }: RatedMark): string {
  return [name, findings.find(({ isOwn }) => isOwn)?.version].filter(Boolean).join(' ');
}

/** "3 CVEs · 1 exploited · fixed in 4.17.21". */
export function markSummary(mark: RatedMark): string {
  const open = openFindings(mark);
  const [own, brought] = [open.filter(({ isOwn }) => isOwn), open.filter(({ isOwn }) => !isOwn)];
  const suppressed = mark.findings.length - open.length;
  const worstText = describeWorst(brought);
  return joinParts(
    own.length > 0 && describeCount(own),
    describeWorst(own),
    own.length > 0 && describeMarkFix(mark),
    brought.length > 0 &&
      `${own.length > 0 ? `${formatNumber(brought.length)} more` : describeCount(brought)} in its dependencies${worstText && ` (${worstText})`}`,
    suppressed > 0 && `${formatNumber(suppressed)} suppressed`,
    ...listCaveats(open),
  );
}

function listCaveats(findings: readonly MarkedFinding[]): (string | false)[] {
  return [
    ...verdictCaveats(findings.map(({ assessment }) => assessment)),
    findings.some(({ stale }) => stale) && 'stale report',
  ];
}

function describeCount(findings: readonly MarkedFinding[]): string {
  const allAreCves = findings.every((finding) => finding.cveIds.length);
  return count(findings.length, allAreCves ? 'CVE' : 'finding');
}

/** How many have the worst verdict, unless that is Unlikely. */
function describeWorst(findings: readonly MarkedFinding[]): string {
  const worst = findings[0]?.assessment;
  if (!worst || worst.verdict === 'unlikely') {
    return '';
  }
  const amount = formatNumber(
    findings.filter(({ assessment }) => assessment.verdict === worst.verdict).length,
  );
  const label =
    worst.verdict === 'exploit-available' ? 'with an exploit' : VERDICT_LABELS[worst.verdict].toLowerCase();
  return worst.state === 'malicious' ? verdictText(worst).toLowerCase() : `${amount} ${label}`;
}

function describeMarkFix(mark: RatedMark): string {
  const { fix } = mark;
  if (!fix) {
    return FIX_STATUS_PHRASES[findFixStatus(openFindings(mark).filter(({ isOwn }) => isOwn))];
  }
  const rest = fix.unfixed > 0 ? `, except ${formatNumber(fix.unfixed)}` : '';
  return fix.requested
    ? `upgraded to ${fix.requested}, not checked again yet`
    : `fixed in ${fix.version}${rest}`;
}

/** "lodash 4.17.4: CVE-2021-23337 (Likely) and 9 more · fixed in 4.18.0". */
export function diagnosticMessage(mark: RatedMark, worst: MarkedFinding): string {
  const open = openFindings(mark);
  const others = open.length - 1;
  const [label, remark] = verdictParts(worst.assessment);
  const way = worst.isOwn ? '' : ` in ${worst.path.at(-1) ?? ''}`;
  const more = others > 0 ? ` and ${formatNumber(others)} more` : '';
  return joinParts(
    `${markSubject(mark)}: ${displayId(worst)} (${label})${way}${more}`,
    // The fix is not a promise about what the dependency brings in.
    open.every(({ isOwn }) => isOwn) && describeMarkFix(mark),
    open.some(({ failsGate }) => failsGate) && 'fails the gate',
    remark,
    worst.stale && 'stale report',
  );
}

/** What is left to do once the manifest asks for the fixed version. */
export function nextSteps({ findings }: RatedMark): string {
  const onlyOsv = findings.every(({ origin, reports }) => origin === 'project' && reports.length === 0);
  return `Save the file and install the new version. ${onlyOsv ? 'It is then checked again.' : 'Then scan again.'}`;
}
