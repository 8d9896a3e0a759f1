const PIECE_CHARACTERS = 128 * 1024;

/** The texts of many items at a time, as each write to a file, a socket or a thread has a cost of its own. */
export async function* inPieces<T>(
  items: AsyncIterable<T>,
  textOf: (item: T, index: number) => string,
  { start = '', end = '' } = {},
): AsyncGenerator<string, undefined> {
  let piece = start;
  let index = 0;
  for await (const item of items) {
    piece += textOf(item, index++);
    if (piece.length >= PIECE_CHARACTERS) {
      yield piece;
      piece = '';
    }
  }
  yield piece + end;
}

export function jsonLine(value: unknown): string {
  return `${JSON.stringify(value)}\n`;
}
