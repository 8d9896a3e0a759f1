import type { EntryKey, Objection } from '../suppressions';
import { count } from '../wording';

interface UndatedEntries {
  readonly entries: number;
  /** How many of them are Likely now, and so may have risen since they were written. */
  readonly likely: number;
  readonly why: 'shallow' | 'partial' | 'git-failed';
  readonly cause?: string;
}

interface UnmatchedEntry extends EntryKey {
  readonly tool: string;
  readonly mismatch: 'id' | 'package' | 'folder' | 'file' | 'list' | 'encoding' | 'bom' | 'syntax';
  /** What the scanner expects: the id, the package, the file or the line. */
  readonly spelling: string;
}

function describeUndated({ entries, likely, why, cause = 'git failed' }: UndatedEntries): string {
  const reason = {
    shallow: 'this is a shallow clone. Fetch the full history with "git fetch --unshallow"',
    partial: 'this partial clone is missing old versions of the file. Clone without --filter',
    'git-failed': cause,
  }[why];
  const effect = ` Without a date, ${count(likely, 'Likely entry', 'Likely entries')} could not be checked for a rising score.`;
  return `${count(entries, 'entry has', 'entries have')} no date, as ${reason}.${likely > 0 ? effect : ''}`;
}

function needsUtf8({ tool }: { tool: string }): string {
  return `${tool} can't read UTF-16, so it won't apply this file. Save it as UTF-8.`;
}

function describeUnmatched({ tool, mismatch, spelling }: UnmatchedEntry): string {
  return {
    id: `${tool} reports this as ${spelling}, so it won't apply this line.`,
    package: `${tool} needs the package written as ${spelling}, so it won't apply this entry.`,
    folder: `${tool} reads one ignore file, from its working folder, so it won't apply this line.`,
    file: `${tool} is configured to read ${spelling}, so it won't apply this line.`,
    encoding: needsUtf8({ tool }),
    bom: `${tool} reads the file's byte order mark as part of the id, so it won't apply this line.`,
    syntax: `${tool} needs the form "${spelling}", so it won't apply this line.`,
    list: `This project's version of ${tool} doesn't read this list, so it won't apply this line.`,
  }[mismatch];
}

function describeKey({ key, meant }: { key: string; meant?: string }): string {
  return `its key "${key}" is not read there${meant ? `; write "${meant}"` : ''}`;
}

/** A clause, without a full stop. */
export function describeObjection(objection: Objection): string {
  switch (objection.cause) {
    case 'unknown-key':
      return describeKey(objection);
    case 'invalid-expiry':
      return 'its expiry is not a date';
    case 'no-reason':
      return 'it has no reason, and the policy requires one (requireReason)';
    case 'late-expiry': {
      const lasts = objection.expires ? `it lasts until ${objection.expires}` : 'it has no expiry';
      return `${lasts}, and the policy allows ${count(objection.maxDays, 'day')} (maxDays)`;
    }
    case 'old-entry': {
      const dated = objection.day ? `it was last reviewed on ${objection.day}` : 'it has no review date';
      return `${dated}, and the policy allows ${count(objection.maxDays, 'day')} (maxDays)`;
    }
    case 'not-development':
      return `it is for development only, and ${objection.packageName} is no longer only a development dependency`;
  }
}

export const SUPPRESSION_PROBLEMS = {
  // Reviewing ignore files.
  'ignore-file-unreadable': ({ cause }: { cause: string }) => cause,
  'invalid-entry-date': ({ what, value, isFuture }: { what: string; value: string; isFuture: boolean }) =>
    `The ${what} "${value}" ${isFuture ? 'is in the future' : 'is not a date of the form YYYY-MM-DD'}, so it is not used.`,
  'undated-entries': describeUndated,
  'rules-without-id': ({ rules }: { rules: number }) =>
    `${count(rules, 'rule')} with no id can't be reviewed, and CVE Lens does not apply ${rules === 1 ? 'it' : 'them'}.`,
  'setting-not-applied': ({ key, tool }: { key: string; tool: string }) =>
    `CVE Lens does not apply "${key}", so it reports findings that ${tool} leaves out. Suppress them by id.`,
  'unknown-entry-key': ({ key }: { key: string }) =>
    `The key "${key}" is not part of this format, and has no effect.`,
  'entry-not-counted': ({ id, objection }: EntryKey & { objection: Objection }) =>
    `The entry for ${id} does not count: ${describeObjection(objection)}.`,
  'past-scores-unavailable': ({ cause }: { cause: string }) =>
    `Past scores could not be fetched, so a rising score may be missed. ${cause}`,
  'review-failed': ({ cause }: { cause: string }) => `The ignore files could not be reviewed: ${cause}`,
  'unmatched-entry': describeUnmatched,

  // Writing to them.
  'ignore-file-needs-flag': ({ tool, flag }: { tool: string; flag: string }) =>
    `${tool} reads this file only with "${flag}".`,
  'ignore-file-needs-utf8': needsUtf8,
  'entry-for-bulletin': ({ id }: { id: string }) =>
    `The scanner reports this as the bulletin ${id}, so the entry suppresses all of that bulletin's CVEs.`,
  'entry-without-scope': () => 'The entry has no scope, so it applies to every package with this id.',
  'entry-without-expiry': () => 'This format has no expiry, so the entry stays until you remove it.',
  'entry-without-reason': () =>
    'This format has no place for the reason or the date. Git dates the entry once it is committed.',
  'scanner-without-ignore-file': ({ scanner }: { scanner: string }) =>
    `There is no ignore file to write for ${scanner}, so it will keep reporting this finding.`,
  'pnpm-version-unknown': () =>
    'pnpm 11 and later do not read this list. If you use one of them, set "packageManager" and suppress again.',
  'statement-for-product': ({ product, flag }: { product: string; flag: string }) =>
    `The statement is about ${product}. A scanner applies it only to that product, and only with "${flag}".`,
  'statement-without-package': ({ id }: { id: string }) =>
    `${id} has no package URL, so it gets no OpenVEX statement.`,
};
