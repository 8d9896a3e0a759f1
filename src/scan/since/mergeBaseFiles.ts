import path from 'node:path';
import { memoize } from 'es-toolkit';
import { isDependencyFile } from '../../ecosystems/dependencyFiles';
import { isKind, LensError } from '../../base/errors';
import { indexBy } from '../../base/lists';
import { splitPath, SKIPPED_FOLDERS } from '../../base/paths';
import { hasReportName } from '../../reports/fileNames';
import { MIB } from '../../base/sizes';
import { decodeText } from '../../base/text';
import { LOCAL_DISK } from '../../workspace/disk';
import { type FileFilter, findFiles, type FindOptions, type FoundFiles } from '../../workspace/findFiles';
import { isInside, foldersUpFrom, resolveLinks } from '../../workspace/paths';
import { gitFailure, ObjectReader, readObjectSync } from '../../workspace/git';
import { mayBeIgnoreFile } from '../../suppressions/ignoreFiles';
import { excludeMatcher } from '../../workspace/walk/globs';
import { readText } from '../../workspace/readFile';
import type { FileSource } from '../fileSource';
import { MAX_REPORT_BYTES } from '../readReports';
import { findMergeBase, findRepositories } from './mergeBase';
import { readTree, type TreeFile } from './tree';

const NO_SUCH_FILE = 'There is no such file or folder.';

/**
 * The project's files at the merge base with a ref. Nothing is checked out: a file that has changed since
 * comes from git's objects, and any other from the disk.
 */
export class MergeBaseFiles implements FileSource {
  private readonly files = new Map<string, TreeFile>();
  private readonly folders = new Map<string, Set<string>>();
  private readonly changed: TreeFile[] = [];
  private readonly blobs = new Map<string, Buffer>();
  private readonly realFolder = memoize(resolveLinks);
  readonly realPath = resolveLinks;

  private constructor(readonly ref: string) {}

  /** Fails with a `LensError` that has the remedy. */
  static async open(places: readonly string[], ref: string): Promise<MergeBaseFiles> {
    const mergeBase = new MergeBaseFiles(ref);
    for (const root of findRepositories(places)) {
      if (!mergeBase.folders.has(root)) {
        const files = await readTree(root, await findMergeBase(root, ref)).catch((error: unknown) => {
          throw incompleteClone(`The files at the merge base could not be listed: ${gitFailure(error)}.`);
        });
        files.forEach((each) => mergeBase.add(each));
      }
    }
    await mergeBase.prefetch();
    return mergeBase;
  }

  /** Undefined if the commit has no such file. */
  entryOf(file: string): TreeFile | undefined {
    const entry = this.files.get(
      path.join(this.realFolder(path.dirname(file)), path.basename(file)).normalize(),
    );
    if (!entry?.isLink) {
      return entry;
    }
    return entry.isChanged ? undefined : this.files.get(resolveLinks(file).normalize());
  }

  /** From now on, this file is read from the disk. */
  takeCurrent(file: string): void {
    const entry = this.entryOf(file);
    if (entry) {
      this.files.set(entry.file.normalize(), { ...entry, isChanged: false });
    }
  }

  read(file: string, maxBytes: number): string | undefined {
    const entry = this.entryOf(file);
    if (!entry?.isChanged) {
      return entry && LOCAL_DISK.read(file, maxBytes);
    }
    const bytes = this.blobs.get(entry.blob) ?? readObjectSync(entry.root, entry.blob, maxBytes);
    if (!bytes || bytes.length > maxBytes) {
      throw new LensError(
        'limit',
        `It is not in this clone, or larger than the limit of ${maxBytes / MIB} MB.`,
      );
    }
    return decodeText(bytes);
  }

  async readText(file: string, maxBytes: number): Promise<string> {
    const text =
      this.entryOf(file)?.isChanged === false ? await readText(file, maxBytes) : this.read(file, maxBytes);
    if (text === undefined) {
      throw new LensError('not-found', NO_SUCH_FILE);
    }
    return text;
  }

  list(folder: string): string[] {
    return [...(this.folders.get(this.realFolder(folder)) ?? [])].sort();
  }

  async findFiles(
    paths: readonly string[],
    isWanted: FileFilter,
    options: FindOptions = {},
  ): Promise<FoundFiles> {
    // Git ignores no file that it tracks.
    const present = await findFiles(paths, (file) => isWanted(file, false), options);
    const changed = paths.flatMap((folder) => this.changedBelow(folder, options.exclude));
    const files = new Map([
      ...changed
        .filter((file) => isWanted(file, false) || options.isIncidental?.(file))
        .map((file) => [file, false] as const),
      ...present.files.map(({ file, named }) => [file, named] as const),
    ]);
    return {
      files: [...files].flatMap(([file, named]) => (this.entryOf(file) ? [{ file, named }] : [])),
      problems: [],
    };
  }

  /** The changed and removed files that a search of this folder would have found. */
  changedBelow(folder: string, exclude: readonly string[] = []): string[] {
    const real = this.realFolder(folder);
    const isExcluded = excludeMatcher(folder, exclude);
    const isSearched = (segments: readonly string[]): boolean =>
      segments.every(
        (name, at) => !SKIPPED_FOLDERS.includes(name) && !isExcluded(segments.slice(0, at + 1).join('/')),
      );
    return this.changed
      .filter(({ file }) => file !== real && isInside(file, real))
      .map(({ file }) => splitPath(path.relative(real, file)))
      .filter(isSearched)
      .map((segments) => path.join(folder, ...segments));
  }

  private add(entry: TreeFile): void {
    this.files.set(entry.file.normalize(), entry);
    if (entry.isChanged) {
      this.changed.push(entry);
    }
    for (const place of foldersUpFrom(entry.file)) {
      const folder = path.dirname(place);
      const known = this.folders.get(folder);
      // The search for a lockfile goes up as far as the folder that has `.git`.
      const names = known ?? new Set(folder === entry.root ? ['.git'] : []);
      this.folders.set(folder, names.add(path.basename(place)));
      if (known || folder === entry.root) {
        return;
      }
    }
  }

  /** One process reads the changed files that are likely to be needed. */
  private async prefetch(): Promise<void> {
    const wanted = this.changed.filter(
      ({ file }) => isDependencyFile(file, false) || hasReportName(file) || mayBeIgnoreFile(file),
    );
    for (const [root, files] of indexBy(wanted, (each) => [each.root])) {
      const objects = new ObjectReader(root, MAX_REPORT_BYTES);
      try {
        for (const { file, blob } of files) {
          const bytes = await objects.read(blob);
          if (!bytes) {
            throw incompleteClone(
              `This clone does not have ${path.relative(root, file)} as of the merge base.`,
            );
          }
          this.blobs.set(blob, bytes);
        }
      } finally {
        objects.close();
      }
    }
  }
}

/** Undefined also for a file that is too large, or can't be read. */
export function tryRead(disk: Pick<FileSource, 'read'>, file: string, maxBytes: number): string | undefined {
  try {
    return disk.read(file, maxBytes);
  } catch (error) {
    if (isKind(error, 'bad-input', 'limit')) {
      return undefined;
    }
    throw error;
  }
}

function incompleteClone(cause: string): LensError {
  return new LensError(
    'bad-input',
    `${cause} Use a full clone, made without --filter, and with full submodules.`,
  );
}
