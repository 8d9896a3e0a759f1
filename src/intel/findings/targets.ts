import path from 'node:path';
import { kindOfFile } from '../../core/dependencyFiles';
import { indexBy } from '../../core/lists';
import { segmentsOf, SKIPPED_FOLDERS } from '../../core/paths';
import { findFiles } from '../files';
import type { Disk } from './disk';

/** Where the files that a report names may be. All paths are absolute. */
export interface Project {
  readonly roots: readonly string[];
  /** Those below the roots. If they are left out, a report's own root is searched when there is need. */
  readonly dependencyFiles?: readonly string[];
}

/** A path that a scanner reports, and the packages that it says are there. */
export interface Target {
  readonly path: string;
  readonly isInImage: boolean;
  readonly packages: readonly { readonly name?: string; readonly version?: string }[];
}

interface Match {
  readonly file: string;
  /** Compared in order, and higher is better. Empty for a path that leads straight to the file. */
  readonly merits: readonly number[];
}

/** How well a file bears out what is reported of it. */
const FIT = { none: 0, otherVersion: 1, holds: 2 };

/** No real path ends in more folders than this that matter. */
const MAX_SUFFIX_SEGMENTS = 64;

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

function sharedStart(a: readonly string[], b: readonly string[]): number {
  const differing = a.findIndex((segment, at) => segment.toLowerCase() !== b[at]?.toLowerCase());
  return differing < 0 ? a.length : differing;
}

function betterFirst({ merits: a }: Match, { merits: b }: Match): number {
  return a.length - b.length || (a.map((merit, at) => (b[at] ?? 0) - merit).find(Boolean) ?? 0);
}

/** Finds the local files for the paths of one report: from the report's folder first, then by suffix. */
export class TargetResolver {
  private readonly ownRoot: string | undefined;
  /** The folders in which the scan may have run: the report's own, and those above it in its root. */
  private readonly nearFolders: string[] = [];
  private filesByName: Map<string, string[]> | undefined;

  /** @param folder The report's. A service's findings have none. */
  constructor(
    private readonly disk: Disk,
    private readonly project: Project,
    private readonly folder?: string,
  ) {
    if (folder !== undefined) {
      this.ownRoot = project.roots
        .toSorted((a, b) => a.length - b.length)
        .find((root) => isInside(root, folder));
      const depth = this.ownRoot ? segmentsOf(path.relative(this.ownRoot, folder)).length : 0;
      this.nearFolders = Array.from({ length: depth + 1 }, (_, up) => path.resolve(folder, '../'.repeat(up)));
    }
  }

  /** Targets that differ are different files, so of several that end alike only the best gets the local one. */
  async resolveAll(targets: readonly Target[]): Promise<Map<Target, string>> {
    const matches: (Match & { target: Target })[] = [];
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
        .filter(({ file, target, merits }) => merits.length === 0 || owners.get(file) === target)
        .map(({ target, file }) => [target, file]),
    );
  }

  async resolve(target: Target): Promise<string | undefined> {
    return (await this.match(target))?.file;
  }

  private async match(target: Target): Promise<Match | undefined> {
    // A file in an image is a local one only if it is a copy of the project's lockfile.
    if (target.isInImage && !kindOfFile(target.path)) {
      return undefined;
    }
    const segments = segmentsOf(target.path);
    const direct = target.isInImage ? undefined : this.directFile(target.path, segments);
    if (direct) {
      return { file: direct, merits: [] };
    }
    const matches: Match[] = [];
    for (const [file, isNear] of await this.candidates(segments)) {
      const shared = sharedStart(segments.toReversed(), segmentsOf(file).reverse());
      const fit = await this.fit(file, target);
      const isTrusted = isNear && !target.isInImage;
      const isFromElsewhere = path.win32.isAbsolute(target.path) && (shared > 1 || !kindOfFile(file));
      const isPlausible = isTrusted
        ? fit > FIT.none || shared === segments.length || isFromElsewhere
        : fit === FIT.holds;
      if (isPlausible) {
        const isInOwnRoot = isNear || (this.ownRoot !== undefined && isInside(this.ownRoot, file));
        const closeness = sharedStart(segmentsOf(this.folder ?? ''), segmentsOf(file));
        matches.push({ file, merits: [Number(isInOwnRoot), shared, fit, closeness, Number(isNear)] });
      }
    }
    const [best, second] = matches.sort(betterFirst);
    return best && second && betterFirst(best, second) === 0 ? undefined : best;
  }

  private directFile(reported: string, segments: string[]): string | undefined {
    if (this.folder === undefined) {
      return undefined;
    }
    const root = path.isAbsolute(reported)
      ? this.project.roots.find((each) => isInside(each, reported))
      : undefined;
    return (
      this.disk.fileAt(this.folder, segments) ??
      (root && this.disk.fileAt(root, segmentsOf(path.relative(root, reported))))
    );
  }

  /** The local files that end as the target does, and whether they are reached from a near folder. */
  private async candidates(segments: readonly string[]): Promise<Map<string, boolean>> {
    const ending = segments.slice(-MAX_SUFFIX_SEGMENTS);
    // An installed package's own manifest is not the project's, so the suffix must keep `node_modules`.
    const installedAt = ending.findIndex((segment) => SKIPPED_FOLDERS.includes(segment));
    const starts = installedAt < 0 ? ending : ending.slice(0, installedAt + 1);
    const reachedFrom = (folders: readonly string[]): string[] =>
      folders.flatMap((folder) =>
        starts.flatMap((_, start) => this.disk.fileAt(folder, ending.slice(start)) ?? []),
      );
    const named =
      installedAt < 0 && kindOfFile(ending.join('/'))
        ? await this.dependencyFilesNamed(ending.at(-1) ?? '')
        : [];
    return new Map([
      ...[...named, ...reachedFrom(this.project.roots)].map((file) => [file, false] as const),
      ...reachedFrom(this.nearFolders).map((file) => [file, true] as const),
    ]);
  }

  private async dependencyFilesNamed(name: string): Promise<string[]> {
    this.filesByName ??= indexBy(this.project.dependencyFiles ?? (await this.searchOwnRoot()), (file) => [
      path.basename(file).toLowerCase(),
    ]);
    return this.filesByName.get(name.toLowerCase()) ?? [];
  }

  private async searchOwnRoot(): Promise<string[]> {
    // A container's working directory is often the whole file system.
    const roots = this.ownRoot && segmentsOf(this.ownRoot).length > 0 ? [this.ownRoot] : [];
    const { files } = await findFiles(roots, (file) => kindOfFile(file) !== undefined);
    return files.map(({ file }) => file);
  }

  private async fit(file: string, { packages }: Target): Promise<number> {
    const find = await this.disk.finderFor(file);
    if (packages.some(({ name, version }) => name && find?.(name, version ?? null).length)) {
      return FIT.holds;
    }
    return packages.some(({ name }) => name && find?.(name, null).length) ? FIT.otherVersion : FIT.none;
  }
}
