import { deflateSync } from 'node:zlib';
import type { CveRecord } from '../../core/records';
import { BLOCK_LINES, type Figures, figuresOf, indexedText } from './layout';
import { readRecordLine } from './recordLine';

/** Large enough for neighbours to compress each other, small enough to unpack for a single record. */
const BLOCK_BYTES = 32 * 1024;
const NEWLINE = 0x0a;
const SPACE = 0x20;

export interface Block {
  /** Deflated, with a checksum. */
  readonly lines: Uint8Array;
  readonly rows: { readonly figures: Figures; readonly text: string }[];
}

export interface BadLine {
  /** Counted from 1. */
  readonly line: number;
  readonly problem: string;
}

/** The dates that records give of themselves. */
export interface Dates {
  /** The earliest `cve_lens.as_of`. */
  oldestStated: number;
  /** The latest change or score. */
  newestSeen: number;
}

export interface Batch extends Dates {
  readonly blocks: Block[];
  readonly badLines: BadLine[];
  lineCount: number;
}

/** Does all that can be done for some whole lines without the database, so that threads can share it. */
export function packLines(input: Uint8Array): Batch {
  const bytes = Buffer.from(input.buffer, input.byteOffset, input.length);
  const batch: Batch = {
    blocks: [],
    badLines: [],
    lineCount: 0,
    oldestStated: Infinity,
    newestSeen: -Infinity,
  };
  let rows: Block['rows'] = [];
  let blockStart = 0;
  const endBlock = (end: number): void => {
    if (rows.length > 0) {
      // The copy is as long as its content, where zlib's own buffer would cross to the writer whole.
      const lines = new Uint8Array(deflateSync(bytes.subarray(blockStart, end), { level: 1 }));
      batch.blocks.push({ lines, rows });
      rows = [];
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
    blockStart = rows.length === 0 ? start : blockStart;
    rows.push({ figures: figuresOf(record), text: indexedText(record) });
    noteDates(batch, record);
    if (rows.length === BLOCK_LINES || end - blockStart >= BLOCK_BYTES) {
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

function noteDates(dates: Dates, { cve_lens: extra, last_updated_at: updated, scores }: CveRecord): void {
  const now = Date.now();
  // Comparisons leave out the dates that can't be read, and a mistyped year must not make old data new.
  const stated = extra?.as_of ? Date.parse(extra.as_of) : NaN;
  dates.oldestStated = stated < dates.oldestStated ? stated : dates.oldestStated;
  for (const date of [updated, ...Object.values(scores ?? {}).map((score) => score?.computed_at)]) {
    const time = date ? Date.parse(date) : NaN;
    dates.newestSeen = time > dates.newestSeen && time <= now ? time : dates.newestSeen;
  }
}
