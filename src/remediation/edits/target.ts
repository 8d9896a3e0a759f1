import { maxBy, memoize } from 'es-toolkit';
import type { OsvAdvisory } from '../../model/advisory';
import type { EcosystemName } from '../../model/findings';
import { listAdvisoryFixes, isAffected, type PackageVersion } from '../../advisories/affected';
import { hasFix, usableFixes } from '../../ecosystems/fixedVersions';
import { compareVersions, isMajorUpgrade } from '../../ecosystems/versions';

/** One vulnerability of one package. */
export interface Vulnerability {
  /** The usable ones above the installed version, lowest first. */
  readonly fixes: readonly string[];
  affects(version: string): boolean;
}

/** @param advisories Those of one vulnerability, from any databases. */
export function fromAdvisories(advisories: readonly OsvAdvisory[], used: PackageVersion): Vulnerability {
  const affects = memoize((version: string) =>
    advisories.some((advisory) => isAffected(advisory, { ...used, version }) === 'yes'),
  );
  const named = advisories.flatMap((advisory) => listAdvisoryFixes(advisory, used));
  return { affects, fixes: usableFixes(used.ecosystem, used.version, named).filter((fix) => !affects(fix)) };
}

/** For a finding of which only a scanner's fixed versions are known. */
export function fromFixes(ecosystem: EcosystemName, fixes: readonly string[]): Vulnerability {
  return { fixes, affects: (version) => !hasFix(ecosystem, version, fixes) };
}

export interface TargetRequest {
  readonly ecosystem: EcosystemName;
  readonly installed: string | null;
  /** What the manifest asks for, if that is more than is installed. A fix never lowers it. */
  readonly floor?: string;
  /** Those that the upgrade is for. */
  readonly wanted: readonly Vulnerability[];
  /** All others of the package, whichever versions they affect. */
  readonly others: readonly Vulnerability[];
  /** Several packages get this version. */
  readonly isShared?: boolean;
}

/**
 * The lowest version that clears the wanted vulnerabilities and has no other with a fix. It stays on the
 * installed major version if all that it leaves there was there before, and is fixed only in a later one.
 */
export function chooseTarget(request: TargetRequest): string | undefined {
  const { ecosystem, installed, floor, wanted, others } = request;
  const fixable = wanted.filter(({ fixes }) => fixes.length > 0);
  if (fixable.length === 0) {
    return undefined;
  }
  const all = [...wanted, ...others];
  const named = [...new Set(all.flatMap(({ fixes }) => fixes))];
  const known = [...(floor ? [floor] : []), ...usableFixes(ecosystem, floor ?? installed, named)];
  const clears = (version: string): boolean => fixable.every((each) => !each.affects(version));
  const staysOnMajor = (version: string): boolean =>
    installed === null || !isMajorUpgrade(ecosystem, installed, version);

  const stable = known.filter((version) => !isPrerelease(ecosystem, version));
  const common = request.isShared ? stable.filter((version) => !isSingleArtifactPatch(version)) : stable;
  const candidates = [common, stable, known].map((list) => list.filter(clears)).find(({ length }) => length);
  if (!candidates) {
    const cleared = (version: string): number => fixable.filter((each) => !each.affects(version)).length;
    return maxBy(known.filter(cleared), cleared);
  }

  const onMajor = candidates.filter(staysOnMajor);
  const isFixedLater = (each: Vulnerability, version: string, among: readonly string[]): boolean =>
    among.some((later) => compareVersions(ecosystem, later, version) > 0 && !each.affects(later));
  const isBest = (version: string, among: readonly string[]): boolean =>
    all.every(
      (each) =>
        !each.affects(version) ||
        each.fixes.length === 0 ||
        !isFixedLater(each, version, installed !== null && each.affects(installed) ? among : candidates),
    );
  return (
    onMajor.find((version) => isBest(version, onMajor)) ??
    candidates.find((version) => isBest(version, candidates))
  );
}

/** A fourth number marks the patch of one artifact, which those released with it don't have. */
export function isSingleArtifactPatch(version: string): boolean {
  return /^\d+(?:\.\d+){3}/.test(version);
}

function isPrerelease(ecosystem: EcosystemName, version: string): boolean {
  const release = /^v?\d+(?:\.\d+)*/.exec(version)?.[0] ?? version;
  return compareVersions(ecosystem, version, release) < 0;
}
