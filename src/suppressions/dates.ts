import type { TextEdit } from '../base/span';
import { toDay } from '../base/time';

const STAMP = /(?<![a-z])reviewed: ?(\d{4}-\d\d-\d\d)(?!\d)/gi;

export function stamp(day: string): string {
  return `reviewed:${day}`;
}

/** The days after `reviewed:`. Only the latest few can matter. */
export function reviewsIn(text: string | undefined): string[] {
  const days = new Set(Array.from(text?.matchAll(STAMP) ?? [], ([, day = '']) => day));
  return [...days].sort().slice(-5);
}

export function withoutStamps(text: string): string {
  return text.replace(STAMP, '').trim();
}

/** Moves the stamps between two offsets to `day`. Empty if there are none. */
export function restamp(text: string, start: number, end: number, day: string): TextEdit[] {
  return Array.from(text.slice(start, end).matchAll(STAMP), ({ 0: found, index }) => {
    const stampEnd = start + index + found.length;
    return { start: stampEnd - day.length, end: stampEnd, text: day };
  });
}

/** The UTC day of a date or a timestamp. Null for anything else, and for days such as February 30. */
export function dayFrom(written: string): string | null {
  const padded = written.trim().replace(/^\d{4}-\d\d?-\d\d?$/, (date) => date.replace(/\b\d\b/g, '0$&'));
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:Z|[+-]\d\d:\d\d|([T ]\d.*))?$/i.exec(padded) ?? [];
  if (!day || toDay(day) !== day) {
    return null;
  }
  return time ? toDay(day + time.toUpperCase()) : day;
}

const DEVELOPMENT_MARK = / ?\(development only(?:: ([^()]*))?\)/i;

/** The reason of an entry that holds only while these packages, each as `name@version`, are not in production. */
export function withDevelopmentMark(reason: string, packages: readonly string[]): string {
  return `${withoutDevelopmentMark(reason)} (development only: ${packages.join(', ')})`;
}

export function withoutDevelopmentMark(reason: string): string {
  return reason.replace(DEVELOPMENT_MARK, '');
}

/** The packages that the mark names. Null if there is no mark. */
export function readDevelopmentMark(reason: string): string[] | null {
  const mark = DEVELOPMENT_MARK.exec(reason);
  return mark && (mark[1]?.split(', ') ?? []);
}
