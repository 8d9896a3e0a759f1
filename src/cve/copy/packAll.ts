import workerpool from 'workerpool';
import { type Batch, packLines } from './store/pack';

/** Two keep the writer busy, and each further one costs memory. */
const THREADS = 2;
/** A packer's objects are short-lived, and V8 would let three times this pile up. */
const YOUNG_HEAP_MB = 12;

/** Packs the pieces, which it uses up, on threads of its own, and hands the batches over in their order. */
export async function packAll(
  pieces: AsyncIterable<Uint8Array>,
  workerScript: string,
  onBatch: (batch: Batch) => void,
): Promise<void> {
  const pool = workerpool.pool(workerScript, {
    workerType: 'thread',
    maxWorkers: THREADS,
    workerThreadOpts: { resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB } },
  });
  const pack = async (piece: Uint8Array): Promise<Batch> => {
    // A small piece shares its memory with other buffers, and can only be copied.
    const { buffer } = piece;
    const transfer = buffer instanceof ArrayBuffer && buffer.byteLength === piece.length ? [buffer] : [];
    return (await pool.exec<(piece: Uint8Array) => { value: Batch }>('packLines', [piece], { transfer }))
      .value;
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
    await pool.terminate(true);
  }
}
