import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { sumBy } from 'es-toolkit';
import { type Entry, fromRandomAccessReaderPromise } from 'yauzl';
import { LensError, errorMessage } from '../../base/errors';
import { MIB } from '../../base/sizes';
import { BlockReader } from './blockReader';

/** OSV's largest records have a few MiB. */
const MAX_RECORD_BYTES = 16 * MIB;
const MAX_UNPACKED_BYTES = 8192 * MIB;
const BATCH = { bytes: MIB / 2, entries: 500 };

/** Any other method is taken for deflate, and fails its checksum if it is not. */
const STORED = 0;
const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0]);
const gunzip = promisify(zlib.gunzip);

export interface FileBatch {
  readonly files: readonly { readonly name: string; readonly bytes: Buffer }[];
  /** How much of the input has been read, from 0 to 1. */
  readonly share: number;
}

interface PackedEntry {
  readonly name: string;
  readonly entry: Entry;
  readonly data: Buffer;
}

/**
 * Unpacks a zip file a batch at a time. The next batch is inflated on another thread while the caller works.
 * @param label Names the file in an error.
 */
export async function* readZip(file: string, label: string): AsyncGenerator<FileBatch> {
  let reader: BlockReader | undefined;
  try {
    reader = new BlockReader(file);
    let previous: Promise<FileBatch> | undefined;
    for await (const { entries, share } of packedBatches(reader, label)) {
      const current = unpack(entries).then((files) => ({ files, share }));
      // Its failure is thrown when it is awaited.
      current.catch(() => undefined);
      if (previous) {
        yield await previous;
      }
      previous = current;
    }
    if (previous) {
      yield await previous;
    }
  } catch (cause) {
    if (cause instanceof LensError) {
      throw cause;
    }
    const reason = reader
      ? 'is cut off, damaged or not a zip file'
      : `could not be read (${errorMessage(cause)})`;
    throw new LensError('bad-input', `${label} ${reason}.`, { cause });
  } finally {
    reader?.closeFile();
  }
}

async function* packedBatches(
  reader: BlockReader,
  label: string,
): AsyncGenerator<{ entries: PackedEntry[]; share: number }> {
  const zip = await fromRandomAccessReaderPromise(reader, reader.size, {
    lazyEntries: true,
    decodeStrings: false,
  });
  let entries: PackedEntry[] = [];
  let [unpacked, batchStart] = [0, 0];
  for await (const entry of zip.eachEntry()) {
    const name = entry.fileNameRaw.toString();
    unpacked += Math.max(entry.uncompressedSize, entry.compressedSize);
    if (Math.max(entry.uncompressedSize, entry.compressedSize) > MAX_RECORD_BYTES) {
      throw new LensError('limit', `${label} was refused: ${name} is over the limit of 16 MiB.`);
    }
    if (unpacked > MAX_UNPACKED_BYTES) {
      throw new LensError('limit', `${label} was refused: it unpacks to more than the limit of 8 GiB.`);
    }
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
    entries.push({ name, entry, data: reader.slice(fileDataStart, entry.compressedSize) });
    if (unpacked - batchStart >= BATCH.bytes || entries.length === BATCH.entries) {
      yield { entries, share: zip.entriesRead / zip.entryCount };
      [entries, batchStart] = [[], unpacked];
    }
  }
  yield { entries, share: 1 };
}

/**
 * Starting zlib costs more than inflating a small entry. So the entries are framed as the members of one gzip
 * file, for which zlib also checks each size and checksum.
 */
async function unpack(entries: readonly PackedEntry[]): Promise<FileBatch['files']> {
  const deflated = entries.filter(({ entry }) => entry.compressionMethod !== STORED);
  const size = sumBy(deflated, ({ entry }) => entry.uncompressedSize);
  const room = size + zlib.constants.Z_MIN_CHUNK;
  const inflated = await gunzip(asGzip(deflated), { chunkSize: room, maxOutputLength: room });
  if (inflated.length !== size) {
    throw new Error('The entries do not have their stated sizes.');
  }
  let end = 0;
  return entries.map(({ name, entry, data }) => {
    if (entry.compressionMethod !== STORED) {
      return { name, bytes: inflated.subarray(end, (end += entry.uncompressedSize)) };
    }
    if (zlib.crc32(data) !== entry.crc32) {
      throw new Error(`The checksum of ${name} is wrong.`);
    }
    return { name, bytes: data };
  });
}

function asGzip(entries: readonly PackedEntry[]): Buffer {
  if (entries.length === 0) {
    return zlib.gzipSync('');
  }
  const gzip = Buffer.allocUnsafe(sumBy(entries, ({ data }) => GZIP_HEADER.length + data.length + 8));
  let at = 0;
  for (const { entry, data } of entries) {
    at += GZIP_HEADER.copy(gzip, at);
    at += data.copy(gzip, at);
    at = gzip.writeUInt32LE(entry.crc32, at);
    at = gzip.writeUInt32LE(entry.uncompressedSize, at);
  }
  return gzip;
}
