import path from 'node:path';
import type { FixCommand, FixStep } from '../model/fixPlan';
import type { Parent } from './installation';
import type { Command, Manager, Upgrade } from './managers/manager';

/** @param commandIn The command as it is written in a folder. */
export function commandsFor(
  upgrade: Upgrade,
  manager: Manager,
  folder: string,
  commandIn: (folder: string) => Command | undefined,
): Pick<FixStep, 'command' | 'moreCommands'> {
  const own = commandIn(folder);
  if (!own || !isSafe(upgrade, own)) {
    return { command: null, moreCommands: [] };
  }
  // One run beside the lockfile serves all of a workspace's members.
  const { role, subfolder } = upgrade.source.content;
  const home = role === 'lockfile' ? path.resolve(upgrade.source.file, subfolder ? '../..' : '..') : folder;
  const atHome = ({ words, packages, order }: Command): FixCommand => ({
    folder: home,
    words,
    packages,
    order,
  });
  const together = (own.together ?? [commandIn(home) ?? own]).map(atHome);
  return {
    command: { folder, words: own.words, packages: own.packages, together },
    moreCommands: [manager.finish?.(upgrade) ?? []].flat().map(atHome),
  };
}

/** Updates the package with the parents that pin it, and with the direct dependencies that may pin those. */
export function refreshWithParents(
  upgrade: Upgrade,
  manager: Manager,
  parents: readonly Parent[],
): Command | undefined {
  const { graph } = upgrade.source;
  const pinning = parents.flatMap(({ name, version }) => graph.find(name, version));
  const above = graph.leadingTo(pinning);
  const roots = upgrade.roots.flatMap(({ dependency }) => graph.find(dependency.name, null));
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
