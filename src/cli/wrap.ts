import { stripVTControlCharacters } from 'node:util';

/** Human-readable output fits this many columns. */
export const COLUMNS = 100;

/**
 * Fills lines with the parts. A part that is too long gets a line of its own, as a broken path is no link.
 * @param indent Starts every line but the first.
 */
export function fill(parts: readonly string[], separator: string, indent: string): string[] {
  const lines: string[] = [];
  for (const part of parts) {
    const last = lines.at(-1);
    if (last === undefined) {
      lines.push(part);
    } else if (visibleLength(last + separator + part) <= COLUMNS) {
      lines[lines.length - 1] = last + separator + part;
    } else {
      lines.push(indent + part);
    }
  }
  return lines;
}

/** Breaks at spaces, but not inside a quoted command. */
export function wrap(text: string, indent = '  '): string[] {
  return fill(text.match(/"[^"]{1,60}"\S*|\S+/g) ?? [], ' ', indent);
}

export function visibleLength(text: string): number {
  return stripVTControlCharacters(text).length;
}
