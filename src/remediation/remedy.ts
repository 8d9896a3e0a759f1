import path from 'node:path';
import type { FixNote, FixStep, ManifestEdit } from '../model/fixPlan';
import { lineFinder } from '../base/span';
import { allows } from './edits/allows';
import { editManifest } from './edits/apply';
import { commandsFor, refreshWithParents } from './commands';
import type { Parent } from './installation';
import { findManager } from './managers';
import { type Manager, type Override, type Pin, toPin, upgradeEdits, type Upgrade } from './managers/manager';
import { unlessUnreadable } from './planFiles';

/** How a package gets to its new version. */
export type Remedy = Pick<
  FixStep,
  'action' | 'file' | 'line' | 'edits' | 'command' | 'moreCommands' | 'pinnedBy' | 'notes'
>;

/** Upgrades the version wherever it is written. If that is not enough, refreshes or overrides the package. */
export function remedyFor(upgrade: Upgrade, isKnownDirect: boolean | null): Remedy {
  const { source, declarations, entries, parents } = upgrade;
  const manager = findManager(source);
  const isDirect =
    isKnownDirect === true || declarations.some(({ dependency }) => dependency.direct !== false);
  const overrides = manager.overridesOf?.(upgrade) ?? [];
  const pins = [...declaredPins(upgrade, manager), ...overrides].filter((pin) => upgradeEdits(upgrade, pin));

  const isSettled = manager.prefersDirect && (isDirect || pins.length > 0);
  const open = (isSettled ? [] : parents).filter(
    ({ name }) => !overrides.some((each) => each.parents.length === 0 || each.parents.includes(name)),
  );
  const answers = new Map(open.map((parent) => [parent, isAllowedBy(parent, upgrade, manager)]));
  const assumed = manager.assumesAllowed?.(upgrade);
  const blocking = open.filter((parent) => !(answers.get(parent) ?? assumed));
  const needsMore = open.length > 0 || pins.length === 0;
  const canMove = needsMore && entries.every((entry) => entry.source === 'registry');
  const refresh = canMove && blocking.length === 0 ? manager.refresh?.(upgrade) : undefined;
  const hasManifest = source.content.role === 'manifest' || upgrade.members.length > 0;
  const offered = canMove && hasManifest && !refresh ? manager.override?.(upgrade, open) : undefined;
  const override = offered && stillToAdd(upgrade, offered);
  const isBlocked = needsMore && !refresh && !override;
  const withParents =
    isBlocked && canMove && manager.updatesParents
      ? refreshWithParents(upgrade, manager, blocking)
      : undefined;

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
    hasEffect && edits.length === 0 && 'already-edited',
    ...((edits.length > 0 ? manager.notesOnEdit?.(upgrade) : undefined) ?? []),
    refresh && isDirect && declarations.length === 0 && 'manifest-unread',
    isBlocked && (withParents ? 'no-override' : 'not-editable'),
    override && !manager.prefersDirect && open.length > 0 && blocking.length === 0 && 'no-refresh',
    action === 'override' && upgrade.roots.some(({ change }) => change) && 'parent-upgraded',
    !manager.prefersDirect && assumed === undefined && blocking.some(isUnknown) && 'range-unknown',
    isAssumed && blocking.length === 0 && 'range-assumed',
    ...(override?.notes ?? []),
  ];
  return {
    action,
    file,
    line,
    edits,
    ...commandsFor(
      upgrade,
      manager,
      path.dirname(file),
      (folder) =>
        refresh ??
        withParents ??
        override?.command ??
        (hasEffect ? manager.install(upgrade, folder) : undefined),
    ),
    pinnedBy: [...new Set(pinning.map(({ name, version }) => [name, version].filter(Boolean).join(' ')))],
    notes: notes.filter((note) => typeof note === 'string'),
  };
}

/** The project's own requirements, and the constraints that rule the new version out. */
function declaredPins(upgrade: Upgrade, manager: Manager): Pin[] {
  const { declarations, ecosystem, to } = upgrade;
  const constraints = manager.constraintsOf?.(upgrade) ?? [];
  return [
    ...declarations.filter((each) => manager.isEditable?.(each) ?? true).flatMap((each) => toPin(each) ?? []),
    ...constraints.filter(({ requirement }) => !allows(ecosystem, requirement.value, to)),
  ];
}

function isAllowedBy(parent: Parent, upgrade: Upgrade, manager: Manager): boolean | undefined {
  return parent.range === undefined
    ? manager.allows?.(upgrade, parent)
    : allows(upgrade.ecosystem, parent.range, upgrade.to);
}

/** Without what the manifests have already. Undefined if one has something else in the place of an addition. */
function stillToAdd({ project }: Upgrade, override: Override): Override | undefined {
  const changes = (edit: ManifestEdit): boolean => {
    const text = project.textOf(edit.file) ?? '';
    return editManifest(text, [edit]) !== text;
  };
  return unlessUnreadable(() => ({ ...override, edits: override.edits.filter(changes) }));
}

/** Where the version is written, or else where the package comes in. */
function pinPlace(
  upgrade: Upgrade,
  pin: Pin | undefined,
  other: string | undefined,
): { file: string; line: number } {
  const { project, source, entries, roots, declarations } = upgrade;
  if (pin) {
    return { file: pin.file, line: lineFinder(project.textOf(pin.file) ?? '')(pin.requirement.start) };
  }
  const file = other ?? source.file;
  const declaration = [...declarations, ...roots].find(({ manifest }) => manifest.file === file);
  return { file, line: (file === source.file ? entries[0] : declaration?.dependency)?.line ?? 1 };
}
