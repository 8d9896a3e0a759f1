import {
  hashToolFiles,
  type ListedToolFiles,
  listToolFiles,
  type ToolInputs,
} from '../../workspace/runner/toolFiles';
import { notChanged } from '../../workspace/writeFiles';

/** What trials started from. A lockfile holds only for those manifests and settings, also those that it leaves alone. */
export interface Originals {
  readonly inputs: readonly ToolInputs[];
  /** Of each file that was copied, and of each that the tool read in place. */
  readonly hashes: ReadonlyMap<string, string | undefined>;
}

export async function listInputFiles(
  inputs: readonly ToolInputs[],
): Promise<Omit<ListedToolFiles, 'folder'>> {
  const listed = await Promise.all(inputs.map(listToolFiles));
  return {
    files: listed.flatMap(({ files }) => files),
    emptyFiles: listed.flatMap(({ emptyFiles = [] }) => emptyFiles),
    readInPlace: listed.flatMap(({ readInPlace }) => readInPlace),
  };
}

/** The first file that has been changed, removed or added since. */
export async function findChangedFile({ inputs, hashes }: Originals): Promise<string | undefined> {
  const current = await hashToolFiles(await listInputFiles(inputs));
  return [...hashes.keys(), ...current.keys()].find((file) => hashes.get(file) !== current.get(file));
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
