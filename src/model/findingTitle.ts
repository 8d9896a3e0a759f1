import type { LocatedFinding, RatedFinding } from './findings';
import { truncate } from './wording';

const MAX_SUMMARY_LENGTH = 80;

/** What a finding is about: its package and version, else its own title. */
export function findingTitle({ finding, version }: Pick<LocatedFinding, 'finding' | 'version'>): string {
  return finding.affected_package
    ? [finding.affected_package, version].filter(Boolean).join(' ')
    : finding.title || finding.vendor_issue_id || 'Finding';
}

/** Without a Maven group, for a narrow view. */
export function shortName(name: string): string {
  return name.replace(/^\w+(\.[\w-]+)+:(?=[\w.-]+$)/, '');
}

/** What an advisory with no CVE says of itself. Lists show it beside Unknown. */
export function ownSummary({ finding, assessment }: RatedFinding): string | undefined {
  const { title, cve_identifiers: cves, vendor_issue_id: id } = finding;
  return assessment.verdict === 'unknown' && !cves?.length && title && title !== id
    ? truncate(title, MAX_SUMMARY_LENGTH)
    : undefined;
}

/** The severity in words, if the scanner or the advisory gives one. */
export function ownSeverity({ finding, assessment }: RatedFinding): string | undefined {
  return assessment.severity === undefined ? undefined : finding.severity?.toLowerCase();
}
