import type { Ecosystem } from '../../core/findings';
import type { Span, TextEdit } from '../../core/span';

/** One thing that a finding must be for an entry to apply to it. */
export interface Condition {
  /** `unknown` is something that a finding doesn't tell, such as a file's hash. It is never met. */
  readonly on: 'purl' | 'gav' | 'path' | 'package' | 'version' | 'type' | 'fix' | 'dependency' | 'unknown';
  readonly value: string;
  readonly as?: 'regex' | 'glob';
  /** The day on which it lapses, if that is its own. */
  readonly until?: string | null;
}

/** A date as the file has it, not yet checked. */
export interface WrittenDate {
  readonly value: string;
  readonly start: number;
}

/** An occurrence of an id as its format reads it, with the edits that would change it and nothing else. */
export interface RawEntry {
  /** The id as it is written. */
  readonly id: Span & { readonly value: string };
  readonly aliases?: readonly string[];
  readonly reason?: string;
  /** The days after `reviewed:` in its reason and comments. */
  readonly reviews: readonly string[];
  readonly created?: WrittenDate;
  readonly expires?: WrittenDate;
  /** Records a fix, rather than a risk that was accepted. */
  readonly fixed?: boolean;
  readonly scope?: readonly string[];
  /** Each group needs one of its conditions met. */
  readonly conditions?: readonly (readonly Condition[])[];
  /** Separates it from entries that share its line or element. The file is read again before the edit. */
  readonly isolate?: () => TextEdit[];
  readonly remove: () => TextEdit[];
  readonly review?: (day: string) => TextEdit[];
  readonly expire?: (day: string) => TextEdit[];
}

export interface Reading {
  readonly entries: readonly RawEntry[];
  /** How many rules ignore something without naming an id. */
  readonly rulesWithoutId?: number;
}

export interface NewEntry {
  readonly id: string;
  /** One line of printable text. */
  readonly reason: string;
  readonly today: string;
  readonly expires?: string;
  /** The entry is limited to this package, where the format can say so. */
  readonly package?: { readonly name: string; readonly ecosystem: Ecosystem | null };
}

export interface Format {
  /** Fails with a `LensError` that gives the line. */
  read(text: string): Reading;
  /** Adds the id with its reason. Its expiry and its date are then set by the entry's own edits. */
  add(text: string, entry: NewEntry): TextEdit[];
  /** What a new file starts with. */
  blank?(today: string): string;
}
