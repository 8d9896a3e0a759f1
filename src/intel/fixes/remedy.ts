import path from 'node:path';
import type { FixNote, FixStep, ManifestEdit } from '../../core/fixPlan';
import { lineFinder } from '../../core/span';
import { allows } from '../../project/fixes/allows';
import { editManifest } from '../../project/fixes/apply';
import type { Parent } from './installation';
import { managerOf } from './managers';
import { type Command, type Manager, type Pin, pinOf, upgradeEdits, type Upgrade } from './managers/manager';
import { unlessUnreadable } from './planFiles';

/** How a package gets to its new version. */
export type Remedy = Pick<FixStep, 'action' | 'file' | 'line' | 'edits' | 'command' | 'pinnedBy' | 'notes'>;

/** Upgrades the version wherever it is written. If that is not enough, refreshes or overrides the package. */
export function remedyFor(upgrade: Upgrade, isKnownDirect: boolean | null): Remedy {
  const { source, declarations, entries } = upgrade;
  const manager = managerOf(source);
  const isDirect =
    isKnownDirect === true || declarations.some(({ dependency }) => dependency.direct !== false);
  const declared = declarations
    .filter((each) => manager.isEditable?.(each) ?? true)
    .flatMap((each) => pinOf(each) ?? []);
  const overrides = manager.overridesOf?.(upgrade) ?? [];
  const pins = [...declared, ...overrides].filter((pin) => upgradeEdits(upgrade, pin));
  const pinEdits = pins.flatMap((pin) => upgradeEdits(upgrade, pin) ?? []);

  const isSettled = manager.prefersDirect && (isDirect || pins.length > 0);
  const open = (isSettled ? [] : upgrade.parents).filter(
    (parent) => !overrides.some(({ parents }) => parents.length === 0 || parents.includes(parent.name)),
  );
  const answers = new Map(open.map((parent) => [parent, isAllowedBy(parent, upgrade, manager)]));
  const blocking = open.filter((parent) => answers.get(parent) !== true);
  const needsMore = open.length > 0 || pins.length === 0;
  const canMove = needsMore && entries.every((entry) => entry.source === 'registry');
  const refresh = canMove && blocking.length === 0 ? manager.refresh?.(upgrade) : undefined;
  const hasManifest = source.content.role === 'manifest' || upgrade.members.length > 0;
  const offered = canMove && hasManifest && !refresh ? manager.override?.(upgrade, open) : undefined;
  const override = offered && canAdd(upgrade, offered.edits) ? offered : undefined;

  const edits = [...pinEdits, ...(override?.edits ?? [])];
  const hasEffect = pins.length > 0 || edits.length > 0;
  const { file, line } = placeOf(upgrade, pins[0], edits[0]?.file);
  const folder = path.dirname(file);
  const command = refresh ?? override?.command ?? (hasEffect ? manager.install(upgrade, folder) : undefined);
  const action = isDirect ? 'upgrade' : refresh && pins.length === 0 ? 'refresh' : 'override';
  const pinning =
    action === 'override' && open.length === 0 && overrides.length === 0 ? upgrade.parents : blocking;
  const isBlocked = needsMore && !refresh && !override;
  const notes: (FixNote | false)[] = [
    pins.length > 0 && edits.length === 0 && 'already-edited',
    edits.length > 0 &&
      source.content.format === 'requirements.txt' &&
      source.text.includes('--hash') &&
      'hashes',
    isBlocked && (blocking.length > 0 && !manager.override ? 'no-override' : 'not-editable'),
    action === 'override' && upgrade.roots.some(({ change }) => change) && 'parent-upgraded',
    !manager.prefersDirect && blocking.some((parent) => answers.get(parent) === undefined) && 'range-unknown',
  ];
  return {
    action,
    file,
    line,
    edits,
    command:
      command && isSafe(upgrade, command)
        ? { folder, words: command.words, packages: command.packages }
        : null,
    pinnedBy: [...new Set(pinning.map(({ name, version }) => [name, version].filter(Boolean).join(' ')))],
    notes: [...notes.filter((note) => note !== false), ...(override?.notes ?? [])],
  };
}

function isAllowedBy(parent: Parent, upgrade: Upgrade, manager: Manager): boolean | undefined {
  return parent.range === undefined
    ? manager.allows?.(upgrade, parent)
    : allows(upgrade.ecosystem, parent.range, upgrade.to);
}

/** A manifest may have something else in the place of an addition. */
function canAdd({ project }: Upgrade, edits: readonly ManifestEdit[]): boolean {
  return edits.every((edit) => unlessUnreadable(() => editManifest(project.textOf(edit.file) ?? '', [edit])));
}

/** No quoting keeps a program from taking a name that starts with a hyphen for an option. */
function isSafe({ name, roots }: Upgrade, { packages }: Command): boolean {
  const names = [name, ...roots.flatMap(({ dependency }) => [dependency.name, dependency.keys?.[0] ?? ''])];
  return packages.length === 0 || !names.some((each) => each.startsWith('-'));
}

/** Where the version is written, or else where the package comes in. */
function placeOf(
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
