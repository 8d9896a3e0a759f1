import { existsSync } from 'node:fs';
import path from 'node:path';
import { git } from '../../workspace/git';

const LINK_MODE = '120000';
const SUBMODULE_MODE = '160000';

/** A file as a commit has it. */
export interface TreeFile {
  /** Absolute. */
  readonly file: string;
  /** The repository and the commit, which differ in a submodule. */
  readonly root: string;
  readonly commit: string;
  readonly blob: string;
  readonly isLink: boolean;
  /** The working tree has other content, or no such file. */
  readonly isChanged: boolean;
}

/** The files of a commit, with those of the submodules that are checked out. */
export async function readTree(root: string, commit: string): Promise<TreeFile[]> {
  const diff = [
    'diff',
    '--name-only',
    '--no-renames',
    '--no-ext-diff',
    '--ignore-submodules',
    '-z',
    commit,
    '--',
  ];
  const [listing, changes] = await Promise.all([git(root, ['ls-tree', '-r', '-z', commit]), git(root, diff)]);
  const changed = new Set(changes.split('\0'));
  const files: TreeFile[] = [];
  const submodules: TreeFile[][] = [];
  for (const record of listing.split('\0').filter(Boolean)) {
    const tab = record.indexOf('\t');
    const [mode, , blob = ''] = record.slice(0, tab).split(' ');
    const name = record.slice(tab + 1);
    const file = path.join(root, name);
    if (mode !== SUBMODULE_MODE) {
      files.push({ file, root, commit, blob, isLink: mode === LINK_MODE, isChanged: changed.has(name) });
    } else if (existsSync(path.join(file, '.git'))) {
      submodules.push(await readTree(file, blob));
    }
  }
  return files.concat(...submodules);
}
