import type { EcosystemName, Usage } from './findings';
import type { Problem } from './problems';

/** Why a package can't be compared with advisories. */
export type UncheckedCause = 'no-version' | 'not-from-registry' | 'private' | 'unsupported-file';

/** One version of one package, where a dependency file lists it. */
export interface InventoryPackage extends Usage {
  readonly ecosystem: EcosystemName;
  readonly name: string;
  readonly version: string | null;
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

/** The packages that a project uses. The project's own code is left out. */
export interface Inventory {
  readonly packages: readonly InventoryPackage[];
  readonly files: readonly InventoryFile[];
  /** At least one for each file whose status is not `read`. */
  readonly problems: readonly Problem[];
}

export const EMPTY_INVENTORY: Inventory = { packages: [], files: [], problems: [] };
