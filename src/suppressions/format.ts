import type { Justification } from '../model/decisions';
import type { EcosystemName } from '../model/findings';
import type { Span, TextEdit } from '../base/span';

/** One thing that a finding must be for an entry to apply to it. */
export interface EntryCondition {
  /** `unknown` is something that a finding doesn't tell, such as a file's hash. It is never met. */
  readonly on: 'purl' | 'gav' | 'path' | 'package' | 'version' | 'type' | 'fix' | 'dependency' | 'unknown';
  readonly value: string;
  readonly as?: 'regex' | 'glob';
  /** It holds only within this application. */
  readonly product?: string;
  /** Its own expiry, if it has one. */
  readonly until?: string | null;
}

/** A date as the file has it, not yet checked. */
export interface WrittenDate {
  readonly value: string;
  readonly start: number;
}

export interface UnknownKey {
  readonly key: string;
  /** The real key that was probably meant. */
  readonly meant?: string;
  /** Its author expected it to limit the entry. */
  readonly isMistake: boolean;
}

/** An occurrence of an id as its format reads it, with the edits that would change it and nothing else. */
export interface RawEntry {
  /** The id as it is written. */
  readonly id: Span & { readonly value: string };
  readonly aliases?: readonly string[];
  /** It asks its scanner to match aliases too, as Grype's `include-aliases` does. */
  readonly includesAliases?: boolean;
  /** The key of its list, in a format that has several. */
  readonly list?: string;
  readonly reason?: string;
  /** What its author wrote, in a format where the reason is one of a few codes. */
  readonly remarks?: string;
  /** The days after `reviewed:` in its reason and comments. */
  readonly reviews: readonly string[];
  readonly created?: WrittenDate;
  readonly expires?: WrittenDate;
  /** Records a fix, rather than a risk that was accepted. */
  readonly fixed?: boolean;
  readonly unknownKeys?: readonly UnknownKey[];
  readonly scope?: readonly string[];
  /** Each group needs one of its conditions met. */
  readonly conditions?: readonly (readonly EntryCondition[])[];
  /** Separates it from entries that share its line or element. The file is read again before the edit. */
  readonly isolate?: () => TextEdit[];
  readonly remove: () => TextEdit[];
  /** The lines of the comments that `remove` deletes, without their markers. */
  readonly comments?: () => string[];
  /** Puts comment lines above it. */
  readonly annotate?: (lines: readonly string[]) => TextEdit[];
  readonly review?: (day: string) => TextEdit[];
  readonly expire?: (day: string) => TextEdit[];
}

export interface IgnoreReading {
  readonly entries: readonly RawEntry[];
  /** How many rules ignore something without naming an id. */
  readonly rulesWithoutId?: number;
  /** The settings with which its scanner leaves out more findings. */
  readonly settings?: readonly string[];
  /** What we wrote to record a decision, and suppresses nothing. */
  readonly records?: readonly RawEntry[];
}

/** A package as one scanner names it. */
export interface ScannedPackage {
  readonly name: string;
  readonly ecosystem: EcosystemName | null;
  readonly version?: string | null;
  readonly purl?: string | null;
}

export type VexStatus =
  | { readonly status: 'not_affected'; readonly justification: Justification }
  | { readonly status: 'affected' };

export interface NewEntry {
  readonly id: string;
  readonly aliases?: readonly string[];
  /** One line of printable text. */
  readonly reason: string;
  /** When the decision was made, as an ISO timestamp. */
  readonly time: string;
  readonly expires?: string;
  /** The entry is limited to this package, if the format has a scope. */
  readonly package?: ScannedPackage;
  /** The key of its list, in a format that has several. */
  readonly list?: string;
  /** OpenVEX needs the application's package URL, and a status. */
  readonly product?: string;
  readonly vex?: VexStatus;
}

/** Who changed a file, and when. */
export interface Revision {
  readonly time: string;
  readonly author?: string;
  /** The text before a change that may have removed entries, if the file can't be deleted. */
  readonly previous?: string;
}

export interface Format {
  /** Fails with a `LensError` that gives the line. */
  read(text: string): IgnoreReading;
  /**
   * Adds the ids with their reasons. An entry's own edits then set its expiry and its date, if they are missing.
   * Several can be added at once only to a list that exists, and ends with an added entry.
   */
  add(text: string, entries: readonly NewEntry[]): TextEdit[];
  /** What a new file starts with. */
  blank?(time: string): string;
  /** The text without the keys that are left with nothing under them. Empty if the file says nothing else. */
  prune?(text: string): string;
  /** Returns the text with the change recorded in its header. */
  revise?(text: string, revision: Revision): string;
}
