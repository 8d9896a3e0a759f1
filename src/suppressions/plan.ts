import { type Decision, RESOLUTION_LABELS } from '../model/decisions';
import { LensError } from '../base/errors';
import type { FileChange } from '../base/fileChange';
import { distinctBy } from '../base/lists';
import type { Problem } from '../model/problems';
import type { EntryKey } from '../model/suppressions';
import { addEntries, changeEntries, currentEntries, revise } from './edit';
import type { NewEntry } from './format';
import { type IgnoreFormatName, KINDS } from './kinds';
import { scannedPackageUrl } from './packages';
import type { Destination, Destinations, SuppressionTarget } from './destinations';
import { type IgnoreFileName, parseFile } from './ignoreFiles';

/** A decision as changes to files. Planning writes nothing. */
export interface SuppressionPlan {
  readonly changes: readonly FileChange[];
  readonly entries: readonly { readonly file: string; readonly id: string; readonly expires?: string }[];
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
    notes: distinctBy([...plans.flatMap((plan) => plan.notes), ...notes], (note) => JSON.stringify(note)),
  };
}

/** Fails with a `LensError` that names the file, if one of them is broken. */
export async function checkIgnoreFiles(files: readonly IgnoreFileName[]): Promise<void> {
  for (const { file, format } of files) {
    await parseFile(file, (text) => text?.trim() && currentEntries({ format, text }));
  }
}

/** Removes entries. Each is named as the review of its saved file names it. */
export function planRemoval(entries: readonly (IgnoreFileName & EntryKey)[]): Promise<FileChange[]> {
  const time = new Date().toISOString();
  const removals = distinctBy(entries, ({ file }) => file).map(({ file, format }) =>
    parseFile(file, (before) => {
      const keys = entries.filter((entry) => entry.file === file);
      const text = changeEntries({ format, text: before ?? '' }, keys, { kind: 'remove' });
      return { file, before, after: revise({ format, text }, { time, previous: before ?? '' }) };
    }),
  );
  return Promise.all(removals);
}

function planFile(destination: Destination, decision: Decision, time: string): Promise<SuppressionPlan> {
  const { file, format, targets, needsAuthor } = destination;
  const { author } = decision;
  const entries = distinctBy(
    targets.map((target) => entryFor(format, target, decision, time)),
    (entry) => JSON.stringify([entry.id, keyOfPackage(format, entry)]),
  );
  return parseFile(file, (before) => {
    if (needsAuthor && !author) {
      throw new LensError('bad-input', 'An OpenVEX document needs an author.');
    }
    const text = addEntries({ format, text: before ?? '' }, entries);
    return {
      changes: [{ file, before, after: revise({ format, text }, { time, author }) }],
      entries: distinctBy(entries, ({ id }) => id).map(({ id, expires }) => ({
        file,
        id,
        expires: KINDS[format].hasExpiry && expires,
      })),
      notes: notesOn(destination, decision, entries),
    };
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
