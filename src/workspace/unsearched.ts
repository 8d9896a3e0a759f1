import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { filterAsync } from 'es-toolkit';
import { MIB } from '../base/sizes';
import type { Problem } from '../model/problems';
import { readText } from './readFile';
import type { ListedFolder } from './walk/walk';

/** Go, Composer, Bundler and Cargo leave one of these in what they install. */
const INSTALLED_MARKS = ['modules.txt', 'autoload.php', 'bundle', '.cargo-checksum.json'];

/** Where builds and package managers clone other people's repositories. */
const DOWNLOAD_FOLDER = /^([._].*|deps|build|target|dist|out|tmp|v?env|Pods|Carthage|bower_components)$/;

/** Whether a path from the root of a search is in a folder named `vendor`. */
export function isInVendor(relative: string): boolean {
  return /(^|\/)vendor\//.test(relative);
}

/** Whether a package manager put it in a `vendor` folder, so that a lockfile has it. */
export function isInstalledInVendor(relative: string, siblings: readonly { name: string }[]): boolean {
  // Bundler shares the folder with what a Rails application has copied there.
  return (
    isInVendor(relative) &&
    (/(^|\/)vendor\/(bundle|cache)$/.test(relative) ||
      siblings.some(({ name }) => name !== 'bundle' && INSTALLED_MARKS.includes(name)))
  );
}

interface Search {
  readonly isWanted: (file: string) => boolean;
  /** Takes a path from the root of the search. */
  readonly isExcluded: (relative: string) => boolean;
}

/** The folders here that may hold a project of the user's own, and that a search does not read. */
export async function findUnsearched(folder: ListedFolder, search: Search): Promise<Problem[]> {
  const note = { severity: 'note', isUnread: true } as const;
  if (folder.git.isInIgnoredFolder) {
    const isOwn = isOwnRepository(folder) && (await holdsProject(folder.path, search));
    return isOwn ? [{ ...note, code: 'repository-ignored', file: folder.path }] : [];
  }
  const vendor = path.join(folder.path, 'vendor');
  const hasOwnVendor =
    folder.names.includes('vendor') &&
    !folder.git.matches('vendor/') &&
    !search.isExcluded(`${folder.prefix}vendor`) &&
    (await holdsProject(vendor, search));
  // Copies of other people's code are each in a subfolder. With a dependency file of its own, it is a project.
  const severity = hasOwnVendor && (await holdsProject(vendor, search, 0)) ? 'warning' : 'note';
  return [
    ...(hasOwnVendor ? [{ ...note, severity, code: 'vendor-folder', file: vendor } as const] : []),
    ...(await findEmptySubmodules(folder, search)).map((file): Problem => ({
      ...note,
      code: 'submodule-missing',
      file,
    })),
  ];
}

function isOwnRepository({ names, prefix }: ListedFolder): boolean {
  return names.includes('.git') && !prefix.split('/').some((name) => DOWNLOAD_FOLDER.test(name));
}

/** It looks one level down too, as a folder often holds several projects. */
async function holdsProject(folder: string, search: Search, depth = 1): Promise<boolean> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  if (entries.some(({ name }) => INSTALLED_MARKS.includes(name))) {
    return false;
  }
  for (const entry of entries) {
    const place = path.join(folder, entry.name);
    if (
      entry.isDirectory()
        ? depth > 0 && (await holdsProject(place, search, depth - 1))
        : search.isWanted(place)
    ) {
      return true;
    }
  }
  return false;
}

async function findEmptySubmodules(folder: ListedFolder, { isExcluded }: Search): Promise<string[]> {
  const text = folder.files.some((entry) => entry.name === '.gitmodules' && entry.isFile())
    ? await readText(path.join(folder.path, '.gitmodules'), MIB).catch(() => '')
    : '';
  const submodules = [...text.matchAll(/^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]+)/gm)]
    .map(([, written = '']) => written.trim().split('/'))
    .filter((names) => !names.includes('..'))
    .filter((names) => !names.some((_, at) => isExcluded(folder.prefix + names.slice(0, at + 1).join('/'))))
    .map((names) => path.join(folder.path, ...names));
  // Git leaves an empty folder for one that is not checked out. One that was removed has none.
  return filterAsync(
    submodules,
    async (place) => (await readdir(place).catch(() => undefined))?.length === 0,
  );
}
