import type { LocatedFinding } from './findings';

/** What is known of a fix whose version is not. */
export type FixStatus = 'exists' | 'none' | 'unknown';

export const FIX_STATUS_PHRASES: Record<FixStatus, string> = {
  exists: 'a fix exists',
  none: 'no fix known',
  unknown: 'fix not known',
};

/** A service may say that a fix exists without naming it, or say nothing. Advisories and reports list theirs. */
export function findFixStatus(findings: readonly Pick<LocatedFinding, 'hasFix' | 'origin'>[]): FixStatus {
  if (findings.some(({ hasFix }) => hasFix)) {
    return 'exists';
  }
  return findings.some(({ hasFix, origin }) => hasFix === null && origin === 'service') ? 'unknown' : 'none';
}

/** "fixed in 4.17.21", "a fix exists". */
export function describeFindingFix(finding: LocatedFinding): string {
  return finding.fixedVersion
    ? `fixed in ${finding.fixedVersion}`
    : FIX_STATUS_PHRASES[findFixStatus([finding])];
}
