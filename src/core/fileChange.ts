import type { TextEdit } from './span';

/** A planned change to a text file. Plain data, so a worker can make it. */
export interface FileChange {
  /** An absolute path. */
  readonly file: string;
  /** The text that the change was planned for, as `decodeText` gives it. Null if the file is new. */
  readonly before: string | null;
  readonly after: string;
}

/**
 * The one edit that turns a text into another. It starts and ends between characters, as an editor
 * has no position inside a CRLF or a surrogate pair.
 */
export function difference(before: string, after: string): TextEdit {
  const splits = (at: number): boolean =>
    /^(\r\n|[\ud800-\udbff][\udc00-\udfff])$/.test(before.slice(at - 1, at + 1));
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before.charCodeAt(head) === after.charCodeAt(head)) {
    head++;
  }
  head -= Number(splits(head));
  while (
    tail < shorter - head &&
    before.charCodeAt(before.length - tail - 1) === after.charCodeAt(after.length - tail - 1)
  ) {
    tail++;
  }
  tail -= Number(splits(before.length - tail));
  return { start: head, end: before.length - tail, text: after.slice(head, after.length - tail) };
}
