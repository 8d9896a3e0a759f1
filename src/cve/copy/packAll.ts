import { transfer } from 'comlink';
import { Workers } from '../../platform/threads/workers';
import { type Batch, packLines } from './store/pack';

/** Two keep the writer busy, and each further one costs memory. */
const THREADS = 2;
/** A packer's objects are short-lived, and V8 would let three times this pile up. */
const YOUNG_HEAP_MB = 12;

/**
 * Packs the pieces, which it uses up, on threads of its own, and hands the batches over in their order.
 * Packing is over half of an import's work: on the writer's thread, a user would wait that much longer.
 */
export async function packAll(
  pieces: AsyncIterable<Uint8Array>,
  workerScript: string,
  onBatch: (batch: Batch) => void,
): Promise<void> {
  const workers = new Workers<{ packLines: typeof packLines }>(workerScript, {
    maxYoungGenerationSizeMb: YOUNG_HEAP_MB,
  });
  const pack = (piece: Uint8Array): Promise<Batch> => {
    // A small piece shares its memory with other buffers, and can only be copied.
    const { buffer } = piece;
    const owned = buffer instanceof ArrayBuffer && buffer.byteLength === piece.length ? [buffer] : [];
    return workers.run('packLines', transfer(piece, owned));
  };
  const pending: Promise<Batch>[] = [];
  let count = 0;
  try {
    for await (const piece of pieces) {
      const oldest = pending.length === THREADS ? await pending.shift() : undefined;
      // A small file is done before a thread would have started.
      const batch = count++ < THREADS ? Promise.resolve(packLines(piece)) : pack(piece);
      // Its failure is thrown when it is awaited.
      batch.catch(() => undefined);
      pending.push(batch);
      if (oldest) {
        onBatch(oldest);
      }
    }
    for (const batch of pending) {
      onBatch(await batch);
    }
  } finally {
    await workers.close();
  }
}
