import type { Usage } from '../model/findings';

/** The findings on one version of one package in one file. */
export interface Vulnerable {
  /** Its place in the request's list. */
  readonly index: number;
  readonly file: string;
  readonly name: string;
  readonly version: string | null;
  /** The fixed versions of each finding that is not suppressed. */
  readonly fixes: readonly (readonly string[])[];
  /** How many of those findings are Likely or worse. They come first. */
  readonly urgent: number;
}

export interface MarkRequest {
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
export interface MarkPlace {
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

/** What a mark says about fixes. How to get one is the fix plan's job. */
export interface Fix {
  /** Where the step for the dependency's own findings goes. */
  readonly version: string;
  /** How many of them it does not fix. */
  readonly unfixed: number;
  /** The manifest asks for this version, which fixes the worst. It remains to install it and to check again. */
  readonly requested?: string;
}

export interface Mark {
  readonly place: MarkPlace;
  /** Where this file has its version. That can be lines away, as in a Maven property. */
  readonly versionPlace?: MarkPlace;
  readonly name: string;
  readonly usage: Usage;
  readonly hits: readonly Hit[];
  readonly fix?: Fix;
  /** Why OSV could not be asked about it, as the end of "Not checked, as". */
  readonly notChecked?: string;
}

export interface FileMarks {
  readonly file: string;
  /** Null if the file can't be read as it is now. */
  readonly marks: readonly Mark[] | null;
}
