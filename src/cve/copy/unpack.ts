import fs from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { errorCode, LensError, errorMessage } from '../../base/errors';
import { MIB } from '../../base/sizes';
import { parseOrUndefined } from '../../base/validate';

/** The largest record in the CVE List has 690 KB. */
export const MAX_RECORD_BYTES = 16 * MIB;
/** 400,000 records have under 1 GiB, and the largest year of NVD about half as much. */
export const MAX_UNPACKED_BYTES = 8 * 1024 * MIB;
/** Real files unpack to about 10 times their size. This limit stops a bomb long before the other would. */
const MAX_EXPANSION = 200;
const EXPANSION_FREE_BYTES = 128 * MIB;

const CHUNK_BYTES = MIB / 2;
const NEWLINE = 0x0a;
const CUT_OFF = 'is cut off. Download it again';

export interface InputFile {
  readonly path: string;
  /** As the subject of a sentence. */
  readonly name: string;
  /** The unpacked size that its publisher gives, up to which it may expand. */
  readonly statedBytes?: number;
}

/** The content of a file, gzipped or not. @param onRead Gets the bytes read from the disk so far. */
export async function* unpack(file: InputFile, onRead?: (bytes: number) => void): AsyncGenerator<Uint8Array> {
  const { statedBytes = 0 } = file;
  const source = fs.createReadStream(file.path, { highWaterMark: CHUNK_BYTES / 2 });
  try {
    const [start, packed] = await peek(source);
    const isGzip = start[0] === 0x1f && start[1] === 0x8b;
    const chunks: AsyncIterable<Uint8Array> = isGzip
      ? pipeline(packed, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined)
      : packed;
    const { size } = await fs.promises.stat(file.path);
    let unpacked = 0;
    for await (const chunk of chunks) {
      unpacked += chunk.length;
      if (Math.max(size, statedBytes, unpacked) > MAX_UNPACKED_BYTES) {
        throw new LensError(
          'limit',
          `${file.name} unpacks to more than the limit of ${MAX_UNPACKED_BYTES / 1024 / MIB} GiB.`,
        );
      }
      if (unpacked > Math.max(EXPANSION_FREE_BYTES, statedBytes, source.bytesRead * MAX_EXPANSION)) {
        throw new LensError(
          'limit',
          `${file.name} unpacks to more than the limit of ${MAX_EXPANSION} times its size.`,
        );
      }
      onRead?.(source.bytesRead);
      yield chunk;
    }
  } catch (error) {
    throw explain(file, error);
  } finally {
    source.destroy();
  }
}

function explain({ name }: InputFile, cause: unknown): unknown {
  const code = errorCode(cause);
  if (code === undefined) {
    return cause;
  }
  const problems: Record<string, string> = {
    ENOENT: 'does not exist',
    EISDIR: 'is a folder, not a file',
    Z_BUF_ERROR: CUT_OFF,
    Z_DATA_ERROR: `is damaged (${errorMessage(cause)}). Download it again`,
  };
  return new LensError('bad-input', `${name} ${problems[code] ?? `could not be read (${code})`}.`, { cause });
}

/** The first chunk, and all the chunks with it. */
async function peek(chunks: AsyncIterable<Uint8Array>): Promise<[Uint8Array, AsyncIterable<Uint8Array>]> {
  const iterator = chunks[Symbol.asyncIterator]();
  const first = await iterator.next();
  async function* all(): AsyncGenerator<Uint8Array> {
    if (!first.done) {
      yield first.value;
      yield* { [Symbol.asyncIterator]: () => iterator };
    }
  }
  return [first.done ? new Uint8Array() : first.value, all()];
}

/** UTF-8 passes through undecoded, as each line is decoded by the thread that parses it. */
async function* asUtf8(input: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const [start, chunks] = await peek(input);
  const encoding = getBOMEncoding(start);
  const decoder = encoding ? new TextDecoder(encoding) : undefined;
  for await (const chunk of chunks) {
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
}

/** Regroups a file's content, so that each piece ends with the end of a line. */
export async function* wholeLines(
  name: string,
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  let parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of asUtf8(chunks)) {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (size + (end === 0 ? chunk.length : chunk.indexOf(NEWLINE)) > MAX_RECORD_BYTES) {
      throw new LensError(
        'limit',
        `${name} has a line over the limit of ${MAX_RECORD_BYTES / MIB} MiB. A bulk file has one CVE record per line.`,
      );
    }
    if (end > 0) {
      yield Buffer.concat([...parts, chunk.subarray(0, end)]);
      [parts, size] = [[], 0];
    }
    parts.push(chunk.subarray(end));
    size += chunk.length - end;
  }
  const rest = Buffer.concat(parts);
  // A plain file has no checksum, so only a last record that stops halfway shows that it was cut off.
  if (rest.indexOf('{') === 0 && parseOrUndefined(rest.toString()) === undefined) {
    throw new LensError('bad-input', `${name} ${CUT_OFF}.`);
  }
  yield rest;
}
