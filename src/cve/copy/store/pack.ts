import { toTimestamp } from '../../../base/time';
import { compress } from './compression';
import { BLOCK_LINES, type ColumnValues, toColumnValues, indexedText } from './layout';
import { readRecordLine } from './recordLine';

/** Large enough for neighbors to compress each other, small enough to unpack for a single record. */
const BLOCK_BYTES = 48 * 1024;
const NEWLINE = 0x0a;
const SPACE = 0x20;

export interface Block {
  /** Compressed. */
  readonly lines: Uint8Array;
  /** Those of all its records in a row: a flat list crosses between threads fastest. */
  readonly columnValues: ColumnValues;
  readonly texts: string[];
}

export interface BadLine {
  /** Counted from 1. */
  readonly line: number;
  readonly problem: string;
}

/** The dates that records give of themselves, as ISO text, which sorts by time. */
export interface Dates {
  /** The earliest `asOf`. */
  oldestStated?: string;
  /** The earliest time of a stale source that "Unlikely" needs. */
  oldestStale?: string;
  /** The latest change or score. */
  newestSeen?: string;
}

export interface Batch extends Dates {
  readonly blocks: Block[];
  readonly badLines: BadLine[];
  lineCount: number;
}

/** Does all that can be done for some whole lines without the database, so that threads can share it. */
export function packLines(input: Uint8Array): Batch {
  const bytes = Buffer.from(input.buffer, input.byteOffset, input.length);
  const batch: Batch = { blocks: [], badLines: [], lineCount: 0 };
  let columnValues: ColumnValues = [];
  let texts: string[] = [];
  let blockStart = 0;
  const endBlock = (end: number): void => {
    if (texts.length > 0) {
      batch.blocks.push({ lines: compress(bytes.subarray(blockStart, end)), columnValues, texts });
      [columnValues, texts] = [[], []];
    }
  };

  for (let start = 0, end; start < bytes.length; start = end + 1) {
    end = bytes[start] === NEWLINE ? start : bytes.indexOf(NEWLINE, start);
    end = end === -1 ? bytes.length : end;
    batch.lineCount++;
    const record = isBlank(bytes, start, end) ? undefined : readRecordLine(bytes.subarray(start, end));
    if (typeof record !== 'object') {
      endBlock(start);
      if (record) {
        batch.badLines.push({ line: batch.lineCount, problem: record });
      }
      continue;
    }
    blockStart = texts.length === 0 ? start : blockStart;
    columnValues.push(...toColumnValues(record));
    texts.push(indexedText(record));
    noteDates(batch, { oldestStated: record.asOf, newestSeen: record.updatedAt });
    if (record.staleSources) {
      const { kev = Date.now(), epss = kev } = record.staleSources;
      noteDates(batch, { oldestStale: new Date(Math.min(kev, epss)).toISOString() });
    }
    for (const score of Object.values(record.scores ?? {})) {
      noteDates(batch, { newestSeen: score?.computedAt });
    }
    if (texts.length === BLOCK_LINES || end - blockStart >= BLOCK_BYTES) {
      endBlock(end);
    }
  }
  endBlock(bytes.length);
  return batch;
}

function isBlank(bytes: Uint8Array, start: number, end: number): boolean {
  let at = start;
  while (at < end && (bytes[at] ?? 0) <= SPACE) {
    at++;
  }
  return at === end;
}

export function noteDates(
  dates: Dates,
  { oldestStated, oldestStale, newestSeen }: { [Key in keyof Dates]?: string | null },
): void {
  if (oldestStated && oldestStated < (dates.oldestStated ?? '9') && isPast(oldestStated)) {
    dates.oldestStated = oldestStated;
  }
  if (oldestStale && oldestStale < (dates.oldestStale ?? '9') && isPast(oldestStale)) {
    dates.oldestStale = oldestStale;
  }
  if (newestSeen && newestSeen > (dates.newestSeen ?? '') && isPast(newestSeen)) {
    dates.newestSeen = newestSeen;
  }
}

/** A mistyped year must not make old data new. */
function isPast(date: string): boolean {
  return Date.parse(toTimestamp(date) ?? '') <= Date.now();
}
