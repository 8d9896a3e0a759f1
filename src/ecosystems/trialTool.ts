import type { ManifestEdit } from '../model/fixPlan';
import type { ScratchCopy } from '../workspace/runner/scratchCopy';
import type { ToolFiles } from '../workspace/runner/toolFiles';
import type { ProjectFiles, SourceFile } from './projectFiles';

/**
 * What a package manager does for `fix --verify`. For each trial, the engine restores the scratch copy,
 * writes its edits there, calls `lock`, and scans the copy, with `resolve` if the files alone don't
 * list every package. What a tool can't do is left out, and the
 * engine skips the attempts that need it.
 */
export interface TrialTool {
  /** What the tool reads, besides the project's manifests and lockfiles. */
  readonly files: ToolFiles;
  /** Matches the files that `lock` writes for the user, where the inventory has no format of that name. */
  readonly otherLockfiles?: RegExp;
  /** Why this project can't be tried, as a sentence. */
  whyNotTried?(trial: TrialContext): string | undefined | Promise<string | undefined>;
  /**
   * Brings the lockfile in line with the manifests, with scripts off and as few runs as it can. It moves
   * `updates` to the newest versions that all ranges allow, and leaves the rest as it is. It must not change
   * a range in a manifest. Throws a `ToolError` if the tool fails.
   */
  lock(trial: TrialContext, updates: readonly Update[]): Promise<void>;
  /** False if `lock` ignores `updates`, as there is no lockfile, or the tool takes the lowest version. */
  canUpdate(trial: TrialContext): boolean;
  /**
   * A requirement for all releases from `lowest`, and under `below` if that is given. With it the tool
   * chooses a version itself, for any number of packages in one run.
   */
  writeRange?(lowest: string, below: string | undefined): string;
  /** All versions that the user's registry has, in any order. */
  listReleases?(trial: TrialContext, name: string): Promise<Release[]>;
  /** Those of these that are deprecated or yanked, where the lockfile's entries don't say so. */
  findDeprecated?(trial: TrialContext, releases: readonly NamedVersion[]): Promise<NamedVersion[]>;
  /** Matches the tool's output when it fails on a peer dependency. */
  readonly peerConflict?: RegExp;
  /** The peer conflicts that the last `lock` only warned of, each by a key that has no versions in it. */
  listPeerWarnings?(trial: TrialContext): Map<string, string>;
  /** The bundled copies that the last `lock` installed, for a tool whose lockfile names other versions. */
  listBundled?(trial: TrialContext): Promise<BundledCopy[]>;
  /** The project's overrides, so that those that are no longer needed can be found. */
  listOverrides?(trial: Omit<TrialContext, 'copy' | 'folder'>): RemovableOverride[];
}

export interface TrialContext {
  /** Projects that share a file of versions share one copy, so its folder may be above this project's. */
  readonly copy: ScratchCopy;
  /** Where the tool runs: the folder of the source's own manifest. */
  readonly folder: string;
  /** The file that fixes the versions, as the user has it. */
  readonly source: SourceFile;
  /** The manifests that it covers, as the user has them. */
  readonly members: readonly SourceFile[];
  /** The user's files. Those of the trial are in `copy`. */
  readonly project: ProjectFiles;
}

export interface NamedVersion {
  readonly name: string;
  readonly version: string;
}

export interface BundledCopy extends NamedVersion {
  /** The name of the package whose archive has it. */
  readonly parent: string;
}

/** A package, with the version that the user's lockfile has. An edit may have removed that version. */
export interface Update extends NamedVersion {
  /** The version that the advisories suggest, for a tool that must be given one. A parent has none. */
  readonly fix?: string;
  /** Its range is open, and it should stay on its major version. For a tool without `writeRange`. */
  readonly keepsMajor?: boolean;
  /** The name that it is installed under, if that is another one. */
  readonly alias?: string;
}

export interface Release {
  readonly version: string;
  /** The time until which the user's release-age rule keeps it from being installed. */
  readonly heldUntil?: number;
}

export interface RemovableOverride {
  /** The package that it sets. */
  readonly name: string;
  /** The edit that removes it. */
  readonly removal: ManifestEdit;
  readonly line: number;
}
