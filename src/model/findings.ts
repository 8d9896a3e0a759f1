import type { Assessment } from './assessment';
import { canonicalId, isCveId, isMalwareId, isOsvId } from './ids';
import type { Extensible } from './records';
import type { AffectedCodeList, CodeUsage } from './codeUsage';

/** OSV's name, such as `PyPI`. `ecosystems/` has the list of those that are read. */
export type EcosystemName = string;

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

/** How the project uses a package. Null is unknown. */
export interface Usage {
  readonly direct: boolean | null;
  /** Used only for development. */
  readonly dev: boolean | null;
  /** The package names from a direct dependency down to this one. Empty when unknown. */
  readonly path: readonly string[];
}

export const UNKNOWN_USAGE: Usage = { direct: null, dev: null, path: [] };

/** What only a service says of a finding. */
export interface Tracking extends Extensible {
  readonly sourceId?: string | null;
  readonly vulnerabilityId?: string | null;
  readonly firstSeen?: string | null;
  readonly lastSeen?: string | null;
  readonly stateChangedAt?: string | null;
  readonly port?: number | null;
  readonly protocol?: string | null;
  readonly service?: string | null;
  readonly scanOutput?: string | null;
  readonly links: readonly string[];
  /** The service's record, which JSON output passes on. Nothing else reads it. */
  readonly received: object;
}

/** One vulnerability in one place, as a scanner or a service describes it. Null is unknown. */
export interface Finding {
  /** The finding's own id, which stays the same from scan to scan. */
  readonly id: string;
  /** The id that it is shown under: a CVE's if it has one. */
  readonly advisoryId: string | null;
  readonly cveIds: readonly string[];
  /** The scanner that reported it first. */
  readonly vendor: string | null;
  readonly packageName: string | null;
  /** Its file as lists show it: relative to the checked folder, or as reported. */
  readonly displayPath: string | null;
  readonly assetId: string | null;
  /** A container image, or a service's name for a host. */
  readonly assetName: string | null;
  readonly title: string | null;
  readonly description: string | null;
  readonly severity: string | null;
  readonly state: string | null;
  readonly url: string | null;
  readonly hasFix: boolean | null;
  readonly remediation: string | null;
  /** A service's own scores, by scoring model. */
  readonly scores: Readonly<Record<string, number | null | undefined>>;
  readonly tracking?: Tracking;
}

/** A merged finding from any origin, with what this machine knows about it. */
export interface LocatedFinding extends Finding {
  readonly origin: 'project' | 'service';
  readonly scanners: readonly string[];
  /** Empty for a service's finding. */
  readonly matches: readonly ScannerMatch[];
  /** Its ids other than `advisoryId`. */
  readonly aliases: readonly string[];
  readonly ecosystem: EcosystemName | null;
  readonly version: string | null;
  /** The usable fixes: there is often one for each release line. */
  readonly fixedVersions: readonly string[];
  /** The nearest of them. */
  readonly fixedVersion: string | null;
  /** The CVSS base score that its report or advisory gives. */
  readonly cvss: number | null;
  /** RustSec's label for a notice that is not a vulnerability, such as `unmaintained`. */
  readonly informational: string | null;
  readonly usage: Usage;
  /** What its advisories name within the package. Left out if they name nothing. */
  readonly affectedCode?: AffectedCodeList;
  /** Left out if the source was not searched for it. */
  readonly codeUsage?: CodeUsage;
  /** What its project's manifest calls the project. Left out if it belongs to no project that was read. */
  readonly projectName?: string | null;
  /** The absolute path of the local file that it is about, if there is one. */
  readonly file: string | null;
  /** The dependency's own line in `file`, from 1. */
  readonly line: number | null;
  /** The absolute paths of the reports that list it. */
  readonly reports: readonly string[];
  /** Why it is not counted: the report or an ignore file suppresses it. */
  readonly suppressed: string | null;
  /** Why it is not counted: the version in its report is no longer installed. */
  readonly outdated: string | null;
  /** Why it may no longer apply: its report is older than its lockfile, or can't be read now. */
  readonly stale: string | null;
}

export interface RatedFinding extends LocatedFinding {
  /** That of its worst CVE. */
  readonly assessment: Assessment;
  /** A policy file rules it, and `check` would fail on it. */
  readonly failsGate?: true;
}

/** No scanner reads an ignore file for a finding that only a service reported, even if its file is here. */
export function isSuppressible({ file, reports, matches }: LocatedFinding): boolean {
  return matches.length > 0 && (file !== null || reports.length > 0);
}

/** The id to show or export. A service's finding may have no advisory's. */
export function displayId({ advisoryId, cveIds, id }: Finding): string {
  return advisoryId || (cveIds[0] ?? id);
}

/** Every id by which a finding is known. */
export function findingIds({ advisoryId, cveIds, aliases }: LocatedFinding): string[] {
  const own = advisoryId ? [advisoryId] : [];
  return [...new Set([...own, ...cveIds, ...aliases])];
}

/** Such an id tells what the user's organization runs, so it goes to no public source unasked. */
export function isOnlyFromService(findings: readonly LocatedFinding[], id: string): boolean {
  const having = findings.filter((each) => findingIds(each).includes(id));
  return having.length > 0 && having.every(({ origin }) => origin === 'service');
}

/** The ids that an ignore file can name it by: its own, and those of the bulletins that it was reported under. */
export function reportedIds(located: LocatedFinding): string[] {
  return [...new Set([...findingIds(located), ...located.matches.map(({ id }) => canonicalId(id))])];
}

/**
 * The ids that decide a finding's verdict: its CVEs, or else the advisories that may have one. Only OSV
 * knows those, and it is sent no id that comes from a service.
 */
export function decidingIds(finding: LocatedFinding): string[] {
  const ids = findingIds(finding).map(canonicalId);
  const cves = ids.filter(isCveId);
  return cves.length > 0 || finding.origin === 'service' || ids.some(isMalwareId)
    ? cves
    : ids.filter(isOsvId);
}

/** The API leaves the states open, so any other counts as open. */
const CLOSED_STATE = /^\s*(?:auto[-_ ]?)?(?:closed|resolved|fixed|remediated|false[-_ ]?positive)(?![a-z])/i;

/** The service says that it is done with the finding. */
export function isClosed(finding: Pick<Finding, 'state'>): boolean {
  return CLOSED_STATE.test(finding.state ?? '');
}

/** Whether a finding is counted, marked and gated. The others are listed apart. */
export function isCounted(located: Pick<LocatedFinding, 'state' | 'suppressed' | 'outdated'>): boolean {
  return located.suppressed === null && located.outdated === null && !isClosed(located);
}

/** Why a finding is listed apart. */
export const UNCOUNTED = ['suppressed', 'outdated', 'closed'] as const;
export type Uncounted = (typeof UNCOUNTED)[number];

/** Undefined for a finding that counts. */
export function whyUncounted(located: LocatedFinding): Uncounted | undefined {
  if (isClosed(located)) {
    return 'closed';
  }
  return located.suppressed !== null ? 'suppressed' : located.outdated === null ? undefined : 'outdated';
}
