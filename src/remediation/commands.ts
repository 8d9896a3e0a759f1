import type { FixCommand, FixStep } from '../model/fixPlan';
import type { Command, Parent, Upgrade } from '../ecosystems/packageManager';
import { lockfileFolder, type PlannedUpgrade } from './installation';

/** @param commandIn The command as it is written in a folder. */
export function buildCommands(
  upgrade: PlannedUpgrade,
  folder: string,
  commandIn: (folder: string) => Command | undefined,
): Pick<FixStep, 'command' | 'moreCommands'> {
  const own = commandIn(folder);
  if (!own || !isSafe(upgrade, own)) {
    return { command: null, moreCommands: [] };
  }
  // One run beside the lockfile serves all of a workspace's members.
  const home = upgrade.source.kind.role === 'lockfile' ? lockfileFolder(upgrade.source) : folder;
  const atHome = ({ words, packages, order }: Command): FixCommand => ({
    folder: home,
    words,
    packages,
    order,
  });
  const together = (own.together ?? [commandIn(home) ?? own]).map(atHome);
  return {
    command: { folder, words: own.words, packages: own.packages, together },
    moreCommands: [upgrade.manager.finish?.(upgrade) ?? []].flat().map(atHome),
  };
}

/** Updates the package with the parents that pin it, and with the direct dependencies that may pin those. */
export function refreshWithParents(upgrade: PlannedUpgrade, parents: readonly Parent[]): Command | undefined {
  const { manager, findCopies } = upgrade;
  const pinning = parents.flatMap(({ name, version }) =>
    findCopies(name).filter((each) => each.version === version),
  );
  const above = upgrade.owner.graph.ancestorsOf(pinning);
  const roots = upgrade.roots.flatMap(({ dependency }) => findCopies(dependency.name));
  const others = [...pinning, ...roots.filter((root) => above.has(root))]
    .filter(({ source }) => source === 'registry')
    .flatMap(({ name, version }) => manager.refresh?.({ ...upgrade, name, from: version })?.packages ?? []);
  const own = manager.refresh?.(upgrade);
  return own && { ...own, packages: [...new Set([...own.packages, ...others])] };
}

/** No quoting keeps a program from taking a name that starts with a hyphen for an option. */
function isSafe({ name, roots, parents }: Upgrade, { packages }: Command): boolean {
  const names = [
    name,
    ...parents.map((parent) => parent.name),
    ...roots.flatMap(({ dependency }) => [dependency.name, dependency.keys?.[0] ?? '']),
  ];
  return packages.length === 0 || !names.some((each) => each.startsWith('-'));
}
