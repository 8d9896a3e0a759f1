import { humanize, valueText } from '../../core/changes';
import type { Page } from '../../core/messages';
import type { CveRecord } from '../../core/records';
import { DAY, toDay } from '../../core/time';
import { count, joinParts } from '../../core/wording';
import type { Fact } from './section';

/** A date's day. Text that is no date is shown as it came. */
export function dayText(date: string | null | undefined): string | undefined {
  return toDay(date) ?? date ?? undefined;
}

/** Where a record is from, and how old it is. */
export function originText({ context, sections }: Page, record: CveRecord | undefined): string {
  const source = sections.source?.value;
  const day = toDay(record?.cve_lens?.as_of);
  const age = day ? Math.floor((Date.now() - Date.parse(day)) / DAY) : 0;
  return joinParts(
    context.isSample ? 'Sample data' : source === null ? 'Public feeds' : source,
    day && `as of ${day}${age > 1 ? ` (${count(age, 'day')} old)` : ''}`,
  );
}

/** The members that a later version of the API, or one deployment, has added. */
export function unknownFacts(value: Record<string, unknown>, schema: { entries: object }): Fact[] {
  return Object.entries(value)
    .filter(([key, member]) => !Object.hasOwn(schema.entries, key) && member != null)
    .map(([key, member]) => [humanize(key), valueText(member)]);
}
