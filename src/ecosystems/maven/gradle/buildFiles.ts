import path from 'node:path';
import type { ReadContext } from '../../readContext';
import { foldersUpward } from '../../relatedFiles';

/** Where a project keeps its Kotlin code: the source folder and its package folders. */
const MAX_SOURCE_FOLDERS = 100;

export const MAIN_SCRIPT = /^build\.gradle(\.kts)?$/i;

/** The other files of a Gradle build that a script takes values from. Each list has the outermost first. */
export interface BuildFiles {
  readonly root: string;
  /** That of the outermost build, which may include this one. */
  readonly outerRoot: string;
  readonly settings: string | undefined;
  readonly properties: readonly string[];
  readonly scripts: readonly string[];
  /** By the name that scripts use for them, such as `libs`. */
  readonly catalogs: ReadonlyMap<string, string>;
  readonly hasLockfile: boolean;
}

export function findBuildFiles(context: ReadContext): BuildFiles {
  const filesIn = (folder: string, pattern: RegExp): string[] =>
    context
      .list(folder)
      .filter((name) => pattern.test(name))
      .map((name) => path.join(folder, name));
  const upward = foldersUpward(context);
  const settings = upward.flatMap((folder) => filesIn(folder, /^settings\.gradle(\.kts)?$/i));
  const roots = settings.map((file) => path.dirname(file));
  const rootAt = upward.findIndex((folder) => folder === roots[0]);
  const folders = (rootAt < 0 ? upward : upward.slice(0, rootAt + 1)).toReversed();
  const own = path.dirname(context.file);
  // An included build, such as `build-logic`, usually borrows the catalog of the build around it.
  const catalogs = upward
    .toReversed()
    .flatMap((folder) => filesIn(path.join(folder, 'gradle'), /\.versions\.toml$/i));
  return {
    root: folders[0] ?? own,
    outerRoot: roots.at(-1) ?? own,
    settings: settings[0],
    properties: folders.flatMap((folder) => filesIn(folder, /^gradle\.properties$/i)),
    scripts: [
      ...folders.flatMap((folder) => kotlinSources(context, path.join(folder, 'buildSrc'))),
      ...folders.flatMap((folder) => filesIn(folder, MAIN_SCRIPT)),
    ].filter((file) => file !== context.file),
    catalogs: new Map(catalogs.map((file) => [path.basename(file).replace(/\..*/, ''), file])),
    hasLockfile: filesIn(own, /^gradle\.lockfile$/i).length > 0,
  };
}

export function kotlinSources(context: ReadContext, project: string): string[] {
  const folders = [path.join(project, 'src', 'main')];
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
