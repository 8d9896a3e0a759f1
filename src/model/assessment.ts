import type { RatedCvss } from './cvss';
import type { ModelScore } from './models';

// Only `verdict.ts` builds these. They are apart from it, as a finding holds one.

/** Worst first. */
export const VERDICTS = ['exploited', 'likely', 'exploit-available', 'unknown', 'unlikely'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** The verdict on one CVE, with the scores that break ties. Plain data, so it can cross to a webview. */
export interface Assessment {
  readonly verdict: Verdict;
  /** The verdict in words, or "Rejected", "Malicious package" and the like. Show `verdictText` instead. */
  readonly label: string;
  readonly score: ModelScore | null;
  readonly cvss: RatedCvss | null;
  /** False while the known-exploited list is unavailable. */
  readonly exploitationChecked: boolean;
  /** Why the verdict is not simply that of the id itself, such as "replaced by CVE-2025-55182". */
  readonly reason?: string;
  /** The score that a service gives the finding itself. */
  readonly ownScore?: number;
  /** A scanner's severity on the CVSS scale, to order findings that have no CVSS. */
  readonly severity?: number;
}
