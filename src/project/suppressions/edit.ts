import { isKind, LensError } from '../../core/errors';
import { oneLine } from '../../core/escape';
import type { TextEdit } from '../../core/span';
import type { EntryChange, EntryKey } from '../../core/suppressions';
import type { NewEntry, RawEntry } from './format';
import { FORMATS } from './formats';
import type { FormatName } from './kinds';
import { applyEdits } from './layout/lines';
import { type Entry, idOf, readIgnoreList } from './read';

export interface IgnoreText {
  readonly format: FormatName;
  readonly text: string;
  readonly today: string;
}

/** The one edit that changes an entry, and leaves the rest of the file as it is. */
export function changeEntry(file: IgnoreText, key: EntryKey, change: EntryChange): TextEdit {
  const before = entriesOf(file);
  const target = before.find(({ id, occurrence }) => id === key.id && occurrence === key.occurrence);
  if (!target) {
    throw new LensError('bad-input', `${key.id} is no longer in this file.`);
  }
  const expected = before.flatMap((entry) => {
    if (entry !== target) {
      return entry;
    }
    return change.kind === 'remove'
      ? []
      : { ...entry, [change.kind === 'review' ? 'reviewed' : 'expires']: change.day };
  });
  return verified(
    file,
    () => changed(file, key, change),
    (after) => meaningOf(after) === meaningOf(expected),
  );
}

/** The one edit that adds a dated entry. It takes the place of one for the same id and scope. */
export function addEntry(format: FormatName, text: string, draft: NewEntry): TextEdit {
  const { id, today, expires } = draft;
  if (!/^\w[\w.:-]*$/.test(id)) {
    throw new LensError('bad-input', `"${oneLine(id)}" is no id that an ignore file can hold.`);
  }
  // No format takes control characters, half a surrogate pair, or the two non-characters.
  const reason = oneLine(draft.reason.replace(/[\p{Cs}\ufffe\uffff]/gu, ''));
  const start = { format, today, text: text.trim() ? text : (FORMATS[format].blank?.(today) ?? text) };
  const before = entriesOf(start);
  const add = (file: IgnoreText): IgnoreText => ({
    ...file,
    text: applyEdits(file.text, FORMATS[format].add(file.text, { ...draft, reason })),
  });
  const newest = (file: IgnoreText): Entry | undefined =>
    entriesOf(file).findLast((entry) => entry.id === id);

  const write = (): IgnoreText => {
    const scope = String(newest(add(start))?.scope);
    const replaced = before.filter((entry) => entry.id === id && String(entry.scope) === scope);
    let file = add(replaced.reduceRight((rest, entry) => changed(rest, entry, { kind: 'remove' }), start));
    const entry = newest(file);
    if (expires && entry?.changes.includes('expire')) {
      file = changed(file, entry, { kind: 'expire', day: expires });
    }
    const isDated = (entry?.reviewed ?? entry?.created) === today;
    return !isDated && entry?.changes.includes('review')
      ? changed(file, entry, { kind: 'review', day: today })
      : file;
  };
  const others = (entries: readonly Entry[]): string => meaningOf(entries.filter((entry) => entry.id !== id));
  return verified(
    { ...start, text },
    write,
    (after) => after.some((entry) => entry.id === id) && others(after) === others(before),
  );
}

function entriesOf({ format, text, today }: IgnoreText): readonly Entry[] {
  return readIgnoreList(format, text, today).entries;
}

function changed(file: IgnoreText, key: EntryKey, change: EntryChange): IgnoreText {
  const find = (text: string): RawEntry | undefined =>
    FORMATS[file.format].read(text).entries.filter((entry) => idOf(entry) === key.id)[key.occurrence];
  const found = find(file.text);
  // Entries on one line part only for a comment. Those in one regex part for anything.
  const mustPart = change.kind === 'review' || file.format === 'dependencyCheck';
  const text = applyEdits(file.text, (mustPart && found?.isolate?.()) || []);
  const entry = text === file.text ? found : find(text);
  const edits = change.kind === 'remove' ? entry?.remove() : entry?.[change.kind]?.(change.day);
  return { ...file, text: applyEdits(text, edits ?? []) };
}

/** All that decides what entries suppress and how they are judged. */
function meaningOf(entries: readonly Entry[]): string {
  const rows = entries.map(({ id, scope, expires, reviewed, created }) =>
    JSON.stringify([id, scope, expires, reviewed, created]),
  );
  return rows.sort().join('\n');
}

/** Reads the result back. A layout that an edit would harm, such as a YAML alias, is left to the user. */
function verified(
  file: IgnoreText,
  write: () => IgnoreText,
  isRight: (entries: readonly Entry[]) => boolean,
): TextEdit {
  try {
    const result = write();
    if (isRight(entriesOf(result))) {
      return difference(file.text, result.text);
    }
  } catch (error) {
    if (!isKind(error, 'bad-input')) {
      throw error;
    }
  }
  throw new LensError(
    'bad-input',
    "This file's layout doesn't allow that change without touching other entries. Edit it by hand.",
  );
}

/** It starts and ends between characters: an editor has no position inside a CRLF or a surrogate pair. */
function difference(before: string, after: string): TextEdit {
  const splits = (at: number): boolean =>
    /^(\r\n|[\ud800-\udbff][\udc00-\udfff])$/.test(before.slice(at - 1, at + 1));
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) {
    head++;
  }
  head -= Number(splits(head));
  while (tail < shorter - head && before.at(-tail - 1) === after.at(-tail - 1)) {
    tail++;
  }
  tail -= Number(splits(before.length - tail));
  return { start: head, end: before.length - tail, text: after.slice(head, after.length - tail) };
}
