import type { FileKind } from './fileFormat';
import { LensError } from '../base/errors';
import type { EcosystemName } from '../model/findings';
import type { Problem } from '../model/problems';
import type { Span } from '../base/span';
import type { ReadContext } from './readContext';

/** Throws a `LensError` for a file that it can't read at all. */
export type Reader = (text: string, context: ReadContext) => Listing;

/** The versions that a manifest allows, as it writes them. */
export interface Requirement extends Span {
  readonly value: string;
  /** The absolute path of the file that the span is in, if that is another one, such as a parent pom. */
  readonly file?: string;
}

/** An edge of a lockfile's graph. */
export interface Need {
  /** One of the `keys` of the entry that it leads to. */
  readonly key: string;
  /** The versions that the parent allows, where the format has them. */
  readonly range?: string;
  /** On an edge from the project's own code: whether it is only for development. */
  readonly dev?: boolean;
}

/** A dependency as a format's reader gives it. What the file doesn't tell is left undefined. */
export interface Entry {
  /** Only in a file that mixes ecosystems. */
  readonly ecosystem?: EcosystemName;
  /** Its name in the registry, whatever alias the file gives it. Maven's is `group:artifact`. */
  readonly name: string;
  /** Null unless the file fixes one version. */
  readonly version: string | null;
  /** The version names a branch, which moves, and so can't be checked. */
  readonly isBranch?: boolean;
  /** Where this file names it, or else the direct dependency that brings it in. */
  readonly span: Span;
  /** `workspace` is the project's own code. `remote` comes from git or a URL. */
  readonly source: 'registry' | 'workspace' | 'remote';
  readonly requirement?: Requirement;
  /** Used only for development. */
  readonly dev?: boolean;
  /** In a manifest it is true by default, and null says that the file doesn't tell. */
  readonly direct?: boolean | null;
  /** The names from a direct dependency down to this one, from a reader that resolves them itself. */
  readonly path?: readonly string[];
  /** The line can be marked, but is no use of the package, as with a catalog's entry. */
  readonly isDeclarationOnly?: boolean;
  /** A current lockfile may lack it, as when it has a condition. */
  readonly mayBeUnlocked?: boolean;
  /** Lockfiles besides the file's own that cover it, as when it is declared for other projects. */
  readonly lockedIn?: { readonly below: string; readonly formats: readonly string[] };
  /** In a lockfile, the requirement that it was resolved from. */
  readonly requested?: string;
  /** In a lockfile, the keys that lead to this entry. In a manifest, the keys that lead to its locked entry. */
  readonly keys?: readonly string[];
  /** What it depends on. */
  readonly needs?: readonly Need[];
}

/** A requirements file, whatever its name, whose dependencies count too. */
export interface Include {
  /** Relative to the including file's folder. */
  readonly path: string;
  readonly span: Span;
  /** It only limits the versions of what other files ask for. */
  readonly isConstraint?: boolean;
}

interface ListingFacts {
  /** The package that a manifest describes, where others can depend on it as if it were in the registry. */
  readonly ownName?: string;
  /** Of a manifest: globs for the folders of its workspace's members. */
  readonly members?: readonly string[];
  /** The keys of the overrides that it has or records, such as `web>qs`. Python's are normalized names. */
  readonly overrides?: readonly string[];
  /** Of a lockfile: the project's direct dependencies, besides the `needs` of its `workspace` entries. */
  readonly directNeeds?: readonly Need[];
  /** Of a manifest: without a lockfile it fails a gate, even if all its versions are exact. */
  readonly needsLockfile?: boolean;
  /** Replaces the format's command for writing a lockfile. */
  readonly lock?: string;
  /** Only its name is that of a dependency file, so the inventory leaves it out. */
  readonly isUnrelated?: boolean;
}

export type ListingProblem = Problem & { readonly span?: Span };

export interface Listing extends ListingFacts {
  readonly entries: readonly Entry[];
  readonly includes?: readonly Include[];
  /** The file and the span's line are filled in. One with `isUnread` makes the file `incomplete`. */
  readonly problems?: readonly ListingProblem[];
}

export interface Dependency extends Entry {
  readonly ecosystem: EcosystemName;
  /** That of `span`, from 1. */
  readonly line: number;
}

export interface DependencyFile extends FileKind, ListingFacts {
  readonly dependencies: readonly Dependency[];
  readonly includes: readonly (Include & { readonly line: number })[];
  readonly problems: readonly Problem[];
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
