import type { FileKind } from './fileFormat';
import { LensError } from '../base/errors';
import type { EcosystemName } from '../model/findings';
import type { Problem } from '../model/problems';
import type { Span } from '../base/span';
import type { ReadContext } from './readContext';
import type { EdgeFacts, PackageFacts, PackageNode } from '../model/graph';

/** Throws a `LensError` for a file that it can't read at all. */
export type Reader = (text: string, context: ReadContext) => Listing;

/** An edge of a lockfile's graph. */
export interface Need extends EdgeFacts {
  /** One of the `keys` of the entry that it leads to. */
  readonly key: string;
  /** The package's name, if the key is something else. */
  readonly name?: string;
  /** The versions that the parent allows, where the format has them. */
  readonly range?: string;
  /** On a direct edge: the folder of the workspace member that has it, relative to the lockfile's. */
  readonly member?: string;
  /** A whole lockfile may have no entry for it. Any other edge without one shows that packages are missing. */
  readonly mayBeUnlocked?: boolean;
}

/** A dependency as a format's reader gives it. What the file doesn't tell is left undefined. */
export interface Entry extends PackageFacts, EdgeFacts {
  /** Only in a file that mixes ecosystems. */
  readonly ecosystem?: EcosystemName;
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
  /** In a manifest, the versions that it allows, where the text of its requirement is only a part of that. */
  readonly range?: string;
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
  /** Of a manifest: the name of what it builds. `ownName` by default. */
  readonly projectName?: string;
  /** Of a manifest: globs for the folders of its workspace's members. */
  readonly members?: readonly string[];
  /** The keys of the overrides that it has or records, such as `web>qs`. Python's are normalized names. */
  readonly overrides?: readonly string[];
  /** Of a lockfile: the project's direct dependencies, besides the `needs` of its `workspace` entries. */
  readonly directNeeds?: readonly Need[];
  /** Of a manifest: it has the transitive dependencies too, apart from what its problems say. It needs no lockfile. */
  readonly listsAll?: boolean;
  /** Of a list of pins: it is for tests or tools, so it says nothing of the versions in production. */
  readonly isForDevelopment?: boolean;
  /** Replaces the format's. */
  readonly isProgram?: boolean;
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

export interface Dependency extends Omit<Entry, 'ecosystem'>, PackageNode {}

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

/** For a lockfile that lacks what its tool always writes last. */
export function cutOffProblem(text: string): ListingProblem {
  const end = text.trimEnd().length;
  return { code: 'lockfile-cut-off', severity: 'warning', isUnread: true, span: { start: end, end } };
}

/** For a file that has the right name and syntax, but other content. It must not read as "no dependencies". */
export function notThisFormat(what: string, lacking: string): LensError {
  return new LensError('bad-input', `It is not ${what}: it has no ${lacking}.`);
}
