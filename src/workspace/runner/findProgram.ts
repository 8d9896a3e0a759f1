import { existsSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import which from 'which';
import { isInside, foldersUpFrom, resolveLinks } from '../paths';

export interface ProgramSearch {
  /** PATH without the entries that a repository can fill. A tool gets this one, as it starts programs too. */
  readonly searchPath: string;
  /** The absolute path of an installed program. */
  find(name: string): Promise<string | undefined>;
}

/** Looks for programs on PATH, but never in the working folder, these folders or their repositories. */
export function programSearch(searchPath: string, folders: readonly string[]): ProgramSearch {
  const untrusted = folders.flatMap(foldersOfRepository).map(resolveLinks);
  const isTrusted = (place: string): boolean =>
    [resolveLinks(place), ...foldersUpFrom(place).slice(1).map(resolveLinks)].every(
      (each) => !untrusted.some((folder) => isInside(each, folder)),
    );
  const entries = searchPath
    .split(path.delimiter)
    .map((entry) => entry.replace(/^"(.*)"$/, '$1'))
    .filter((entry) => path.isAbsolute(entry) && isTrusted(entry));
  return {
    searchPath: entries.join(path.delimiter),
    async find(name) {
      for (const entry of entries) {
        // Given a bare name, `which` looks in the working folder first on Windows.
        const found = await which(path.join(entry, name), { nothrow: true });
        if (found && isTrusted(found)) {
          return found;
        }
      }
      return undefined;
    },
  };
}

/** A repository that holds the home folder is the user's own, and their tools are installed in it. */
function foldersOfRepository(folder: string): string[] {
  const above = foldersUpFrom(folder);
  return [
    folder,
    ...above.filter((each) => existsSync(path.join(each, '.git')) && !isInside(os.homedir(), each)),
    // npx puts each of these on PATH.
    ...above.map((each) => path.join(each, 'node_modules', '.bin')),
  ];
}
