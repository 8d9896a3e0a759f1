import { describeCopySource } from '../../model/copySource';
import { humanize, valueText } from '../../cve/changes';
import type { Page } from '../messages';
import type { CveRecord, Extensible } from '../../model/records';
import { sourceTitle, type SourceName } from '../../model/sources';
import { DAY, toDay } from '../../base/time';
import { unavailableSource } from '../../model/verdict';
import { count, joinParts } from '../../model/wording';
import type { Fact } from './section';

/** A date's day. Text that is not a date is shown unchanged. */
export function dayText(date: string | null | undefined): string | undefined {
  return toDay(date) ?? date ?? undefined;
}

/** Lowest first, whatever order the scanners named them in. */
export function versionsText(versions: readonly string[]): string {
  return versions.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true })).join(', ');
}

/** Where a record is from, and how old it is. */
export function originText({ context, sections }: Page, record: CveRecord | undefined): string {
  const source = sections.source?.value;
  const inUse = context.isSample ? 'Sample data' : source === null ? 'Public feeds' : source;
  const copySource = sections.answer?.value?.copySource;
  const day = toDay(record?.asOf);
  const age = day ? Math.floor((Date.now() - Date.parse(day)) / DAY) : 0;
  return joinParts(
    copySource === undefined ? inUse : `Offline copy from ${describeCopySource(copySource)}`,
    day && `as of ${day}${age > 1 ? ` (${count(age, 'day')} old)` : ''}`,
  );
}

/** Why a missing field is unknown: one of its sources has not answered. Undefined if all have. */
export function whyUnknown(record: CveRecord | undefined, ...feeds: SourceName[]): string | undefined {
  const unavailable = record && unavailableSource(record, ...feeds);
  return unavailable && `Unknown. ${sourceTitle(unavailable)} has not responded.`;
}

/** The members that a later version of the API, or one deployment, has added. */
export function unknownFacts(value: Extensible | undefined): Fact[] {
  return Object.entries(value?.unknownMembers ?? {})
    .filter(([, member]) => member != null)
    .map(([key, member]) => [humanize(key), valueText(member)]);
}
