import { indexBy } from '../base/lists';
import { memoizeLast } from '../base/memoizeLast';
import { nameWithoutGroup, packageNameKey } from '../ecosystems/names';
import { findEcosystem } from '../ecosystems';
import type { ListedPackage } from '../model/impact';
import type { Inventory, Project } from '../model/inventory';
import type { Problem } from '../model/problems';

/** Code that goes by a package's name, and has none of its versions. */
interface Copy {
  readonly ecosystem: string | null;
  readonly name: string;
  readonly file: string;
  readonly line?: number;
  /** The package that is installed under the name. Missing for code in the project. */
  readonly replacement?: string;
}

const copyKey = (ecosystem: string | null, name: string): string =>
  `${ecosystem} ${packageNameKey(findEcosystem(ecosystem)?.name ?? null, name)}`;

const copiesByName = memoizeLast(({ projects }: Inventory) =>
  indexBy(projects.flatMap(listCopies), ({ ecosystem, name }) => [copyKey(ecosystem, name)]),
);

function listCopies({ graph, ecosystem: own, ownPackages = [] }: Project): Copy[] {
  return [
    ...graph.nodes.flatMap(({ ecosystem, name, alias, replaces = [], source, file, line }): Copy[] => [
      ...replaces.map((replaced) => ({ ecosystem, name: replaced, file, line, replacement: name })),
      ...(source === 'workspace' ? [{ ecosystem, name, file, line }] : []),
      ...(alias && copyKey(ecosystem, alias) !== copyKey(ecosystem, name)
        ? [{ ecosystem, name: alias, file, line, replacement: name }]
        : []),
    ]),
    ...ownPackages.map((each) => ({ ...each, ecosystem: own })),
  ];
}

/** A fork may have the flaw, and no version tells. One problem for each package. */
export function findCopies(listed: readonly ListedPackage[], inventory: Inventory): Problem[] {
  const keys = new Set(listed.map(({ ecosystem, name }) => copyKey(ecosystem, name)));
  // A replacement that the advisory lists too is compared by its own version.
  const isUncompared = ({ ecosystem, replacement }: Copy): boolean =>
    !replacement || !keys.has(copyKey(ecosystem, replacement));
  return listed.flatMap(({ ecosystem, name }): Problem[] => {
    // The name of a jar file has no group.
    const names = [name, nameWithoutGroup(findEcosystem(ecosystem)?.name, name)];
    const copies = names
      .flatMap((each) => copiesByName(inventory).get(copyKey(ecosystem, each)) ?? [])
      .filter(isUncompared);
    const copy = copies.find(({ line }) => line !== undefined) ?? copies[0];
    if (!copy) {
      return [];
    }
    const { file, line, replacement } = copy;
    return [{ code: 'package-copied', severity: 'warning', file, line, name, replacement }];
  });
}
