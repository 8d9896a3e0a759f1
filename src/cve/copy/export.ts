import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { pipeline as connect } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { LensError } from '../../base/errors';
import type { CallOptions } from '../../model/intel';
import { inPieces, jsonLine } from '../../base/pieces';
import type { CveRecord } from '../../model/records';
import type { Engine } from '../../engine/engine';
import { inSlices } from '../../base/slices';
import { explainStorage } from '../../platform/storage/storageErrors';
import { cachedRecords, withProvenance, type CacheServices } from './stored';

export type ExportServices = CacheServices & Pick<Engine, 'copy'>;

const PROGRESS_RECORDS = 100;

/** All of the copy, or else all that is cached, in the order that is quickest to read. */
export async function* storedRecords(
  engine: ExportServices,
  { signal, onProgress }: CallOptions,
): AsyncGenerator<CveRecord> {
  const generation = engine.copy.open();
  try {
    let done = 0;
    for await (const record of inSlices(generation?.all() ?? (await cachedRecords(engine, signal)), signal)) {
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
export async function* bulkFile(records: AsyncIterable<CveRecord>): AsyncGenerator<Uint8Array> {
  // The error reaches the reader through the last stream.
  yield* connect(inPieces(records, jsonLine), createGzip({ level: 4 }), () => undefined);
}

/** Writes the copy as a bulk file, gzipped unless its name says otherwise. Returns the number of CVEs. */
export async function exportCopy(
  engine: ExportServices,
  file: string,
  options: CallOptions = {},
): Promise<number> {
  const info = engine.copy.info();
  if (!info) {
    throw new LensError(
      'bad-input',
      'There is no offline copy to export. Download one with "cve-lens sync".',
    );
  }
  const records = storedRecords(engine, options);
  const bytes = /\.(jsonl?|ndjson)$/i.test(file) ? inPieces(records, jsonLine) : bulkFile(records);
  // Behind a link, such as /dev/stdout, the file may be on another disk, and a draft can't be moved there.
  const target = await fs.promises.realpath(file).catch(() => file);
  const draft = `${target}.${randomBytes(4).toString('hex')}.part`;
  try {
    // A pipe or a device is written to, not replaced.
    if (fs.statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
      await pipeline(bytes, fs.createWriteStream(file));
    } else {
      await pipeline(bytes, fs.createWriteStream(draft, { flush: true }));
      await fs.promises.rename(draft, target);
    }
    return info.count;
  } catch (error) {
    await fs.promises.rm(draft, { force: true }).catch(() => undefined);
    throw explainStorage(error, file);
  }
}
