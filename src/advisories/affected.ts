import { type AffectedPackage, type OsvAdvisory, withoutSuffix } from '../model/advisory';
import type { EcosystemName } from '../model/findings';
import { usableFixes } from '../ecosystems/fixedVersions';
import { advisoryKeys, packageNameKey } from '../ecosystems/names';
import { isComparable, versionKey } from '../ecosystems/versions';
import { isInOsvRange } from './ranges';
import { findEcosystem } from '../ecosystems';
import type { AffectedCodeList } from '../model/codeUsage';

export interface PackageName {
  readonly ecosystem: EcosystemName;
  readonly name: string;
}

export interface PackageVersion extends PackageName {
  readonly version: string | null;
}

/** A package of a distribution, or of another ecosystem whose versions have no known order. */
export interface SystemPackage {
  /** OSV's name, with the release: `Debian:12`. */
  readonly ecosystem: string;
  readonly name: string;
  readonly version: string | null;
}

export type AffectedStatus = 'yes' | 'no' | 'unknown';

/** What the advisory says about this package. Empty if it does not name it. */
export function entriesFor(advisory: OsvAdvisory, { ecosystem, name }: PackageName): AffectedPackage[] {
  const keys = advisoryKeys(ecosystem, name);
  return advisory.affected.filter(
    (entry) =>
      withoutSuffix(entry.ecosystem) === ecosystem && keys.includes(packageNameKey(ecosystem, entry.name)),
  );
}

/** The parts of the package that the advisory names. */
export function listAffectedCode(advisory: OsvAdvisory, used: PackageVersion): AffectedCodeList {
  const { ecosystem, version } = used;
  if (!findEcosystem(ecosystem)?.advisoriesNameCode) {
    return [];
  }
  const entries = entriesFor(advisory, used);
  if (entries.length === 0 || entries.some(({ code }) => !code)) {
    return 'unknown';
  }
  const affecting = entries.filter(
    (entry) => version === null || entryAffects(entry, ecosystem, version) !== 'no',
  );
  const lists = (affecting.length > 0 ? affecting : entries).map(({ code = [] }) => code);
  // An entry that names nothing is about the whole package.
  return lists.some(({ length }) => length === 0) ? [] : lists.flat();
}

export function isAffected(advisory: OsvAdvisory, used: PackageVersion): AffectedStatus {
  const { ecosystem, version } = used;
  const entries = advisory.withdrawn ? [] : entriesFor(advisory, used);
  const answers = entries.map((entry) =>
    version === null ? 'unknown' : entryAffects(entry, ecosystem, version),
  );
  if (answers.includes('yes')) {
    return 'yes';
  }
  return answers.includes('unknown') ? 'unknown' : 'no';
}

function entryAffects(entry: AffectedPackage, ecosystem: EcosystemName, version: string): AffectedStatus {
  // An action's tag `v4` moves with each 4.x release, so it is known only if both ends of 4.x agree.
  if (findEcosystem(ecosystem)?.versions.isMovingTag?.(version) && !entry.versions.includes(version)) {
    const first = releaseAffected(entry, ecosystem, version);
    return first === releaseAffected(entry, ecosystem, `${version}.${Number.MAX_SAFE_INTEGER}`)
      ? first
      : 'unknown';
  }
  return releaseAffected(entry, ecosystem, version);
}

function releaseAffected(
  { ranges, versions }: AffectedPackage,
  ecosystem: EcosystemName,
  version: string,
): AffectedStatus {
  const inRanges = ranges.map((range) => isInOsvRange(ecosystem, range, version));
  if (inRanges.includes(true) || versions.includes(version)) {
    return 'yes';
  }
  if (!isComparable(ecosystem, version)) {
    return 'unknown';
  }
  const key = versionKey(ecosystem, version);
  if (versions.some((listed) => versionKey(ecosystem, listed) === key)) {
    return 'yes';
  }
  // Without a range or a list, the advisory has only git commits to go by.
  return inRanges.includes(null) || ranges.length + versions.length === 0 ? 'unknown' : 'no';
}

/** The advisory's usable fixes for this package, lowest first. */
export function listAdvisoryFixes(advisory: OsvAdvisory, used: PackageVersion): string[] {
  return usableFixes(used.ecosystem, used.version, fixedVersions(entriesFor(advisory, used))).filter(
    (version) => isAffected(advisory, { ...used, version }) !== 'yes',
  );
}

/** Only the fixes for the package's own release of its distribution. None if that release is unknown. */
export function listSystemFixes(
  advisory: OsvAdvisory,
  { ecosystem, name, version }: SystemPackage,
): string[] {
  // One side may be more exact than the other: `Ubuntu:22.04` and `Ubuntu:22.04:LTS`.
  const entries = advisory.affected.filter(
    (entry) =>
      entry.name === name &&
      (`${entry.ecosystem}:`.startsWith(`${ecosystem}:`) ||
        `${ecosystem}:`.startsWith(`${entry.ecosystem}:`)),
  );
  const exact = entries.filter((entry) => entry.ecosystem === ecosystem);
  const isOneRelease = new Set(entries.map((entry) => entry.ecosystem)).size === 1;
  return usableFixes(null, version, fixedVersions(isOneRelease ? entries : exact));
}

export function fixedVersions(entries: readonly AffectedPackage[]): string[] {
  return entries
    .flatMap(({ ranges }) => ranges.flatMap(({ events }) => events))
    .flatMap(([kind, version]) => (kind === 'fixed' ? version : []));
}
