import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 8;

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

/** Sorting this many takes a few milliseconds. */
const RUN_LENGTH = 4096;

/** A stable merge sort that lets the thread do other work between its steps. */
export async function sortInSlices<T extends object>(
  items: readonly T[],
  compare: (a: T, b: T) => number,
): Promise<T[]> {
  await nextTurn();
  if (items.length <= RUN_LENGTH) {
    return items.toSorted(compare);
  }
  const middle = items.length >>> 1;
  const left = await sortInSlices(items.slice(0, middle), compare);
  const right = await sortInSlices(items.slice(middle), compare);
  const merged: T[] = [];
  let [fromLeft, fromRight] = [0, 0];
  for (let a = left[0], b = right[0]; a && b; a = left[fromLeft], b = right[fromRight]) {
    const isRightFirst = compare(b, a) < 0;
    merged.push(isRightFirst ? b : a);
    fromRight += Number(isRightFirst);
    fromLeft += Number(!isRightFirst);
    if (merged.length % RUN_LENGTH === 0) {
      await nextTurn();
    }
  }
  return merged.concat(left.slice(fromLeft), right.slice(fromRight));
}
