import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { difference, intersection, uniq } from 'es-toolkit';
import type { Dating, Undated } from '../model/suppressions';
import { DAY, formatDay } from '../base/time';
import { CANDIDATE_NAMES, formatOfNamed, type IgnoreFormatName, hasName } from './kinds';
import {
  type Commit,
  type GitFileChange,
  gitFailure,
  log,
  ObjectReader,
  findRepository,
} from '../workspace/git';
import { MAX_IGNORE_FILE_BYTES } from './ignoreFiles';
import { LRUCache } from 'lru-cache';
import { LensError } from '../base/errors';
import { canonicalId } from '../model/ids';
import { decodeText } from '../base/text';
import { type IdIndex, indexIds } from './idIndex';

/** A version is needed again as the parent of the next ones. */
const RECENT_VERSIONS = 16;

/** The committed versions of one ignore file. */
class FileVersions {
  private readonly recent = new LRUCache<string, readonly string[]>({ max: RECENT_VERSIONS });
  private lastParsed: IdIndex | undefined;

  /** @param path Its path now, at which it has this format. */
  constructor(
    private readonly objects: ObjectReader,
    private readonly path: string,
    private readonly format: IgnoreFormatName,
  ) {}

  /** The ids that are entries in a version. Undefined if the clone doesn't hold it. */
  async ids(blob: string, path: string): Promise<readonly string[] | undefined> {
    const text = this.recent.has(blob) ? undefined : await this.text(blob);
    if (text !== undefined) {
      const format = path === this.path ? this.format : (formatOfNamed(path, text) ?? this.format);
      this.recent.set(blob, this.idsIn(text, format));
    }
    return this.recent.get(blob);
  }

  /** A commit at the edge of a shallow clone names a parent, but shows none in the log. */
  async hasParent(commit: string): Promise<boolean> {
    return /^tree \w+\nparent /.test((await this.text(commit)) ?? '');
  }

  private async text(object: string): Promise<string | undefined> {
    const bytes = await this.objects.read(object);
    return bytes && decodeText(bytes);
  }

  private idsIn(text: string, format: IgnoreFormatName): string[] {
    try {
      this.lastParsed = indexIds({ format, text }, this.lastParsed);
      return this.lastParsed.ids.map(({ id }) => id);
    } catch (error) {
      if (!(error instanceof LensError)) {
        throw error;
      }
      return idsInBrokenText(text);
    }
  }
}

