import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import stream from 'node:stream';
import { createGzip } from 'node:zlib';
import { LensError } from '../../core/errors';
import type { CallOptions } from '../../core/intel';
import type { Engine } from '../engine';
import { inSlices } from '../slices';
import { explainStorage } from './storageErrors';
import { cachedRecords, withProvenance } from './stored';

const PIECE_CHARACTERS = 128 * 1024;

async function* jsonLines(engine: Engine, { signal, onProgress }: CallOptions): AsyncGenerator<Buffer> {
  const generation = engine.copy.open();
  try {
    const records = generation?.all() ?? (await cachedRecords(engine, signal));
    let [piece, done] = ['', 0];
    for await (const record of inSlices(records, signal)) {
      piece += `${JSON.stringify(generation ? withProvenance(record, generation.manifest) : record)}\n`;
      done++;
      if (piece.length > PIECE_CHARACTERS) {
        onProgress?.({ message: 'Exporting', done, total: generation?.manifest.count });
        yield Buffer.from(piece);
        piece = '';
      }
    }
    yield Buffer.from(piece);
  } finally {
    generation?.close();
  }
}

/** The bytes of a gzipped bulk file with all of the copy, or else all that is cached. */
export async function* bulkFile(engine: Engine, options: CallOptions = {}): AsyncGenerator<Uint8Array> {
  // The error reaches the reader through the last stream.
  yield* stream.pipeline(jsonLines(engine, options), createGzip({ level: 4 }), () => undefined);
}

/** Writes the copy as a bulk file, gzipped unless its name says otherwise. Returns the number of CVEs. */
export async function exportCopy(engine: Engine, file: string, options: CallOptions = {}): Promise<number> {
  const info = engine.copy.info();
  if (!info) {
    throw new LensError(
      'bad-input',
      'There is no offline copy to export. Download one with "cve-lens sync".',
    );
  }
  const bytes = /\.(jsonl?|ndjson)$/i.test(file) ? jsonLines(engine, options) : bulkFile(engine, options);
  const draft = `${file}.${randomBytes(4).toString('hex')}.part`;
  try {
    const existing = fs.statSync(file, { throwIfNoEntry: false });
    // A pipe or a device is written to, not replaced.
    if (existing && !existing.isFile()) {
      await stream.promises.pipeline(bytes, fs.createWriteStream(file));
    } else {
      await stream.promises.pipeline(bytes, fs.createWriteStream(draft, { flush: true }));
      await fs.promises.rename(draft, existing ? fs.realpathSync(file) : file);
    }
    return info.count;
  } catch (error) {
    await fs.promises.rm(draft, { force: true }).catch(() => undefined);
    throw explainStorage(error, file);
  }
}
