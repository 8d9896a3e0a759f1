import fs from 'node:fs';
import { RandomAccessReader } from 'yauzl';
import { MIB } from '../../base/sizes';

const BLOCK_BYTES = MIB;

/**
 * Reads a zip file in large blocks. With it, importing npm's 210,000 records takes seconds. With yauzl's own
 * small reads and streams it takes minutes, and with the file in memory, nearly twice the processor time.
 */
export class BlockReader extends RandomAccessReader {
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
