import type { Verdict } from './verdict';

export type SuppressionStatus =
  'expired' | 'exploited-since' | 'exploited' | 'rising' | 'likely' | 'not-checked' | 'ok';

/** One occurrence of an id in an ignore file, reviewed. */
export interface ReviewedSuppression {
  readonly id: string;
  readonly cves: readonly string[];
  /** An absolute path. */
  readonly file: string;
  readonly line: number | null;
  readonly reason: string | null;
  readonly scope: readonly string[];
  readonly expires: string | null;
  readonly suppressed_at: string | null;
  readonly verdict: Verdict;
  readonly status: SuppressionStatus;
  readonly needsAttention: boolean;
  /** The status in words. */
  readonly message: string;
}
