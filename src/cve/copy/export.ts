import { pipeline } from 'node:stream';
import { createGzip } from 'node:zlib';
import { LensError } from '../../base/errors';
import type { CallOptions } from '../../model/intel';
import { inPieces } from '../../base/pieces';
import type { CveRecord } from '../../model/records';
import { inSlices } from '../../base/slices';
import { writeFiles } from '../../workspace/writeFiles';
import { cachedRecords, withProvenance, type CacheServices } from './stored';
import { recordLine } from '../../wire/records';

const PROGRESS_RECORDS = 100;

/** All of the copy, or else all that is cached, in the order that is quickest to read. */
export async function* storedRecords(
  services: CacheServices,
  { signal, onProgress }: CallOptions,
): AsyncGenerator<CveRecord> {
  const generation = services.copy.open();
  try {
    let done = 0;
    for await (const record of inSlices(
      generation?.all() ?? (await cachedRecords(services, signal)),
      signal,
    )) {
      if (++done % PROGRESS_RECORDS === 0) {
        onProgress?.({ message: 'Exporting', done, total: generation?.manifest.count });
      }
      yield generation ? withProvenance(record, generation.manifest) : record;
    }
  } finally {
    generation?.close();
  }
}

/** The bytes of a bulk file: gzipped JSON Lines. */
export async function* bulkFile(
  records: AsyncIterable<CveRecord>,
  toLine = recordLine,
): AsyncGenerator<Uint8Array> {
  // The error reaches the reader through the last stream.
  yield* pipeline(inPieces(records, toLine), createGzip({ level: 4 }), () => undefined);
}

/** Writes the copy as a bulk file, gzipped unless its name says otherwise. Returns the number of CVEs. */
export async function exportCopy(
  services: CacheServices,
  file: string,
  options: CallOptions = {},
): Promise<number> {
  const info = services.copy.info();
  if (!info) {
    throw new LensError(
      'bad-input',
      'There is no offline copy to export. Download one with "cve-lens sync".',
    );
  }
  const records = storedRecords(services, options);
  // An import counts from the records' own dates, so the file stays the same whenever it is written.
  const toLine = (record: CveRecord): string => recordLine({ ...record, staleSources: undefined });
  const bytes = /\.(jsonl?|ndjson)$/i.test(file) ? inPieces(records, toLine) : bulkFile(records, toLine);
  await writeFiles([{ file, content: bytes }], (name) => name);
  return info.count;
}
