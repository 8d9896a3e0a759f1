import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { kindOfFile } from '../../core/dependencyFiles';
import { LensError } from '../../core/errors';
import { segmentsOf } from '../../core/paths';
import type { Dependency, DependencyFile } from '../../project/dependencies/dependency';
import { MAX_DEPENDENCY_FILE_BYTES, readDependencies } from '../../project/dependencies/formats';
import { DependencyGraph } from '../../project/dependencies/graph';
import { readText } from '../files';

export interface ProjectFile {
  readonly file: string;
  readonly text: string;
  readonly content: DependencyFile;
  readonly graph: DependencyGraph;
}

/** A lockfile that covers a manifest. */
export interface Lock {
  readonly lockfile: ProjectFile;
  /** The locked entries of each dependency of the manifest. */
  readonly locked: ReadonlyMap<Dependency, readonly Dependency[]>;
}

/** Manifests and lockfiles on disk, and which belong together. Each is read once. For one job in a worker. */
export class Project {
  private readonly files = new Map<string, ProjectFile | LensError>();
  private readonly folders = new Map<string, string[]>();

  /** @param texts Texts that stand in for what is on disk. */
  constructor(private readonly texts: ReadonlyMap<string, string> = new Map()) {}

  async read(file: string): Promise<ProjectFile | LensError> {
    const read = this.files.get(file) ?? (await this.parse(file));
    this.files.set(file, read);
    return read;
  }

  /** The lockfiles beside a manifest, or the manifest beside a lockfile. */
  async partnersOf(file: string, folder = path.dirname(file)): Promise<string[]> {
    const kind = kindOfFile(file);
    return (await this.namesIn(folder))
      .filter((name) => {
        const other = kindOfFile(name);
        return kind && other && (other.manifest === kind.format || other.format === kind.manifest);
      })
      .map((name) => path.join(folder, name));
  }

  /** Those of the nearest folder that has any, as far up as the repository's root. */
  async locksOf(manifest: ProjectFile): Promise<Lock[]> {
    const start = path.dirname(manifest.file);
    let folder = start;
    while ((await this.partnersOf(manifest.file, folder)).length === 0) {
      if (folder === path.dirname(folder) || (await this.namesIn(folder)).includes('.git')) {
        return [];
      }
      folder = path.dirname(folder);
    }
    const below = segmentsOf(path.relative(folder, start)).join('/');
    const locks: Lock[] = [];
    for (const file of await this.partnersOf(manifest.file, folder)) {
      const lockfile = await this.read(file);
      if (!(lockfile instanceof LensError)) {
        locks.push({ lockfile, locked: lockfile.graph.resolve(manifest.content, below) });
      }
    }
    return locks.filter(
      ({ locked }) => below === '' || [...locked.values()].some(({ length }) => length > 0),
    );
  }

  private async namesIn(folder: string): Promise<string[]> {
    const names = this.folders.get(folder) ?? (await readdir(folder).catch(() => []));
    this.folders.set(folder, names);
    return names;
  }

  private async parse(file: string): Promise<ProjectFile | LensError> {
    try {
      const text = this.texts.get(file) ?? (await readText(file, MAX_DEPENDENCY_FILE_BYTES));
      const content = readDependencies(file, text);
      return { file, text, content, graph: new DependencyGraph(content) };
    } catch (error) {
      if (error instanceof LensError) {
        return error;
      }
      throw error;
    }
  }
}

export function isLocked(dependency: Dependency, locks: readonly Lock[]): boolean {
  return locks.some(({ locked }) => locked.get(dependency)?.length);
}

/** Why OSV can't be asked about a dependency, as the end of "… as". The project's own code needs no check. */
export function whyNotChecked({ source, version }: Dependency): string | undefined {
  if (source === 'remote') {
    return 'the source is not a registry';
  }
  return source === 'registry' && version === null ? 'no exact version is pinned or locked' : undefined;
}
