import fs from 'node:fs';
import zlib from 'node:zlib';
import { type Entry, fromRandomAccessReaderPromise, RandomAccessReader, type ZipFile } from 'yauzl';
import { LensError, messageOf } from '../../../core/errors';
import { MIB } from '../../../core/sizes';

/** OSV's largest records have a few MiB. */
export const MAX_RECORD_BYTES = 16 * MIB;
const MAX_UNPACKED_BYTES = 8192 * MIB;
const BLOCK_BYTES = MIB;

export interface ZipEntry {
  readonly name: string;
  readonly bytes: Buffer;
  /** How much of the file has been read, from 0 to 1. */
  readonly share: number;
}

/**
 * Unpacks the entries one by one. npm's zip has over 200,000 small ones, and a stream or a system call for
 * each would take most of the time, so the file is read in blocks.
 * @param label Names the file in an error.
 */
export async function* readZip(file: string, label: string): AsyncGenerator<ZipEntry> {
  let reader: BlockReader | undefined;
  try {
    reader = new BlockReader(file);
    const zip = await fromRandomAccessReaderPromise(reader, reader.size, { lazyEntries: true });
    let unpacked = 0;
    for await (const entry of zip.eachEntry()) {
      unpacked += entry.uncompressedSize;
      if (Math.max(entry.uncompressedSize, entry.compressedSize) > MAX_RECORD_BYTES) {
        throw new LensError('limit', `${label} was refused: ${entry.fileName} is past the limit of 16 MiB.`);
      }
      if (unpacked > MAX_UNPACKED_BYTES) {
        throw new LensError('limit', `${label} was refused: it unpacks past the limit of 8 GiB.`);
      }
      const bytes = await unpack(zip, reader, entry);
      yield { name: entry.fileName, bytes, share: zip.entriesRead / zip.entryCount };
    }
  } catch (cause) {
    if (cause instanceof LensError) {
      throw cause;
    }
    const reason = reader
      ? 'is cut off, damaged or not a zip file'
      : `could not be read (${messageOf(cause)})`;
    throw new LensError('bad-input', `${label} ${reason}.`, { cause });
  } finally {
    reader?.closeFile();
  }
}

async function unpack(zip: ZipFile, reader: BlockReader, entry: Entry): Promise<Buffer> {
  const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  const packed = reader.slice(fileDataStart, entry.compressedSize);
  const size = Math.max(entry.uncompressedSize + 1, zlib.constants.Z_MIN_CHUNK);
  const bytes = entry.isCompressed()
    ? zlib.inflateRawSync(packed, { chunkSize: size, maxOutputLength: size })
    : packed;
  if (zlib.crc32(bytes) !== entry.crc32) {
    throw new Error(`The checksum of ${entry.fileName} is wrong.`);
  }
  return bytes;
}

class BlockReader extends RandomAccessReader {
  readonly size: number;
  private readonly descriptor: number;
  /** Reading alternates between the zip's directory and its entries, so two blocks are kept. */
  private blocks: { start: number; bytes: Buffer }[] = [];

  constructor(file: string) {
    super();
    this.descriptor = fs.openSync(file, 'r');
    this.size = fs.fstatSync(this.descriptor).size;
  }

  slice(position: number, length: number): Buffer {
    let block = this.blocks.find(
      ({ start, bytes }) => position >= start && position + length <= start + bytes.length,
    );
    if (!block) {
      const bytes = Buffer.allocUnsafe(Math.max(length, BLOCK_BYTES));
      const filled = fs.readSync(this.descriptor, bytes, 0, bytes.length, position);
      block = { start: position, bytes: bytes.subarray(0, filled) };
      this.blocks = [block, ...this.blocks.slice(0, 1)];
    }
    return block.bytes.subarray(position - block.start, position - block.start + length);
  }

  override read(
    buffer: Buffer,
    offset: number,
    length: number,
    position: number,
    callback: (error: Error | null, bytesRead?: number) => void,
  ): void {
    callback(null, this.slice(position, length).copy(buffer, offset));
  }

  closeFile(): void {
    fs.closeSync(this.descriptor);
  }
}
