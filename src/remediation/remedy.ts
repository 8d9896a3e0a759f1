import path from 'node:path';
import { lineFinder } from '../base/span';
import { asksForEnough, isAllowedBy, toPin, upgradeEdits } from '../ecosystems/managers';
import type { Override, PackageManager, Parent, Pin, Upgrade } from '../ecosystems/packageManager';
import type { FixNote, FixStep, ManifestEdit, Obstacle } from '../model/fixPlan';
import { editManifest } from './changes';
import { buildCommands, refreshWithParents } from './commands';
import { findParents, type PlannedUpgrade } from './installation';
import { unlessUnreadable } from '../inventory/planFiles';

/** How a package gets to its new version. */
export type Remedy = Pick<
  FixStep,
  'action' | 'file' | 'line' | 'edits' | 'command' | 'moreCommands' | 'pinnedBy' | 'notes'
> & {
  /** Set for a new override: the parents that need it. */
  readonly overridden?: readonly Parent[];
};

/** Why no edit or command gets the package to its new version, whatever the other steps do. */
export function findObstacle(upgrade: PlannedUpgrade): Obstacle | undefined {
  const { entries, manager, to: fix } = upgrade;
  const bundled = entries.find(({ isBundled }) => isBundled);
  if (bundled) {
    const parent = [...upgrade.owner.graph.ancestorsOf([bundled])].find(({ isBundled }) => !isBundled);
    return { code: 'bundled', parent: parent?.name ?? null };
  }
  return (
    manager.findObstacle?.(upgrade) ?? (manager.updatesParents ? findPinnedParent(upgrade, fix) : undefined)
  );
}

/** Upgrades the version wherever it is written. If that is not enough, refreshes or overrides the package. */
export function chooseRemedy(upgrade: PlannedUpgrade, isKnownDirect: boolean | null): Remedy {
  const { declarations, entries, parents, manager } = upgrade;
  const isDirect =
    isKnownDirect === true || declarations.some(({ dependency }) => dependency.direct !== false);
  const overrides = manager.findOverrides?.(upgrade) ?? [];
  const pins = listPins(upgrade, manager);

  const isSettled = manager.prefersDirect && (isDirect || pins.length > 0);
  const open = (isSettled ? [] : parents).filter(
    ({ name }) => !overrides.some((each) => each.parents.length === 0 || each.parents.includes(name)),
  );
  const answers = new Map(open.map((parent) => [parent, isAllowedByParent(upgrade, parent)]));
  const assumed = manager.assumesAllowed?.(upgrade);
  const blocking = open.filter((parent) => !(answers.get(parent) ?? assumed));
  const needsMore = open.length > 0 || pins.length === 0;
  const canMove = needsMore && entries.every((entry) => entry.source === 'registry');
  const refresh = canMove && blocking.length === 0 ? manager.refresh?.(upgrade) : undefined;
  const offered = canMove && !refresh ? offerOverride(upgrade, open) : undefined;
  const override = offered && stillToAdd(upgrade, offered);
  const isBlocked = needsMore && !refresh && !override;
  const withParents =
    isBlocked && canMove && manager.updatesParents ? refreshWithParents(upgrade, blocking) : undefined;

  const edits = [...pins.flatMap((pin) => upgradeEdits(upgrade, pin) ?? []), ...(override?.edits ?? [])];
  const additions = override ? offered.edits : [];
  const hasEffect = pins.length > 0 || additions.length > 0;
  const { file, line } = pinPlace(upgrade, pins[0], additions[0]?.file);
  const action = isDirect ? 'upgrade' : refresh && pins.length === 0 ? 'refresh' : 'override';
  const isNewOverride = action === 'override' && overrides.length === 0;
  const isUnknown = (parent: Parent): boolean => answers.get(parent) === undefined;
  const isAssumed =
    assumed && !isDirect && overrides.length === 0 && (parents.length === 0 || parents.some(isUnknown));
  const pinning = isNewOverride && open.length === 0 && !isAssumed ? parents : blocking;
  const notes: (FixNote | false | undefined)[] = [
    hasEffect && edits.length === 0 && pins.every((pin) => asksForEnough(upgrade, pin)) && 'already-edited',
    ...(manager.listNotes?.(upgrade, edits.length > 0) ?? []),
    refresh && isDirect && declarations.length === 0 && 'manifest-unread',
    isBlocked && (withParents ? 'no-override' : 'not-editable'),
    override && !manager.prefersDirect && open.length > 0 && blocking.length === 0 && 'no-refresh',
    !manager.prefersDirect && assumed === undefined && blocking.some(isUnknown) && 'range-unknown',
    isAssumed && blocking.length === 0 && 'range-assumed',
    ...(override?.notes ?? []),
  ];
  return {
    action,
    file,
    line,
    edits,
    ...buildCommands(
      upgrade,
      path.dirname(file),
      (folder) =>
        refresh ??
        withParents ??
        override?.command ??
        (hasEffect ? manager.install(upgrade, folder) : undefined),
    ),
    pinnedBy: [...new Set(pinning.map(({ name, version }) => [name, version].filter(Boolean).join(' ')))],
    notes: notes.filter((note) => typeof note === 'string'),
    overridden:
      override && !isDirect && pins.length === 0 ? (blocking.length > 0 ? blocking : parents) : undefined,
  };
}

