import type { Dirent } from 'node:fs';
import path from 'node:path';
import { memoizeLast } from '../../base/memoizeLast';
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
  /^(?:site-packages|bower_components|jspm_packages|__pycache__|__pypackages__|\.yarn|\.pnp\.[\w.]+|\.tox|\.nox|\.ipynb_checkpoints|\.hg|\.svn)$/;

/** A folder with one of these is an environment or a tool's cache. */
const INSTALLED_MARKS = ['pyvenv.cfg', 'conda-meta', 'CACHEDIR.TAG'];

const LINKED_INSTALL = /^(?:node_modules|\.?venv)$/;

/** Its files count as those of the folder above it. */
const SCRIPT_FOLDER = /[\\/](?:\.github[\\/]workflows|\.\w+|scripts|ci)$/;

/** The files below one folder that may use a package. Paths are absolute. */
export interface SourceTree {
  /** The names of each folder's files. */
  readonly folders: ReadonlyMap<string, readonly string[]>;
  /** The folders that can't be listed, and the links that were not followed. */
  readonly unread: readonly string[];
}

/** Absolute paths. */
export interface ProjectSources {
  readonly sources: readonly string[];
  /** Scripts, settings and templates, which are only searched for names. */
  readonly others: readonly string[];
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
  const folders = new Map<string, string[]>();
  const unread: string[] = [];
  if (!isAllowed(root)) {
    return { folders, unread: [root] };
  }
  const hasMark = memoizeLast((entries: readonly Dirent[]) =>
    entries.some(({ name }) => INSTALLED_MARKS.includes(name)),
  );
  const isInstalled = (relative: string, siblings: readonly Dirent[]): boolean =>
    relative === 'vendor' ||
    INSTALLED.test(relative.slice(relative.lastIndexOf('/') + 1)) ||
    (relative.includes('/') && hasMark(siblings)) ||
    (relative.endsWith('/vendor') && siblings.some(({ name }) => kindOfFile(name)));
  const listed = walk(root, {
    isExcluded: (relative, siblings) => isInstalled(relative, siblings) || isExcluded?.(relative) === true,
    skipsIgnoredFolders: true,
    entersVendor: true,
    onUnreadable: (folder) => unread.push(folder),
  });
  for await (const { path: folder, files: entries, git } of listed) {
    const names: string[] = [];
    folders.set(folder, names);
    for (const entry of entries) {
      const { name } = entry;
      if (!mayLoadPackages(name) || (git.matches(name) && (await git.ignoresFile(name)))) {
        continue;
      }
      const file = folder + path.sep + name;
      const target = entry.isSymbolicLink() ? tryStat(file) : entry;
      if (target?.isFile() && (target === entry || isAllowed(file))) {
        names.push(name);
      } else if (
        target?.isFile() ||
        (target?.isDirectory() && !isInRoot(file) && !LINKED_INSTALL.test(name))
      ) {
        unread.push(file);
      }
    }
  }
  return { folders, unread };
}

/** The project's source, and the other files in its folder and just above it. */
export function selectProjectFiles(
  { folders }: SourceTree,
  project: Project,
  { language, ignoredPaths }: SourceRules,
): ProjectSources {
  const sources: string[] = [];
  const others: string[] = [];
  for (const [folder, names] of folders) {
    const isInside = isBelow(project.folder, folder);
    if (!isInside && !isBelow(folder.replace(SCRIPT_FOLDER, ''), project.folder)) {
      continue;
    }
    const prefix = isInside ? `${folder.slice(project.folder.length).replaceAll(path.sep, '/')}/` : '';
    // Away from a manifest, a folder of this name has either copied code, or the project's own about vendors.
    const kept = prefix.includes('/vendor/') ? others : sources;
    for (const name of names.filter((each) => !ignoredPaths?.test(prefix + each))) {
      const file = folder + path.sep + name;
      const own = findLanguage(name);
      if (own === language && isInside) {
        kept.push(file);
      } else if (!own && !listsEveryPackage(file)) {
        others.push(file);
      }
    }
  }
  return { sources, others };
}

function listsEveryPackage(file: string): boolean {
  const kind = kindOfFile(file);
  return kind?.role === 'lockfile' || kind?.ecosystem === null;
}
