import { difference, uniqBy } from 'es-toolkit';
import { isKind, LensError } from '../base/errors';
import { oneLine } from '../base/escape';
import { distinctBy, indexBy } from '../base/lists';
import type { TextEdit } from '../base/span';
import type { EntryChange, EntryKey } from '../model/suppressions';
import { formatDay } from '../base/time';
import type { NewEntry, RawEntry, Revision } from './format';
import { FORMATS } from './formats';
import type { IgnoreFormatName } from './kinds';
import { applyEdits } from '../syntax/layout/lines';
import { type IgnoreEntry, normalId, readIgnoreList } from './read';

export interface IgnoreText {
  readonly format: IgnoreFormatName;
  readonly text: string;
}

/** The text with these entries changed, and the rest of the file as it was. */
export function changeEntries(file: IgnoreText, keys: readonly EntryKey[], change: EntryChange): string {
  const before = currentEntries(file);
  const byId = indexBy(before, ({ id }) => [id]);
  const targets = new Set(
    keys.map(({ id, occurrence }) => {
      const target = byId.get(id)?.[occurrence];
      if (!target) {
        throw new LensError('bad-input', `${id} is no longer in this file.`);
      }
      return target;
    }),
  );
  const expected = before.flatMap((entry) => {
    if (!targets.has(entry)) {
      return entry;
    }
    return change.kind === 'remove'
      ? []
      : { ...entry, [change.kind === 'review' ? 'reviewed' : 'expires']: change.day };
  });
  const chosen = before.map((entry) => targets.has(entry));
  return verified(
    () => (change.kind === 'remove' ? removed(file, chosen) : changed(file, chosen, change)),
    (after) => entriesFingerprint(after) === entriesFingerprint(expected),
  );
}

/**
 * The text with new, dated entries. Each replaces one for the same id and scope.
 * @param drafts Those of one decision, so they share their time, their expiry and their VEX status.
 */
export function addEntries({ format, text }: IgnoreText, drafts: readonly NewEntry[]): string {
  const entries = drafts.map((draft) => printable(format, draft));
  const [first] = entries;
  if (!first) {
    return text;
  }
  const blank = { format, text: FORMATS[format].blank?.(first.time) ?? '' };
  const start = text.trim() ? { format, text } : blank;
  const before = currentEntries(start);
  // This statement suppresses nothing, so it is not an entry.
  const ids = new Set(first.vex?.status === 'affected' ? [] : entries.map(({ id }) => normalId(id)));
  const others = (all: readonly IgnoreEntry[]): string =>
    entriesFingerprint(all.filter(({ id }) => !ids.has(id)));
  const keyOf = ({ id, scope }: IgnoreEntry): string => JSON.stringify([id, scope]);

  const write = (): IgnoreText => {
    const fresh = currentEntries(added(blank, entries));
    const keys = new Set(fresh.map(keyOf));
    const replaced = before.map((entry) => keys.has(keyOf(entry)));
    return dated(added(removed(start, replaced), entries), fresh, first);
  };
  return verified(write, (after) => {
    const present = new Set(after.map(({ id }) => id));
    return [...ids].every((id) => present.has(id)) && others(after) === others(before);
  });
}

/** Call it once after the changes of one action, so that OpenVEX's version goes up by one. */
export function revise({ format, text }: IgnoreText, revision: Revision): string {
  return FORMATS[format].revise?.(text, revision) ?? text;
}

export function currentEntries({ format, text }: IgnoreText): readonly IgnoreEntry[] {
  return readIgnoreList(format, text, formatDay(Date.now())).entries;
}

function printable(format: IgnoreFormatName, draft: NewEntry): NewEntry {
  // Dependency-Check names some findings by their title.
  if (!(format === 'dependencyCheck' ? /^\P{C}+$/u : /^\w[\w.:-]*$/).test(draft.id)) {
    throw new LensError('bad-input', `"${oneLine(draft.id)}" is not a valid id for this file.`);
  }
  // No format takes control characters, half a surrogate pair, or the two non-characters.
  return { ...draft, reason: oneLine(draft.reason.replace(/[\p{Cs}\ufffe\uffff]/gu, '')) };
}

