import path from 'node:path';
import { partition } from 'es-toolkit';
import picomatch from 'picomatch';
import { kindOfFile, kindToRead, lockfileKindsFor } from '../ecosystems/dependencyFiles';
import { LensError } from '../base/errors';
import { splitPath } from '../base/paths';
import type { Dependency, DependencyFile } from '../ecosystems/dependency';
import type { FileKind } from '../ecosystems/fileFormat';
import { readDependencies } from '../ecosystems/readers';
import { FileGraph } from './fileGraph';
import type { Locked } from './usage';
import { foldersUpFrom } from '../workspace/paths';
import { type FileOptions, isWithinAny, TrackedFiles } from './workspaceFiles';

export interface ProjectFile {
  readonly file: string;
  readonly text: string;
  readonly content: DependencyFile;
  readonly graph: FileGraph;
}

/** A lockfile that covers a manifest. */
export interface Lock {
  readonly lockfile: ProjectFile;
  readonly locked: Locked;
  /** The keys of the overrides that apply to it. */
  readonly overrides: readonly string[];
}

export interface ParseOptions extends FileOptions {
  /** Those of the scan. A lockfile whose text is the same is taken from there, and not parsed again. */
  readonly scanned?: ParsedFiles;
}

/** Manifests and lockfiles, and which belong together. Each is parsed once, until it is invalidated. */
export class ParsedFiles {
  protected readonly files: TrackedFiles;
  private readonly parsed = new Map<string, ProjectFile | LensError>();
  private readonly kindsIn = new WeakMap<readonly string[], { name: string; kind: FileKind }[]>();

  private readonly scanned: ParsedFiles | undefined;

  constructor(
    readonly roots: readonly string[],
    options: ParseOptions = {},
  ) {
    this.scanned = options.scanned;
    this.files = new TrackedFiles(roots, options);
  }

  /** @param kind For a file whose name doesn't tell. */
  read(file: string, kind = kindToRead(file)): ProjectFile | LensError {
    const read = this.parsed.get(file) ?? this.parse(file, kind);
    if (kind) {
      this.parsed.set(file, read);
    }
    return read;
  }

  /** A file that another one includes, which must not lead out of the workspace. */
  readIncluded(file: string, kind: FileKind): ProjectFile | LensError {
    return this.files.canRead(file)
      ? this.read(file, kindOfFile(file) ?? kind)
      : new LensError('bad-input', 'It is outside the workspace.');
  }

  /** Also true for a file that can't be read, as nothing rules it out. */
  mayContain(file: string, pattern: RegExp): boolean {
    try {
      return pattern.test(this.files.readFound(file) ?? '');
    } catch {
      return true;
    }
  }

  invalidate(changedFiles: Iterable<string>): boolean {
    const changed = new Set(changedFiles);
    const dependents = this.files.invalidate(changed);
    const stale = [...this.parsed.keys()].filter(
      (file) => dependents.has(file) || isWithinAny(changed, file),
    );
    stale.forEach((file) => this.parsed.delete(file));
    return stale.length > 0;
  }

  /** The lockfiles of a manifest's own folder, or the manifests of a lockfile's. */
  partnersOf(file: string): string[] {
    const kind = kindOfFile(file);
    if (kind?.role !== 'lockfile') {
      return kind ? this.lockfilesIn(path.dirname(file), kind) : [];
    }
    const folder = path.resolve(path.dirname(file), ...splitPath(kind.subfolder ?? '').map(() => '..'));
    return this.filesIn(folder, ({ format }) => format === kind.manifest || format === kind.catalog);
  }

  /** Those of the nearest folder that has any, as far up as the repository's root, and those of its workspace. */
  findLocks(manifest: ProjectFile): Lock[] {
    const start = path.dirname(manifest.file);
    const workspace = this.findWorkspace(manifest)?.folder;
    const nearest = this.foldersAbove(manifest).find(
      (folder) => this.lockfilesIn(folder, manifest.content).length > 0,
    );
    return [...new Set([workspace, nearest])]
      .filter((folder) => folder !== undefined)
      .flatMap((folder) => {
        const below = splitPath(path.relative(folder, start)).join('/');
        const isMember = below === '' || folder === workspace;
        return this.readAll(this.lockfilesIn(folder, manifest.content))
          .map((lockfile) => ({
            lockfile,
            locked: lockfile.graph.resolve(manifest.content, below, isMember),
            overrides: this.listOverrides(lockfile),
          }))
          .filter(({ locked }) => isMember || [...locked.values()].some(({ length }) => length > 0));
      });
  }

