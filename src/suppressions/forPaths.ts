import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { uniqBy } from 'es-toolkit';
import type { Scoring } from '../model/models';
import { findFiles, type FindOptions, type FoundFile } from '../workspace/findFiles';
import { foldersUpFrom, tryStat } from '../workspace/paths';
import { formatOfFile, type IgnoreFileName, mayBeIgnoreFile } from './ignoreFiles';
import { type FilesReview, reviewFiles } from './paths';
import { configuredIgnoreFiles } from './trivyConfig';
import { withToolFolders } from './scanners';

/**
 * Reviews the ignore files that can apply to what is at these PATHs: those below them, and those in the
 * folders between them and the working directory.
 */
export async function reviewForPaths(
  source: Parameters<typeof reviewFiles>[0],
  paths: readonly string[],
  options: Scoring & FindOptions,
): Promise<FilesReview> {
  return reviewFiles(source, await findCandidates(paths, options), options);
}

/** The same files by name, whether or not they can be parsed. */
export async function findIgnoreFiles(
  paths: readonly string[],
  options: FindOptions,
): Promise<IgnoreFileName[]> {
  const files = (await findCandidates(paths, options)).map(({ file }) => file);
  const names = await configuredIgnoreFiles(files);
  for (const file of files.filter((each) => !names.has(each))) {
    const format = await formatOfFile(file);
    if (format) {
      names.set(file, { file, format });
    }
  }
  return [...names.values()];
}

async function findCandidates(paths: readonly string[], options: FindOptions): Promise<FoundFile[]> {
  const below = await findFiles(paths, mayBeIgnoreFile, options);
  const folders = options.within ? [] : [...new Set(paths.flatMap(foldersAbove))];
  const above = await Promise.all(folders.flatMap(withToolFolders).map(candidatesIn));
  return uniqBy([...above.flat(), ...below.files.filter(({ named }) => !named)], ({ file }) => file);
}

function foldersAbove(given: string): string[] {
  const folders = foldersUpFrom(path.resolve(given)).slice(1);
  const top = folders.indexOf(process.cwd());
  // A file outside the working directory still has the ignore files beside it.
  return folders.slice(0, top < 0 && tryStat(given)?.isFile() ? 1 : top + 1);
}

async function candidatesIn(folder: string): Promise<FoundFile[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => entry.isFile())
    .map(({ name }) => ({ file: path.join(folder, name), named: false }))
    .filter(({ file }) => mayBeIgnoreFile(file));
}
