import { LensError } from '../base/errors';
import { canonicalId, findIds } from '../model/ids';
import type { Problem } from '../model/problems';
import type { Span } from '../base/span';
import type { EntryChange, EntryKey, Objection } from '../model/suppressions';
import { DAY, formatDay } from '../base/time';
import { truncate } from '../model/wording';
import { dayFrom, readDevelopmentMark } from './dates';
import type { EntryCondition, RawEntry, WrittenDate } from './format';
import { FORMATS } from './formats';
import { type IgnoreFormatName, KINDS } from './kinds';
import { Lines } from '../syntax/layout/lines';
import { checkEntryLimit, MAX_REASON_LENGTH } from './limits';

const MAX_ID_LENGTH = 200;

/** Go's zero time, which tools write for "never". */
const NEVER = '0001-01-01';

/** One occurrence of an id. Plain data, so it can leave a worker. */
export interface IgnoreEntry extends EntryKey {
  /** The id as the file spells it. */
  readonly written: string;
  /** The id's place in the text. */
  readonly span: Span;
  readonly line: number;
  readonly column: number;
  readonly aliases: readonly string[];
  readonly includesAliases: boolean;
  readonly list: string | undefined;
  readonly reason: string | null;
  readonly scope: readonly string[];
  readonly conditions: readonly (readonly EntryCondition[])[];
  readonly expires: string | null;
  readonly reviewed: string | null;
  readonly created: string | null;
  readonly fixed: boolean;
  /** What its author meant to limit it with, and wrote wrongly. */
  readonly mistake: Objection | undefined;
  /** The packages that its reason names, if it says that they are for development only. */
  readonly developmentOnly: readonly string[] | null;
  readonly changes: readonly EntryChange['kind'][];
}

export interface IgnoreList {
  readonly entries: readonly IgnoreEntry[];
  readonly rulesWithoutId: number;
  /** The dates, keys and settings that were left out. */
  readonly notes: readonly Problem<'invalid-entry-date' | 'unknown-entry-key' | 'setting-not-applied'>[];
}

/** Fails with a `LensError` that gives the line. */
export function readIgnoreList(format: IgnoreFormatName, text: string, today: string): IgnoreList {
  if (text.includes('\0')) {
    throw new LensError(
      'bad-input',
      'It is not text, or is UTF-16 with no byte order mark. Save it as UTF-8.',
    );
  }
  if (text.trimEnd().includes('\r') && !text.includes('\n')) {
    throw new LensError('bad-input', 'Its lines end in CR alone. Save it with LF or CRLF line endings.');
  }
  const { entries: raw, rulesWithoutId = 0, settings = [] } = FORMATS[format].read(text);
  checkEntryLimit(raw.length);
  const lines = new Lines(text);
  const notes = new Map<string, IgnoreList['notes'][number]>();
  for (const key of settings) {
    notes.set(key, { code: 'setting-not-applied', severity: 'note', key, tool: KINDS[format].tool });
  }
  // East of Greenwich it is tomorrow already.
  const latest = formatDay(Date.parse(today) + DAY);

  /** A wrong date could hide a warning, so one that can't be right counts as none. */
  function checked(date: WrittenDate | undefined, what: string, isPast: boolean): string | null {
    const day = date ? dayFrom(date.value) : null;
    const isFuture = isPast && day !== null && day > latest;
    if (date?.value && (!day || isFuture)) {
      const [line, value] = [lines.lineOf(date.start), truncate(date.value, 40)];
      const note = { code: 'invalid-entry-date', severity: 'note', line, what, value, isFuture } as const;
      notes.set(JSON.stringify(note), note);
    }
    return isFuture || day === NEVER ? null : day;
  }

  const seen = new Map<string, number>();
  const entries = raw.map((entry): IgnoreEntry => {
    const { start, end } = entry.id;
    const id = entryId(entry);
    const occurrence = seen.get(id) ?? 0;
    seen.set(id, occurrence + 1);
    const reviews = entry.reviews.flatMap((value) => checked({ value, start }, 'review date', true) ?? []);
    const { conditions = [], scope = conditions.flat().map(({ value }) => value) } = entry;
    for (const { key } of entry.unknownKeys?.filter(({ isMistake }) => !isMistake) ?? []) {
      notes.set(`key ${key}`, { code: 'unknown-entry-key', severity: 'note', key });
    }
    return {
      id,
      occurrence,
      written: entry.id.value.trim().slice(0, MAX_ID_LENGTH),
      span: { start, end },
      line: lines.lineOf(start),
      column: start - lines.lineStart(start),
      aliases: entry.aliases?.map(normalId) ?? [],
      includesAliases: entry.includesAliases ?? false,
      list: entry.list,
      reason: truncate(entry.reason?.trim() ?? '', MAX_REASON_LENGTH) || null,
      scope,
      conditions,
      expires: checked(entry.expires, 'expiry', false),
      reviewed: reviews.sort().at(-1) ?? null,
      created: checked(entry.created, 'date', true),
      fixed: entry.fixed ?? false,
      mistake: findMistake(entry),
      developmentOnly: readDevelopmentMark(entry.remarks ?? entry.reason ?? ''),
      changes: (['review', 'expire', 'remove'] as const).filter((kind) => entry[kind]),
    };
  });
  return { entries, rulesWithoutId, notes: [...notes.values()] };
}

function findMistake({ unknownKeys, expires }: RawEntry): Objection | undefined {
  const { key, meant } = unknownKeys?.find(({ isMistake }) => isMistake) ?? {};
  if (key !== undefined) {
    return { cause: 'unknown-key', key, meant };
  }
  return expires?.value && !dayFrom(expires.value) ? { cause: 'invalid-expiry' } : undefined;
}

export function entryId({ id }: RawEntry): string {
  return normalId(id.value);
}

/** The canonical spelling of a well-known id, whatever its case and dashes, and whatever punctuation follows it. */
export function normalId(written: string): string {
  const text = written.trim().slice(0, MAX_ID_LENGTH);
  const [match] = findIds(text);
  return match?.start === 0 && /^[,;:.]?$/.test(text.slice(match.end)) ? match.id : canonicalId(text);
}
