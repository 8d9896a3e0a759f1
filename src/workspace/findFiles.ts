import type { Dirent } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { filterAsync, partition, sortBy } from 'es-toolkit';
import { SKIPPED_FOLDERS } from '../base/paths';
import type { Problem } from '../model/problems';
import { withinTest } from './paths';
import { describeReadError, isBrokenLink } from './readFile';
import { excludeMatcher } from './walk/globs';
import { type ListedFolder, walk } from './walk/walk';
import { findUnsearched, isInstalledInVendor, isInVendor } from './unsearched';

export interface FoundFile {
  /** Absolute. */
  readonly file: string;
  /** The user named this file, so it is an error if it turns out to be something else. */
  readonly named: boolean;
  /** A .gitignore matches it, and git does not track it. Never true of a named file. */
  readonly isGitIgnored?: boolean;
  /** Git ignores its whole folder too. A lockfile that is ignored only by its own name is still read. */
  readonly isInIgnoredFolder?: boolean;
}

export interface FoundFiles {
  /** A broken link or an unreadable file is listed too, so that reading it reports the cause. */
  readonly files: FoundFile[];
  /** The paths that don't exist, and the folders that can't be listed. */
  readonly problems: Problem[];
  /** A note for each folder that may hold a project and was not searched, such as a link to one. */
  readonly unsearched?: Problem[];
}

export type FileFilter = (file: string, isInIgnoredFolder: boolean) => boolean;

export interface FindOptions {
  /** Globs of files and folders to leave out. A path that is named is never left out. */
  readonly exclude?: readonly string[];
  /** Nothing outside these files and folders is read, so a link that leads out of them is a problem. */
  readonly within?: readonly string[];
  /** More files to list, unless git ignores them. They are found in `vendor` folders too, and show no project. */
  readonly isIncidental?: (file: string) => boolean;
}

/** Every file that is named, and the wanted files below every folder, each once. */
export async function findFiles(
  paths: readonly string[],
  isWanted: FileFilter,
  { within, ...options }: FindOptions = {},
): Promise<FoundFiles> {
  const files = new Map<string, FoundFile>();
  const problems: Problem[] = [];
  const unsearched: Problem[] = [];
  for (const given of paths.map((each) => path.resolve(each))) {
    const stats = await stat(given).catch(async (error: unknown) => {
      const problem: Problem = (await isBrokenLink(given))
        ? { code: 'broken-link', severity: 'error', file: given, isUnread: true }
        : { code: 'file-unreadable', severity: 'error', file: given, cause: describeReadError(error) };
      problems.push(problem);
    });
    if (stats?.isDirectory()) {
      for (const found of await findBelow(given, isWanted, options, { problems, unsearched })) {
        if (files.get(found.file)?.isInIgnoredFolder !== false) {
          files.set(found.file, found);
        }
      }
    } else if (stats) {
      files.set(given, { file: given, named: true, isInIgnoredFolder: false });
    }
  }
  const isWithin = withinTest(within);
  const [inside, outside] = partition([...files.values()], ({ file }) => isWithin(file));
  return { files: inside, problems: [...problems, ...outside.map(leadsOutside)], unsearched };
}

/** Without the folders that are searched under another name, or as a path of their own. */
export function unsearchedFolders({ unsearched = [] }: FoundFiles, searched: readonly string[]): Problem[] {
  const isWithinSearch = withinTest(unsearched.length > 0 ? searched : []);
  const given = new Set(searched.map((each) => path.resolve(each)));
  return unsearched.filter(({ code, file = '' }) =>
    code === 'linked-folder' ? !isWithinSearch(file) : code === 'submodule-missing' || !given.has(file),
  );
}

function leadsOutside({ file }: FoundFile): Problem {
  const cause = 'It is a link to a file outside the given paths, so it was not read.';
  return { code: 'file-unreadable', severity: 'error', file, cause, isUnread: true };
}

async function findBelow(
  root: string,
  isWanted: FileFilter,
  { exclude = [], isIncidental }: FindOptions,
  { problems, unsearched }: Required<Omit<FoundFiles, 'files'>>,
): Promise<FoundFile[]> {
  const found: FoundFile[] = [];
  const isExcluded = excludeMatcher(root, exclude);
  const search = { isExcluded, isWanted: (file: string) => isWanted(file, false) };
  const folders = walk(root, {
    isExcluded: (relative, siblings) => isExcluded(relative) || isInstalledInVendor(relative, siblings),
    entersVendor: isIncidental !== undefined,
    onUnreadable(file, error) {
      problems.push({
        code: 'file-unreadable',
        severity: 'error',
        file,
        cause: describeReadError(error),
        isUnread: true,
      });
    },
  });
  for await (const folder of folders) {
    const prefix = path.join(folder.path, path.sep);
    for (const entry of isIncidental && !folder.git.isInIgnoredFolder ? folder.files : []) {
      const file = prefix + entry.name;
      if (entry.isFile() && isIncidental?.(file) && !(await folder.git.ignoresFile(entry.name))) {
        found.push({ file, named: false, isGitIgnored: false, isInIgnoredFolder: false });
      }
    }
    if (isInVendor(folder.prefix)) {
      continue;
    }
    for (const file of await linkedFoldersIn(folder)) {
      unsearched.push({ code: 'linked-folder', severity: 'note', file, isUnread: true });
    }
    unsearched.push(...(await findUnsearched(folder, search)));
    // Most files are never wanted, and their names are cheaper to test than git's patterns.
    const candidates = folder.files.filter(
      ({ name }) => isWanted(prefix + name, false) || isWanted(prefix + name, true),
    );
    for (const entry of candidates) {
      const file = prefix + entry.name;
      const isGitIgnored = await folder.git.ignoresFile(entry.name);
      const isInIgnoredFolder = isGitIgnored && folder.git.isInIgnoredFolder;
      const kind = isWanted(file, isInIgnoredFolder) && (await entryKind(entry, file));
      if (kind === 'file') {
        found.push({ file, named: false, isGitIgnored, isInIgnoredFolder });
      } else if (kind === 'special') {
        problems.push({ code: 'not-a-regular-file', severity: 'error', file, isUnread: true });
      }
    }
  }
  // With the lowest character as the separator, a folder's files stay together.
  return sortBy(found, [({ file }) => file.replaceAll(path.sep, '\0')]);
}

async function linkedFoldersIn({ path: folder, files, git }: ListedFolder): Promise<string[]> {
  const links = files.filter(
    (entry) =>
      entry.isSymbolicLink() && !SKIPPED_FOLDERS.includes(entry.name) && !git.matches(`${entry.name}/`),
  );
  const folders = await filterAsync(
    links,
    async (link) => (await entryKind(link, path.join(folder, link.name))) === 'folder',
  );
  return folders.map(({ name }) => path.join(folder, name));
}

/** Reading a special file, such as a pipe, might never end. */
async function entryKind(entry: Dirent, file: string): Promise<'file' | 'folder' | 'special'> {
  const target = entry.isSymbolicLink() ? await stat(file).catch(() => undefined) : entry;
  return !target || target.isFile() ? 'file' : target.isDirectory() ? 'folder' : 'special';
}
