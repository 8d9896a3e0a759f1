import { isKind, LensError } from '../../core/errors';
import { oneLine } from '../../core/escape';
import type { EntryChange, EntryKey } from '../../core/suppressions';
import { dayOf } from '../../core/time';
import type { NewEntry, RawEntry, Revision } from './format';
import { FORMATS } from './formats';
import type { FormatName } from './kinds';
import { applyEdits } from './layout/lines';
import { type Entry, idOf, normalId, readIgnoreList } from './read';

export interface IgnoreText {
  readonly format: FormatName;
  readonly text: string;
}

/** The text with one entry changed, and the rest of the file as it was. */
export function changeEntry(file: IgnoreText, key: EntryKey, change: EntryChange): string {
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
    () => changed(file, key, change),
    (after) => meaningOf(after) === meaningOf(expected),
  );
}

/** The text with a new, dated entry. It replaces one for the same id and scope. */
export function addEntry({ format, text }: IgnoreText, draft: NewEntry): string {
  const { time, expires } = draft;
  // Dependency-Check names some findings by their title.
  if (!(format === 'dependencyCheck' ? /^\P{C}+$/u : /^\w[\w.:-]*$/).test(draft.id)) {
    throw new LensError('bad-input', `"${oneLine(draft.id)}" is not a valid id for this file.`);
  }
  const [id, day] = [normalId(draft.id), time.slice(0, 10)];
  // No format takes control characters, half a surrogate pair, or the two non-characters.
  const reason = oneLine(draft.reason.replace(/[\p{Cs}\ufffe\uffff]/gu, ''));
  const start = { format, text: text.trim() ? text : (FORMATS[format].blank?.(time) ?? text) };
  const before = entriesOf(start);
  const add = (file: IgnoreText): IgnoreText => ({
    format,
    text: applyEdits(file.text, FORMATS[format].add(file.text, { ...draft, reason })),
  });
  const newest = (file: IgnoreText): Entry | undefined =>
    entriesOf(file).findLast((entry) => entry.id === id);
  const others = (entries: readonly Entry[]): string => meaningOf(entries.filter((entry) => entry.id !== id));
  // This statement suppresses nothing, so it is not an entry.
  if (draft.vex?.status === 'affected') {
    return verified(
      () => add(start),
      (after) => meaningOf(after) === meaningOf(before),
    );
  }

  const write = (): IgnoreText => {
    const scope = String(newest(add(start))?.scope);
    const replaced = before.filter((entry) => entry.id === id && String(entry.scope) === scope);
    let file = add(replaced.reduceRight((rest, entry) => changed(rest, entry, { kind: 'remove' }), start));
    const entry = newest(file);
    const hasExpiry = entry?.conditions.flat().some(({ until }) => until === expires);
    if (expires && !hasExpiry && entry?.changes.includes('expire')) {
      file = changed(file, entry, { kind: 'expire', day: expires });
    }
    const isDated = (entry?.reviewed ?? entry?.created) === day;
    return !isDated && entry?.changes.includes('review')
      ? changed(file, entry, { kind: 'review', day })
      : file;
  };
  return verified(
    write,
    (after) => after.some((entry) => entry.id === id) && others(after) === others(before),
  );
}

/** Call it once after the changes of one action, so that OpenVEX's version goes up by one. */
export function revise({ format, text }: IgnoreText, revision: Revision): string {
  return FORMATS[format].revise?.(text, revision) ?? text;
}

export function entriesOf({ format, text }: IgnoreText): readonly Entry[] {
  return readIgnoreList(format, text, dayOf(Date.now())).entries;
}

function changed(file: IgnoreText, key: EntryKey, change: EntryChange): IgnoreText {
  const find = (text: string): RawEntry | undefined =>
    FORMATS[file.format].read(text).entries.filter((entry) => idOf(entry) === key.id)[key.occurrence];
  const found = find(file.text);
  // Entries on one line are split only to add a comment. Those in one regex are always split.
  const mustSplit = change.kind === 'review' || file.format === 'dependencyCheck';
  const text = applyEdits(file.text, (mustSplit && found?.isolate?.()) || []);
  const entry = text === file.text ? found : find(text);
  const edits = change.kind === 'remove' ? entry?.remove() : entry?.[change.kind]?.(change.day);
  return { ...file, text: applyEdits(text, edits ?? []) };
}

/** All that decides what entries suppress and how they are reviewed. */
function meaningOf(entries: readonly Entry[]): string {
  const rows = entries.map(({ id, scope, expires, reviewed, created }) =>
    JSON.stringify([id, scope, expires, reviewed, created]),
  );
  return rows.sort().join('\n');
}

/** Reads the result back. A layout that an edit would harm, such as a YAML alias, is left to the user. */
function verified(write: () => IgnoreText, isRight: (entries: readonly Entry[]) => boolean): string {
  try {
    const result = write();
    if (isRight(entriesOf(result))) {
      return result.text;
    }
  } catch (error) {
    if (!isKind(error, 'bad-input')) {
      throw error;
    }
  }
  throw new LensError(
    'bad-input',
    "This file's layout doesn't allow that change without touching other entries. Edit it manually.",
  );
}
