import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { kindOfFile, findUnsupportedKind } from '../ecosystems/dependencyFiles';
import { loadReaders } from '../ecosystems/readers';
import { LensError } from '../base/errors';
import type { Inventory, InventoryFile, InventoryPackage } from '../model/inventory';
import type { Problem } from '../model/problems';
import { followIncludes } from './includes';
import { listFiles } from './listing';
import { Project, type ProjectFile } from './project';
import type { FileOptions } from './workspaceFiles';

export interface InventoryOptions extends FileOptions {
  /** The packages whose names must not be sent anywhere. */
  readonly isPrivate?: (used: InventoryPackage) => boolean;
}

/** Lists the packages of dependency files. It works on the calling thread, and opens no connection. */
export class InventoryReader {
  private readonly project: Project;

  /** @param roots The workspace. A file can make its reader see nothing else but the local Maven repository. */
  constructor(
    roots: readonly string[],
    private readonly options: InventoryOptions = {},
  ) {
    this.project = new Project(roots, options);
  }

  /**
   * The result also has the files that these lead to: those that they include, and a lockfile above.
   * @param files Absolute paths that `isDependencyFile` accepts.
   */
  async read(files: readonly string[]): Promise<Inventory> {
    await loadReaders(files.filter((file) => kindOfFile(file)));
    const readable: ProjectFile[] = [];
    const unread: InventoryFile[] = [];
    const problems: Problem[] = [];
    for (const file of new Set(files.filter((each) => !findUnsupportedKind(each)))) {
      // Lets the thread answer messages during a long read.
      await setImmediate();
      const read = this.project.read(file);
      if (read instanceof LensError) {
        const cause = read.message;
        unread.push({ file, ecosystem: kindOfFile(file)?.ecosystem ?? null, status: 'unreadable' });
        problems.push({ code: 'dependency-file-unreadable', severity: 'error', isUnread: true, file, cause });
      } else if (!read.content.isUnrelated) {
        readable.push(read);
      }
    }
    for (const { file, ecosystem } of unsupportedAmong(this.project, files, readable)) {
      unread.push({ file, ecosystem, status: 'unsupported' });
      problems.push({
        code: 'dependency-file-unsupported',
        severity: 'warning',
        isUnread: true,
        file,
        ecosystem,
      });
    }

    const includes = followIncludes(this.project, readable);
    const listed = listFiles(this.project, includes);
    const allProblems = [...problems, ...includes.problems, ...listed.flatMap((each) => each.problems)];
    const incomplete = new Set(allProblems.filter(({ isUnread }) => isUnread).map(({ file }) => file));
    const read = listed.map(({ file, ecosystem }): InventoryFile => {
      return { file, ecosystem, status: incomplete.has(file) ? 'incomplete' : 'read' };
    });
    return {
      packages: listed.flatMap(({ packages }) => packages.map((each) => this.withPrivacy(each))),
      files: [...read, ...unread],
      problems: allProblems,
    };
  }

  /**
   * Call it for every file or folder that was changed, added or removed, whatever its name: a reader may
   * have used it. Only what depends on these is read again. Returns whether anything does.
   */
  invalidate(changedFiles: Iterable<string>): boolean {
    return this.project.invalidate(changedFiles);
  }

  private withPrivacy(listed: InventoryPackage): InventoryPackage {
    const isPrivate = !listed.unchecked && this.options.isPrivate?.(listed);
    return isPrivate ? { ...listed, unchecked: 'private' } : listed;
  }
}

/** A file such as `requirements-dev.txt` has only some of its project's. */
function listsAllPackages({ file, content }: ProjectFile): boolean {
  const isPart =
    content.format === 'requirements.txt' && path.basename(file).toLowerCase() !== content.format;
  return content.role === 'lockfile' || (content.dependencies.length > 0 && !isPart);
}

/** A manifest is left out when a file beside it lists that ecosystem's packages, as its lockfile does. */
function unsupportedAmong(
  project: Project,
  files: readonly string[],
  readable: readonly ProjectFile[],
): { file: string; ecosystem: string }[] {
  const unsupported = [...new Set(files)].flatMap((file) => {
    const kind = findUnsupportedKind(file);
    return kind && (!kind.content || project.mayContain(file, kind.content)) ? [{ file, ...kind }] : [];
  });
  const listings = [
    ...unsupported.filter(({ isManifest }) => !isManifest),
    ...readable
      .filter(listsAllPackages)
      // CycloneDX's tools write the same SBOM as JSON and as XML.
      .map(({ file, content }) => ({ file, ecosystem: content.ecosystem ?? 'CycloneDX' })),
  ];
  const listed = new Set(listings.map(({ file, ecosystem }) => `${ecosystem} ${path.dirname(file)}`));
  return unsupported.filter(
    ({ file, ecosystem, isManifest }) => !isManifest || !listed.has(`${ecosystem} ${path.dirname(file)}`),
  );
}
