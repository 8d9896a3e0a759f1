import type { Scoring } from '../model/models';
import type { PolicyFile } from '../model/policy';
import type { PrivateName } from '../model/inventory';
import type { Problem } from '../model/problems';

/** A folder to search, or a file to read whatever its name. */
export interface ScanLocation {
  /** Absolute. */
  readonly path: string;
  readonly exclude?: readonly string[];
  /** The user opened this file as a report, so it is an error if it is something else. */
  readonly isReport?: boolean;
  /** Globs for the reports in this folder that have unusual names. */
  readonly reportGlobs?: readonly string[];
}

/**
 * - `off`: dependency files are not read.
 * - `list`: they are read for the inventory, and not checked.
 * - `local`: they are checked against the local advisory database, and nothing is sent.
 * - `osv`: OSV is also asked, about the ecosystems that have no local database.
 */
export type DependencyMode = 'off' | 'list' | 'local' | 'osv';

export interface ScanOptions {
  readonly locations: readonly ScanLocation[];
  /** The folders in which the files that a report names are looked for. */
  readonly roots: readonly string[];
  /** No project file outside these files and folders is read, even if a link or another file leads there. */
  readonly within?: readonly string[];
  /** Paths are shown relative to this folder, or whole if there is none. */
  readonly base: string | undefined;
  readonly scoring: Scoring;
  readonly dependencies: DependencyMode;
  readonly privatePackages?: readonly PrivateName[];
  /** Those of the locations, for their gate and suppression rules. The caller adds their other members to these options. */
  readonly policies?: readonly PolicyFile[];
  /** Those that are invalid, for a caller that goes on without them. */
  readonly policyProblems?: readonly Problem[];
  /** How `check` would rate the findings, where a user's own settings choose `scoring`. */
  readonly gateScoring?: Scoring;
  /** Also lists the findings of the service that the user is signed in to. */
  readonly usesService?: boolean;
  /** Looks for each finding's package in the source. A policy's query on `usage:` does so too. */
  readonly findsUsage?: boolean;
  /** Lists what the reports say: no ignore file applies, and no finding is outdated. */
  readonly isPlainList?: boolean;
  /** Looks up only the aliases that merging needs, for a caller that rates on demand. */
  readonly skipsVerdicts?: boolean;
  /** The files that the result is written to. They are empty, or an earlier run's, so a search skips them. */
  readonly outputFiles?: readonly { readonly dev: number; readonly ino: number }[];
}

export function checksDependencies({ dependencies }: ScanOptions): boolean {
  return dependencies === 'local' || dependencies === 'osv';
}
