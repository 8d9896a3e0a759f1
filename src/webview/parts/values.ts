import { humanize, valueText } from '../../core/changes';
import { toDay } from '../../core/time';
import type { Fact } from './section';

/** A date's day. Text that is no date is shown as it came. */
export function dayText(date: string | null | undefined): string | undefined {
  return toDay(date) ?? date ?? undefined;
}

/** The members that a later version of the API, or one deployment, has added. */
export function unknownFacts(value: Record<string, unknown>, schema: { entries: object }): Fact[] {
  return Object.entries(value)
    .filter(([key, member]) => !Object.hasOwn(schema.entries, key) && member != null)
    .map(([key, member]) => [humanize(key), valueText(member)]);
}
