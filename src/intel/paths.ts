import { type Stats, statSync } from 'node:fs';
import path from 'node:path';

/** The path itself and the folders above it, nearest first. */
export function foldersUpFrom(place: string): string[] {
  const parent = path.dirname(place);
  return parent === place ? [place] : [place, ...foldersUpFrom(parent)];
}

/** Undefined for a path that can't be reached. Reading it reports the cause. */
export function statsOf(place: string): Stats | undefined {
  try {
    return statSync(place);
  } catch {
    return undefined;
  }
}
