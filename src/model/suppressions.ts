import type { Assessment, Verdict } from './assessment';
import type { ModelScore } from './models';

/** Worst first. */
export const SUPPRESSION_STATUSES = [
  'exploited-since',
  'exploited',
  'rising',
  'likely',
  'not-checked',
  'ok',
  'expired',
] as const;
export type SuppressionStatus = (typeof SUPPRESSION_STATUSES)[number];

export const STATUS_LABELS: Record<SuppressionStatus, string> = {
  'exploited-since': 'Exploited since',
  exploited: 'Exploited',
  rising: 'Rising',
  likely: 'Likely',
  'not-checked': 'Not checked',
  ok: 'OK',
  expired: 'Expired',
};

/** Why an entry has no date. */
export type Undated = 'uncommitted' | 'shallow' | 'partial' | 'untraced' | 'no-git' | 'restricted';

/** Where an entry's date comes from, or why it has none. */
export type Dating =
  | { readonly day: string; readonly by: 'review' | 'entry' }
  | { readonly day: string; readonly by: 'git'; readonly commit: string }
  | { readonly day: null; readonly by: Undated };

/** Names an entry in a way that survives edits elsewhere in its file. */
export interface EntryKey {
  readonly id: string;
  /** How many entries with the same id come before it. */
  readonly occurrence: number;
}

export function entryKey({ file = '', id, occurrence }: EntryKey & { file?: string }): string {
  return `${occurrence} ${id} ${file}`;
}

export type EntryChange =
  { readonly kind: 'remove' } | { readonly kind: 'review' | 'expire'; readonly day: string };

/** Why an entry that has not expired suppresses nothing. */
export type Objection =
  | { readonly cause: 'unknown-key'; readonly key: string; readonly meant?: string }
  | { readonly cause: 'invalid-expiry' }
  | { readonly cause: 'no-reason' }
  | { readonly cause: 'late-expiry'; readonly maxDays: number; readonly expires: string | null }
  | { readonly cause: 'old-entry'; readonly maxDays: number; readonly day: string | null }
  | { readonly cause: 'not-development'; readonly packageName: string };

/** One occurrence of an id in an ignore file, reviewed. */
export interface ReviewedSuppression extends EntryKey {
  readonly cves: readonly string[];
  /** An absolute path. */
  readonly file: string;
  readonly line: number;
  /** Where the id is on its line, from 0. */
  readonly column: number;
  readonly length: number;
  readonly reason: string | null;
  readonly scope: readonly string[];
  readonly expires: string | null;
  readonly suppressed_at: string | null;
  readonly verdict: Verdict;
  readonly status: SuppressionStatus;
  readonly needsReview: boolean;
  /** The status in words. */
  readonly message: string;
  readonly dating: Dating;
  /** That of its worst CVE. */
  readonly assessment: Assessment;
  /** The CVE that decides the status, and what was known of it on `suppressed_at`. */
  readonly evidence: Evidence | null;
  /** The changes that its format allows. */
  readonly changes: readonly EntryChange['kind'][];
}

export interface Evidence {
  readonly cve: string;
  readonly now: Assessment;
  /** The day it was listed as exploited. */
  readonly listed: string | null;
  /** Asked for only when it is Likely now. */
  readonly scoreThen: ModelScore | null;
}
