import type { EcosystemName } from '../model/findings';

export interface FileFormat {
  /** People edit a manifest. A tool writes a lockfile. */
  readonly role: 'manifest' | 'lockfile';
  /** Globs for the end of its path, where its key is not its only name. `*` stays within one name. */
  readonly names?: readonly string[];
  /**
   * In place of `names`, for the paths of files that are not made to list packages, as a copy of a library is not.
   * Most such files list none, so one that can't be read is no problem.
   */
  readonly incidental?: RegExp;
  /** Of an incidental file: it is only a project's source if a file of such a name is in its folder or above. */
  readonly sourceMark?: RegExp;
  /** Only its name is read. */
  readonly isBinary?: boolean;
  /** Of a lockfile, or a list of pins: the key of the manifest that it is made from. */
  readonly manifest?: string;
  /** Of a manifest: the key of another one whose lockfiles and pins cover it too. */
  readonly lockedAs?: string;
  /** Of a lockfile: the key of a file that declares versions for those manifests. */
  readonly catalog?: string;
  /** Of a manifest: files of tools that link the projects below them to each other, without a workspace. */
  readonly linkedBy?: readonly string[];
  /** Any other file that is empty was emptied by accident, and must not read as clean. */
  readonly mayBeEmpty?: boolean;
  /** Of a file that is not in its project's folder: the subfolder that it is in. */
  readonly subfolder?: string;
  /** Of a lockfile: the folders beside it that its tool fills, and that hold no project of the user's. */
  readonly installFolders?: readonly string[];
  /** It is read even where git ignores it. */
  readonly isBuildOutput?: boolean;
  /** The command that puts a changed manifest into effect. */
  readonly install?: string;
  /** Of a manifest that needs a lockfile: the command that writes one. */
  readonly lock?: string;
  /** Of a manifest that is code: without a lockfile it never proves that a package is absent. */
  readonly isProgram?: boolean;
  /**
   * Of a manifest that passes a gate without a lockfile: the reason why its project is only `declared`. With
   * `pins-only`, every version must be exact, and "not used" can't be said.
   */
  readonly withoutLockfile?: 'pins-only' | 'declared-only';
  /** Of a manifest: it declares versions for the projects below it, and is no project itself. */
  readonly isShared?: boolean;
  /** Linters report on it too, so a result that cites a CVE there need not be about a package. */
  readonly isLinted?: boolean;
  /** All such files in one folder are of one project. */
  readonly isOnePerFolder?: boolean;
  /** Of a lockfile: it knows a dependency by its range, and does not say which are direct. */
  readonly isKeyedByRange?: boolean;
}

export interface FileKind extends FileFormat {
  /** Null for a file that can list packages of any ecosystem. */
  readonly ecosystem: EcosystemName | null;
  /** The usual name of such a file. */
  readonly format: string;
}
