import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { type CopiedFiles, listToolFiles, type ToolFiles } from '../../workspace/runner/toolFiles';
import { notChanged } from '../../workspace/writeFiles';

/** Where one tool's files are looked for. */
export interface ToolInputs {
  readonly folder: string;
  readonly files: ToolFiles;
  readonly named: readonly string[];
}

/** What trials started from. A lockfile holds only for those manifests and settings, also those that it leaves alone. */
export interface Originals {
  readonly inputs: readonly ToolInputs[];
  /** Of each file that was copied, and of each that the tool read in place. */
  readonly hashes: ReadonlyMap<string, string | undefined>;
}

export async function listInputFiles(
  inputs: readonly ToolInputs[],
): Promise<Omit<CopiedFiles, 'folder'> & { readonly readInPlace: readonly string[] }> {
  const listed = await Promise.all(
    inputs.map(({ folder, files, named }) => listToolFiles(folder, files, named)),
  );
  return {
    files: listed.flatMap(({ files }) => files),
    emptyFiles: listed.flatMap(({ emptyFiles = [] }) => emptyFiles),
    readInPlace: listed.flatMap(({ readInPlace }) => readInPlace),
  };
}

export async function hashFiles(files: readonly string[]): Promise<Map<string, string | undefined>> {
  const hashes = new Map<string, string | undefined>();
  for (const file of files) {
    hashes.set(file, await hashFile(file));
  }
  return hashes;
}

/** The first file that has been changed, removed or added since. */
export async function findChangedFile({ inputs, hashes }: Originals): Promise<string | undefined> {
  for (const [file, hash] of hashes) {
    if ((await hashFile(file)) !== hash) {
      return file;
    }
  }
  const { files, readInPlace } = await listInputFiles(inputs);
  return [...files, ...readInPlace].find((file) => !hashes.has(file));
}

export async function requireUnchanged(
  originals: Originals,
  showPath: (file: string) => string,
): Promise<void> {
  const changed = await findChangedFile(originals);
  if (changed !== undefined) {
    throw notChanged(showPath(changed), 'It has changed since the trial. Try again.');
  }
}

function hashFile(file: string): Promise<string | undefined> {
  return readFile(file).then(
    (bytes) => createHash('sha256').update(bytes).digest('hex'),
    () => undefined,
  );
}
