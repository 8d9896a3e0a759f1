import type { Problem } from '../model/problems';
import { formatDay } from '../base/time';
import { type IgnoreEntry, readIgnoreList } from './read';
import type { DatedEntry, EntryMismatch } from './reviewed';
import path from 'node:path';
import { readByteOrderMark, type IgnoreFile, isUnreadUtf16, unreadable } from './ignoreFiles';
import { readPnpmSettings } from './pnpm';
import { PNPM } from './scanners';
import { configuredIn } from './trivyConfig';

type SkipTest = (entry: IgnoreEntry) => EntryMismatch | undefined;

/** Tells why a scanner skips an entry of this file, whatever the finding. */
async function skipTestFor(ignoreFile: IgnoreFile): Promise<SkipTest> {
  const { file, format } = ignoreFile;
  if (await isUnreadUtf16(ignoreFile)) {
    return () => ({ mismatch: 'encoding', spelling: 'UTF-8' });
  }
  if (format === 'trivy') {
    return trivyTest(ignoreFile);
  }
  // A broken file beside this one only leaves the version of pnpm unknown.
  const pnpm = PNPM.formats.includes(format)
    ? await readPnpmSettings(path.dirname(file)).catch(() => undefined)
    : undefined;
  return ({ list = '', written }) =>
    !pnpm || (pnpm.format === format && pnpm.lists.includes(list))
      ? undefined
      : { mismatch: 'list', spelling: written };
}

async function trivyTest({ file, home, text }: IgnoreFile): Promise<SkipTest> {
  const configured = home ? undefined : await configuredIn(path.dirname(file));
  if (configured && configured.file !== file) {
    return () => ({ mismatch: 'file', spelling: path.basename(configured.file) });
  }
  const hasByteOrderMark = (await readByteOrderMark(file)) !== null;
  const lines = text.split('\n');
  return ({ span, line, expires, written }) => {
    // Trivy splits a line at white space only, and drops one whose expiry is not a plain date.
    const expiry = /\sexp:(\S*)/.exec(lines[line - 1] ?? '')?.[1];
    const isMalformed = text[span.end] === '#' || (expiry !== undefined && expiry !== expires);
    if (hasByteOrderMark && line === 1) {
      return { mismatch: 'bom', spelling: written };
    }
    return isMalformed ? { mismatch: 'syntax', spelling: `${written} exp:YYYY-MM-DD # reason` } : undefined;
  };
}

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
