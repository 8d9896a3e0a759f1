import { partition, uniqBy } from 'es-toolkit';
import type { Dependency } from '../ecosystems/dependency';
import { commandArguments, type FixCommand, type Obstacle } from '../model/fixPlan';
import type { Installed, PackageGroup } from './groups';
import type { PlannedUpgrade } from './installation';
import { chooseRemedy, type Remedy } from './remedy';

/** The declarations and the installed copies that the plan changes. */
export type Changes = ReadonlyMap<Dependency, 'minor' | 'major'>;

/** Undefined if no local file has the package. */
export function toUpgrade(
  { installation, ecosystem, name, version: from, isApart }: Installed,
  to: string,
  changes: Changes = new Map(),
): PlannedUpgrade | undefined {
  const roots =
    installation?.roots().map((root) => ({ ...root, change: changes.get(root.dependency) })) ?? [];
  return installation && { ...installation, ecosystem, name, from, to, roots, isApart };
}

/**
 * The edits and commands for all of a group's packages, with the package that they are mainly for.
 * Undefined if no local file has any of them.
 */
export function remedyOfGroup(
  { packages }: PackageGroup,
  to: string,
  changes: Changes,
): { main: Installed; remedy: Remedy } | Obstacle | undefined {
  const planned = packages.flatMap((installed) => {
    const upgrade = toUpgrade(installed, to, changes);
    return upgrade?.entries.length
      ? [{ installed, upgrade, remedy: chooseRemedy(upgrade, installed.findings[0]?.usage.direct ?? null) }]
      : [];
  });
  const names = new Set(packages.map(({ name }) => name));
  const hasUpgrade = planned.some(({ remedy }) => remedy.action === 'upgrade');
  // A package that is released with its parent gets its new version from that.
  const needed = planned.filter(({ installed, upgrade, remedy }) => {
    const { parents, manager } = upgrade;
    const comesAlong =
      parents.length > 0
        ? parents.every(({ name }) => name !== installed.name && names.has(name))
        : hasUpgrade && installed.findings.length === 0;
    return !(remedy.overridden && comesAlong && (manager.followsParent?.(upgrade) ?? true));
  });
  const [shared, inProjects] = partition(needed, ({ upgrade: { manager, source } }) =>
    Boolean(manager.sharedFormats?.includes(source.kind.format)),
  );
  const manifests = new Set(planned.flatMap(({ upgrade }) => upgrade.members).map(({ file }) => file));
  // A project that gets the package from another one in this step only has to be restored.
  const [followers, owners] = partition(
    inProjects,
    ({ upgrade }) =>
      upgrade.declarations.length === 0 && upgrade.references.some((file) => manifests.has(file)),
  );
  const editing = [...owners, ...shared];
  const main = editing.find(({ remedy }) => remedy.action === 'upgrade') ?? editing[0];
  if (!main) {
    return undefined;
  }
  const parent = findChangedParent(main.upgrade, main.remedy, changes);
  if (parent !== undefined) {
    return { code: 'parent-upgraded', parent };
  }
  const edits = uniqBy(
    editing.flatMap(({ remedy }) => remedy.edits),
    (edit) => JSON.stringify(edit),
  );
  const moreCommands = commandsAfter(
    main.remedy,
    [...owners, ...followers].map(({ remedy }) => remedy),
  );
  return { main: main.installed, remedy: { ...main.remedy, edits, moreCommands } };
}

/** An override is not planned if other steps change each parent that needs it, or what brings that in. */
function findChangedParent(
  upgrade: PlannedUpgrade,
  { overridden = [] }: Remedy,
  changes: Changes,
): string | undefined {
  const changed = overridden.map(({ name, version }) => {
    const copies = upgrade.findCopies(name).filter((each) => each.version === version);
    // In a cycle, two steps would each wait for the other.
    return [...copies, ...upgrade.owner.graph.ancestorsOf(copies)].findLast(
      (each) =>
        changes.has(each) &&
        !upgrade.entries.some((own) => own === each || upgrade.owner.graph.ancestorsOf([each]).has(own)),
    );
  });
  return changed.every(Boolean) ? changed[0]?.name : undefined;
}

function commandsAfter(main: Remedy, others: readonly Remedy[]): FixCommand[] {
  const keyOf = (command: FixCommand): string => [command.folder, ...commandArguments(command)].join('\n');
  const done = new Set(main.command?.together?.map(keyOf));
  const commands = [main, ...others].flatMap(({ command, moreCommands }) => [
    ...(command?.together ?? []),
    ...moreCommands,
  ]);
  return uniqBy(commands, keyOf).filter((command) => !done.has(keyOf(command)));
}
