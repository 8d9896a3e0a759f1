import { lstatSync } from 'node:fs';
import { uniq, uniqBy } from 'es-toolkit';
import { type Decision, RESOLUTION_LABELS } from '../model/decisions';
import { LensError } from '../base/errors';
import type { FileChange, FileUpdate } from '../base/fileChange';
import { indexBy } from '../base/lists';
import type { Problem } from '../model/problems';
import type { EntryKey } from '../model/suppressions';
import { withDevelopmentMark } from './dates';
import {
  addEntries,
  changeEntries,
  currentEntries,
  decisionsFingerprint,
  pruned,
  removeRecords,
  revise,
} from './edit';
import { entryId, normalId } from './read';
import type { NewEntry, RawEntry } from './format';
import { type IgnoreFormatName, KINDS } from './kinds';
import { scannedPackageUrl } from './packages';
import type { SuppressionTarget } from './chooseFiles';
import type { Destination, Destinations } from './destinations';
import { type IgnoreFileName, parseFile } from './ignoreFiles';

export interface PlannedEntry {
  readonly file: string;
  readonly id: string;
  readonly expires?: string;
  /** It takes the place of an earlier entry, and keeps its reason and comments. */
  readonly isRenewed: boolean;
}

export interface EntryRemoval {
  /** Each is named as the review of its saved file names it. */
  readonly entries: readonly (IgnoreFileName & EntryKey)[];
  /** Where the same decision may be recorded without an entry. */
  readonly records?: readonly Destination[];
  /** For each file, the texts that it has had since someone else last changed it. The newest is last. */
  readonly versions?: ReadonlyMap<string, readonly (string | null)[]>;
}

/** A decision as changes to files. Planning writes nothing. */
export interface SuppressionPlan {
  readonly changes: readonly FileChange[];
  readonly entries: readonly PlannedEntry[];
  /** The flags that scanners need, and what a format could not record. */
  readonly notes: readonly Problem[];
}

/** Fails with a `LensError` that names the file, if any of them can't take the decision. */
export async function planSuppression(
  { destinations, notes }: Destinations,
  decision: Decision,
): Promise<SuppressionPlan> {
  const time = decision.day ? `${decision.day}T00:00:00Z` : new Date().toISOString();
  const plans = await Promise.all(destinations.map((destination) => planFile(destination, decision, time)));
  return {
    changes: plans.flatMap(({ changes }) => changes),
    entries: plans.flatMap(({ entries }) => entries),
    notes: uniqBy([...plans.flatMap((plan) => plan.notes), ...notes], (note) => JSON.stringify(note)),
  };
}

/** Fails with a `LensError` that names the file, if one of them is broken. */
export async function checkIgnoreFiles(files: readonly IgnoreFileName[]): Promise<void> {
  for (const { file, format } of files) {
    await parseFile(file, (text) => text?.trim() && currentEntries({ format, text }));
  }
}

/**
 * Removes entries, and what was only there to hold them. A file's text can't tell how it was before
 * an entry was added, so an earlier version with the same decisions is preferred.
 */
export async function planRemoval({ entries, records = [], versions }: EntryRemoval): Promise<FileUpdate[]> {
  const time = new Date().toISOString();
  const names = uniqBy<IgnoreFileName, string>([...entries, ...records], ({ file }) => file);
  const removals = names.map((name) =>
    parseFile(name.file, (before): FileUpdate[] => {
      const { file, format } = name;
      const keys = entries.filter((entry) => entry.file === file);
      const targets = records.flatMap((each) => (each.file === file ? each.targets : []));
      const rest = changeEntries({ format, text: before ?? '' }, keys, { kind: 'remove' });
      const text = removeRecords({ format, text: rest }, recordMatcher(targets));
      if (text === before) {
        return [];
      }
      const known = versions?.get(file) ?? [];
      const wanted = decisionsFingerprint({ format, text });
      const earlier = (known.at(-1) === before ? known : []).findLast(
        (version) => decisionsFingerprint({ format, text: version ?? '' }) === wanted,
      );
      if (earlier !== undefined) {
        return [{ file, before, after: earlier }];
      }
      const left = pruned({ format, text }) ?? (canDelete(name) ? null : text);
      const after = left === null ? null : revise({ format, text: left }, { time, previous: before ?? '' });
      return [{ file, before, after }];
    }),
  );
  return (await Promise.all(removals)).flat();
}

/** A link or a scanner's configuration would be left pointing at nothing. */
function canDelete({ file, home }: IgnoreFileName): boolean {
  return home === undefined && !lstatSync(file).isSymbolicLink();
}

