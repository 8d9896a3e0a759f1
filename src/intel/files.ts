import type { Dirent } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { partition, sortBy } from 'es-toolkit';
import type { Problem } from '../core/problems';
import { withinTest } from './paths';
import { causeOf, isBrokenLink } from './readFile';
import { excludeMatcher } from './walk/globs';
import { walk } from './walk/walk';

export { modifiedAt, readText } from './readFile';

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
}

export type FileFilter = (file: string, isInIgnoredFolder: boolean) => boolean;

export interface FindOptions {
  /** Globs of files and folders to leave out. A path that is named is never left out. */
  readonly exclude?: readonly string[];
  /** Nothing outside these files and folders is read, so a link that leads out of them is a problem. */
  readonly within?: readonly string[];
}

/** Every file that is named, and the wanted files below every folder, each once. */
export async function findFiles(
  paths: readonly string[],
  isWanted: FileFilter,
  { exclude = [], within }: FindOptions = {},
): Promise<FoundFiles> {
  const files = new Map<string, FoundFile>();
  const problems: Problem[] = [];
  for (const given of paths.map((each) => path.resolve(each))) {
    const stats = await stat(given).catch(async (error: unknown) => {
      const problem: Problem = (await isBrokenLink(given))
        ? { code: 'broken-link', severity: 'error', file: given, isUnread: true }
        : { code: 'file-unreadable', severity: 'error', file: given, cause: causeOf(error) };
      problems.push(problem);
    });
    if (stats?.isDirectory()) {
      for (const found of await findBelow(given, isWanted, exclude, problems)) {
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
  return { files: inside, problems: [...problems, ...outside.map(leadsOutside)] };
}

function leadsOutside({ file }: FoundFile): Problem {
  const cause = 'It is a link to a file outside the given paths, so it was not read.';
  return { code: 'file-unreadable', severity: 'error', file, cause, isUnread: true };
}

async function findBelow(
  root: string,
  isWanted: FileFilter,
  exclude: readonly string[],
  problems: Problem[],
): Promise<FoundFile[]> {
  const found: FoundFile[] = [];
  const folders = walk(root, {
    isExcluded: excludeMatcher(root, exclude),
    onUnreadable(file, error) {
      problems.push({
        code: 'file-unreadable',
        severity: 'error',
        file,
        cause: causeOf(error),
        isUnread: true,
      });
    },
  });
  for await (const folder of folders) {
    const prefix = path.join(folder.path, path.sep);
    // Most files are never wanted, and their names are cheaper to test than git's patterns.
    const candidates = folder.files.filter(
      ({ name }) => isWanted(prefix + name, false) || isWanted(prefix + name, true),
    );
    for (const entry of candidates) {
      const file = prefix + entry.name;
      const isGitIgnored = await folder.git.ignoresFile(entry.name);
      const isInIgnoredFolder = isGitIgnored && folder.git.isInIgnoredFolder;
      const kind = isWanted(file, isInIgnoredFolder) && (await kindOf(entry, file));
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

/** Reading a special file, such as a pipe, might never end. */
async function kindOf(entry: Dirent, file: string): Promise<'file' | 'folder' | 'special'> {
  const target = entry.isSymbolicLink() ? await stat(file).catch(() => undefined) : entry;
  return !target || target.isFile() ? 'file' : target.isDirectory() ? 'folder' : 'special';
}
