import { indexBy } from '../base/lists';
import type { Dependency, DependencyFile } from '../ecosystems/dependency';
import { findEcosystem } from '../ecosystems';
import { nameWithoutGroup, packageNameKey } from '../ecosystems/names';
import { versionKey } from '../ecosystems/versions';

export type DependencyFinder = (name: string, version: string | null) => Dependency[];

/**
 * Finds the entries for a package: those at the version, else those whose version is open. With no
 * version it finds all of that name.
 */
export function dependencyFinder({ ecosystem, dependencies }: DependencyFile): DependencyFinder {
  const separator = findEcosystem(ecosystem)?.names.groupSeparator;
  const byName = indexBy(dependencies, ({ name }) =>
    (separator ? [name, nameWithoutGroup(ecosystem, name)] : [name]).map((each) =>
      packageNameKey(ecosystem, each),
    ),
  );
  return (name, version) => {
    const named =
      byName.get(packageNameKey(ecosystem, separator ? name.replace('/', separator) : name)) ?? [];
    if (version === null) {
      return named;
    }
    const wanted = versionKey(ecosystem, version);
    const exact = named.filter(
      (each) => each.version !== null && versionKey(ecosystem, each.version) === wanted,
    );
    return exact.length > 0 ? exact : named.filter((each) => each.version === null);
  };
}