/** The version was committed broken. Whole words outside its comments and notes are the best evidence. */
function idsInBrokenText(text: string): string[] {
  const code = text.replace(/<!--[^]*?(-->|$)|<notes>[^]*?(<\/notes>|$)|(#|\b(reason|statement)\b).*/g, '');
  return (code.match(/\w[\w.:-]*/g) ?? []).map((word) => canonicalId(word.replace(/[.:]$/, '')));
}

/** How many of the files that a commit deleted are read, to see whether one became the ignore file. */
const MAX_PREDECESSORS = 50;

/** Entries from before this many moves get no date. */
const MAX_MOVES = 20;

/** What git says of the ids in a file. */
export interface IgnoreHistory {
  readonly dates: ReadonlyMap<string, Dating>;
  /** Why any other id has no date. */
  readonly otherwise: Undated;
  /** Why git could not be run. */
  readonly problem?: string;
}

/** A commit, and what it did to the file. */
interface Step extends GitFileChange {
  readonly commit: Commit;
  readonly oldPath: string;
}

/**
 * Dates each id of the committed file by the first commit that made it an entry. That takes a log
 * for each path that the file has had, and one process that reads the versions.
 */
export async function readHistory(
  file: string,
  format: IgnoreFormatName,
  commit = 'HEAD',
): Promise<IgnoreHistory> {
  const real = await realpath(file).catch(() => file);
  const root = findRepository(real);
  if (!root) {
    return { dates: new Map(), otherwise: 'no-git' };
  }
  const name = path.relative(root, real).split(path.sep).join('/');
  let steps: Step[];
  try {
    steps = await stepsAt(root, [commit], name);
  } catch (error) {
    return { dates: new Map(), otherwise: 'no-git', problem: gitFailure(error) };
  }
  const [head] = steps;
  if (!head?.blob) {
    return { dates: new Map(), otherwise: 'uncommitted' };
  }
  const objects = new ObjectReader(root, MAX_IGNORE_FILE_BYTES);
  try {
    const versions = new FileVersions(objects, head.path, format);
    const ids = await versions.ids(head.blob, head.path);
    return ids
      ? {
          dates: await dateIds(ids, await withEarlierNames(root, steps, versions), versions),
          otherwise: 'uncommitted',
        }
      : { dates: new Map(), otherwise: 'partial' };
  } finally {
    objects.close();
  }
}

/** Newest first. `--follow` would miss a move that also reformats, and can't show what a merge itself adds. */
async function stepsAt(root: string, starts: readonly string[], name: string): Promise<Step[]> {
  const commits = await log(root, ['-c', '--full-diff', '--ignore-missing', ...starts, '--', name]);
  return commits.flatMap((commit) =>
    commit.changes
      .filter((change) => change.path.normalize() === name.normalize())
      .map((change) => ({ ...change, oldPath: change.path, commit })),
  );
}

/** Wherever the file came to its path by a move, adds the steps from before it. */
async function withEarlierNames(
  root: string,
  steps: readonly Step[],
  versions: FileVersions,
  moves = new Set<string>(),
): Promise<Step[]> {
  const all: Step[] = [];
  for (const [index, step] of steps.entries()) {
    const old = step.status === 'A' ? await findPredecessor(step, versions) : undefined;
    all.push(old ? { ...step, oldPath: old.path, oldBlobs: old.oldBlobs } : step);
    if (old && moves.size < MAX_MOVES && !moves.has(step.commit.hash)) {
      moves.add(step.commit.hash);
      // A branch that was merged after the move has changed the file under its old name.
      const merges = steps.slice(0, index).filter(({ oldBlobs }) => oldBlobs.length > 1);
      const branches = merges.flatMap(({ commit, oldBlobs }) =>
        commit.parents.filter((_, at) => !oldBlobs[at]),
      );
      const earlier = await stepsAt(root, [...step.commit.parents, ...branches], old.path).catch(() => []);
      all.push(...(await withEarlierNames(root, earlier, versions, moves)));
    }
  }
  return all;
}

/** The file that the same commit deleted, and that had mostly the same entries. */
async function findPredecessor(
  { commit, blob, path: name }: Step,
  versions: FileVersions,
): Promise<GitFileChange | undefined> {
  const likeness = (old: GitFileChange): number =>
    4 * Number(old.oldBlobs[0] === blob) +
    2 * Number(path.basename(old.path) === path.basename(name)) +
    Number(
      path.extname(old.path) === path.extname(name) ||
        hasName(old.path, CANDIDATE_NAMES) ||
        /ignore|suppress/i.test(old.path),
    );
  const sameEnd = (old: GitFileChange): number => {
    const [ours, theirs] = [name, old.path].map((each) => each.split('/').reverse());
    return ours?.findIndex((segment, index) => segment !== theirs?.[index]) ?? 0;
  };
  const candidates = commit.changes
    .filter((change) => change.status === 'D' && likeness(change) > 0)
    .sort((a, b) => likeness(b) - likeness(a) || sameEnd(b) - sameEnd(a));
  const distinctIds = async (version: string, at: string): Promise<string[] | undefined> => {
    const all = await versions.ids(version, at);
    return all && uniq(all);
  };
  const ids = blob && candidates.length > 0 ? await distinctIds(blob, name) : undefined;
  if (!ids) {
    return undefined;
  }
  for (const candidate of candidates.slice(0, MAX_PREDECESSORS)) {
    const oldIds = await distinctIds(candidate.oldBlobs[0] ?? '', candidate.path);
    const shared = intersection(oldIds ?? [], ids).length;
    // One that can't be read may well be it, and then no date is better than the move's.
    if (!oldIds || (shared > 0 && shared * 2 >= Math.min(oldIds.length, ids.length))) {
      return candidate;
    }
  }
  return undefined;
}

/** An id is dated only by a commit that has it while no parent does, so a gap in the log gives no date. */
async function dateIds(
  ids: readonly string[],
  steps: readonly Step[],
  versions: FileVersions,
): Promise<Map<string, Dating>> {
  const dates = new Map<string, Dating>(ids.map((id) => [id, { day: null, by: 'untraced' }]));
  const open = new Set(ids);
  const settle = (settled: Iterable<string>, dating: Dating): void => {
    for (const id of [...settled].filter((each) => open.delete(each))) {
      dates.set(id, dating);
    }
  };
  // A shallow clone's edge comes first, whatever its date: all that it holds may be older.
  const rank = ({ commit }: Step): number => (commit.parents.length > 0 ? commit.time : 0);
  for (const step of steps.toReversed().sort((a, b) => rank(a) - rank(b))) {
    const added = open.size > 0 ? await addedBy(step, open, versions) : [];
    if (!added) {
      settle(open, { day: null, by: 'partial' });
    } else if (added.length > 0) {
      settle(added, await dateEntry(step, versions));
    }
  }
  return dates;
}

/** Undefined if the clone lacks a version that would tell. */
async function addedBy(
  { blob, oldBlobs, path: name, oldPath }: Step,
  open: ReadonlySet<string>,
  versions: FileVersions,
): Promise<string[] | undefined> {
  let added = (blob ? await versions.ids(blob, name) : [])?.filter((id) => open.has(id));
  for (const oldBlob of oldBlobs) {
    if (oldBlob && added?.length) {
      const old = (await versions.ids(oldBlob, oldPath))?.filter((id) => open.has(id));
      added = old && difference(added, old);
    }
  }
  return added;
}

async function dateEntry({ commit, oldBlobs }: Step, versions: FileVersions): Promise<Dating> {
  if (commit.parents.length === 0 && (await versions.hasParent(commit.hash))) {
    return { day: null, by: 'shallow' };
  }
  // A merge may bring the file from a parent that has it at another path.
  const isBlind = oldBlobs.length > 1 && oldBlobs.includes(null);
  // A date from a clock that was far ahead would hide every listing up to it.
  const isPast = commit.time <= Date.now() + DAY;
  return isBlind || !isPast
    ? { day: null, by: 'untraced' }
    : { day: formatDay(commit.time), by: 'git', commit: commit.hash };
}
