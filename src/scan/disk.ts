import path from 'node:path';
import { kindOfFile } from '../ecosystems/dependencyFiles';
import { LensError } from '../base/errors';
import type { Problem } from '../model/problems';
import type { Dependency } from '../ecosystems/dependency';
import type { DependencyFinder } from '../inventory/fileGraph';
import { loadReaders } from '../ecosystems/readers';
import type { Package } from '../ecosystems/purl';
import { readText } from '../workspace/readFile';
import { tryStat, withinTest } from '../workspace/paths';
import type { FileSource } from './fileSource';
import { diskWithin, LOCAL_DISK } from '../workspace/disk';
import { ParsedFiles, type ProjectFile } from '../inventory/parsedFiles';

/** One job's view of the disk. A report can name thousands of paths, so each folder and lockfile is read once. */
export class PathProbe {
  /** The dependency files that could not be read. */
  readonly problems: Problem[] = [];
  readonly source: Pick<FileSource, 'readText'>;
  private readonly parsedFiles: ParsedFiles;
  private readonly folders = new Map<string, ReadonlyMap<string, string>>();
  private readonly regularFiles = new Map<string, boolean>();
  private readonly dependencyFiles = new Map<string, string[]>();
  private readonly contents = new Map<string, ProjectFile | undefined>();
  private readonly isWithin: (file: string) => boolean;

  /** @param within A file outside these files and folders counts as missing. */
  constructor(
    { within, scanned }: { readonly within?: readonly string[]; readonly scanned?: ParsedFiles },
    disk?: FileSource,
  ) {
    this.source = disk ?? { readText };
    this.parsedFiles = new ParsedFiles(scanned?.roots ?? [], { disk: disk ?? diskWithin(within), scanned });
    this.isWithin = withinTest(within);
  }

  /** The file at a path below a folder. Windows reports a path in any letter case. */
  fileAt(folder: string, segments: readonly string[]): string | undefined {
    let place = folder;
    for (const segment of segments) {
      const names = this.namesIn(place);
      const name = segment === '..' ? segment : (names.get(segment) ?? names.get(segment.toLowerCase()));
      if (name === undefined) {
        return undefined;
      }
      place = path.join(place, name);
    }
    const isFile =
      this.regularFiles.get(place) ?? (this.isWithin(place) && tryStat(place)?.isFile() === true);
    this.regularFiles.set(place, isFile);
    return isFile ? place : undefined;
  }

  /** Lockfiles come before manifests. */
  dependencyFilesIn(folder: string): string[] {
    const files = this.dependencyFiles.get(folder) ?? this.listDependencyFiles(folder);
    this.dependencyFiles.set(folder, files);
    return files;
  }

  /** Undefined for a file that is no dependency file, or can't be read. */
  async finderFor(file: string): Promise<DependencyFinder | undefined> {
    return (await this.contentOf(file))?.graph.find;
  }

  async dependenciesIn(file: string): Promise<readonly Dependency[]> {
    return (await this.contentOf(file))?.content.dependencies ?? [];
  }

  async hasAnyOf(file: string, packages: readonly Package[]): Promise<boolean> {
    const find = await this.finderFor(file);
    return packages.some(({ name, version }) => name && find?.(name, version ?? null).length);
  }

  private listDependencyFiles(folder: string): string[] {
    const files = [...new Set(this.namesIn(folder).values())].sort().map((name) => path.join(folder, name));
    return ['lockfile', 'manifest'].flatMap((role) =>
      files.filter((file) => kindOfFile(file)?.role === role && this.isWithin(file)),
    );
  }

  private async contentOf(file: string): Promise<ProjectFile | undefined> {
    if (!this.contents.has(file)) {
      this.contents.set(file, kindOfFile(file) && (await this.read(file)));
    }
    return this.contents.get(file);
  }

  private async read(file: string): Promise<ProjectFile | undefined> {
    await loadReaders([file]);
    const read = this.parsedFiles.read(file);
    if (read instanceof LensError) {
      this.problems.push({ code: 'report-target-unreadable', severity: 'note', file, cause: read.message });
      return undefined;
    }
    return read;
  }

  /** Each name, under itself and under its lower case. */
  private namesIn(folder: string): ReadonlyMap<string, string> {
    let names = this.folders.get(folder);
    if (!names) {
      const listed = LOCAL_DISK.list(folder);
      names = new Map([
        ...listed.map((name) => [name.toLowerCase(), name] as const),
        ...listed.map((name) => [name, name] as const),
      ]);
      this.folders.set(folder, names);
    }
    return names;
  }
}
