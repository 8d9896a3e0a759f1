import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, realpath, rm, stat, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { chunk } from 'es-toolkit';
import { onExit } from 'signal-exit';
import { errorCode } from '../../base/errors';
import { MIB } from '../../base/sizes';
import { decodeText } from '../../base/text';
import { isInside, foldersUpFrom } from '../paths';
import type { CopiedFiles } from './toolFiles';
import { type RunnerOptions, type ToolCommand, ToolError, type ToolOutput, ToolRunner } from './toolRunner';

const MAX_COPY_BYTES = 1024 * MIB;
const FILES_AT_ONCE = 64;
const PATH_UPWARDS = /\.\.\/[\w@./-]*/g;
const REMOVAL = { recursive: true, force: true, maxRetries: 5 };

/**
 * Copies these files to a temporary folder, in the same layout, for tools to run in. The copy is removed
 * when the work ends, and also when this process does.
 */
export async function withScratchCopy<T>(
  project: CopiedFiles,
  options: RunnerOptions,
  work: (copy: ScratchCopy) => Promise<T>,
): Promise<T> {
  const scratch = await realpath(await mkdtemp(path.join(os.tmpdir(), 'cve-lens-run-')));
  const removeExitHandler = onExit(() => rmSync(scratch, REMOVAL), { alwaysLast: true });
  try {
    const copy = new ScratchCopy(
      project.folder,
      await readOriginals(project.files),
      project.emptyFiles ?? [],
      scratch,
      options,
    );
    await copy.reset();
    return await work(copy);
  } finally {
    await rm(scratch, REMOVAL).finally(removeExitHandler);
  }
}

interface Original {
  readonly bytes: Buffer;
  readonly mode: number;
}

/** A link is read through, so that nothing written in the copy can reach the original. */
async function readOriginals(files: readonly string[]): Promise<Map<string, Original>> {
  const originals = new Map<string, Original>();
  let total = 0;
  const read = async (file: string): Promise<void> => {
    const stats = await stat(file).catch(() => undefined);
    if (!stats?.isFile()) {
      return;
    }
    if ((total += stats.size) > MAX_COPY_BYTES) {
      throw new ToolError('failed', `The files to copy are larger than ${MAX_COPY_BYTES / MIB} MB.`);
    }
    const bytes = await readFile(file).catch((error: unknown) => {
      throw new ToolError('failed', `${file} could not be copied (${errorCode(error) ?? 'unreadable'}).`);
    });
    originals.set(file, { bytes, mode: stats.mode | 0o600 });
  };
  for (const some of chunk([...new Set(files)], FILES_AT_ONCE)) {
    await Promise.all(some.map(read));
  }
  return originals;
}

/** Every path that it takes is one of the original: absolute, or from the project's folder. */
export class ScratchCopy {
  /** The original folder that holds all the files, and its copy. */
  private readonly base: string;
  private readonly copiedBase: string;
  private readonly tools: ToolRunner;

  constructor(
    readonly folder: string,
    /** The files as they were when they were copied. */
    readonly originals: ReadonlyMap<string, Original>,
    private readonly emptyFiles: readonly string[],
    private readonly scratch: string,
    private readonly options: RunnerOptions,
  ) {
    const { roots = [] } = options;
    // A tool may have to run in a folder above, as far up as the user has opened.
    const files = [...originals.keys(), ...emptyFiles, ...roots.filter((root) => isInside(folder, root))];
    this.base = foldersUpFrom(folder).find((each) => files.every((file) => isInside(file, each))) ?? folder;
    // npm and Gradle name a project after its folder.
    this.copiedBase = path.join(scratch, 'copy', path.basename(this.base));
    this.tools = new ToolRunner(options, folder, (text) => this.presentable(text));
  }

  /** Where a file or folder is in the copy. */
  pathTo(original: string): string {
    const absolute = path.resolve(this.folder, original);
    if (!isInside(absolute, this.base)) {
      throw new ToolError('failed', `${absolute} is outside the project.`);
    }
    return path.join(this.copiedBase, path.relative(this.base, absolute));
  }

