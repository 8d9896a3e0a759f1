import path from 'node:path';
import { kindOfFile } from '../ecosystems/dependencyFiles';
import { append, indexBy } from '../base/lists';
import { splitPath } from '../base/paths';
import { versionKey } from '../ecosystems/versions';
import type { Package } from '../ecosystems/purl';
import { findFiles } from '../workspace/findFiles';
import { foldersUpFrom } from '../workspace/paths';
import type { PathProbe } from './disk';

/** Where the files that a report names may be. All paths are absolute. */
export interface LocalFiles {
  readonly roots: readonly string[];
  /** Those below the roots. If they are left out, a report's own root is searched when there is need. */
  readonly dependencyFiles?: readonly string[];
  /** As in `ScanOptions`. */
  readonly within?: readonly string[];
}

/** Stands for every folder, on any drive. */
export const ANYWHERE = '';

/** Up to this many files, reading each is cheaper than indexing the packages of all that have its name. */
const FEW_FILES = 8;

function pathEndings(segments: readonly string[]): string[] {
  return segments.map((_, start) => segments.slice(start).join('/').toLowerCase());
}

/** The same for every spelling of a name, and for some other names too. */
function looseName(name: string): string {
  return name.replace(/^.*[:/]|[-_.]/g, '').toLowerCase();
}

/** What all the reports of one job know of the project, so that no report has to look at every lockfile. */
export class ReportedFiles {
  /** The roots whose files a search of another root does not find. */
  readonly outerRoots: readonly string[];
  private readonly roots: ReadonlySet<string>;
  private readonly indexes = new Map<string | undefined, DependencyFileIndex>();

  constructor(
    readonly disk: PathProbe,
    private readonly project: LocalFiles,
  ) {
    this.roots = new Set(project.roots.map((root) => path.resolve(root)));
    this.outerRoots = [...this.roots].filter(
      (root) =>
        !foldersUpFrom(root)
          .slice(1, -1)
          .some((above) => this.roots.has(above)),
    );
  }

  /** The outermost root that holds this file or folder. */
  rootOf(place: string): string | undefined {
    return foldersUpFrom(path.resolve(place)).findLast((folder) => this.roots.has(folder));
  }

  async indexFor(root: string | undefined): Promise<DependencyFileIndex> {
    const { dependencyFiles } = this.project;
    const key = dependencyFiles ? undefined : root;
    const index =
      this.indexes.get(key) ??
      new DependencyFileIndex(this.disk, dependencyFiles ?? (await dependencyFilesBelow(root)));
    this.indexes.set(key, index);
    return index;
  }
}

async function dependencyFilesBelow(root: string | undefined): Promise<string[]> {
  // A container's working directory is often the whole file system.
  const roots = root && splitPath(root).length > 0 ? [root] : [];
  const { files } = await findFiles(roots, (file) => kindOfFile(file) !== undefined);
  return files.map(({ file }) => file);
}

/** Dependency files by how their paths end, by the folders above them, and by their packages. */
class DependencyFileIndex {
  private readonly byEnding: Map<string, string[]>;
  private readonly byEndingAndFolder = new Map<string, Map<string, string[]>>();
  private readonly byNameAndPackage = new Map<string, Map<string, string[]>>();

  constructor(
    private readonly disk: PathProbe,
    files: readonly string[],
  ) {
    this.byEnding = indexBy(files, (file) => pathEndings(splitPath(file)));
  }

  /**
   * The best files that have one of the packages: those that share the longest ending with the path, and
   * of those the ones in the first folder that has any. It stops at two, which is a tie.
   */
  async best(
    segments: readonly string[],
    folders: readonly string[],
    packages: readonly Package[],
  ): Promise<string[]> {
    for (const ending of pathEndings(segments).filter((each) => this.byEnding.has(each))) {
      for (const folder of folders) {
        const found = await this.twoWithPackages(ending, folder, packages);
        if (found.length > 0) {
          return found;
        }
      }
    }
    return [];
  }

  private async twoWithPackages(
    ending: string,
    folder: string,
    packages: readonly Package[],
  ): Promise<string[]> {
    const found = new Set<string>();
    for (const file of await this.candidates(ending, folder, packages)) {
      if ((await this.disk.hasAnyOf(file, packages)) && found.add(file).size === 2) {
        break;
      }
    }
    return [...found];
  }

  /** Goes by the place or by the packages, whichever leaves fewer files. */
  private async candidates(ending: string, folder: string, packages: readonly Package[]): Promise<string[]> {
    const inPlace = this.filesIn(ending, folder);
    if (inPlace.length <= FEW_FILES) {
      return inPlace;
    }
    const lists = await this.filesWith(path.posix.basename(ending), packages);
    if (lists.reduce((sum, files) => sum + files.length, 0) >= inPlace.length) {
      return inPlace;
    }
    return lists
      .flat()
      .filter(
        (file) => pathEndings(splitPath(file)).includes(ending) && parentFolders(file).includes(folder),
      );
  }

  private filesIn(ending: string, folder: string): string[] {
    const byFolder =
      this.byEndingAndFolder.get(ending) ?? indexBy(this.byEnding.get(ending) ?? [], parentFolders);
    this.byEndingAndFolder.set(ending, byFolder);
    return byFolder.get(folder) ?? [];
  }

  /** For each package, the files of this name that may have it. */
  private async filesWith(fileName: string, packages: readonly Package[]): Promise<string[][]> {
    const files = this.byEnding.get(fileName) ?? [];
    const ecosystem = kindOfFile(files[0] ?? '')?.ecosystem ?? null;
    const keyOf = (name: string, version: string | null): string =>
      `${looseName(name)}@${version === null ? '' : versionKey(ecosystem, version)}`;
    let byPackage = this.byNameAndPackage.get(fileName);
    if (!byPackage) {
      byPackage = new Map();
      for (const file of files) {
        for (const { name, version } of await this.disk.dependenciesIn(file)) {
          append(byPackage, looseName(name), file);
          append(byPackage, keyOf(name, version), file);
        }
      }
      this.byNameAndPackage.set(fileName, byPackage);
    }
    const keys = packages.flatMap(({ name = '', version }) =>
      version ? [keyOf(name, version), keyOf(name, null)] : looseName(name),
    );
    return [...new Set(keys)].map((key) => byPackage.get(key) ?? []);
  }
}

function parentFolders(file: string): string[] {
  return [...foldersUpFrom(path.dirname(file)), ANYWHERE];
}
