import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import picomatch from 'picomatch';
import { codeOf } from '../../core/errors';
import { segmentsOf } from '../../core/paths';
import { MIB } from '../../core/sizes';
import { readText } from '../files';

const MAX_IGNORE_FILE_BYTES = 10 * MIB;

export interface ScanRoot {
  /** Absolute. */
  readonly folder: string;
  /** As in `files.exclude`. With `when`, a file is left out only beside a sibling of that name. */
  readonly excludes: readonly { readonly glob: string; readonly when?: string }[];
  readonly usesGitignore: boolean;
}

/** The rules of one .gitignore, and its folder's path from the root, with a trailing slash. */
interface Gitignore {
  readonly prefix: string;
  readonly rules: Ignore;
}

/** The nearest .gitignore that has a word on a path decides. */
function isIgnored(gitignores: readonly Gitignore[], relative: string): boolean {
  for (const { prefix, rules } of gitignores.toReversed()) {
    const { ignored, unignored } = rules.test(relative.slice(prefix.length));
    if (ignored || unignored) {
      return ignored;
    }
  }
  return false;
}

function excluder({ excludes }: ScanRoot): (relative: string, siblings: readonly Dirent[]) => boolean {
  const rules = excludes.flatMap(({ glob, when }) => {
    const pattern = segmentsOf(glob.trim()).join('/');
    // The editor's globs know no negation and no parentheses.
    const literal = pattern.replace(/[()]/g, '\\$&');
    return pattern ? [{ isMatch: picomatch(literal, { dot: true, nonegate: true }), when }] : [];
  });
  return (relative, siblings) =>
    rules.some(({ isMatch, when }) => {
      const sibling = when?.replace('$(basename)', () => path.parse(relative).name);
      return isMatch(relative) && (sibling === undefined || siblings.some(({ name }) => name === sibling));
    });
}

/** A test for the paths that are among these, below one of them, or on the way to one. */
function leadsTo(places: readonly string[]): (place: string) => boolean {
  return (place) =>
    places.some(
      (each) => (place + path.sep).startsWith(each + path.sep) || each.startsWith(place + path.sep),
    );
}

/**
 * The files of a root that are neither excluded nor ignored. Links are not followed: they can form a
 * circle, or lead out of the workspace.
 * @param only Absolute paths of files and folders to which the walk is confined.
 */
export async function* walk(
  root: ScanRoot,
  only: readonly string[] | undefined,
  onUnreadable: (folder: string) => void,
): AsyncGenerator<string> {
  const isExcluded = excluder(root);
  const isWanted = only ? leadsTo(only) : () => true;

  async function* visit(prefix: string, outer: readonly Gitignore[]): AsyncGenerator<string> {
    const folder = path.resolve(root.folder, `./${prefix}`);
    const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') {
        onUnreadable(folder);
      }
      return [];
    });
    const gitignores = [...outer];
    if (root.usesGitignore && entries.some((entry) => entry.name === '.gitignore' && entry.isFile())) {
      const text = await readText(path.join(folder, '.gitignore'), MAX_IGNORE_FILE_BYTES).catch(() => '');
      const ignorecase = process.platform !== 'linux';
      gitignores.push({ prefix, rules: ignore({ ignorecase, allowRelativePaths: true }).add(text) });
    }
    for (const entry of entries) {
      const [place, relative] = [path.join(folder, entry.name), prefix + entry.name];
      if (entry.name === '.git' || !isWanted(place) || isExcluded(relative, entries)) {
        continue;
      }
      if (entry.isDirectory() && !isIgnored(gitignores, `${relative}/`)) {
        yield* visit(
          `${relative}/`,
          gitignores.map((each) => entered(each, `${relative}/`)),
        );
      } else if (entry.isFile() && !isIgnored(gitignores, relative)) {
        yield place;
      }
    }
  }
  yield* visit('', []);
}

/** A folder that an inner .gitignore takes back must not hide its files by way of an outer one. */
function entered({ prefix, rules }: Gitignore, folder: string): Gitignore {
  const inner = folder.slice(prefix.length);
  if (!rules.ignores(inner)) {
    return { prefix, rules };
  }
  const takenBack = `!/${inner.replace(/[\\*?[\]]/g, '\\$&')}`;
  return { prefix, rules: ignore({ allowRelativePaths: true }).add(rules).add(takenBack) };
}