function recordMatcher(targets: readonly SuppressionTarget[]): (record: RawEntry) => boolean {
  const byId = indexBy(targets, ({ id }) => [normalId(id)]);
  return (record) =>
    byId
      .get(entryId(record))
      ?.some((target) =>
        record.conditions
          ?.flat()
          .some(
            ({ value, product = target.product }) =>
              value === keyOfPackage('openVex', target) && product === target.product,
          ),
      ) ?? false;
}

function planFile(destination: Destination, decision: Decision, time: string): Promise<SuppressionPlan> {
  const { file, format, needsAuthor } = destination;
  const { author } = decision;
  return parseFile(file, (before) => {
    if (needsAuthor && !author) {
      throw new LensError('bad-input', 'An OpenVEX document needs an author.');
    }
    const entries = draftEntries(destination, before ?? '', decision, time);
    const { text, renewed } = addEntries({ format, text: before ?? '' }, entries);
    return {
      changes: [{ file, before, after: revise({ format, text }, { time, author }) }],
      entries: uniqBy(entries, ({ id }) => id).map(({ id, expires }) => ({
        file,
        id,
        expires: KINDS[format].hasExpiry && expires,
        isRenewed: renewed.has(id),
      })),
      notes: notesOn(destination, decision, entries),
    };
  });
}

/** One entry for each id and scope. An id that the file uses already for the finding is kept. */
function draftEntries(
  { format, targets }: Destination,
  text: string,
  decision: Decision,
  time: string,
): NewEntry[] {
  const present = new Set(text.trim() ? currentEntries({ format, text }).map(({ id }) => id) : []);
  const drafts = targets.map((target) => {
    const id = [target.id, ...(target.otherIds ?? [])].find((each) => present.has(each)) ?? target.id;
    return { target, entry: entryFor(format, { ...target, id }, decision, time) };
  });
  const groups = indexBy(drafts, ({ entry }) => [
    JSON.stringify([entry.id, entry.product, keyOfPackage(format, entry)]),
  ]);
  return [...groups.values()].flatMap((group) => {
    const packages = group.flatMap(({ target }) => target.developmentOnly ?? []);
    return group
      .slice(0, 1)
      .map(({ entry }) =>
        packages.length === group.length
          ? { ...entry, reason: withDevelopmentMark(entry.reason, uniq(packages)) }
          : entry,
      );
  });
}

/** What tells an entry's package from others in this format. Undefined if the format can't name it. */
function keyOfPackage(format: IgnoreFormatName, { package: scanned }: SuppressionTarget): string | undefined {
  if (!KINDS[format].hasScope) {
    return undefined;
  }
  const isByName = format === 'grype' || format === 'snyk';
  return isByName ? scanned?.name : scannedPackageUrl(scanned, { withVersion: format === 'openVex' });
}

function entryFor(
  format: IgnoreFormatName,
  target: SuppressionTarget,
  decision: Decision,
  time: string,
): NewEntry {
  const { resolution, reason, expires, scope } = decision;
  if (format !== 'openVex') {
    return {
      ...target,
      package: scope === 'package' ? target.package : undefined,
      reason,
      time,
      expires: expires ?? undefined,
    };
  }
  if (resolution.kind === 'not-affected') {
    return {
      ...target,
      reason,
      time,
      vex: { status: 'not_affected', justification: resolution.justification },
    };
  }
  const action = RESOLUTION_LABELS[resolution.kind] + (expires ? ` (until ${expires})` : '');
  return { ...target, reason: `${action}: ${reason}`, time, vex: { status: 'affected' } };
}

function notesOn(
  { file, format, note }: Destination,
  decision: Decision,
  entries: readonly NewEntry[],
): Problem[] {
  // An `affected` statement suppresses nothing, so no scanner has to read it.
  if (format === 'openVex' && decision.resolution.kind !== 'not-affected') {
    return [];
  }
  const isUnscoped = decision.scope === 'package' && entries.some((entry) => !keyOfPackage(format, entry));
  const notes: (Problem | false | undefined)[] = [
    note,
    isUnscoped && { code: 'entry-without-scope', severity: 'note', file },
    decision.expires !== null &&
      !KINDS[format].hasExpiry && { code: 'entry-without-expiry', severity: 'note', file },
    format === 'pnpmManifest' && { code: 'entry-without-reason', severity: 'note', file },
  ];
  return notes.flatMap((each) => each || []);
}
