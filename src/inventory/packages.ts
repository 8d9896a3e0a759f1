import { packageNameKey } from '../ecosystems/names';
import type { Usage } from '../model/findings';
import type { InventoryPackage } from '../model/inventory';
import type { GraphPart } from './graph';

/** One row for each version of a package in a file. The project's own code is left out. */
export function listPackages({ nodes, usageOf }: GraphPart): InventoryPackage[] {
  const packages = new Map<string, InventoryPackage>();
  for (const node of nodes.filter(({ source }) => source !== 'workspace')) {
    const { ecosystem, name, version, file, line, source, relocatedFrom } = node;
    const isExact = version !== null && !node.isBranch;
    const unchecked = source === 'remote' ? 'not-from-registry' : isExact ? null : 'no-version';
    const key = `${ecosystem} ${packageNameKey(ecosystem, name)} ${version} ${unchecked}`;
    const first = packages.get(key);
    const { direct, dev, path } = first ? mergeUsage(first, usageOf(node)) : usageOf(node);
    const row = { ecosystem, name, version, file, line, direct, dev, path, unchecked } as const;
    packages.set(
      key,
      first ? { ...first, direct, dev, path } : relocatedFrom ? { ...row, relocatedFrom } : row,
    );
  }
  return [...packages.values()];
}

/** Each relocated package under its former name, with the package itself. */
export function listUnderFormerNames(
  packages: readonly InventoryPackage[],
): Map<InventoryPackage, InventoryPackage> {
  return new Map(
    packages.flatMap((used) => (used.relocatedFrom ? [[{ ...used, name: used.relocatedFrom }, used]] : [])),
  );
}

/** One version can be installed in several places. It is direct if any copy is, and for development if all are. */
function mergeUsage(a: Usage, b: Usage): Usage {
  const prefersB = b.direct ? !a.direct : !a.direct && (a.path.length === 0 || (a.dev && b.dev === false));
  return {
    direct: a.direct || b.direct || (a.direct ?? b.direct),
    dev: a.dev === false || b.dev === false ? false : a.dev && b.dev,
    path: prefersB ? b.path : a.path,
  };
}
