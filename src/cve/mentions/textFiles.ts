import path from 'node:path';
import { excludeMatcher, globMatcher } from '../../workspace/walk/globs';
import { walk, type WalkOptions } from '../../workspace/walk/walk';

export interface ScanRoot {
  /** Absolute. */
  readonly folder: string;
  /** As in `files.exclude`. With `when`, a file is left out only beside a sibling of that name. */
  readonly excludes: readonly { readonly glob: string; readonly when?: string }[];
  /** As in `cveLens.exclude`. */
  readonly exclude?: readonly string[];
  readonly usesGitignore: boolean;
}

/**
 * The files of a root that the editor's own search would read. Links are left out.
 * @param only Absolute paths of the files and folders to which the walk is limited.
 */
export async function* filesToScan(
  root: ScanRoot,
  only: readonly string[] | undefined,
  onUnreadable: WalkOptions['onUnreadable'],
): AsyncGenerator<string> {
  const { folder, usesGitignore } = root;
  const tests = [editorExcludes(root), excludeMatcher(folder, root.exclude ?? []), outside(folder, only)];
  const folders = walk(folder, {
    isExcluded: (relative, siblings) => tests.some((test) => test(relative, siblings)),
    skipsIgnoredFolders: usesGitignore,
    onUnreadable,
  });
  for await (const { path: parent, files, git } of folders) {
    yield* files
      .filter((entry) => entry.isFile() && !(usesGitignore && git.matches(entry.name)))
      .map(({ name }) => path.join(parent, name));
  }
}

function editorExcludes({ excludes }: ScanRoot): WalkOptions['isExcluded'] {
  const rules = excludes.map(({ glob, when }) => ({ isMatch: globMatcher([glob]), when }));
  return (relative, siblings) =>
    rules.some(({ isMatch, when }) => {
      const sibling = when?.replace('$(basename)', () => path.parse(relative).name);
      return isMatch(relative) && (sibling === undefined || siblings.some(({ name }) => name === sibling));
    });
}

/** Excludes every path that is not one of these, below one of them, or a parent of one. */
function outside(root: string, only: readonly string[] | undefined): WalkOptions['isExcluded'] {
  const prefixes = only?.map((each) => each + path.sep);
  return (relative) => {
    const prefix = prefixes && path.join(root, relative, path.sep);
    return (
      prefix !== undefined && !prefixes?.some((each) => prefix.startsWith(each) || each.startsWith(prefix))
    );
  };
}
