import path from 'node:path';
import { takeWhile } from 'es-toolkit';
import picomatch from 'picomatch';
import { splitPath } from '../../base/paths';

/** Tests a relative path with slashes. As in VS Code's globs, `!` and parentheses are plain characters. */
export function globMatcher(globs: readonly string[]): (relative: string) => boolean {
  const patterns = globs.map((glob) => splitPath(glob.trim()).join('/').replace(/[()]/g, '\\$&'));
  const isMatch = picomatch(patterns.filter(Boolean), { dot: true, nonegate: true });
  // With a second argument, picomatch would return an object.
  return (relative) => isMatch(relative);
}

/**
 * The test for `--exclude` and `cveLens.exclude` below one folder. A glob starts at that folder or at the
 * working directory, and a plain name matches at any depth. An absolute one may start above the folder.
 */
export function excludeMatcher(root: string, globs: readonly string[]): (relative: string) => boolean {
  const prefix = path.join(root, path.sep);
  const matchers = [
    ...globs.filter((glob) => path.isAbsolute(glob)).map((glob) => absoluteMatcher(root, glob)),
    globMatcher(
      globs.flatMap((glob) => {
        const absolute = path.resolve(glob);
        const isName = /^[^\\/]+[\\/]?$/.test(glob.trim());
        return [
          isName ? `**/${glob.trim()}` : glob,
          absolute.startsWith(prefix) ? absolute.slice(prefix.length) : '',
        ];
      }),
    ),
  ];
  return (relative) => matchers.some((matches) => matches(relative));
}

/** The folders that both start with are left out, as their names may hold a glob's signs. */
function absoluteMatcher(root: string, glob: string): (relative: string) => boolean {
  const [folders, segments] = [splitPath(root), splitPath(glob)];
  const shared = takeWhile(folders, (name, at) => name === segments[at]).length;
  const matches = globMatcher([segments.slice(shared).join('/')]);
  const between = folders
    .slice(shared)
    .map((name) => `${name}/`)
    .join('');
  return (relative) => matches(between + relative);
}
