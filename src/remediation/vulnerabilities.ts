import { memoize } from 'es-toolkit';
import {
  entriesFor,
  isAffected,
  listAdvisoryFixes,
  type PackageName,
  type PackageVersion,
} from '../advisories/affected';
import { advisoriesOfPackages } from '../advisories/find';
import { indexBy } from '../base/lists';
import { findEcosystem } from '../ecosystems';
import { usableFixes } from '../ecosystems/fixedVersions';
import { packageNameKey } from '../ecosystems/names';
import { fromFixes, type Vulnerability } from '../ecosystems/targetVersion';
import { compareVersions, isUnwantedPrerelease } from '../ecosystems/versions';
import type { OsvAdvisory } from '../model/advisory';
import { findingIds, type RatedFinding } from '../model/findings';
import type { Obstacle } from '../model/fixPlan';
import { canonicalId, isMalwareId } from '../model/ids';
import type { Problem } from '../model/problems';
import type { Snapshot } from '../scan/snapshot';

/** Above every real version. */
const LAST_VERSION = `${Number.MAX_SAFE_INTEGER}.0.0`;

/** One version of one package, with its counted findings. */
export interface VulnerablePackage extends PackageVersion {
  readonly findings: readonly RatedFinding[];
}

export interface KnownVulnerability extends Vulnerability {
  /** Why it has no fix to go to. */
  readonly obstacle?: Obstacle;
}

export interface Vulnerabilities {
  readonly ofFindings: ReadonlyMap<RatedFinding, KnownVulnerability>;
  /** Those of the package that are no finding. */
  readonly others: readonly Vulnerability[];
}

export type VulnerabilityFinder = (affected: VulnerablePackage) => Vulnerabilities;

function packageKey({ ecosystem, name }: PackageName): string {
  return `${ecosystem} ${packageNameKey(ecosystem, name)}`;
}

/** Loads the advisories of these packages. OSV gets only the names that the check has sent it. */
export async function loadVulnerabilities(
  { ports, options, inventory }: Snapshot,
  packages: readonly VulnerablePackage[],
): Promise<{ find: VulnerabilityFinder; problems: Problem[] }> {
  const { dependencies } = options;
  const checked = inventory.packages.filter(({ unchecked }) => unchecked === null);
  const sent = new Set(dependencies === 'osv' ? checked.map(packageKey) : []);
  const ofPackage = await advisoriesOfPackages(ports, packages, {
    maySend: (used) => sent.has(packageKey(used)),
    privatePackages: inventory.privateNames ?? [],
  });
  const unchecked = new Set(packages.filter((each) => ofPackage(each).notChecked).map(packageKey)).size;
  return {
    find: memoize((affected) => knownVulnerabilities(affected, ofPackage(affected).advisories)),
    problems: unchecked > 0 ? [{ code: 'fix-targets-unchecked', severity: 'note', packages: unchecked }] : [],
  };
}

/** @param all The advisories of the package, for any version. */
export function knownVulnerabilities(
  affected: VulnerablePackage,
  all: readonly OsvAdvisory[],
): Vulnerabilities {
  const { ecosystem, version, findings } = affected;
  const advisories = all.filter((advisory) => entriesFor(advisory, affected).length > 0);
  const byId = indexBy(advisories, ({ id, aliases }) => [id, ...aliases].map(canonicalId));
  const used = new Set<OsvAdvisory>();
  const describe = (finding: RatedFinding): KnownVulnerability => {
    const own = [...new Set(findingIds(finding).flatMap((id) => byId.get(canonicalId(id)) ?? []))];
    own.forEach((advisory) => used.add(advisory));
    const known = fromAdvisories(own, affected);
    const isListedAsAffected = (fix: string): boolean =>
      own.some((advisory) => entriesFor(advisory, affected).some(({ versions }) => versions.includes(fix)));
    // A scanner may know of an affected version, or of a fix, that the advisory lacks.
    const explains =
      own.length > 0 &&
      (version === null || known.affects(version)) &&
      (known.fixes.length > 0 || finding.fixedVersions.every(isListedAsAffected));
    const vulnerability = explains ? known : fromFixes(ecosystem, finding.fixedVersions);
    if (vulnerability.fixes.length > 0) {
      return withReachableFixes(vulnerability, affected);
    }
    return {
      ...vulnerability,
      obstacle: whyUnfixed(finding, explains ? whereRangeEnds(own, affected, known) : undefined),
    };
  };
  const ofFindings = new Map(findings.map((finding) => [finding, describe(finding)]));
  const others = advisories
    .filter((each) => !used.has(each))
    .map((each) => withReachableFixes(fromAdvisories([each], affected), affected));
  return { ofFindings, others };
}

/** @param range What the advisory's range says, if the advisory is known. */
export function whyUnfixed(finding: RatedFinding, range?: Obstacle): Obstacle {
  return findingIds(finding).some(isMalwareId) ? { code: 'malware' } : (range ?? { code: 'fix-unnamed' });
}

/** @param advisories Those of one vulnerability, from any databases. */
function fromAdvisories(advisories: readonly OsvAdvisory[], used: PackageVersion): Vulnerability {
  const affects = memoize((version: string) =>
    advisories.some((advisory) => isAffected(advisory, { ...used, version }) === 'yes'),
  );
  const named = advisories.flatMap((advisory) => listAdvisoryFixes(advisory, used));
  return { affects, fixes: usableFixes(used.ecosystem, used.version, named).filter((fix) => !affects(fix)) };
}

/** Without pre-releases, and without the versions that are published under another name. */
function withReachableFixes(vulnerability: Vulnerability, used: PackageVersion): KnownVulnerability {
  const { ecosystem, name, version } = used;
  const findObstacle = (fix: string): Obstacle | undefined => {
    const newName = findEcosystem(ecosystem)?.versions.nameAt?.(name, version, fix) ?? name;
    if (newName !== name) {
      return { code: 'renamed', newName, fix };
    }
    return isUnwantedPrerelease(ecosystem, version, fix) ? { code: 'pre-release', fix } : undefined;
  };
  const fixes = vulnerability.fixes.filter((fix) => !findObstacle(fix));
  const [nearest] = vulnerability.fixes;
  return {
    ...vulnerability,
    fixes,
    obstacle: fixes.length === 0 && nearest ? findObstacle(nearest) : undefined,
  };
}

function whereRangeEnds(
  advisories: readonly OsvAdvisory[],
  used: PackageVersion,
  vulnerability: Vulnerability,
): Obstacle | undefined {
  if (vulnerability.affects(LAST_VERSION)) {
    return { code: 'no-fix' };
  }
  // A list of versions alone does not say that later ones are fixed.
  const entries = advisories
    .flatMap((each) => entriesFor(each, used))
    .filter(({ ranges }) => ranges.length > 0);
  const version = entries
    .flatMap(({ ranges, versions }) => [
      ...ranges.flatMap(({ events }) =>
        events.flatMap(([kind, bound]) => (kind === 'introduced' ? [] : bound)),
      ),
      ...versions,
    ])
    .sort((a, b) => compareVersions(used.ecosystem, a, b))
    .findLast((each) => vulnerability.affects(each));
  return version === undefined ? undefined : { code: 'fixed-after', version };
}
