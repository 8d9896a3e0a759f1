import path from 'node:path';
import { foldersUpFrom, tryStat } from '../paths';
import { globMatcher } from '../walk/globs';
import { walk } from '../walk/walk';

/** The files that a tool reads. */
export interface ToolFiles {
  /** Globs, at any depth below the folder, such as `package.json` or `patches/**`. */
  readonly below: readonly string[];
  /** Paths that the tool also looks for in each folder above, such as `.cargo/config.toml`. */
  readonly above?: readonly string[];
}

/** Sorted, and absolute. Folders that git ignores are left out, as they hold what a build wrote. */
export async function listToolFiles(folder: string, { below, above = [] }: ToolFiles): Promise<string[]> {
  const isWanted = globMatcher(below.map((glob) => `**/${glob}`));
  const files = new Set(
    foldersUpFrom(folder)
      .flatMap((each) => above.map((name) => path.join(each, name)))
      .filter((file) => tryStat(file)?.isFile()),
  );
  const folders = walk(folder, {
    isExcluded: () => false,
    skipsIgnoredFolders: true,
    onUnreadable: () => undefined,
  });
  for await (const listed of folders) {
    for (const { name } of listed.files.filter(
      ({ name }) => name !== '.git' && isWanted(listed.prefix + name),
    )) {
      files.add(path.join(listed.path, name));
    }
  }
  return [...files].sort();
}
