import type { Problem } from '../../core/problems';
import type { Dating, ReviewedSuppression } from '../../core/suppressions';
import type { Entry } from '../../project/suppressions/read';
import type { IgnoreFileName } from './ignoreFiles';

export interface DatedEntry extends Entry, IgnoreFileName {
  readonly dating: Dating;
  /** It is in a list that the project's version of the scanner doesn't read. */
  readonly isInUnreadList: boolean;
  /** The file that the scanner's configuration makes it read instead. */
  readonly replacedBy?: string;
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
