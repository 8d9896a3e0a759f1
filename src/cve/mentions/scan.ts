import { open } from 'node:fs/promises';
import { errorCode, LensError } from '../../base/errors';
import type { Problem } from '../../model/problems';
import { MIB } from '../../base/sizes';
import { decodeText } from '../../base/text';
import { describeReadError, readText } from '../../workspace/readFile';
import { findMentions, type Mention } from './find';
import { filesToScan, type ScanRoot } from './textFiles';

/** The editor itself gives extensions no larger file. */
export const MAX_FILE_BYTES = 50 * MIB;

export interface ScanLimits {
  readonly files: number;
  /** An id counts once for each file that it is in. */
  readonly mentions: number;
}

const LIMITS: ScanLimits = { files: 500_000, mentions: 200_000 };

/** As git does, treat a file as binary if there is a NUL near its start. */
const SNIFFED_BYTES = 8000;

/** Small enough that receiving a batch blocks the main thread for only a few milliseconds. */
const BATCH_SIZE = 2000;

/** A file with many ids comes in several of these. */
export interface FileMentions {
  readonly file: string;
  readonly mentions: readonly Mention[];
}

export interface ScanInput {
  readonly roots: readonly ScanRoot[];
  /** The files and folders to scan again. Without it, all is scanned. */
  readonly only?: readonly string[];
}

async function readFirstBytes(file: string): Promise<Uint8Array> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(new Uint8Array(SNIFFED_BYTES));
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

async function mentionsIn(file: string): Promise<Mention[]> {
  const bytes = await readFirstBytes(file);
  const start = decodeText(bytes);
  if (start.includes('\0')) {
    return [];
  }
  return findMentions(bytes.length < SNIFFED_BYTES ? start : await readText(file, MAX_FILE_BYTES));
}

/** Emits the ids in the roots' text files, and returns what it had to leave out. */
export async function scanForMentions(
  { roots, only }: ScanInput,
  emit: (found: FileMentions) => void,
  limits = LIMITS,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  const stopped = (unit: keyof ScanLimits): Problem[] => [
    ...problems,
    { code: 'scan-limit', severity: 'note', limit: limits[unit], unit },
  ];
  const noteUnreadable = (file: string, error: unknown): void => {
    const cause = error instanceof LensError ? error.message : describeReadError(error);
    problems.push({ code: 'not-scanned', severity: 'note', file, cause });
  };
  // One root may lie inside another.
  const seen = new Set<string>();
  let total = 0;
  for (const root of roots) {
    for await (const file of filesToScan(root, only, noteUnreadable)) {
      if (seen.has(file)) {
        continue;
      }
      if (seen.add(file).size > limits.files) {
        return stopped('files');
      }
      const all = await mentionsIn(file).catch((error: unknown) => {
        if (errorCode(error) !== 'ENOENT') {
          noteUnreadable(file, error);
        }
        return [];
      });
      const mentions = all.slice(0, limits.mentions - total);
      for (let start = 0; start < mentions.length; start += BATCH_SIZE) {
        emit({ file, mentions: mentions.slice(start, start + BATCH_SIZE) });
      }
      total += all.length;
      if (total > limits.mentions) {
        return stopped('mentions');
      }
    }
  }
  return problems;
}
