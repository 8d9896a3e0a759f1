import { maxBy, partition, uniqBy } from 'es-toolkit';
import type { EcosystemName } from '../model/findings';
import { hasFix, usableFixes } from './fixedVersions';
import { compareVersions, isMajorUpgrade, isSinglePackagePatch, isUnwantedPrerelease } from './versions';

/** One vulnerability of one package. */
export interface Vulnerability {
  /** The usable ones above the installed version, lowest first. */
  readonly fixes: readonly string[];
  affects(version: string): boolean;
}

/** For a finding of which only the fixed versions are known. */
export function fromFixes(ecosystem: EcosystemName | null, fixes: readonly string[]): Vulnerability {
  return { fixes, affects: (version) => !hasFix(ecosystem, version, fixes) };
}

export interface TargetRequest {
  /** Null for a system package. */
  readonly ecosystem: EcosystemName | null;
  readonly installed: string | null;
  /** What the manifest asks for, if that is more than is installed. A fix never lowers it. */
  readonly floor?: string;
  /** Those that the upgrade is for. */
  readonly wanted: readonly Vulnerability[];
  /** All others of the package, whichever versions they affect. */
  readonly others?: readonly Vulnerability[];
  /** Several packages get this version. */
  readonly isShared?: boolean;
}

/** The one version to show beside a package. As its step does, it aims at the urgent findings that have a fix, if any. */
export function headlineVersion(
  ecosystem: EcosystemName | null,
  installed: string | null,
  findings: readonly { readonly fixes: readonly string[]; readonly isUrgent: boolean }[],
): string | undefined {
  const distinct = (some: typeof findings): Vulnerability[] =>
    uniqBy(some, ({ fixes }) => fixes.join()).map(({ fixes }) => fromFixes(ecosystem, fixes));
  const [urgent, others] = partition(findings, ({ fixes, isUrgent }) => isUrgent && fixes.length > 0);
  return urgent.length > 0
    ? targetVersion({ ecosystem, installed, wanted: distinct(urgent), others: distinct(others) })
    : targetVersion({ ecosystem, installed, wanted: distinct(others) });
}

/**
 * The version that a package should go to: the lowest release that clears the wanted vulnerabilities and
 * has no other with a fix. It stays on the installed major version if all that it leaves there was there
 * before, and is fixed only in a later one.
 */
export function targetVersion(request: TargetRequest): string | undefined {
  const { ecosystem, installed, floor, wanted, others = [] } = request;
  const fixable = wanted.filter(({ fixes }) => fixes.length > 0);
  if (fixable.length === 0) {
    return undefined;
  }
  const all = [...wanted, ...others];
  const named = usableFixes(ecosystem, floor ?? installed, [...new Set(all.flatMap(({ fixes }) => fixes))]);
  if (ecosystem === null) {
    // A system package's versions follow rules of their own, so a fix that all name is the best.
    return named.find((fix) => fixable.every(({ fixes }) => fixes.includes(fix))) ?? named.at(-1);
  }
  const known = [
    ...(floor ? [floor] : []),
    ...named.filter((each) => !isUnwantedPrerelease(ecosystem, installed, each)),
  ];
  const clears = (version: string): boolean => fixable.every((each) => !each.affects(version));
  const staysOnMajor = (version: string): boolean =>
    installed === null || !isMajorUpgrade(ecosystem, installed, version);

  const stable = known.filter((version) => !isUnwantedPrerelease(ecosystem, null, version));
  const common = stable.filter(
    (each) => !request.isShared || !isSinglePackagePatch(ecosystem, installed, each),
  );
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
