import type { LocatedFinding } from './findings';

/** What a finding is about: its package and version, else its own title. */
export function findingTitle({ finding, version }: Pick<LocatedFinding, 'finding' | 'version'>): string {
  return finding.affected_package
    ? [finding.affected_package, version].filter(Boolean).join(' ')
    : finding.title || finding.vendor_issue_id || 'Finding';
}
