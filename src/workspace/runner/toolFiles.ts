import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { MIB } from '../../base/sizes';
import { LOCAL_DISK } from '../disk';
import { foldersUpFrom, tryStat } from '../paths';
import { readText } from '../readFile';
import { globMatcher } from '../walk/globs';
import { walk } from '../walk/walk';

const MAX_REFERRING_BYTES = 4 * MIB;

/** The files that a tool reads. It is plain data, as it is stored with a result. */
export interface ToolFiles {
  /** Globs, at any depth below the folder, such as `package.json` or `patches/**`. */
  readonly below: readonly string[];
  /** Paths that the tool also looks for in the folder and each one above, such as `.cargo/config.toml`. */
  readonly above?: readonly string[];
  /** Names that mark the top of a build. The nearest folder that has one is searched too. */
  readonly top?: readonly string[];
  /** The user's settings, as paths in the home folder. The tool reads them where they are. */
  readonly home?: readonly string[];
  /** Globs of files that only have to exist, so that their copies are empty. */
  readonly empty?: readonly string[];
  /** In the files that match these globs, the pattern's first group is the path of another file or project. */
  readonly references?: {
    readonly in: readonly string[];
    readonly pattern: string;
    /** One that a path may leave out. */
    readonly extension?: string;
  };
}

/** Where one tool's files are looked for. They are listed again to find one that was added. */
export interface ToolInputs {
  readonly folder: string;
  readonly files: ToolFiles;
  /** Files to list whatever their names. Their references are followed too. */
  readonly named?: readonly string[];
}

/** What a scratch copy is made from. Paths are absolute. */
export interface CopiedFiles {
  readonly folder: string;
  readonly files: readonly string[];
  readonly emptyFiles?: readonly string[];
}

export interface ListedToolFiles extends CopiedFiles {
  /** Those that are not copied, as the tool finds them by an absolute path. */
  readonly readInPlace: readonly string[];
}

/** Folders that git ignores are left out, as they hold what a build wrote. */
export async function listToolFiles({
  folder,
  files: wanted,
  named = [],
}: ToolInputs): Promise<ListedToolFiles> {
  const { below, above = [], top = [], home = [], empty = [], references } = wanted;
  const [isWanted, isEmpty, refers] = [
    matchAtAnyDepth(below),
    matchAtAnyDepth(empty),
    matchAtAnyDepth(references?.in ?? []),
  ];
  const settings = foldersUpFrom(folder).flatMap((each) => above.map((name) => path.join(each, name)));
  const files = new Set([...named, ...settings].filter((file) => tryStat(file)?.isFile()));
  const emptyFiles = new Set<string>();
  const readInPlace = new Set(home.map((name) => path.join(os.homedir(), name)));
  const walked = new Set<string>();

  const addFolder = async (root: string): Promise<void> => {
    const options = { isExcluded: () => false, skipsIgnoredFolders: true, onUnreadable: () => undefined };
    for await (const { path: place, prefix, files: entries } of walk(root, options)) {
      walked.add(place);
      for (const { name } of entries) {
        const list = isWanted(prefix + name) ? files : isEmpty(prefix + name) ? emptyFiles : undefined;
        list?.add(path.join(place, name));
      }
    }
  };

  const isTop = globMatcher(top);
  const start =
    top.length > 0 ? foldersUpFrom(folder).find((each) => LOCAL_DISK.list(each).some(isTop)) : undefined;
  await addFolder(start ?? folder);
  if (!walked.has(folder)) {
    await addFolder(folder);
  }
  const seen = new Set<string>();
  // A set's loop goes on over what is added to it.
  for (const file of references ? files : []) {
    if (!refers(path.basename(file)) && !named.includes(file)) {
      continue;
    }
    const text = await readText(file, MAX_REFERRING_BYTES).catch(() => '');
    for (const [, reference = ''] of text.matchAll(new RegExp(references?.pattern ?? '', 'g'))) {
      if (path.isAbsolute(reference) && !/^[\\/]{2}/.test(reference)) {
        readInPlace.add(reference);
      }
      for (const target of findTargets(
        reference,
        [path.dirname(file), folder],
        seen,
        references?.extension,
      )) {
        const stats = tryStat(target);
        if (stats?.isFile()) {
          files.add(target);
        } else if (stats && !walked.has(target) && LOCAL_DISK.list(target).some(isWanted)) {
          await addFolder(target);
        }
      }
    }
  }
  return {
    folder,
    readInPlace: [...readInPlace].filter((file) => tryStat(file)?.isFile()).sort(),
    files: [...files].sort(),
    emptyFiles: [...emptyFiles].filter((file) => !files.has(file)),
  };
}

/** A tool's result holds as long as these stay the same. A file that can't be read has no hash. */
export async function hashToolFiles({
  files,
  readInPlace,
}: Pick<ListedToolFiles, 'files' | 'readInPlace'>): Promise<Map<string, string | undefined>> {
  const hashes = new Map<string, string | undefined>();
  for (const file of [...files, ...readInPlace]) {
    const bytes = await readFile(file).catch(() => undefined);
    hashes.set(file, bytes && createHash('sha256').update(bytes).digest('hex'));
  }
  return hashes;
}

export function matchAtAnyDepth(globs: readonly string[]): (relative: string) => boolean {
  return globMatcher(globs.map((glob) => `**/${glob}`));
}

/** A variable before a slash stands for a folder. */
function findTargets(
  reference: string,
  folders: readonly string[],
  seen: Set<string>,
  extension = '',
): string[] {
  const relative = reference.replaceAll('\\', '/').replace(/^\$(\{[\w.]+\}|\([\w.]+\)|\w+)\/?/, '');
  if (path.isAbsolute(relative)) {
    return [];
  }
  return folders
    .map((folder) => path.resolve(folder, relative))
    .filter((target) => !seen.has(target) && seen.add(target))
    .flatMap((target) => {
      const parent = path.dirname(target);
      return path.basename(target) === '*'
        ? LOCAL_DISK.list(parent).map((name) => path.join(parent, name))
        : [target, target + extension];
    });
}
