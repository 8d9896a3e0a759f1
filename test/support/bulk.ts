import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { tempFolder } from './temp';

export function bulkRecord(serial: number, fields: object = {}) {
  return {
    identifier: `CVE-2024-${900000 + serial}`,
    description: `A made-up flaw, number ${serial}.`,
    last_updated_at: '2024-03-01T00:00:00.000Z',
    scores: {
      epss_v5: { score: (serial % 97) / 100, percentile: 0.5, computed_at: '2024-04-01T00:00:00.000Z' },
    },
    ...fields,
  };
}

export function bulkRecords(amount: number, fields?: object) {
  return Array.from({ length: amount }, (_, serial) => bulkRecord(serial, fields));
}

/** A line for each record. A string is taken as the line itself. */
export function jsonLines(records: unknown[]) {
  return records.map((each) => `${typeof each === 'string' ? each : JSON.stringify(each)}\n`).join('');
}

export function fileWith(content: string | Uint8Array, name = 'données en vrac') {
  return path.join(tempFolder({ [name]: content }), name);
}

export function gzippedBulk(records: unknown[]) {
  return fileWith(gzipSync(jsonLines(records), { level: 1 }), 'bulk.jsonl.gz');
}

/** The names of the files of all generations, finished or not. */
export function generationFiles(home: string) {
  return fs
    .readdirSync(path.join(home, 'copy'))
    .filter((name) => name.startsWith('copy-'))
    .sort();
}
