import { realpathSync, type Stats, statSync } from 'node:fs';
import path from 'node:path';

/** The path itself and the folders above it, nearest first. */
export function foldersUpFrom(place: string): string[] {
  const parent = path.dirname(place);
  return parent === place ? [place] : [place, ...foldersUpFrom(parent)];
}

/** How paths are shown: with `/`, and relative to the folder if there is one. */
export function showPathFrom(base: string | undefined): (file: string) => string {
  return (file) => (base ? path.relative(base, file) : file).split(path.sep).join('/');
}

/** Undefined for a path that can't be reached. Reading it reports the cause. */
export function tryStat(place: string): Stats | undefined {
  try {
    return statSync(place);
  } catch {
    return undefined;
  }
}

/** Tests whether a path is at or below one of these places, with its links followed. Without places, all are. */
export function withinTest(places: readonly string[] | undefined): (file: string) => boolean {
  if (!places) {
    return () => true;
  }
  const allowed = new Set(places.flatMap((place) => [path.resolve(place), resolveLinks(place)]));
  const isAllowed = (file: string): boolean => foldersUpFrom(file).some((folder) => allowed.has(folder));
  return (file) => isAllowed(file) && isAllowed(resolveLinks(file));
}

/** With its links followed, even if its last names don't exist. */
export function resolveLinks(place: string): string {
  try {
    return realpathSync.native(place);
  } catch {
    const parent = path.dirname(path.resolve(place));
    return parent === path.resolve(place) ? parent : path.join(resolveLinks(parent), path.basename(place));
  }
}

/** Whether a path is this folder or lies below it. */
export function isInside(place: string, folder: string): boolean {
  const relative = path.relative(folder, place);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}
