import { type Batch, packLines } from '../../store/copy/pack';
import { Workers } from '../workers';

/** Two keep the writer busy, and each further one costs memory. */
const THREADS = 2;

/** Packs the pieces on other threads, and hands the batches over in their order. */
export async function packAll(
  pieces: AsyncIterable<Uint8Array>,
  workerScript: string,
  onBatch: (batch: Batch) => void,
): Promise<void> {
  const workers = new Workers(workerScript);
  const pending: Promise<Batch>[] = [];
  let count = 0;
  try {
    for await (const piece of pieces) {
      const oldest = pending.length === THREADS ? await pending.shift() : undefined;
      // A small file is done before a thread would have started.
      const batch = count++ < THREADS ? Promise.resolve(packLines(piece)) : workers.run('packLines', piece);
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
