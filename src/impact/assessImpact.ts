import path from 'node:path';
import { partition } from 'es-toolkit';
import { findFixStatus } from '../model/fixStatus';
import type { OsvAdvisory } from '../model/advisory';
import { type EcosystemName, findingIds, isClosed, type LocatedFinding } from '../model/findings';
import { canonicalId, isCveId } from '../model/ids';
import type { Impact, ListedPackage, ProjectPackage } from '../model/impact';
import { findProject, type Inventory, type InventoryPackage } from '../model/inventory';
import { listUnderFormerNames } from '../inventory/packages';
import { indexBy } from '../base/lists';
import { memoizeLast } from '../base/memoizeLast';
import type { Problem } from '../model/problems';
import { formatDay } from '../base/time';
import { listAdvisoryFixes, isAffected } from '../advisories/affected';
import { packageNameKey } from '../ecosystems/names';
import { compareVersions, versionKey } from '../ecosystems/versions';
import type { AdvisoriesOfId } from '../advisories/find';
import type { InputState, Snapshot } from '../scan/snapshot';
import { affectedEcosystems, blockingProblems } from './problems';
import { listedPackages } from './listedPackages';

/**
 * The one answer to "does this id affect the project?". Whatever could hide an affected package makes it
 * unknown, unless another package is affected anyway.
 */
export function assessImpact(
  id: string,
  found: AdvisoriesOfId,
  result: Pick<Snapshot, 'findings' | 'inventory'>,
  inputs: InputState,
): Impact {
  const { inventory } = result;
  const listed = listedPackages(found.advisories);
  const isListed = new Set(listed.map(({ ecosystem, name }) => packageKey(ecosystem, name)));
  const related = listedPackages(found.related ?? []).filter(
    ({ ecosystem, name }) => !isListed.has(packageKey(ecosystem, name)),
  );
  const compared = [
    ...usedPackages(listed, inventory).map((used) => compare(used, found.advisories)),
    ...usedPackages(related, inventory).map((used) => compareRelated(used, found.related ?? [])),
  ];
  const [unknown, known] = partition(compared, (each) => 'code' in each);
  const packages = withFindings(known, findingsFor(id, found.advisories, result.findings)).map((used) => ({
    ...used,
    project: findProject(inventory, used.file ?? '')?.folder,
  }));
  const [affected, unaffected] = partition(packages, ({ status }) => status === 'affected');

  const blockers = blockingProblems({
    found,
    listed,
    related,
    inventory,
    inputs,
    unknown,
    isAffected: affected.length > 0,
  });
  const cleared = blockers.length > 0 ? [] : unaffected;
  const otherwise = blockers.length > 0 ? 'unknown' : cleared.length > 0 ? 'not-affected' : 'not-used';
  return {
    id,
    status: affected.length > 0 ? 'affected' : otherwise,
    packages: [...affected.sort(mostActionableFirst), ...cleared],
    listed: partition(listed, ({ ecosystem }) => affectedEcosystems(inventory).includes(ecosystem)).flat(),
    checked: inventory.packages.length,
    asOf: found.asOf === undefined ? null : formatDay(found.asOf),
    problems: [
      ...blockers,
      ...found.problems,
      ...inventory.projects
        .filter((project) => listed.some(({ ecosystem }) => ecosystem === project.ecosystem))
        .flatMap(({ problems }) => problems.filter(({ code }) => code === 'resolved')),
      ...inputs.serviceProblems.map((each): Problem => ({ ...each, severity: 'note' })),
    ],
  };
}

const packageKey = (ecosystem: EcosystemName | null, name: string): string =>
  `${ecosystem} ${packageNameKey(ecosystem, name)}`;

// A bulletin has many ids, and each is compared with the same lists.
const packagesByName = memoizeLast(({ packages }: Inventory) =>
  indexBy([...packages, ...listUnderFormerNames(packages).keys()], ({ ecosystem, name }) => [
    packageKey(ecosystem, name),
  ]),
);
const findingsById = memoizeLast((findings: readonly LocatedFinding[]) =>
  indexBy(findings, (finding) => findingIds(finding).map(canonicalId)),
);

function usedPackages(listed: readonly ListedPackage[], inventory: Inventory): InventoryPackage[] {
  return listed.flatMap(
    ({ ecosystem, name }) => packagesByName(inventory).get(packageKey(ecosystem, name)) ?? [],
  );
}

