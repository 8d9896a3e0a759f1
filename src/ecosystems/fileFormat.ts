import type { EcosystemName } from '../model/findings';

export interface FileFormat {
  /** People edit a manifest. A tool writes a lockfile. */
  readonly role: 'manifest' | 'lockfile';
  /** Globs for the end of its path, where its key is not its only name. `*` stays within one name. */
  readonly names?: readonly string[];
  /** Of a lockfile: the key of the manifest that it is made from. */
  readonly manifest?: string;
  /** Of a lockfile: the key of a file that declares versions for those manifests. */
  readonly catalog?: string;
  /** Any other file that is empty was emptied by accident, and must not read as clean. */
  readonly mayBeEmpty?: boolean;
  /** Of a lockfile that is not beside its manifest: the subfolder that it is in. */
  readonly subfolder?: string;
  /** It is read even where git ignores it. */
  readonly isBuildOutput?: boolean;
  /** The command that puts a changed manifest into effect. */
  readonly install?: string;
  /** Of a manifest that needs a lockfile: the command that writes one. */
  readonly lock?: string;
}

export interface FileKind extends FileFormat {
  /** Null for a file that can list packages of any ecosystem. */
  readonly ecosystem: EcosystemName | null;
  /** The usual name of such a file. */
  readonly format: string;
}
