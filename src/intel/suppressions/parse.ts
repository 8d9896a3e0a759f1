import path from 'node:path';
import type { Problem } from '../../core/problems';
import { dayOf } from '../../core/time';
import { type Entry, readIgnoreList } from '../../project/suppressions/read';
import { type IgnoreFile, unreadable } from './ignoreFiles';
import { readPnpmSettings } from './pnpm';
import type { DatedEntry } from './reviewed';
import { PNPM } from './scanners';
import { configuredIn } from './trivyConfig';

export interface ParsedFile {
  readonly entries: readonly Omit<DatedEntry, 'dating'>[];
  readonly problems: readonly Problem[];
}

/** A broken file has a problem and no entries. */
export async function parseIgnoreFile({ file, format, home, text }: IgnoreFile): Promise<ParsedFile> {
  try {
    const { entries, notes, rulesWithoutId: rules } = readIgnoreList(format, text, dayOf(Date.now()));
    // A broken file beside this one only leaves the version of pnpm unknown.
    const pnpm = PNPM.formats.includes(format)
      ? await readPnpmSettings(path.dirname(file)).catch(() => undefined)
      : undefined;
    const isInUnreadList = ({ list = '' }: Entry): boolean =>
      pnpm !== undefined && !(pnpm.format === format && pnpm.lists.includes(list));
    const other = format === 'trivy' && !home ? await configuredIn(path.dirname(file)) : undefined;
    const replacedBy = other && other.file !== file ? path.basename(other.file) : undefined;
    const problems: Problem[] = notes.map((note) => ({ ...note, file }));
    if (rules > 0) {
      problems.push({ code: 'rules-without-id', severity: 'note', file, rules });
    }
    return {
      entries: entries.map((entry) => ({
        ...entry,
        file,
        format,
        home,
        replacedBy,
        isInUnreadList: isInUnreadList(entry),
      })),
      problems,
    };
  } catch (error) {
    return { entries: [], problems: [unreadable(file, error)] };
  }
}
