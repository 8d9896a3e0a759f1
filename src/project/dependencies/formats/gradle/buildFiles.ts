import path from 'node:path';
import type { ReadContext } from '../../context';
import { foldersUpward } from '../relatedFiles';

/** Where `buildSrc` keeps its Kotlin constants: the source folder and its package folders. */
const MAX_SOURCE_FOLDERS = 100;

export const MAIN_SCRIPT = /^build\.gradle(\.kts)?$/i;

/** The other files of a Gradle build that a script takes values from. Each list has the outermost first. */
export interface BuildFiles {
  readonly root: string;
  readonly properties: readonly string[];
  readonly scripts: readonly string[];
  /** By the name that scripts use for them, such as `libs`. */
  readonly catalogs: ReadonlyMap<string, string>;
  readonly hasLockfile: boolean;
}

export function buildFilesOf(context: ReadContext): BuildFiles {
  const filesIn = (folder: string, pattern: RegExp): string[] =>
    context
      .list(folder)
      .filter((name) => pattern.test(name))
      .map((name) => path.join(folder, name));
  const upward = foldersUpward(context);
  const rootAt = upward.findIndex((folder) => filesIn(folder, /^settings\.gradle(\.kts)?$/i).length > 0);
  const folders = (rootAt < 0 ? upward : upward.slice(0, rootAt + 1)).toReversed();
  const own = path.dirname(context.file);
  // An included build, such as `build-logic`, usually borrows the catalog of the build around it.
  const catalogs = upward
    .toReversed()
    .flatMap((folder) => filesIn(path.join(folder, 'gradle'), /\.versions\.toml$/i));
  return {
    root: folders[0] ?? own,
    properties: folders.flatMap((folder) => filesIn(folder, /^gradle\.properties$/i)),
    scripts: [
      ...folders.flatMap((folder) => kotlinSources(context, path.join(folder, 'buildSrc', 'src', 'main'))),
      ...folders.flatMap((folder) => filesIn(folder, MAIN_SCRIPT)),
    ].filter((file) => file !== context.file),
    catalogs: new Map(catalogs.map((file) => [path.basename(file).replace(/\..*/, ''), file])),
    hasLockfile: filesIn(own, /^gradle\.lockfile$/i).length > 0,
  };
}

function kotlinSources(context: ReadContext, top: string): string[] {
  const folders = [top];
  const sources: string[] = [];
  for (const folder of folders) {
    for (const name of context.list(folder)) {
      if (name.endsWith('.kt')) {
        sources.push(path.join(folder, name));
      } else if (!name.includes('.') && folders.length < MAX_SOURCE_FOLDERS) {
        folders.push(path.join(folder, name));
      }
    }
  }
  return sources;
}
