import { isText, itemsAt, type Member, membersAt, stringAt, type Text, textAt } from '../../syntax/tree';
import { dayFrom } from '../dates';
import type { EntryCondition, Format, RawEntry } from '../format';
import { addItem, setMember } from '../../syntax/layout/insert';
import { type Placed, placeChildren } from '../layout/items';
import { yamlSource } from '../../syntax/layout/parse';
import { activeSettings, withReason } from '../layout/rules';
import type { ParsedText } from '../../syntax/layout/source';
import { findUnknownKeys, unknownMembers } from '../unknownKeys';

const KEYS = [
  'reason',
  'expires',
  'created',
  'reasonType',
  'source',
  'ignoredBy',
  'disregardIfFixable',
  'from',
];

/** Earliest first. */
function readDates(paths: readonly Member[], key: string): Text[] {
  return paths.flatMap(({ value }) => textAt(value, key) ?? []).sort((a, b) => (a.value < b.value ? -1 : 1));
}

/** An id lists dependency paths, each with its own reason and dates. It lasts as long as any of them. */
function readEntry(source: ParsedText, { key, keySpan, value }: Member, placed: Placed): RawEntry {
  const items = itemsAt(value);
  // Details that are indented too little stand beside their path, where Snyk reads no date.
  const paths = items.flatMap((item) => membersAt(item)).filter((path) => !isText(path.value));
  const details = [...paths.map((path) => path.value), ...items];
  const reasons = [...new Set(details.flatMap((table) => stringAt(table, 'reason') ?? []))];
  const expiries = readDates(paths, 'expires');
  const conditions = paths.map((path): EntryCondition => {
    return { on: 'dependency', value: path.key, until: dayFrom(stringAt(path.value, 'expires') ?? '') };
  });
  const tables = paths.flatMap((path) => (path.value.kind === 'table' ? path.value : []));
  return {
    ...withReason(placed, reasons.join('; ')),
    id: { ...keySpan, value: key },
    unknownKeys: [
      ...tables.flatMap((table) => unknownMembers(table, KEYS)),
      ...findUnknownKeys(
        items.flatMap((item) => (textAt(item, 'expires') ? 'expires' : [])),
        [],
      ),
    ],
    created: readDates(paths, 'created')[0],
    expires: expiries.length === paths.length ? expiries.at(-1) : undefined,
    scope: paths.some((path) => path.key === '*') ? [] : paths.map((path) => path.key),
    conditions: conditions.length > 0 ? [conditions] : [],
    expire: (day) => tables.flatMap((table) => setMember(source, table, 'expires', `${day}T00:00:00.000Z`)),
  };
}

/** `.snyk`. */
export const snykIgnore: Format = {
  read(text) {
    const source = yamlSource(text);
    const ignore = source.collection('table', 'ignore');
    const entries = (ignore ? placeChildren(source, ignore) : []).flatMap((placed, index) => {
      const member = ignore?.members[index];
      return member?.key && !member.key.startsWith('snyk:lic:') ? readEntry(source, member, placed) : [];
    });
    return { entries, settings: activeSettings(source, 'exclude.global', 'patch') };
  },

  // Each path has its own expiry, so the new one must not get it from an edit of the whole entry.
  add(text, entries) {
    const source = yamlSource(text);
    return entries.flatMap(({ id, reason, time, expires, package: scanned }) => {
      const details = {
        reason,
        expires: expires && `${expires}T00:00:00.000Z`,
        created: `${time.slice(0, 10)}T00:00:00.000Z`,
      };
      return addItem(source, ['ignore', id], { [scanned ? `* > ${scanned.name}` : '*']: details });
    });
  },

  blank: () => 'version: v1.25.0\nignore: {}\npatch: {}\n',
};
