import type { EcosystemName } from '../model/findings';
import type { FixCommand, FixNote, ManifestEdit, Obstacle } from '../model/fixPlan';
import type { Dependency } from './dependency';
import type { Requirement } from '../model/graph';
import type { Resolver } from './resolver';
import type { TrialTool } from './trialTool';
import type { ProjectFiles, SourceFile } from './projectFiles';

/**
 * How one package manager changes a version. Each is in its ecosystem's `managers/` folder, and is listed in
 * the `index.ts` there. Only `name`, `handles` and `install` are needed for a step in the fix plan.
 */
export interface PackageManager {
  /** As its users write it. */
  readonly name: string;
  /** Whether it writes or reads this file. The first of the ecosystem's list that does is taken. */
  handles(source: SourceFile, project: ProjectFiles): boolean;
  /** Asks the real tool for the project's graph, for `--resolve`. */
  readonly resolve?: Resolver;
  /** Asks it which packages are compiled into the build. */
  readonly listCompiled?: Resolver;
  /** Runs the real tool for `fix --verify`. */
  readonly trial?: TrialTool;

  /** Puts an edited manifest into effect. */
  install(upgrade: Upgrade, folder: string): Command | undefined;
  /** Takes the highest version that all ranges allow. It runs beside the lockfile. */
  refresh?(upgrade: Upgrade): Command | undefined;
  /** To run after either. */
  finish?(upgrade: Upgrade): Command | undefined;
  /** Forces the version on these parents. */
  override?(upgrade: Upgrade, parents: readonly Parent[]): Override | undefined;
  /** A direct dependency's version wins over what any parent asks for. */
  readonly prefersDirect?: boolean;
  /** It can't force a version on a parent, but `refresh` can update the parent too. */
  readonly updatesParents?: boolean;

  /** Whether a range allows a version. By default only plain numbers and operators are understood. */
  satisfies?(range: string, version: string): boolean;
  /** The ranges of a parent for which the lockfile has none, if they can be found elsewhere. */
  findRanges?(upgrade: Upgrade, parent: Parent): string[];
  /** What to go by where a parent's range is unknown. */
  assumesAllowed?(upgrade: Upgrade): boolean;

  /** Whether the upgrade may be written into this declaration. By default it may. */
  isEditable?(declaration: Declaration, upgrade: Upgrade): boolean;
  /** Other places that limit this package's version, without forcing it on a parent. */
  findConstraints?(upgrade: Upgrade): Pin[];
  /** The overrides that already set this package's version, each with the parents that it is limited to. */
  findOverrides?(upgrade: Upgrade): (Pin & { readonly parents: readonly string[] })[];
  /** Why no edit or command can get the package to this version. */
  findObstacle?(upgrade: Upgrade): Obstacle | undefined;
  /** What the upgrade leaves for the user to do. */
  listNotes?(upgrade: Upgrade, hasEdits: boolean): FixNote[];

  /** The formats that hold versions for several projects, and are no project themselves. */
  readonly sharedFormats?: readonly string[];
  /** Installations that have a key in common are changed by one step. */
  stepKeys?(installation: Installation, name: string, version: string | null): string[];
  /** The name by which other projects' lockfiles list the project of this manifest. */
  projectName?(manifest: string): string | undefined;
  /** The same for packages that are released together, and so must move together. */
  releaseKey?(dependency: Dependency): string | undefined;
  /** The versions of a package that the registry had when the tool last asked. Empty if it has not. */
  listCachedVersions?(name: string): string[];
  /** False if something else may hold such a package back when its parent is upgraded. */
  followsParent?(upgrade: Upgrade): boolean;
}

/** A line of a manifest that asks for a package. */
export interface Declaration {
  readonly manifest: SourceFile;
  readonly dependency: Dependency;
}

/** A package that depends on the one to upgrade. */
export interface Parent {
  readonly name: string;
  readonly version: string | null;
  /** The versions that it allows, where the lockfile has them. */
  readonly range?: string;
}

/** Where one version of a package is installed, and what asks for it. */
export interface Installation {
  /** The file that fixes the version: a lockfile, or a manifest that has none. */
  readonly source: SourceFile;
  readonly entries: readonly Dependency[];
  /** The manifests that the lockfile covers. */
  readonly members: readonly SourceFile[];
  readonly declarations: readonly Declaration[];
  readonly parents: readonly Parent[];
  /** The manifests of the other projects that it also comes from. */
  readonly references: readonly string[];
  /** The entries of `source` for all versions of a package. */
  readonly findCopies: (name: string) => readonly Dependency[];
}

/** One installed package, and the version that it should get. */
export interface Upgrade extends Installation {
  readonly project: ProjectFiles;
  readonly ecosystem: EcosystemName;
  readonly name: string;
  readonly from: string | null;
  readonly to: string;
  /** The direct dependencies that bring it in, with what the plan does to each. */
  readonly roots: readonly (Declaration & { readonly change?: 'minor' | 'major' })[];
  /** Other packages take their version from the same place, and may not have this one. */
  readonly isApart?: boolean;
}

/** A command, before its folder is known. */
export interface Command extends Omit<FixCommand, 'folder' | 'together'> {
  readonly together?: readonly Command[];
}

/** A place where a version is written. */
export interface Pin {
  readonly file: string;
  readonly requirement: Requirement;
  /** What an upgrade writes there, if not the same operator with the new version. */
  readonly replacement?: string;
}

export interface Override {
  readonly edits: readonly ManifestEdit[];
  readonly notes?: readonly FixNote[];
  /** If it differs from the manager's `install`. */
  readonly command?: Command;
}