function edited(file: IgnoreText, edits: readonly TextEdit[]): IgnoreText {
  // Several entries can need the same replacement, such as a newer schema.
  const distinct = uniqBy(edits, (edit) => (edit.end > edit.start ? JSON.stringify(edit) : edit));
  return { ...file, text: applyEdits(file.text, distinct) };
}

/** The first entry creates the list. Snyk has a list for each id, so new ids come before repeated ones. */
function added(file: IgnoreText, entries: readonly NewEntry[]): IgnoreText {
  const add = (rest: IgnoreText, batch: readonly NewEntry[]): IgnoreText =>
    batch.length > 0 ? edited(rest, FORMATS[file.format].add(rest.text, batch)) : rest;
  const started = add(file, entries.slice(0, 1));
  const ids = new Set(entries.length > 1 ? currentEntries(started).map(({ id }) => id) : []);
  const others = entries.slice(1);
  const withNewId = distinctBy(others, ({ id }) => normalId(id)).filter(({ id }) => !ids.has(normalId(id)));
  return add(add(started, withNewId), difference(others, withNewId));
}

/** Gives the last entries with these ids their expiry and their date, where adding them did not. */
function dated(file: IgnoreText, fresh: readonly IgnoreEntry[], { time, expires }: NewEntry): IgnoreText {
  const day = time.slice(0, 10);
  const [entries, amounts] = [currentEntries(file), indexBy(fresh, ({ id }) => [id])];
  const byId = indexBy(entries, ({ id }) => [id]);
  const newest = new Set([...amounts].flatMap(([id, { length }]) => byId.get(id)?.slice(-length) ?? []));
  const lacksExpiry = entries.map(
    (entry) => newest.has(entry) && !entry.conditions.flat().some(({ until }) => until === expires),
  );
  const lacksDate = entries.map((entry) => newest.has(entry) && (entry.reviewed ?? entry.created) !== day);
  const expiring = expires ? changed(file, lacksExpiry, { kind: 'expire', day: expires }) : file;
  return changed(expiring, lacksDate, { kind: 'review', day });
}

/** An edit depends on the entry's neighbors, so each pass removes every other entry of a run. */
function removed(file: IgnoreText, chosen: readonly boolean[]): IgnoreText {
  if (!chosen.includes(true)) {
    return file;
  }
  let isTaken = false;
  const now = chosen.map((isChosen) => (isTaken = isChosen && !isTaken));
  const later = chosen.filter((_, at) => !now[at]);
  return removed(changed(file, now, { kind: 'remove' }), later);
}

/** @param chosen For each entry of the file, whether to change it. */
function changed(file: IgnoreText, chosen: readonly boolean[], change: EntryChange): IgnoreText {
  const find = ({ format, text }: IgnoreText): RawEntry[] =>
    FORMATS[format].read(text).entries.filter((_, at) => chosen[at]);
  const found = chosen.includes(true) ? find(file) : [];
  // Entries on one line are split only to add a comment. Those in one regex are always split.
  const mustSplit = change.kind === 'review' || file.format === 'dependencyCheck';
  const split = edited(file, mustSplit ? found.flatMap((entry) => entry.isolate?.() ?? []) : []);
  const edits = (split.text === file.text ? found : find(split)).flatMap((entry) =>
    change.kind === 'remove' ? entry.remove() : (entry[change.kind]?.(change.day) ?? []),
  );
  return edited(split, edits);
}

/** All that decides what entries suppress and how they are reviewed. */
function entriesFingerprint(entries: readonly IgnoreEntry[]): string {
  const rows = entries.map(({ id, scope, expires, reviewed, created }) =>
    JSON.stringify([id, scope, expires, reviewed, created]),
  );
  return rows.sort().join('\n');
}

/** Reads the result back. A layout that an edit would harm, such as a YAML alias, is left to the user. */
function verified(write: () => IgnoreText, isRight: (entries: readonly IgnoreEntry[]) => boolean): string {
  try {
    const result = write();
    if (isRight(currentEntries(result))) {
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
