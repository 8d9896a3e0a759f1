import { createHash } from 'node:crypto';
import { LensError } from '../../base/errors';
import type { Problem } from '../../model/problems';
import type { CveRecord } from '../../model/records';
import { nvdEntries, type NvdFile, readNvdEntry } from '../feeds/nvdFiles';
import { BadRecords } from './badRecords';
import { unpack } from './unpack';

export interface SavedNvdFile extends NvdFile {
  readonly path: string;
}

/** @param onRead Gets the bytes read from the disk so far. */
export async function* readNvdFile(
  file: SavedNvdFile,
  onProblem?: (problem: Problem) => void,
  onRead?: (bytes: number) => void,
): AsyncGenerator<CveRecord> {
  const name = `NVD's file "${file.name}"`;
  async function* checked(): AsyncGenerator<Uint8Array> {
    const hash = createHash('sha256');
    for await (const chunk of unpack({ path: file.path, name, statedBytes: file.bytes }, onRead)) {
      hash.update(chunk);
      yield chunk;
    }
    if (hash.digest('hex') !== file.sha256) {
      throw new LensError(
        'bad-reply',
        `${name} does not match its checksum. NVD may be updating it: try again later.`,
      );
    }
  }
  const bad = new BadRecords(name, 'record');
  let [position, good] = [0, 0];
  for await (const entry of nvdEntries(checked())) {
    const record = readNvdEntry(entry);
    position++;
    if (typeof record === 'string') {
      bad.add(position, record, good);
    } else {
      good++;
      yield record;
    }
  }
  bad.refuseIfMostlyBad(good);
  bad.problems().forEach((problem) => onProblem?.(problem));
}

/** The job that finds when the earliest change in a file was made. Null if it has none. */
export async function earliestNvdChange(file: SavedNvdFile): Promise<number | null> {
  let earliest = Infinity;
  for await (const { updatedAt: time } of readNvdFile(file)) {
    earliest = Math.min(earliest, Date.parse(time ?? '') || Infinity);
  }
  return Number.isFinite(earliest) ? earliest : null;
}