/** A problem says why the package can't be compared. */
function compare(used: InventoryPackage, advisories: readonly OsvAdvisory[]): ProjectPackage | Problem {
  const { ecosystem, name, version, file, line, unchecked } = used;
  const failure = { severity: 'warning', file, line } as const;
  if (unchecked === 'not-from-registry') {
    return { ...failure, code: 'package-not-from-registry', name };
  }
  if (version === null) {
    return { ...failure, code: 'package-version-unknown', name };
  }
  const answers = advisories.map((advisory) => isAffected(advisory, used));
  const status = answers.includes('yes') ? 'affected' : 'not-affected';
  if (status === 'not-affected' && answers.includes('unknown')) {
    return { ...failure, code: 'version-not-comparable', ecosystem, names: [`${name} ${version}`] };
  }
  const fixedVersion = status === 'affected' ? nearestFix(used, advisories) : null;
  return {
    status,
    ecosystem,
    name,
    version,
    file,
    line,
    fixedVersion,
    path: used.path,
    dev: used.dev,
    asset: null,
    findingId: null,
    isSuppressed: false,
  };
}

/** A related advisory may be about a copy of the same code, or about another flaw, so it can't show more than a doubt. */
function compareRelated(used: InventoryPackage, related: readonly OsvAdvisory[]): ProjectPackage | Problem {
  const { name, version, file, line } = used;
  const advisory = related.find((each) => isAffected(each, used) === 'yes')?.id;
  return advisory
    ? { code: 'advisory-related', severity: 'warning', file, line, name, version, advisory }
    : compare(used, related);
}

/** The databases may disagree on the fix, so it is the lowest that none of them calls affected. */
function nearestFix(used: InventoryPackage, advisories: readonly OsvAdvisory[]): string | null {
  const isFixed = (version: string): boolean =>
    advisories.every((advisory) => isAffected(advisory, { ...used, version }) !== 'yes');
  const fixes = advisories.flatMap((advisory) => listAdvisoryFixes(advisory, used));
  return fixes.sort((a, b) => compareVersions(used.ecosystem, a, b)).find(isFixed) ?? null;
}

/** A suppressed finding counts: an ignore file accepts a risk, and does not remove it. */
function findingsFor(
  id: string,
  advisories: readonly OsvAdvisory[],
  findings: readonly LocatedFinding[],
): LocatedFinding[] {
  // An advisory may cover several CVEs, which are not aliases of each other.
  const aliases = advisories
    .flatMap((advisory) => [advisory.id, ...advisory.aliases])
    .filter((alias) => !isCveId(id) || !isCveId(alias));
  const under = (each: string): LocatedFinding[] => findingsById(findings).get(canonicalId(each)) ?? [];
  const byAlias = aliases.flatMap(under).filter((finding) => !isCveId(id) || finding.cveIds.length === 0);
  return [...new Set([...under(id), ...byAlias])].filter((each) => each.outdated === null && !isClosed(each));
}

/** A finding joins the package that it is about. A scanner may name the manifest, or give no version. */
function withFindings(
  compared: readonly ProjectPackage[],
  findings: readonly LocatedFinding[],
): ProjectPackage[] {
  const listPlaces = ({ ecosystem, name, file }: ProjectPackage): string[] =>
    file && name ? [`${path.dirname(file)} ${packageNameKey(ecosystem, name)}`] : [];
  const byPlace = indexBy(compared, listPlaces);
  const joined = new Map(compared.map((used) => [used, used]));
  for (const reported of findings.map(reportedPackage)) {
    const same = listPlaces(reported)
      .flatMap((place) => byPlace.get(place) ?? [])
      .filter(({ ecosystem, version, status }) =>
        reported.version
          ? versionKey(ecosystem, version ?? '') === versionKey(ecosystem, reported.version)
          : status === 'affected',
      );
    const { findingId, isSuppressed, fixedVersion, fixStatus, codeUsage } = reported;
    for (const used of same) {
      joined.set(used, {
        ...used,
        status: 'affected',
        findingId,
        isSuppressed,
        fixedVersion: used.fixedVersion ?? fixedVersion,
        fixStatus,
        ...(codeUsage && { codeUsage }),
      });
    }
    if (same.length === 0) {
      joined.set(reported, reported);
    }
  }
  return [...joined.values()];
}

function reportedPackage(located: LocatedFinding): ProjectPackage {
  const { ecosystem, version, file, line, fixedVersion, suppressed } = located;
  return {
    status: 'affected',
    ecosystem,
    name: located.packageName,
    title: located.title || undefined,
    version,
    file,
    line,
    path: located.usage.path,
    dev: located.usage.dev,
    asset: file ? null : (located.assetName ?? located.displayPath),
    fixedVersion,
    fixStatus: findFixStatus([located]),
    findingId: located.id,
    isSuppressed: suppressed !== null,
    ...(located.codeUsage && { codeUsage: located.codeUsage }),
  };
}

function mostActionableFirst(a: ProjectPackage, b: ProjectPackage): number {
  return Number(a.isSuppressed) - Number(b.isSuppressed) || Number(!a.file) - Number(!b.file);
}