/** The project's own requirements and overrides, and the constraints that rule the new version out. */
export function listPins(upgrade: Upgrade, manager: PackageManager): Pin[] {
  const own = upgrade.declarations.filter((each) => manager.isEditable?.(each, upgrade) ?? true);
  const constraints = manager.findConstraints?.(upgrade) ?? [];
  return [
    ...own.flatMap((each) => toPin(each) ?? []),
    ...constraints.filter(({ requirement }) => !isAllowedBy(manager, requirement.value, upgrade)),
    ...(manager.findOverrides?.(upgrade) ?? []),
  ].filter((pin) => upgradeEdits(upgrade, pin));
}

export function offerOverride(upgrade: PlannedUpgrade, parents: readonly Parent[]): Override | undefined {
  const hasManifest = upgrade.source.kind.role === 'manifest' || upgrade.members.length > 0;
  return hasManifest ? unlessUnreadable(() => upgrade.manager.override?.(upgrade, parents)) : undefined;
}

/** Undefined if the parent's range is unknown. */
export function isAllowedByParent(upgrade: PlannedUpgrade, parent: Parent): boolean | undefined {
  const { manager } = upgrade;
  const ranges = parent.range === undefined ? (manager.findRanges?.(upgrade, parent) ?? []) : [parent.range];
  return ranges.length > 0 ? ranges.some((range) => isAllowedBy(manager, range, upgrade)) : undefined;
}

/** A parent that rules the fix out can't be updated while a manifest pins it, or pins what pins it. */
function findPinnedParent(upgrade: PlannedUpgrade, fix: string): Obstacle | undefined {
  const { ecosystem, manager, roots, parents, from } = upgrade;
  const isExact = (range: string, version: string | null): boolean =>
    version !== null &&
    isAllowedBy(manager, range, { ecosystem, to: version }) &&
    !isAllowedBy(manager, range, {
      ecosystem,
      to: version.replace(/\d+$/, (last) => String(Number(last) + 1)),
    });
  const isBlocking = (parent: Parent): boolean =>
    (isAllowedByParent(upgrade, parent) ?? manager.assumesAllowed?.(upgrade)) === false;
  const isHeldExactly = parents.some(({ range }) => range !== undefined && isExact(range, from));
  const held = new Map(parents.filter(isBlocking).map((parent) => [parent.name, parent]));
  for (const { name, version } of held.values()) {
    // A parent that asks for exactly its own version is released with the package, so it needs the fix's version.
    const isPin = (range: string): boolean =>
      isExact(range, version) || (isHeldExactly && version === from && !isAllowedBy(manager, range, upgrade));
    if (
      roots.some(
        ({ dependency: { name: root, requirement } }) =>
          root === name && requirement?.value && isPin(requirement.value),
      )
    ) {
      return { code: 'parent-pinned', parent: name, fix };
    }
    findParents(upgrade.owner.graph, upgrade.findCopies(name))
      .filter(({ range }) => range !== undefined && isExact(range, version))
      .forEach((parent) => held.set(parent.name, parent));
  }
  return undefined;
}

/** Without what the manifests have already. Undefined if one has something else in the place of an addition. */
function stillToAdd({ project }: Upgrade, override: Override): Override | undefined {
  const changes = (edit: ManifestEdit): boolean => {
    const text = project.readText(edit.file) ?? '';
    return editManifest(text, [edit]) !== text;
  };
  return unlessUnreadable(() => ({ ...override, edits: override.edits.filter(changes) }));
}

/** Where the version is written, or else where the package comes in. */
export function pinPlace(
  upgrade: Upgrade,
  pin: Pin | undefined,
  other: string | undefined,
): { file: string; line: number } {
  const { project, source, entries, roots, declarations } = upgrade;
  if (pin) {
    return { file: pin.file, line: lineFinder(project.readText(pin.file) ?? '')(pin.requirement.start) };
  }
  const file = other ?? source.file;
  const declaration = [...declarations, ...roots].find(({ manifest }) => manifest.file === file);
  return { file, line: (file === source.file ? entries[0] : declaration?.dependency)?.line ?? 1 };
}
