import { indexBy } from '../base/lists';
import type { Dependency } from '../ecosystems/dependency';
import { packageNameKey } from '../ecosystems/names';
import { lowestAllowedVersion, rangeRules, rulesOut } from '../ecosystems/requirements';
import type { Locked } from './usage';
import { compareVersions, isComparable, versionKey } from '../ecosystems/versions';

/** A dependency that the lockfile does not satisfy. */
export interface LockMismatch {
  readonly declared: Dependency;
  /** Missing if the lockfile does not have the package. */
  readonly lockedVersion?: string;
}

/**
 * The packages that are locked at a version that the manifest no longer allows. In doubt, a version is allowed.
 * @param overrides The keys of the project's overrides, which put a version in place of the manifest's.
 */
export function findLockMismatches(locked: Locked, overrides: readonly string[]): LockMismatch[] {
  const overridden = new Set(overrides.flatMap((key) => key.match(/@[\w.-]+\/[\w.-]+|[\w.-]+/g) ?? []));
  // A package may be declared several times, for different platforms. Under another name, it is another copy.
  const byName = indexBy(locked.keys(), ({ ecosystem, name, alias }) => [
    packageNameKey(ecosystem, alias ?? name),
  ]);
  return [...byName.values()].flatMap((declarations) => {
    const [declared] = declarations;
    const lockedVersion = declared && locked.get(declared)?.[0]?.version;
    const isExcluded = declarations.every((each) =>
      locked.get(each)?.every((entry) => excludes(each, entry)),
    );
    const isOverridden = declarations.some(({ ecosystem, name, alias = name }) =>
      [name, alias].some((each) => overridden.has(packageNameKey(ecosystem, each))),
    );
    return lockedVersion && isExcluded && !isOverridden ? [{ declared, lockedVersion }] : [];
  });
}

function excludes(declared: Dependency, { name, version, source, requested }: Dependency): boolean {
  const { ecosystem, version: pin } = declared;
  // In Composer, one package can stand in for another.
  const isSamePackage = packageNameKey(ecosystem, name) === packageNameKey(ecosystem, declared.name);
  const isFromRegistry = source === 'registry' && declared.source === 'registry';
  if (
    !isSamePackage ||
    !isFromRegistry ||
    declared.isDeclarationOnly ||
    !version ||
    !isComparable(ecosystem, version)
  ) {
    return false;
  }
  if (pin === null) {
    return rulesOut(ecosystem, declared.range ?? declared.requirement?.value ?? '', version);
  }
  // Gradle and NuGet take a version as a minimum. A local label, as in `2.1+cpu`, still matches Python's pin.
  const wanted = (requested && lowestAllowedVersion(ecosystem, requested)) ?? version;
  const isMinimum = rangeRules(ecosystem).syntax === 'intervals' && !requested;
  const [a, b] = [wanted, pin].map((each) => versionKey(ecosystem, each.replace(/\+.*/, '')));
  return isMinimum ? compareVersions(ecosystem, version, pin) < 0 : a !== b;
}
