import type { DataAge } from './age';
import type { RatedCvss } from './cvss';
import type { ModelScore } from './models';
import type { SourceName } from './sources';

// Only `verdict.ts` builds these. They are apart from it, as a finding holds one.

/** Worst first. */
export const VERDICTS = ['exploited', 'likely', 'exploit-available', 'unknown', 'unlikely'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** An id that names no published vulnerability. */
export type UnpublishedState = 'rejected' | 'reserved' | 'not-found';

/** Why the verdict is not simply that of the id itself. */
export type VerdictReason =
  | { readonly code: UnpublishedState }
  | { readonly code: 'replaced'; readonly by: string }
  /** `kind` is the advisory's own word, such as "unmaintained". */
  | { readonly code: 'informational'; readonly kind: string };

/** Stored data that was used because its source could not be asked again. */
export interface StoredData extends DataAge {
  readonly source: SourceName;
}

/**
 * The verdict on one CVE, with the scores that break ties. Plain data, so it can cross to a webview. It holds
 * no words: those come from `wording.ts`, always with the date of `stored`.
 */
export interface Assessment {
  readonly verdict: Verdict;
  /** Is shown in place of the verdict. */
  readonly state?: UnpublishedState | 'malicious';
  /** Null if the data is current, or if newer data could not change the verdict. */
  readonly stored: StoredData | null;
  readonly score: ModelScore | null;
  readonly cvss: RatedCvss | null;
  /** False while the known-exploited list is unavailable, or past the age limit. */
  readonly exploitationChecked: boolean;
  readonly reason?: VerdictReason;
  /** The score that a service gives the finding itself. */
  readonly ownScore?: number;
  /** A scanner's severity on the CVSS scale, to order findings that have no CVSS. */
  readonly severity?: number;
}
