import type { Problem } from '../model/problems';
import { formatDay } from '../base/time';
import { readIgnoreList } from './read';
import { type IgnoreFile, unreadable } from './ignoreFiles';
import type { DatedEntry } from './reviewed';
import { skipTestFor } from './skipped';

export interface ParsedFile {
  readonly entries: readonly Omit<DatedEntry, 'dating'>[];
  readonly problems: readonly Problem[];
}

/** A broken file has a problem and no entries. */
export async function parseIgnoreFile(ignoreFile: IgnoreFile): Promise<ParsedFile> {
  const { file, format, home, text } = ignoreFile;
  try {
    const { entries, notes, rulesWithoutId: rules } = readIgnoreList(format, text, formatDay(Date.now()));
    const whySkipped = await skipTestFor(ignoreFile);
    const problems: Problem[] = notes.map((note) => ({ ...note, file }));
    if (rules > 0) {
      problems.push({ code: 'rules-without-id', severity: 'note', file, rules });
    }
    return {
      entries: entries.map((entry) => ({ ...entry, file, format, home, skipped: whySkipped(entry) })),
      problems,
    };
  } catch (error) {
    return { entries: [], problems: [unreadable(file, error)] };
  }
}