  /** The reverse of `pathTo`. */
  originalPath(copied: string): string {
    return path.join(this.base, path.relative(this.copiedBase, copied));
  }

  /** A place beside the copy, for a script or an output of our own. */
  tempPath(name: string): string {
    return path.join(this.scratch, name);
  }

  /** The file's present text in the copy. Undefined if there is none. */
  read(original: string): Promise<string | undefined> {
    return readFile(this.pathTo(original)).then(decodeText, () => undefined);
  }

  /** Like `read`, for a text that is to replace the original. Some tools write absolute paths. */
  async readForOriginal(original: string): Promise<string | undefined> {
    const copied = await this.read(original);
    const text = copied && this.withOriginalPaths(copied);
    const before = decodeText(this.originals.get(original)?.bytes ?? Buffer.of());
    const known = new Set(before.match(PATH_UPWARDS));
    // Others record a dependency's absolute path as the way there from the copy.
    const leavesCopy = (relative: string): boolean =>
      !known.has(relative) && !isInside(path.join(this.pathTo(original), '..', relative), this.copiedBase);
    if (text?.includes(path.basename(this.scratch)) || text?.match(PATH_UPWARDS)?.some(leavesCopy)) {
      throw new ToolError(
        'failed',
        `The tool wrote a path into ${path.basename(original)} that holds only in the temporary copy.`,
      );
    }
    return text;
  }

  async write(original: string, content: string | Uint8Array, mode?: number): Promise<void> {
    await mkdir(path.dirname(this.pathTo(original)), { recursive: true });
    await writeFile(this.pathTo(original), content, { mode });
  }

  async remove(original: string): Promise<void> {
    await rm(this.pathTo(original), REMOVAL);
  }

  /** The copied files whose content is no longer that of the original. */
  async listChanged(): Promise<string[]> {
    const changed: string[] = [];
    for (const [file, { bytes }] of this.originals) {
      if (!(await readFile(this.pathTo(file)).catch(() => undefined))?.equals(bytes)) {
        changed.push(file);
      }
    }
    return changed;
  }

  /** Undoes every change to the copy. */
  async reset(): Promise<void> {
    await rm(this.copiedBase, REMOVAL);
    await mkdir(this.pathTo('.'), { recursive: true });
    for (const some of chunk(this.emptyFiles, FILES_AT_ONCE)) {
      await Promise.all(some.map((file) => this.write(file, '')));
    }
    for (const some of chunk([...this.originals], FILES_AT_ONCE)) {
      this.options.signal?.throwIfAborted();
      await Promise.all(some.map(([file, { bytes, mode }]) => this.write(file, bytes, mode)));
    }
  }

  isInstalled(program: string): Promise<boolean> {
    return this.tools.isInstalled(program);
  }

  /** Throws a `ToolError` unless the tool exits with 0. */
  async run(command: ToolCommand): Promise<ToolOutput> {
    const output = await this.tryRun(command);
    if (output.status !== 0) {
      const ending = output.status === null ? 'was ended by a signal' : `failed with status ${output.status}`;
      throw new ToolError('failed', `${command.program} ${ending}.`, output.lastLines);
    }
    return output;
  }

  /** Throws a `ToolError` only if the tool is missing, or did not run to its end. */
  tryRun(command: ToolCommand): Promise<ToolOutput> {
    return this.tools.run(command, this.pathTo(command.folder ?? '.'));
  }

  /** The lines of a tool's text, fit to show. */
  presentable(text: string): string[] {
    return this.withOriginalPaths(stripVTControlCharacters(text))
      .replace(/(:\/\/)[^\s/@]+@/g, '$1***@')
      .split(/[\r\n]+/)
      .map((line) => line.replace(/\p{Cc}/gu, ' ').trimEnd())
      .filter(Boolean);
  }

  private withOriginalPaths(text: string): string {
    return text
      .replaceAll(pathToFileURL(this.copiedBase).href, () => pathToFileURL(this.base).href)
      .replaceAll(this.copiedBase, () => this.base);
  }
}
