import { setImmediate as nextTurn } from 'node:timers/promises';

/** Several loops can have their slices in one turn of the event loop. */
const SLICE_MS = 4;

/** Yields the items, and lets the thread do other work every few milliseconds. */
export async function* inSlices<T>(items: Iterable<T>, signal?: AbortSignal): AsyncGenerator<T> {
  let sliceStart = performance.now();
  for (const item of items) {
    signal?.throwIfAborted();
    yield item;
    if (performance.now() - sliceStart > SLICE_MS) {
      await nextTurn();
      sliceStart = performance.now();
    }
  }
}
