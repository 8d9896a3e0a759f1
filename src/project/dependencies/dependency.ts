import type { FileKind } from '../../core/dependencyFiles';
import { LensError } from '../../core/errors';
import type { Span } from '../../core/span';

/** The versions that a manifest allows, as it writes them. */
export interface Requirement extends Span {
  readonly value: string;
}

/** A dependency as a format's reader gives it. */
export interface Entry {
  /** Its name in the registry, whatever alias the file gives it. Maven's is `group:artifact`. */
  readonly name: string;
  /** Null unless the file fixes one version. */
  readonly version: string | null;
  /** Where the file names it. */
  readonly span: Span;
  /** `workspace` is the project's own code. `remote` comes from git or an address. */
  readonly source: 'registry' | 'workspace' | 'remote';
  readonly requirement?: Requirement;
  /** In a lockfile, the keys that lead to this entry. In a manifest, the keys that lead to its locked entry. */
  readonly keys?: readonly string[];
  /** The keys of what it depends on. */
  readonly needs?: readonly string[];
}

export interface Listing {
  readonly entries: readonly Entry[];
  /** The package that a manifest describes, where others can depend on it as if it were in the registry. */
  readonly ownName?: string;
  /** Other files that it takes dependencies from, relative to its folder. */
  readonly includes?: readonly string[];
}

export interface Dependency extends Entry {
  /** That of `span`, from 1. */
  readonly line: number;
}

export interface DependencyFile extends FileKind, Pick<Listing, 'ownName'> {
  readonly dependencies: readonly Dependency[];
  readonly includes: readonly string[];
}

/**
 * The key of a direct dependency in a lockfile.
 * @param owner The package that declares it: its name, or its folder below the lockfile's.
 */
export function directKey(owner: string, name: string): string {
  return `${owner}>${name}`;
}

/** For a file that has the right name and syntax, but other content. It must not read as "no dependencies". */
export function notThisFormat(what: string, lacking: string): LensError {
  return new LensError('bad-input', `It is not ${what}: it has no ${lacking}.`);
}
