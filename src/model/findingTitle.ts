import type { LocatedFinding, RatedFinding } from './findings';
import { opening, truncate } from './wording';

const MAX_SUMMARY_LENGTH = 80;

/** What a finding is about: its package and version, else its own title. */
export function findingTitle({
  packageName,
  title,
  advisoryId,
  version,
}: Pick<LocatedFinding, 'packageName' | 'title' | 'advisoryId' | 'version'>): string {
  return packageName ? [packageName, version].filter(Boolean).join(' ') : title || advisoryId || 'Finding';
}

/** What the vulnerability is. Some advisories have no title, and a scanner may give only an id. */
export function advisoryTitle(finding: LocatedFinding): string {
  const { title, description, advisoryId, packageName } = finding;
  const own =
    title?.trim() && title !== advisoryId ? title : opening(description ?? '', MAX_SUMMARY_LENGTH, 1);
  return own.trim() || (packageName ? `A vulnerability in ${packageName}` : 'No description');
}

/** Without a Maven group, for a narrow view. */
export function shortName(name: string): string {
  return name.replace(/^\w+(\.[\w-]+)+:(?=[\w.-]+$)/, '');
}

/** What an advisory with no CVE says of itself. Lists show it beside Unknown. */
export function ownSummary({ title, cveIds, advisoryId, assessment }: RatedFinding): string | undefined {
  return assessment.verdict === 'unknown' && cveIds.length === 0 && title && title !== advisoryId
    ? truncate(title, MAX_SUMMARY_LENGTH)
    : undefined;
}

/** The severity in words, if the scanner or the advisory gives one. */
export function ownSeverity({ severity, assessment }: RatedFinding): string | undefined {
  return assessment.severity === undefined ? undefined : severity?.toLowerCase();
}
