import { DAY, formatDay } from '../base/time';
import { describeObjection } from '../model/problems/suppressions';
import type { Objection } from '../model/suppressions';
import { withoutDevelopmentMark, withoutStamps } from './dates';
import { KINDS } from './kinds';
import type { DatedEntry, Reviewed } from './reviewed';
import { isActive } from './status';

export interface SuppressionRules {
  readonly requireReason?: boolean;
  readonly maxDays?: number;
}

/** The policy's rules for what is in a file. */
export type RulesLookUp = (file: string) => SuppressionRules | undefined;

/** Why the entry doesn't count, whatever the finding. */
export function findObjection(
  entry: DatedEntry,
  { requireReason, maxDays }: SuppressionRules = {},
  today: string,
): Objection | undefined {
  if (entry.misspelled) {
    return { cause: 'unknown-key', ...entry.misspelled };
  }
  if (requireReason && !/[\p{L}\p{N}]/u.test(withoutDevelopmentMark(withoutStamps(entry.reason ?? '')))) {
    return { cause: 'no-reason' };
  }
  if (maxDays === undefined) {
    return undefined;
  }
  const after = (day: string, days: number): string => formatDay(Date.parse(day) + days * DAY);
  if (KINDS[entry.format].hasExpiry) {
    const { expires } = entry;
    return expires && expires <= after(today, maxDays)
      ? undefined
      : { cause: 'late-expiry', maxDays, expires };
  }
  // A format with no expiry is held to the limit by the date in the entry.
  const day = entry.reviewed ?? entry.created;
  return day && day > after(today, -maxDays) ? undefined : { cause: 'old-entry', maxDays, day };
}

/** An entry that has expired stays as it is. */
export function withObjection(reviewed: Reviewed, objection: Objection | undefined, today: string): Reviewed {
  return objection && (isActive(reviewed.entry, today) || reviewed.entry.fixed) && !reviewed.needsReview
    ? { ...reviewed, needsReview: true, message: `It does not count: ${describeObjection(objection)}` }
    : reviewed;
}
