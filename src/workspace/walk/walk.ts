import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { chunk } from 'es-toolkit';
import { errorCode } from '../../base/errors';
import { SKIPPED_FOLDERS } from '../../base/paths';
import { GitRules } from './gitRules';

const FOLDERS_AT_ONCE = 16;

export interface WalkOptions {
  /** Leaves out a file, or a folder with all that is in it. `relative` is from the root, with slashes. */
  readonly isExcluded: (relative: string, siblings: readonly Dirent[]) => boolean;
  /** Does not enter the folders that git ignores, unless it tracks a file in them. */
  readonly skipsIgnoredFolders?: boolean;
  /** Enters the folders named `vendor` too, unless git ignores them. */
  readonly entersVendor?: boolean;
  readonly onUnreadable: (folder: string, error: unknown) => void;
}

interface Folder {
  /** Absolute. */
  readonly path: string;
  /** From the root, with a trailing slash. Empty for the root. */
  readonly prefix: string;
  readonly git: GitRules;
}

export interface ListedFolder extends Folder {
  /** Of all its entries, also those that are left out. */
  readonly names: readonly string[];
  /** All entries that are not folders. */
  readonly files: readonly Dirent[];
}

/**
 * Lists a folder and those below it, level by level. Links to folders are not followed: they can form a
 * cycle, or lead out of the project.
 */
export async function* walk(root: string, options: WalkOptions): AsyncGenerator<ListedFolder> {
  let level: Folder[] = [{ path: root, prefix: '', git: await GitRules.above(root) }];
  while (level.length > 0) {
    const below: Folder[][] = [];
    for (const folders of chunk(level, FOLDERS_AT_ONCE)) {
      for (const { subfolders, ...listed } of await Promise.all(folders.map((each) => list(each, options)))) {
        below.push(subfolders);
        yield listed;
      }
    }
    level = below.flat();
  }
}

async function list(
  folder: Folder,
  { isExcluded, skipsIgnoredFolders, entersVendor, onUnreadable }: WalkOptions,
): Promise<ListedFolder & { subfolders: Folder[] }> {
  const entries = await readdir(folder.path, { withFileTypes: true }).catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT') {
      onUnreadable(folder.path, error);
    }
    return [];
  });
  const git = await folder.git.withRulesOf(folder.path, (name) => entries.some((each) => each.name === name));
  const included = entries.filter(({ name }) => !isExcluded(folder.prefix + name, entries));
  const isEntered = (name: string): boolean =>
    !SKIPPED_FOLDERS.includes(name) ||
    (entersVendor === true && name === 'vendor' && !git.enter(name).isInIgnoredFolder);
  const below = included
    .filter((entry) => entry.isDirectory() && isEntered(entry.name))
    .map(({ name }) => ({
      path: path.join(folder.path, name),
      prefix: `${folder.prefix}${name}/`,
      git: git.enter(name),
    }));
  const isSkipped = skipsIgnoredFolders ? await Promise.all(below.map((each) => each.git.ignoresAll())) : [];
  return {
    ...folder,
    git,
    subfolders: below.filter((_, at) => !isSkipped[at]),
    names: entries.map(({ name }) => name),
    files: included.filter((entry) => !entry.isDirectory()),
  };
}
