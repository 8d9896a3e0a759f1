import type { Usage } from '../../core/findings';

/** The findings on one version of one package in one file. */
export interface Vulnerable {
  /** Its place in the request's list. */
  readonly index: number;
  readonly file: string;
  readonly name: string;
  readonly version: string | null;
  /** The fixed versions of each finding that is not suppressed. */
  readonly fixes: readonly (readonly string[])[];
}

export interface MarkRequest {
  /** The workspace's folders. */
  readonly roots?: readonly string[];
  readonly files: readonly string[];
  /** Also marks the manifest beside each lockfile, and the lockfiles beside each manifest. */
  readonly withPartners: boolean;
  /** Also marks the dependencies that OSV can't be asked about. */
  readonly withUnchecked: boolean;
  /** The open documents. Other files are read from disk. */
  readonly texts: ReadonlyMap<string, string>;
  readonly packages: readonly Vulnerable[];
}

/** Text within one line. Both numbers count from 0. */
export interface Place {
  readonly line: number;
  readonly character: number;
  readonly text: string;
}

/** A vulnerable package that a dependency is, or brings in. */
export interface Hit {
  readonly index: number;
  readonly isOwn: boolean;
  /** From a direct dependency down to the package. Empty if it is direct, or the way is unknown. */
  readonly path: readonly string[];
}

export interface Fix {
  /** The lowest that fixes each of the dependency's own findings that has a fix. */
  readonly version: string;
  /** How many have none. */
  readonly unfixed: number;
  readonly isMajor: boolean;
  /** The manifest asks for `version` already. It remains to install it and to check again. */
  readonly isRaised: boolean;
  /** Never in a lockfile. */
  readonly edit?: { readonly place: Place; readonly text: string };
}

export interface Mark {
  readonly place: Place;
  readonly name: string;
  readonly usage: Usage;
  readonly hits: readonly Hit[];
  readonly fix?: Fix;
  /** Why OSV could not be asked about it, as the end of "Not checked, as". */
  readonly notChecked?: string;
  /** The command that puts a changed requirement into effect. */
  readonly install: string;
}

export interface FileMarks {
  readonly file: string;
  /** Null if the file can't be read as it is now. */
  readonly marks: readonly Mark[] | null;
}
