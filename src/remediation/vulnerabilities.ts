import type { OsvAdvisory } from '../model/advisory';
import { findingIds, type RatedFinding } from '../model/findings';
import { canonicalId } from '../model/ids';
import { indexBy } from '../base/lists';
import type { Problem } from '../model/problems';
import { entriesFor, type PackageName, type PackageVersion } from '../advisories/affected';
import { packageNameKey } from '../ecosystems/names';
import { fromAdvisories, fromFixes, type Vulnerability } from './edits/target';
import { advisoriesOfPackages } from '../advisories/find';

import type { Snapshot } from '../scan/snapshot';

/** One version of one package, with its counted findings. */
export interface VulnerablePackage extends PackageVersion {
  readonly findings: readonly RatedFinding[];
}

export interface Vulnerabilities {
  readonly ofFindings: ReadonlyMap<RatedFinding, Vulnerability>;
  /** Those of the package that are no finding. */
  readonly others: readonly Vulnerability[];
}

function packageKey({ ecosystem, name }: PackageName): string {
  return `${ecosystem} ${packageNameKey(ecosystem, name)}`;
}

/** Loads the advisories of these packages. OSV gets only the names that the check has sent it. */
export async function loadVulnerabilities(
  { ports, options, inventory }: Snapshot,
  packages: readonly VulnerablePackage[],
): Promise<{ of: (affected: VulnerablePackage) => Vulnerabilities; problems: Problem[] }> {
  const { dependencies, privatePackages = [] } = options;
  const checked = inventory.packages.filter(({ unchecked }) => unchecked === null);
  const sent = new Set(dependencies === 'osv' ? checked.map(packageKey) : []);
  const ofPackage = await advisoriesOfPackages(ports, packages, {
    maySend: (used) => sent.has(packageKey(used)),
    privatePackages,
  });
  const unchecked = new Set(packages.filter((each) => ofPackage(each).notChecked).map(packageKey)).size;
  return {
    of: (affected) => knownVulnerabilities(affected, ofPackage(affected).advisories),
    problems: unchecked > 0 ? [{ code: 'fix-targets-unchecked', severity: 'note', packages: unchecked }] : [],
  };
}

function knownVulnerabilities(affected: VulnerablePackage, all: readonly OsvAdvisory[]): Vulnerabilities {
  const { ecosystem, version, findings } = affected;
  const advisories = all.filter((advisory) => entriesFor(advisory, affected).length > 0);
  const byId = indexBy(advisories, ({ id, aliases }) => [id, ...aliases].map(canonicalId));
  const used = new Set<OsvAdvisory>();
  const vulnerabilityOf = (finding: RatedFinding): Vulnerability => {
    const own = [...new Set(findingIds(finding).flatMap((id) => byId.get(canonicalId(id)) ?? []))];
    own.forEach((advisory) => used.add(advisory));
    const known = fromAdvisories(own, affected);
    // A scanner may know of an affected version, or of a fix, that the advisory lacks.
    const explains = own.length > 0 && (version === null || known.affects(version));
    return explains && (known.fixes.length > 0 || finding.fixedVersions.length === 0)
      ? known
      : fromFixes(ecosystem, finding.fixedVersions);
  };
  const ofFindings = new Map(findings.map((finding) => [finding, vulnerabilityOf(finding)]));
  const others = advisories.filter((each) => !used.has(each)).map((each) => fromAdvisories([each], affected));
  return { ofFindings, others };
}
