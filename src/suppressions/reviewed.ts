import type { Problem } from '../model/problems';
import type { Dating, ReviewedSuppression } from '../model/suppressions';
import type { IgnoreEntry } from './read';
import type { IgnoreFileName } from './ignoreFiles';

export type EntryMismatch = Pick<Problem<'unmatched-entry'>, 'mismatch' | 'spelling'>;

export interface DatedEntry extends IgnoreEntry, IgnoreFileName {
  readonly dating: Dating;
  /** Why its scanner applies it to no finding at all. */
  readonly skipped?: EntryMismatch;
}

/** A reviewed entry, with what is needed to compare it with findings. */
export interface Reviewed extends ReviewedSuppression {
  readonly entry: DatedEntry;
}

/** Plain data, so it can be sent to a worker. */
export interface Review {
  /** Worst first. */
  readonly entries: readonly Reviewed[];
  /** An error among them means that the review is incomplete. */
  readonly problems: readonly Problem[];
  /** The date of the oldest data that an active entry was checked against. */
  readonly asOf?: string;
}
