import { minBy, uniq } from 'es-toolkit';
import { DAY, formatDay } from '../base/time';
import { isReason } from '../model/decisions';
import type { LocatedFinding } from '../model/findings';
import { findPolicy, type PolicyFile, type SuppressionRules } from '../model/policy';
import { describeObjection } from '../model/problems/suppressions';
import type { Objection } from '../model/suppressions';
import { withoutDevelopmentMark, withoutStamps } from './dates';
import { KINDS } from './kinds';
import type { DatedEntry, Reviewed } from './reviewed';
import { findingFiles } from './scanners';
import { isActive } from './status';

/** The rules that one decision on all of these findings has to keep. */
export function strictestRules(
  findings: readonly LocatedFinding[],
  policies: readonly PolicyFile[] = [],
): SuppressionRules {
  const all = uniq(findings.map((finding) => findPolicy(policies, findingFiles(finding)[0])?.suppressions));
  return {
    requireReason: all.some((rules) => rules?.requireReason),
    maxDays: minBy(
      all.flatMap((rules) => rules?.maxDays ?? []),
      Number,
    ),
  };
}

/** Why the entry doesn't count, whatever the finding. */
export function findObjection(
  entry: DatedEntry,
  { requireReason, maxDays }: SuppressionRules = {},
  today: string,
): Objection | undefined {
  if (entry.mistake) {
    return entry.mistake;
  }
  if (requireReason && !isReason(withoutDevelopmentMark(withoutStamps(entry.reason ?? '')))) {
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
