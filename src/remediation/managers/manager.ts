import path from 'node:path';
import type { EcosystemName } from '../../model/findings';
import type { FixCommand, FixNote, ManifestEdit } from '../../model/fixPlan';
import type { Requirement } from '../../ecosystems/dependency';
import { lowestAllowedVersion, upgradeRequirement } from '../../ecosystems/requirements';
import { compareVersions } from '../../ecosystems/versions';
import type { Declaration, Installation, Parent } from '../installation';
import type { PlanFiles } from '../planFiles';

/** One installed package, and the version that it should get. */
export interface Upgrade extends Installation {
  readonly project: PlanFiles;
  readonly ecosystem: EcosystemName;
  readonly name: string;
  readonly from: string | null;
  readonly to: string;
  /** The direct dependencies that bring it in, with what the plan does to each. */
  readonly roots: readonly (Declaration & { readonly change?: 'minor' | 'major' })[];
}

/** A command, before its folder is known. */
export interface Command extends Omit<FixCommand, 'folder' | 'together'> {
  readonly together?: readonly Command[];
}

/** A place where a version is written. */
export interface Pin {
  readonly file: string;
  readonly requirement: Requirement;
}

export interface Override {
  readonly edits: readonly ManifestEdit[];
  readonly notes?: readonly FixNote[];
  /** If it differs from the manager's `install`. */
  readonly command?: Command;
}

/** How one package manager changes a version. */
export interface Manager {
  /** A direct dependency's version wins over what any parent asks for. */
  readonly prefersDirect?: boolean;
  /** It can't force a version on a parent, but `refresh` can update the parent too. */
  readonly updatesParents?: boolean;
  /** Puts an edited manifest into effect. */
  install(upgrade: Upgrade, folder: string): Command | undefined;
  /** Takes the highest version that all ranges allow. It runs beside the lockfile. */
  refresh?(upgrade: Upgrade): Command | undefined;
  /** To run after either. */
  finish?(upgrade: Upgrade): Command | undefined;
  /** For a parent whose range is not in the lockfile. Undefined if that is unknown. */
  allows?(upgrade: Upgrade, parent: Parent): boolean | undefined;
  /** What to go by where a parent's range is unknown. */
  assumesAllowed?(upgrade: Upgrade): boolean;
  /** Whether this declaration is the user's to edit. All are by default. */
  isEditable?(declaration: Declaration): boolean;
  /** Other places that limit this package's version, without forcing it on a parent. */
  constraintsOf?(upgrade: Upgrade): Pin[];
  /** The overrides that already set this package's version, each with the parents that it is limited to. */
  overridesOf?(upgrade: Upgrade): (Pin & { readonly parents: readonly string[] })[];
  /** Forces the version on these parents. */
  override?(upgrade: Upgrade, parents: readonly Parent[]): Override | undefined;
  /** What an edit leaves for the user to do. */
  notesOnEdit?(upgrade: Upgrade): FixNote[];
}

/** For a manager whose one command both installs an edited manifest and refreshes a package. */
export function updating(update: (upgrade: Upgrade) => Command, more?: Partial<Manager>): Manager {
  return { install: update, refresh: update, ...more };
}

export function toolCommand(words: string, ...packages: string[]): Command {
  return { words: words.split(' '), packages };
}

export function toPin({ manifest, dependency: { requirement, source } }: Declaration): Pin | undefined {
  return requirement && source === 'registry'
    ? { file: requirement.file ?? manifest.file, requirement }
    : undefined;
}

/** Empty if it asks for enough already. Undefined if it can't be upgraded, as with the tag `latest`. */
export function upgradeEdits(
  { ecosystem, to }: Upgrade,
  { file, requirement }: Pin,
): ManifestEdit[] | undefined {
  const { value, start, end } = requirement;
  const floor = lowestAllowedVersion(ecosystem, value);
  if (floor !== undefined && compareVersions(ecosystem, floor, to) >= 0) {
    return [];
  }
  const text = upgradeRequirement(ecosystem, value, to);
  return text === undefined ? undefined : [{ kind: 'replace', file, start, end, text }];
}

/** A path as an argument. It never reads as an option. */
export function relativePath(folder: string, file: string): string {
  const relative = path.relative(folder, file).split(path.sep).join('/');
  return relative.startsWith('-') ? `./${relative}` : relative;
}
