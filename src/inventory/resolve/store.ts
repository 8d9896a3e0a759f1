import { createHash, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { mkdir, readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { filterAsync, memoize } from 'es-toolkit';
import * as v from 'valibot';
import { DAY } from '../../base/time';
import { parseOrUndefined } from '../../base/validate';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import type { ToolAnswer } from '../../ecosystems/resolver';
import { measureAge } from '../../model/age';
import { removeIfUnused, replaceFile } from '../../platform/storage/files';
import {
  hashToolFiles,
  type ListedToolFiles,
  listToolFiles,
  matchAtAnyDepth,
  type ToolInputs,
} from '../../workspace/runner/toolFiles';
import { decodeText } from '../../base/text';
import type { Disk } from '../../workspace/disk';
import type { PrivateName } from '../../model/inventory';

const FORMAT_VERSION = 1;
const KEPT_MS = 90 * DAY;

const Strings = v.array(v.string());

const Package = v.object({
  name: v.string(),
  alias: v.optional(v.string()),
  version: v.nullable(v.string()),
  source: v.picklist(['registry', 'workspace', 'remote']),
  registry: v.optional(v.string()),
  dev: v.optional(v.boolean()),
  direct: v.nullish(v.boolean()),
  keys: v.optional(Strings),
  needs: v.optional(v.array(v.object({ key: v.string() }))),
});

const Stored = v.object({
  version: v.literal(FORMAT_VERSION),
  tool: v.string(),
  resolvedAt: v.number(),
  privateNames: v.array(
    v.union([
      v.string(),
      v.object({ ecosystem: v.string(), pattern: v.string(), except: v.optional(Strings) }),
    ]),
  ),
  hash: v.string(),
  inputs: v.object({
    folder: v.string(),
    named: Strings,
    files: v.object({
      below: Strings,
      above: v.optional(Strings),
      top: v.optional(Strings),
      home: v.optional(Strings),
      references: v.optional(
        v.object({ in: Strings, pattern: v.string(), extension: v.optional(v.string()) }),
      ),
    }),
  }),
  answer: v.object({
    manifest: v.string(),
    lockfile: v.optional(v.object({ file: v.string(), text: v.string() })),
    packages: v.optional(v.array(Package)),
    unresolved: v.optional(Strings),
    compiled: v.optional(Strings),
  }),
});

/** A project's graph, or the packages that are compiled into it. The second also depends on the source code. */
export type Question = 'graph' | 'compiled';

export interface Resolution {
  readonly tool: string;
  /** In milliseconds. */
  readonly resolvedAt: number;
  readonly answer: ToolAnswer;
  /** What was private for the tool. A later check may lack the environment that said so, such as `GOPRIVATE`. */
  readonly privateNames: readonly PrivateName[];
}

export async function hashInputs(listed: ListedToolFiles): Promise<string> {
  return sha256(JSON.stringify([...(await hashToolFiles(listed))]));
}

/** The files of a project that its tool is given. */
export function listToolInputs(files: readonly string[]): string[] {
  return files.filter((file) => !kindOfFile(file)?.isBuildOutput);
}

function fileFor(home: string, question: Question, manifest: string): string {
  return path.join(home, 'resolved', `${question}-${sha256(manifest)}.json`);
}

function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** Replaces what was stored for each answer's manifest. */
export async function storeResolutions(
  home: string,
  question: Question,
  { inputs, hash }: { readonly inputs: ToolInputs; readonly hash: string },
  resolutions: readonly Resolution[],
): Promise<void> {
  const folder = path.join(home, 'resolved');
  // A lockfile can have a registry's address with a password in it.
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const resolution of resolutions) {
    const text = JSON.stringify({ version: FORMAT_VERSION, hash, inputs, ...resolution });
    await replaceFile(
      fileFor(home, question, resolution.answer.manifest),
      path.join(folder, randomUUID()),
      text,
    );
  }
  const isOld = (name: string): Promise<boolean> =>
    stat(path.join(folder, name)).then(
      ({ mtimeMs }) => Date.now() - mtimeMs > KEPT_MS,
      () => false,
    );
  await removeIfUnused(folder, await filterAsync(await readdir(folder), isOld));
}

/** Reads the store for one scan: the files of a build are hashed once, for all its projects. */
export class StoredResolutions {
  private names: Promise<Set<string>> | undefined;
  private readonly inputFiles = new Set<string>();
  private readonly inputGlobs = new Set<string>();
  private readonly listCurrent = memoize(
    async (inputs: ToolInputs) => {
      const { disk } = this;
      const listed = await listToolFiles(inputs);
      listed.files.forEach((file) => this.inputFiles.add(file));
      [...inputs.files.below, ...(inputs.files.above ?? [])].forEach((glob) => this.inputGlobs.add(glob));
      const isSame = !disk || listed.files.every((file) => isSameOnDisk(disk, file));
      return { hash: isSame ? await hashInputs(listed) : undefined, files: new Set(listed.files) };
    },
    { getCacheKey: (inputs: ToolInputs) => JSON.stringify(inputs) },
  );

  constructor(
    private readonly home: string,
    private readonly maxAgeDays: number | undefined,
    private readonly disk?: Disk,
  ) {}

  /** The results for a project's files. Empty if any is too old, a file that it came from has changed, or the project has a new one. */
  async find(question: Question, files: readonly string[]): Promise<Resolution[]> {
    const names = await (this.names ??= readdir(path.join(this.home, 'resolved')).then(
      (all) => new Set(all),
      () => new Set(),
    ));
    const stored = files
      .map((file) => fileFor(this.home, question, file))
      .filter((file) => names.has(path.basename(file)));
    const found = await Promise.all(stored.map((file) => this.read(file, files)));
    return found.every((each) => each !== undefined) ? found : [];
  }

  private async read(file: string, projectFiles: readonly string[]): Promise<Resolution | undefined> {
    const text = await readFile(file, 'utf8').catch(() => '');
    const stored = v.safeParse(Stored, parseOrUndefined(text));
    if (!stored.success) {
      return undefined;
    }
    const { hash, inputs, tool, resolvedAt, answer, privateNames } = stored.output;
    if (measureAge(resolvedAt, this.maxAgeDays).isTooOld) {
      return undefined;
    }
    const current = await this.listCurrent(inputs);
    const isCurrent =
      hash === current.hash && listToolInputs(projectFiles).every((each) => current.files.has(each));
    return isCurrent ? { tool, resolvedAt, answer, privateNames } : undefined;
  }

  /** Whether a change to these files or folders can change what `find` gave. */
  dependsOn(changed: readonly string[]): boolean {
    const matches = matchAtAnyDepth([...this.inputGlobs]);
    const files = [...this.inputFiles];
    return changed.some(
      (place) =>
        matches(place.split(path.sep).filter(Boolean).join('/')) ||
        files.some((file) => file === place || file.startsWith(place + path.sep)),
    );
  }
}

function isSameOnDisk(disk: Disk, file: string): boolean {
  try {
    const bytes = readFileSync(file);
    // Git may have changed the line endings on checkout.
    return disk.read(file, bytes.length)?.replaceAll('\r', '') === decodeText(bytes).replaceAll('\r', '');
  } catch {
    return false;
  }
}
