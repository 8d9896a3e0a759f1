import type { Finding } from './records';
import type { Assessment } from './verdict';

/** OSV's names. */
export const ECOSYSTEMS = [
  'npm',
  'PyPI',
  'Go',
  'crates.io',
  'Maven',
  'RubyGems',
  'Packagist',
  'NuGet',
  'GitHub Actions',
] as const;

export type Ecosystem = (typeof ECOSYSTEMS)[number];

/** How one scanner names a finding. An entry in its ignore file must use the same spellings. */
export interface ScannerMatch {
  /** `osv` is the dependency check. */
  readonly scanner: string;
  readonly id: string;
  readonly name: string | null;
  readonly purl: string | null;
  /** The scanned file, as the report spells it. */
  readonly target: string | null;
  /** The report's absolute path. The dependency check has none. */
  readonly report: string | null;
}

/** A finding from any origin, with what this machine knows about it. */
export interface LocatedFinding {
  /** The API's shape, as `serve` sends it. */
  readonly finding: Finding;
  readonly origin: 'project' | 'service';
  readonly scanners: readonly string[];
  /** Empty for a service's finding. */
  readonly matches: readonly ScannerMatch[];
  /** Its ids other than `vendor_issue_id`. */
  readonly aliases: readonly string[];
  readonly ecosystem: Ecosystem | null;
  readonly version: string | null;
  /** Every version named as a fix: there is often one for each release line. */
  readonly fixedVersions: readonly string[];
  /** The absolute path of the local file that it is about, if there is one. */
  readonly file: string | null;
  /** The dependency's own line in `file`, from 1. */
  readonly line: number | null;
  /** The absolute paths of the reports that list it. */
  readonly reports: readonly string[];
  /** Why it is not counted: the report or an ignore file suppresses it. */
  readonly suppressed: string | null;
  /** Why it may no longer hold: its report is older than its lockfile, or can't be read now. */
  readonly stale: string | null;
}

export interface RatedFinding extends LocatedFinding {
  /** That of its worst CVE. */
  readonly assessment: Assessment;
}

/** Every id by which a finding is known. */
export function idsOf({ finding, aliases }: LocatedFinding): string[] {
  const own = finding.vendor_issue_id ? [finding.vendor_issue_id] : [];
  return [...new Set([...own, ...(finding.cve_identifiers ?? []), ...aliases])];
}
