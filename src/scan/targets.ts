import path from 'node:path';
import { kindOfFile } from '../ecosystems/dependencyFiles';
import { splitPath, SKIPPED_FOLDERS } from '../base/paths';
import { isInside, foldersUpFrom } from '../workspace/paths';
import { ANYWHERE, type ReportedFiles } from './projectFiles';

/** A path that a scanner reports, and the packages that it says are there. */
export interface ReportTarget {
  readonly path: string;
  readonly isInImage: boolean;
  readonly packages: readonly { readonly name?: string; readonly version?: string }[];
}

interface Match {
  readonly file: string;
  /** Compared in order, and higher is better. Empty for a path that leads straight to the file. */
  readonly ranks: readonly number[];
}

/** Whether a file has the packages that are reported for it. */
const FIT = { none: 0, otherVersion: 1, sameVersion: 2 };

/** No real path ends in more folders than this that matter. */
const MAX_SUFFIX_SEGMENTS = 64;

function sharedStart(a: readonly string[], b: readonly string[]): number {
  const differing = a.findIndex((segment, at) => segment.toLowerCase() !== b[at]?.toLowerCase());
  return differing < 0 ? a.length : differing;
}

function betterFirst({ ranks: a }: Match, { ranks: b }: Match): number {
  return a.length - b.length || (a.map((rank, at) => (b[at] ?? 0) - rank).find(Boolean) ?? 0);
}

/** Finds the local files for the paths of one report: from the report's folder first, then by suffix. */
export class TargetResolver {
  private readonly ownRoot: string | undefined;
  /** The folders in which the scan may have run: the report's own, and those above it in its root. */
  private readonly nearFolders: string[];
  private readonly outerFolders: string[];

  /** @param folder The report's. A service's findings have none. */
  constructor(
    private readonly files: ReportedFiles,
    private readonly folder?: string,
  ) {
    const folders = folder === undefined ? [] : foldersUpFrom(folder);
    this.ownRoot = folder && files.rootOf(folder);
    const nearCount = this.ownRoot ? folders.indexOf(this.ownRoot) + 1 : 1;
    this.nearFolders = folders.slice(0, nearCount);
    this.outerFolders = [...folders.slice(nearCount), ANYWHERE];
  }

  /** Targets that differ are different files, so of several that end alike only the best gets the local one. */
  async resolveAll(targets: readonly ReportTarget[]): Promise<Map<ReportTarget, string>> {
    const matches: (Match & { target: ReportTarget })[] = [];
    for (const target of targets) {
      const match = await this.match(target);
      if (match) {
        matches.push({ ...match, target });
      }
    }
    matches.sort((a, b) => betterFirst(a, b) || a.target.path.length - b.target.path.length);
    const owners = new Map(matches.toReversed().map(({ file, target }) => [file, target]));
    return new Map(
      matches
        .filter(({ file, target, ranks }) => ranks.length === 0 || owners.get(file) === target)
        .map(({ target, file }) => [target, file]),
    );
  }

  async resolve(target: ReportTarget): Promise<string | undefined> {
    return (await this.match(target))?.file;
  }

  private async match(target: ReportTarget): Promise<Match | undefined> {
    // A file in an image is a local one only if it is a copy of the project's lockfile.
    if (target.isInImage && !kindOfFile(target.path)) {
      return undefined;
    }
    const segments = splitPath(target.path);
    const direct = target.isInImage ? undefined : this.directFile(target.path, segments);
    if (direct) {
      return { file: direct, ranks: [] };
    }
    const matches: Match[] = [];
    for (const [file, isNear] of await this.candidates(segments, target)) {
      const shared = sharedStart(segments.toReversed(), splitPath(file).reverse());
      const fit = await this.fit(file, target);
      const isTrusted = isNear && !target.isInImage;
      const isFromElsewhere = path.win32.isAbsolute(target.path) && (shared > 1 || !kindOfFile(file));
      const isPlausible = isTrusted
        ? fit > FIT.none || shared === segments.length || isFromElsewhere
        : fit === FIT.sameVersion;
      if (isPlausible) {
        const isInOwnRoot = isNear || (this.ownRoot !== undefined && isInside(file, this.ownRoot));
        const closeness = sharedStart(splitPath(this.folder ?? ''), splitPath(file));
        matches.push({ file, ranks: [Number(isInOwnRoot), shared, fit, closeness, Number(isNear)] });
      }
    }
    const [best, second] = matches.sort(betterFirst);
    return best && second && betterFirst(best, second) === 0 ? undefined : best;
  }

  private directFile(reported: string, segments: string[]): string | undefined {
    if (this.folder === undefined) {
      return undefined;
    }
    const root = path.isAbsolute(reported) ? this.files.rootOf(reported) : undefined;
    return (
      this.files.disk.fileAt(this.folder, segments) ??
      (root && this.files.disk.fileAt(root, splitPath(path.relative(root, reported))))
    );
  }

  /** The local files that end as the target does, and whether they are reached from a near folder. */
  private async candidates(segments: readonly string[], target: ReportTarget): Promise<Map<string, boolean>> {
    const ending = segments.slice(-MAX_SUFFIX_SEGMENTS);
    // An installed package's own manifest is not the project's, so the suffix must keep `node_modules`.
    const installedAt = ending.findIndex((segment) => SKIPPED_FOLDERS.includes(segment));
    const starts = installedAt < 0 ? ending : ending.slice(0, installedAt + 1);
    const reachedFrom = (folders: readonly string[]): string[] =>
      folders.flatMap((folder) =>
        starts.flatMap((_, start) => this.files.disk.fileAt(folder, ending.slice(start)) ?? []),
      );
    const named =
      installedAt < 0 && kindOfFile(ending.join('/')) ? await this.bestDependencyFiles(ending, target) : [];
    return new Map([
      ...[...named, ...reachedFrom(this.files.outerRoots)].map((file) => [file, false] as const),
      ...reachedFrom(this.nearFolders).map((file) => [file, true] as const),
    ]);
  }

  /** Only these can win among all the dependency files of the target's name. */
  private async bestDependencyFiles(
    ending: readonly string[],
    { packages }: ReportTarget,
  ): Promise<string[]> {
    const index = await this.files.indexFor(this.ownRoot);
    const inOwnRoot = this.ownRoot ? await index.best(ending, this.nearFolders, packages) : [];
    const folders = this.ownRoot ? this.outerFolders : [...this.nearFolders, ...this.outerFolders];
    return inOwnRoot.length > 0 ? inOwnRoot : index.best(ending, folders, packages);
  }

  private async fit(file: string, { packages }: ReportTarget): Promise<number> {
    const { disk } = this.files;
    if (await disk.hasAnyOf(file, packages)) {
      return FIT.sameVersion;
    }
    const atAnyVersion = packages.map(({ name }) => ({ name }));
    return (await disk.hasAnyOf(file, atAnyVersion)) ? FIT.otherVersion : FIT.none;
  }
}
