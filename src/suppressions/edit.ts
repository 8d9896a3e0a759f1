import { difference, uniq, uniqBy } from 'es-toolkit';
import { isKind, LensError } from '../base/errors';
import { oneLine } from '../base/escape';
import { indexBy } from '../base/lists';
import type { TextEdit } from '../base/span';
import type { EntryChange, EntryKey } from '../model/suppressions';
import { formatDay } from '../base/time';
import type { NewEntry, RawEntry, Revision } from './format';
import { FORMATS } from './formats';
import type { IgnoreFormatName } from './kinds';
import { applyEdits } from '../syntax/layout/lines';
import { withoutDevelopmentMark, withoutStamps } from './dates';
import { entryId, type IgnoreEntry, normalId, readIgnoreList } from './read';

/** Between the reasons of an entry that was renewed. */
const EARLIER = '. Earlier: ';

export interface IgnoreText {
  readonly format: IgnoreFormatName;
  readonly text: string;
}

export interface Addition {
  readonly text: string;
  /** The ids that had an entry already. */
  readonly renewed: ReadonlySet<string>;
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
 * The text with new, dated entries. Each renews one for the same id and scope, and keeps its reason and comments.
 * @param drafts Those of one decision, so they share their time, their expiry and their VEX status.
 */
export function addEntries({ format, text }: IgnoreText, drafts: readonly NewEntry[]): Addition {
  const entries = drafts.map((draft) => printable(format, draft));
  const [first] = entries;
  if (!first) {
    return { text, renewed: new Set() };
  }
  const blank = { format, text: FORMATS[format].blank?.(first.time) ?? '' };
  const start = text.trim() ? { format, text } : blank;
  const before = currentEntries(start);
  // This statement suppresses nothing, so it is not an entry.
  const ids = new Set(first.vex?.status === 'affected' ? [] : entries.map(({ id }) => normalId(id)));
  const others = (all: readonly IgnoreEntry[]): string =>
    entriesFingerprint(all.filter(({ id }) => !ids.has(id)));
  const renewed = new Set<string>();

  const write = (): IgnoreText => {
    const fresh = currentEntries(added(blank, entries));
    const keys = new Set(fresh.map(subjectKey));
    const replaced = before.map((entry) => keys.has(subjectKey(entry)));
    const old = replaced.includes(true)
      ? FORMATS[format].read(start.text).entries.filter((_, at) => replaced[at])
      : [];
    const oldById = indexBy(old, (entry) => [entryId(entry)]);
    const comments = new Map<string, string[]>();
    const merged = entries.map((entry) => {
      const id = normalId(entry.id);
      const earlier = oldById.get(id);
      if (!earlier) {
        return entry;
      }
      const kept = keptWords(entry.reason, earlier);
      renewed.add(entry.id);
      comments.set(id, kept.comments);
      return printable(format, { ...entry, reason: kept.reason });
    });
    return annotated(dated(added(removed(start, replaced), merged), fresh, first), comments);
  };
  const result = verified(write, (after) => {
    const present = new Set(after.map(({ id }) => id));
    return [...ids].every((id) => present.has(id)) && others(after) === others(before);
  });
  // Renewing a file's only entry empties it, which leaves no line break to copy.
  const isCrlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
  return { text: isCrlf ? result.replace(/\r?\n/g, '\r\n') : result, renewed };
}

/** Removes the records of decisions that `isChosen` picks, such as OpenVEX's `affected` statements. */
export function removeRecords(file: IgnoreText, isChosen: (record: RawEntry) => boolean): string {
  // An edit depends on its neighbors, so each pass removes every other one.
  const now = (FORMATS[file.format].read(file.text).records ?? [])
    .filter(isChosen)
    .filter((_, at) => at % 2 === 0);
  const edits = now.flatMap((record) => record.remove());
  return now.length > 0 ? removeRecords(edited(file, edits), isChosen) : file.text;
}

/** What is left of a file that entries were removed from. Null if a new file would say as much. */
export function pruned({ format, text }: IgnoreText): string | null {
  const rest = FORMATS[format].prune?.(text) ?? text;
  // A project needs its manifest, however little is in it.
  const isBlank = !rest.trim() || (format !== 'pnpmManifest' && rest === FORMATS[format].blank?.(''));
  return isBlank ? null : rest;
}

/** Equal for two versions of a file that record the same decisions, apart from those that have expired. */
export function decisionsFingerprint({ format, text }: IgnoreText): string {
  if (!text.trim()) {
    return '';
  }
  const today = formatDay(Date.now());
  const active = currentEntries({ format, text }).filter(({ expires }) => !expires || expires > today);
  const records = FORMATS[format]
    .read(text)
    .records?.map(({ id, scope }) => JSON.stringify([id.value, scope]));
  return entriesFingerprint(active) + (records?.join() ?? '');
}

/** Call it once after the changes of one action, so that OpenVEX's version goes up by one. */
export function revise({ format, text }: IgnoreText, revision: Revision): string {
  return FORMATS[format].revise?.(text, revision) ?? text;
}

export function currentEntries({ format, text }: IgnoreText): readonly IgnoreEntry[] {
  return readIgnoreList(format, text, formatDay(Date.now())).entries;
}

function subjectKey({ id, scope }: IgnoreEntry): string {
  return JSON.stringify([id, scope]);
}

/** The reason and the comments of an entry that renews earlier ones. No text is said twice. */
function keptWords(reason: string, earlier: readonly RawEntry[]): { reason: string; comments: string[] } {
  const plain = (text: string): string => withoutDevelopmentMark(withoutStamps(text));
  const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const lines = uniq(earlier.flatMap((entry) => entry.comments?.() ?? []).map(plain));
  const comments = lines.filter((line) => line && !reason.includes(line));
  const said = new Set([reason, ...lines].flatMap(wordsIn));
  const reasons = uniq(
    earlier.flatMap((entry) => plain(entry.remarks ?? entry.reason ?? '').split(EARLIER)),
  ).filter((text) => wordsIn(text).some((word) => !said.has(word)));
  return { reason: [reason, ...reasons].join(EARLIER).replaceAll(`.${EARLIER}`, EARLIER), comments };
}

/** Puts comments above the last entry with each id. */
function annotated(file: IgnoreText, comments: ReadonlyMap<string, readonly string[]>): IgnoreText {
  const entries = comments.size > 0 ? FORMATS[file.format].read(file.text).entries : [];
  const last = new Map(entries.map((entry) => [entryId(entry), entry]));
  return edited(
    file,
    [...comments].flatMap(([id, lines]) => last.get(id)?.annotate?.(lines) ?? []),
  );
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
  const withNewId = uniqBy(others, ({ id }) => normalId(id)).filter(({ id }) => !ids.has(normalId(id)));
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
