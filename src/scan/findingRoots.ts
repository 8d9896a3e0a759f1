import { readFileSync } from 'node:fs';
import path from 'node:path';
import { memoize } from 'es-toolkit';
import { findRepository } from '../workspace/git';
import { foldersUpFrom, tryStat } from '../workspace/paths';
import type { ScanLocation } from './options';

/**
 * Gives the folder that a path counts from in a finding's id, so that the id is the same wherever the scan
 * starts: the repository's root, or else the outermost folder that is checked.
 */
export function findingRootFinder(
  locations: readonly ScanLocation[],
): (folder: string) => string | undefined {
  const checked = new Set(
    locations
      .filter(({ isReport }) => !isReport)
      .map(({ path: place }) => (tryStat(place)?.isFile() ? path.dirname(place) : place)),
  );
  return memoize(
    (folder: string) =>
      findSuperproject(path.join(folder, '.git')) ??
      foldersUpFrom(folder).findLast((each) => checked.has(each)),
  );
}

/** A submodule's files count as those of the repository that has it. */
function findSuperproject(file: string): string | undefined {
  const root = findRepository(file);
  const link = path.join(root ?? '', '.git');
  const isSubmodule =
    root && tryStat(link)?.isFile() && /\.git[\\/](?:.+[\\/])?modules[\\/]/.test(readFileSync(link, 'utf8'));
  return (isSubmodule ? findSuperproject(root) : undefined) ?? root;
}
