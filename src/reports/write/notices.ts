import { uniq } from 'es-toolkit';
import { findingTitle } from '../../model/findingTitle';
import { displayId, type RatedFinding } from '../../model/findings';
import { count, listSome } from '../../model/wording';

const CRITICAL_CVSS = 9;

/** Whatever its verdict, a report lists it before any notice. */
export function isCritical({ assessment }: RatedFinding): boolean {
  return (assessment.cvss?.score ?? assessment.severity ?? 0) >= CRITICAL_CVSS;
}

/** It reports no vulnerability, as when a package is unmaintained. */
export function isNotice(rated: RatedFinding): boolean {
  return rated.informational !== null && rated.assessment.verdict === 'unknown' && !isCritical(rated);
}

/** One line for all notices among these findings, which names at most `limit`. Empty if there is none. */
export function describeNotices(findings: readonly RatedFinding[], limit: number): string {
  const notices = findings.filter(isNotice);
  const kinds = uniq(notices.map(({ informational }) => informational)).join(', ');
  const names = uniq(notices.map((rated) => `${findingTitle(rated)} (${displayId(rated)})`));
  return notices.length === 0
    ? ''
    : `${count(notices.length, 'notice')} (${kinds})${limit > 0 ? `: ${listSome(names, limit)}` : ''}.`;
}