  /** The nearest folder above a manifest whose own files list it as a member, and those files. */
  findWorkspace(manifest: ProjectFile): { folder: string; files: string[] } | undefined {
    const { format } = manifest.content;
    const catalogs = lockfileKindsFor(manifest.content).map(({ catalog }) => catalog);
    for (const folder of this.foldersAbove(manifest).slice(1)) {
      const below = splitPath(path.relative(folder, path.dirname(manifest.file))).join('/');
      const files = this.filesIn(folder, (kind) => kind.format === format || catalogs.includes(kind.format));
      if (this.readAll(files).some(({ content }) => memberMatcher(content)(below))) {
        return { folder, files };
      }
    }
    return undefined;
  }

  /** The folder whose projects are linked to a manifest's in place of being installed from a registry. */
  findLinkRoot(manifest: ProjectFile): string | undefined {
    const { linkedBy = [] } = manifest.content;
    return (
      this.foldersAbove(manifest).find((folder) =>
        linkedBy.some((name) => this.files.list(folder).includes(name)),
      ) ?? this.findWorkspace(manifest)?.folder
    );
  }

  /** Whether it is in the folder of a workspace's member, which the workspace's own lockfile covers. */
  isStrayLockfile(file: string): boolean {
    const manifests = kindOfFile(file)?.role === 'lockfile' ? this.readAll(this.partnersOf(file)) : [];
    return manifests.some((manifest) => {
      const above = this.findLocks(manifest).filter(
        ({ lockfile }) => !this.partnersOf(lockfile.file).includes(manifest.file),
      );
      const { dependencies } = manifest.content;
      return (
        above.length > 0 && dependencies.every((each) => each.source !== 'registry' || isLocked(each, above))
      );
    });
  }

  /** Those that a lockfile records, and those of the manifests beside it. */
  listOverrides({ file }: ProjectFile): string[] {
    return this.readAll([file, ...this.partnersOf(file)]).flatMap(({ content }) => content.overrides ?? []);
  }

  readAll(files: readonly string[]): ProjectFile[] {
    return files.map((file) => this.read(file)).flatMap((read) => (read instanceof LensError ? [] : [read]));
  }

  /** Where its lockfile can be: its own folder, then each one above, up to the repository's root. */
  private foldersAbove({ file, content }: ProjectFile): string[] {
    const folders: string[] = [];
    for (const folder of lockfileKindsFor(content).length > 0 ? foldersUpFrom(path.dirname(file)) : []) {
      folders.push(folder);
      if (this.files.list(folder).includes('.git')) {
        break;
      }
    }
    return folders;
  }

  private lockfilesIn(folder: string, manifest: FileKind): string[] {
    return lockfileKindsFor(manifest).flatMap(({ format, subfolder = '' }) =>
      this.filesIn(path.join(folder, subfolder), (kind) => kind.format === format),
    );
  }

  private filesIn(folder: string, isWanted: (kind: FileKind) => boolean): string[] {
    const names = this.files.list(folder);
    const known =
      this.kindsIn.get(names) ??
      names.flatMap((name) => {
        const kind = kindOfFile(path.join(folder, name));
        return kind ? [{ name, kind }] : [];
      });
    this.kindsIn.set(names, known);
    return known.filter(({ kind }) => isWanted(kind)).map(({ name }) => path.join(folder, name));
  }

  private parse(file: string, kind: FileKind | undefined): ProjectFile | LensError {
    try {
      const text = kind?.isBinary ? '' : this.files.readFound(file);
      if (text === undefined) {
        return new LensError('not-found', 'There is no such file.');
      }
      const known = kind?.role === 'lockfile' ? this.scanned?.read(file) : undefined;
      if (known && !(known instanceof LensError) && known.text === text) {
        return known;
      }
      const content = readDependencies(file, text, this.files.contextFor(file), kind);
      // There can be thousands of such files, and some are large.
      const kept = kind?.incidental && content.isUnrelated ? '' : text;
      return { file, text: kept, content, graph: new FileGraph(content) };
    } catch (error) {
      if (error instanceof LensError) {
        return error;
      }
      throw error;
    }
  }
}

const memberMatchers = new WeakMap<DependencyFile, (folder: string) => boolean>();

/** Tests a folder below a manifest's against the globs of its workspace's members. */
function memberMatcher(content: DependencyFile): (folder: string) => boolean {
  const known = memberMatchers.get(content);
  if (known) {
    return known;
  }
  const [ignore, included] = partition(
    (content.members ?? []).map((glob) => glob.replace(/\/$/, '')).filter((glob) => /[^!]/.test(glob)),
    (glob) => glob.startsWith('!'),
  );
  const matcher = picomatch(included, { ignore: ignore.map((glob) => glob.slice(1)) });
  memberMatchers.set(content, matcher);
  return matcher;
}

export function isLocked(dependency: Dependency, locks: readonly Lock[]): boolean {
  return locks.some(({ locked }) => locked.get(dependency)?.length);
}
