import type { EcosystemName, Usage } from './findings';
import type { Graph } from './graph';
import type { Problem } from './problems';
import type { ProjectStatus } from './project';
import { memoizeLast } from '../base/memoizeLast';

/** Why a package can't be compared with advisories. */
export type UncheckedCause = 'no-version' | 'not-from-registry' | 'private' | 'unsupported-file';

/** One version of one package, where a dependency file lists it. */
export interface InventoryPackage extends Usage {
  readonly ecosystem: EcosystemName;
  readonly name: string;
  readonly version: string | null;
  /** The name that was asked for, where the registry has moved the package. Advisories may have either. */
  readonly relocatedFrom?: string;
  /** Absolute. */
  readonly file: string;
  /** From 1. */
  readonly line: number;
  readonly unchecked: Exclude<UncheckedCause, 'unsupported-file'> | null;
}

export interface InventoryFile {
  /** Absolute. */
  readonly file: string;
  /** OSV's name, also for an ecosystem that isn't read. Null for a file that can hold any, as an SBOM does. */
  readonly ecosystem: string | null;
  /** An `incomplete` file was read, but some of its dependencies could not be resolved. */
  readonly status: 'read' | 'incomplete' | 'unreadable' | 'unsupported';
}

/** What one manifest, or one workspace of manifests, installs. */
export interface Project extends ProjectStatus {
  /** As its manifest gives it. */
  readonly name: string | null;
  /** What each of its manifests builds. */
  readonly ownPackages?: readonly { readonly name: string; readonly file: string }[];
  readonly graph: Graph;
  /** One for each version of a package in a file. The project's own code is left out. */
  readonly packages: readonly InventoryPackage[];
  /** The names that were private when its tool resolved it. */
  readonly privateNames?: readonly PrivateName[];
  /** Those with `isUnread` say why it is not complete. */
  readonly problems: readonly Problem[];
}

/** A glob for package names. */
export interface NamePattern {
  readonly pattern: string;
  readonly except?: readonly string[];
}

/** The packages that a project's own configuration takes from a private registry. */
export interface PrivateRoute extends NamePattern {
  readonly ecosystem: EcosystemName;
}

/** Names that are never sent to OSV: a route, or a user's glob for any ecosystem. */
export type PrivateName = string | PrivateRoute;

/** The projects among some files. The other members are those of all projects together. */
export interface Inventory {
  readonly projects: readonly Project[];
  readonly packages: readonly InventoryPackage[];
  readonly files: readonly InventoryFile[];
  /** At least one for each file whose status is not `read`. */
  readonly problems: readonly Problem[];
  /** Set once its packages were checked: all that was held back, by the options or by the projects' configuration. */
  readonly privateNames?: readonly PrivateName[];
}

export const EMPTY_INVENTORY: Inventory = { projects: [], packages: [], files: [], problems: [] };

const projectsByFile = memoizeLast(
  ({ projects }: Inventory) =>
    new Map(projects.flatMap((project) => project.files.map((file) => [file, project] as const))),
);

/** The project that a manifest or a lockfile belongs to. */
export function findProject(inventory: Inventory, file: string): Project | undefined {
  return projectsByFile(inventory).get(file);
}
