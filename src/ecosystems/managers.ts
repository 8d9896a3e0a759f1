import path from 'node:path';
import type { ManifestEdit } from '../model/fixPlan';
import { findEcosystem } from '.';
import type { Command, Declaration, PackageManager, Pin, Upgrade } from './packageManager';
import type { ProjectFiles, SourceFile } from './projectFiles';
import { isPlainRange, lowestAllowedVersion, rulesOut, upgradeRequirement } from './requirements';
import type { TrialTool } from './trialTool';
import { compareVersions } from './versions';

/** For a format that has no manager of its own. */
const INSTALL_ONLY: PackageManager = {
  name: 'the package manager',
  handles: () => true,
  install: ({ source: { kind } }) => (kind.install ? toolCommand(kind.install) : undefined),
};

/** For a project without a lockfile. The scan that follows a trial's edits resolves it. */
export const NOTHING_TO_LOCK: Pick<TrialTool, 'canUpdate' | 'lock'> = {
  canUpdate: () => false,
  lock: () => Promise.resolve(),
};

export type ManagerFinder = (source: SourceFile, project: ProjectFiles) => PackageManager;

/** Loads the package managers of these ecosystems. */
export async function loadManagers(ecosystems: Iterable<string | null>): Promise<ManagerFinder> {
  const load = async (name: string | null): Promise<[string | null, readonly PackageManager[]]> => [
    name,
    (await findEcosystem(name)?.managers?.()) ?? [],
  ];
  const loaded = new Map(await Promise.all([...new Set(ecosystems)].map(load)));
  return (source, project) =>
    // No package manager replaces a copy that is checked in.
    (source.kind.incidental ? [] : loaded.get(source.kind.ecosystem))?.find((each) =>
      each.handles(source, project),
    ) ?? INSTALL_ONLY;
}

/** For a manifest whose lockfile is missing, so that there is nothing to update. */
export function withoutLockfile({ name, resolve, trial }: PackageManager, format: string): PackageManager {
  return {
    ...INSTALL_ONLY,
    name,
    resolve,
    handles: hasFormat(format),
    trial: trial && { ...trial, ...NOTHING_TO_LOCK },
  };
}

/** A `handles` for the files of these formats. */
export function hasFormat(...formats: string[]): (source: SourceFile) => boolean {
  return ({ kind }) => formats.includes(kind.format);
}

/** For a manager whose one command both installs an edited manifest and refreshes a package. */
export function updating(update: (upgrade: Upgrade) => Command): Pick<PackageManager, 'install' | 'refresh'> {
  return { install: update, refresh: update };
}

export function toolCommand(words: string, ...packages: string[]): Command {
  return { words: words.split(' '), packages };
}

/** A range that can't be read allows nothing. */
export function isAllowedBy(
  manager: PackageManager,
  range: string,
  { ecosystem, to }: Pick<Upgrade, 'ecosystem' | 'to'>,
): boolean {
  return manager.satisfies?.(range, to) ?? (isPlainRange(range, to) && !rulesOut(ecosystem, range, to));
}

export function toPin({ manifest, dependency: { requirement, source } }: Declaration): Pin | undefined {
  return requirement && source === 'registry'
    ? { file: requirement.file ?? manifest.file, requirement }
    : undefined;
}

export function asksForEnough({ ecosystem, to }: Upgrade, { requirement }: Pin): boolean {
  const floor = lowestAllowedVersion(ecosystem, requirement.value);
  return floor !== undefined && compareVersions(ecosystem, floor, to) >= 0;
}

/** Empty if it needs no change. Undefined if it can't be upgraded, as with the tag `latest`. */
export function upgradeEdits(upgrade: Upgrade, pin: Pin): ManifestEdit[] | undefined {
  const { value, start, end } = pin.requirement;
  const text = asksForEnough(upgrade, pin)
    ? value
    : (pin.replacement ?? upgradeRequirement(upgrade.ecosystem, value, upgrade.to));
  if (text === undefined) {
    return undefined;
  }
  return text === value ? [] : [{ kind: 'replace', file: pin.file, start, end, text }];
}

/** A path as an argument. It never reads as an option. */
export function relativePath(folder: string, file: string): string {
  const relative = path.relative(folder, file).split(path.sep).join('/');
  return relative.startsWith('-') ? `./${relative}` : relative;
}
