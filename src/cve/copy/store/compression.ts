import { brotliCompressSync, brotliDecompressSync, constants, crc32 } from 'node:zlib';

// At this quality Brotli packs as tightly as zlib's fastest level, in two thirds of the time. It has no
// checksum of its own, so one goes in front.
const OPTIONS = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 }, chunkSize: 12 * 1024 };
const CHECKSUM_BYTES = 4;

export function compress(bytes: Uint8Array): Uint8Array {
  const packed = brotliCompressSync(bytes, OPTIONS);
  const block = new Uint8Array(CHECKSUM_BYTES + packed.length);
  new DataView(block.buffer).setUint32(0, crc32(packed));
  block.set(packed, CHECKSUM_BYTES);
  return block;
}

/** Undefined if the block is damaged. */
export function decompress(block: Uint8Array): Buffer | undefined {
  const packed = block.subarray(CHECKSUM_BYTES);
  const isWhole =
    packed.length > 0 && new DataView(block.buffer, block.byteOffset).getUint32(0) === crc32(packed);
  return isWhole ? brotliDecompressSync(packed, { chunkSize: 64 * 1024 }) : undefined;
}
