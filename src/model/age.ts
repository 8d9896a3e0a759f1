import { DAY, formatDay } from '../base/time';

export const DEFAULT_MAX_AGE_DAYS = 7;

/** How old stored data is. Age counts from when its source last confirmed it. */
export interface DataAge {
  /** As `YYYY-MM-DD`. */
  readonly day: string;
  /** Whole days since then. */
  readonly days: number;
  /** It is past the age limit, so nothing passes on it. */
  readonly isTooOld: boolean;
}

/** A time far ahead was written by a wrong clock, and counts as old. */
export function measureAge(confirmedAt: number, maxAgeDays = DEFAULT_MAX_AGE_DAYS): DataAge {
  const days = Math.abs(Date.now() - confirmedAt) / DAY;
  return { day: formatDay(confirmedAt), days: Math.floor(days), isTooOld: days > maxAgeDays };
}
