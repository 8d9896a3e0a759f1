import type { TextEdit } from './span';

/** A planned change to a text file. Plain data, so a worker can make it. */
export interface FileChange {
  /** An absolute path. */
  readonly file: string;
  /** The text that the change was planned for, as `decodeText` gives it. Null if the file is new. */
  readonly before: string | null;
  readonly after: string;
}

/** A change that may also delete its file. */
export interface FileUpdate extends Omit<FileChange, 'after'> {
  /** Null deletes the file. */
  readonly after: string | null;
}

/** What undoes these changes. */
export function reverseChanges(changes: readonly FileUpdate[]): FileUpdate[] {
  return changes.map(({ file, before, after }) => ({ file, before: after, after: before }));
}

/**
 * The one edit that turns a text into another. It starts and ends between characters, as an editor
 * has no position inside a CRLF or a surrogate pair.
 */
export function difference(before: string, after: string): TextEdit {
  const splits = (at: number): boolean =>
    /^(\r\n|[\ud800-\udbff][\udc00-\udfff])$/.test(before.slice(at - 1, at + 1));
  const shorter = Math.min(before.length, after.length);
  let head = commonLength(shorter, (from, to) => before.slice(from, to) === after.slice(from, to));
  head -= Number(splits(head));
  const fromEnd = (text: string, from: number, to: number): string =>
    text.slice(text.length - to, text.length - from);
  let tail = commonLength(
    shorter - head,
    (from, to) => fromEnd(before, from, to) === fromEnd(after, from, to),
  );
  tail -= Number(splits(before.length - tail));
  return { start: head, end: before.length - tail, text: after.slice(head, after.length - tail) };
}

/** A binary search, as comparing whole parts is much faster than a loop over characters. */
function commonLength(limit: number, isSame: (from: number, to: number) => boolean): number {
  let [low, high] = [0, limit];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    [low, high] = isSame(low, middle) ? [middle, high] : [low, middle - 1];
  }
  return low;
}
