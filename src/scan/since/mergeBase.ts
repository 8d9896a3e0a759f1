import path from 'node:path';
import { LensError } from '../../base/errors';
import { truncate } from '../../model/wording';
import { resolveLinks } from '../../workspace/paths';
import { git, gitFailure, findRepository } from '../../workspace/git';

const FETCH_HISTORY =
  'Run "git fetch --unshallow". In GitHub Actions, give the checkout "fetch-depth: 0". In GitLab CI, set "GIT_DEPTH: 0".';

/** The usual names of the branch that changes are merged into. */
const MAIN_BRANCHES = ['origin/main', 'origin/master', 'main', 'master'];

/** The repositories that hold these files and folders. Outer ones come first. */
export function findRepositories(places: readonly string[]): [string, ...string[]] {
  const roots = new Set(
    places.flatMap((place) => findRepository(path.join(resolveLinks(place), '.git')) ?? []),
  );
  const [first, ...others] = [...roots].sort((a, b) => a.length - b.length);
  if (first === undefined) {
    throw new LensError('bad-input', 'There is no branch to compare with, as this is not a git repository.');
  }
  return [first, ...others];
}

/** The commit at which HEAD left `ref`. Fails with a `LensError` that has the remedy. */
export async function findMergeBase(root: string, ref: string): Promise<string> {
  const refusal = (why: string): LensError =>
    new LensError('bad-input', `Cannot compare with "${truncate(ref, 100)}". ${why}`);
  const shallow = await git(root, ['rev-parse', '--is-shallow-repository']).catch((error: unknown) => {
    throw refusal(`The repository could not be read: ${gitFailure(error)}.`);
  });
  if (shallow.trim() === 'true') {
    throw refusal(`This is a shallow clone, so the merge base is unknown. ${FETCH_HISTORY}`);
  }
  const commit = await git(root, ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`]).catch(
    () => {
      throw refusal(
        'This clone has no such branch, tag or commit. Check the name, or run "git fetch origin". In CI, a branch is named like origin/main, and the checkout must fetch all history.',
      );
    },
  );
  const base = await git(root, ['merge-base', '--end-of-options', commit.trim(), 'HEAD']).catch(() => {
    throw refusal('It has no commit in common with HEAD. Name the branch that this one was started from.');
  });
  return base.trim();
}

/** The branches to compare with: the main one first, then the most recently changed. */
export async function listBranches(places: readonly string[]): Promise<string[]> {
  const [root] = findRepositories(places);
  const format = '--format=%(refname:short) %(symref:short)';
  const listed = await git(root, [
    'for-each-ref',
    '--sort=-committerdate',
    format,
    'refs/heads',
    'refs/remotes',
  ]).catch((error: unknown) => {
    throw new LensError('bad-input', `The branches could not be listed: ${gitFailure(error)}.`);
  });
  const refs = listed.split('\n').map((line) => line.split(' '));
  const names = refs.flatMap(([name, target]) => (name && !target ? [name] : []));
  // A remote's HEAD points at its default branch.
  const defaults = refs.flatMap(([, target]) => target || []);
  return [...new Set([...defaults, ...MAIN_BRANCHES.filter((name) => names.includes(name)), ...names])];
}

/** Where git keeps HEAD and the branches of these places. A linked worktree has two such folders. */
export async function listGitFolders(places: readonly string[]): Promise<string[]> {
  const lists = await Promise.all(
    findRepositories(places).map(async (root) => {
      const lines = (await git(root, ['rev-parse', '--git-dir', '--git-common-dir'])).trim().split('\n');
      return lines.map((line) => path.resolve(root, line));
    }),
  );
  return [...new Set(lists.flat())];
}
