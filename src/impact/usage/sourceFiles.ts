import path from 'node:path';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import type { SourceRules } from '../../ecosystems/sourceRules';
import type { Project } from '../../model/inventory';
import type { ScanOptions } from '../../scan/options';
import { findLanguage, mayLoadPackages } from '../../syntax/source/languages';
import { foldersUpFrom, tryStat, withinTest } from '../../workspace/paths';
import { excludeMatcher } from '../../workspace/walk/globs';
import { walk } from '../../workspace/walk/walk';

/** Besides those that no search enters. */
const INSTALLED =
  /(?:^|\/)(?:site-packages|bower_components|jspm_packages|__pycache__|__pypackages__|\.yarn|\.pnp\.[\w.]+|\.tox|\.nox|\.ipynb_checkpoints|\.hg|\.svn)$/;

/** A folder with one of these is an environment or a tool's cache. */
const INSTALLED_MARKS = ['pyvenv.cfg', 'conda-meta', 'CACHEDIR.TAG'];

/** The files below one folder that may use a package. Paths are absolute. */
export interface SourceTree {
  readonly files: ReadonlySet<string>;
  /** The folders that can't be listed, and the links that were not followed. */
  readonly unread: readonly string[];
}

export function isBelow(folder: string, place: string): boolean {
  return place.startsWith(folder) && (place[folder.length] ?? path.sep) === path.sep;
}

/** The checked folder that has the project, as scripts above the project may run its packages. */
export function findSourceRoot({ folder }: Project, { locations }: ScanOptions): string {
  return (
    foldersUpFrom(folder).findLast((each) => locations.some((location) => location.path === each)) ?? folder
  );
}

/** Leaves out what is excluded, installed, or ignored by git. */
export async function listSourceTree(root: string, { locations, within }: ScanOptions): Promise<SourceTree> {
  const globs = locations.filter((each) => isBelow(root, each.path)).flatMap(({ exclude = [] }) => exclude);
  const isExcluded = globs.length > 0 ? excludeMatcher(root, [...new Set(globs)]) : undefined;
  const isAllowed = withinTest(within);
  const isInRoot = withinTest([root]);
  const files: string[] = [];
  const unread: string[] = [];
  if (!isAllowed(root)) {
    return { files: new Set(), unread: [root] };
  }
  const isInstalled = new WeakMap<object, boolean>();
  const folders = walk(root, {
    isExcluded(relative, siblings) {
      if (!isInstalled.has(siblings)) {
        isInstalled.set(
          siblings,
          relative.includes('/') && siblings.some(({ name }) => INSTALLED_MARKS.includes(name)),
        );
      }
      return (
        isInstalled.get(siblings) === true || INSTALLED.test(relative) || isExcluded?.(relative) === true
      );
    },
    skipsIgnoredFolders: true,
    onUnreadable: (folder) => unread.push(folder),
  });
  for await (const { path: folder, files: entries, git } of folders) {
    for (const entry of entries.filter(({ name }) => mayLoadPackages(name))) {
      const file = folder + path.sep + entry.name;
      if (git.matches(entry.name) && (await git.ignoresFile(entry.name))) {
        continue;
      }
      const target = entry.isSymbolicLink() ? tryStat(file) : entry;
      if (target?.isFile()) {
        (target === entry || isAllowed(file) ? files : unread).push(file);
      } else if (target?.isDirectory() && !isInRoot(file) && !/^(?:node_modules|\.?venv)$/.test(entry.name)) {
        unread.push(file);
      }
    }
  }
  return { files: new Set(files), unread };
}

/** The project's source, and the scripts, settings and templates in its folder and just above it. */
export function selectProjectFiles(
  { files }: SourceTree,
  { folder }: Project,
  { language, ignoredPaths }: SourceRules,
): { sources: string[]; others: string[] } {
  const sources: string[] = [];
  const others: string[] = [];
  for (const file of files) {
    const own = findLanguage(file);
    if (!isBelow(folder, file)) {
      const holder = path.dirname(file).replace(/[\\/](?:\.github[\\/]workflows|\.\w+|scripts|ci)$/, '');
      others.push(...(!own && isBelow(holder, folder) ? [file] : []));
    } else if (!ignoredPaths?.test(file.slice(folder.length + 1).replaceAll(path.sep, '/'))) {
      (own === language ? sources : own ? undefined : others)?.push(file);
    }
  }
  return { sources, others: others.filter((file) => !listsEveryPackage(file)) };
}

function listsEveryPackage(file: string): boolean {
  const kind = kindOfFile(file);
  return kind?.role === 'lockfile' || kind?.ecosystem === null;
}
