export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The API's form of a feed's date or time. One without a zone is UTC; one that can't be read is null. */
export function toTimestamp(text: string | null | undefined): string | null {
  const iso = text?.trim().replace(' ', 'T').replace(' ', '') ?? '';
  const time = /^\d{4}-\d\d-\d\d/.test(iso) ? Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso) : NaN;
  return Number.isNaN(time) ? null : new Date(time).toISOString();
}

/** The UTC day, as `YYYY-MM-DD`. */
export function formatDay(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** The UTC day of a date or time from outside, or null if it is none. */
export function toDay(text: string | null | undefined): string | null {
  return toTimestamp(text)?.slice(0, 10) ?? null;
}

/** The earliest of these days. Null if none is known. */
export function oldestDay(days: readonly (string | null | undefined)[]): string | null {
  return days.flatMap((day) => day ?? []).sort()[0] ?? null;
}
