import { lstat, readFile, stat } from 'node:fs/promises';
import { errorCode, LensError, errorMessage } from '../base/errors';
import { MIB } from '../base/sizes';
import { decodeText } from '../base/text';

const CAUSES: Record<string, string | undefined> = {
  ENOENT: 'There is no such file or folder.',
  ENOTDIR: 'There is no such file or folder.',
  EACCES: 'Permission to read it was denied.',
  EPERM: 'Permission to read it was denied.',
  EISDIR: 'It is a folder, not a file.',
};

/** Why a file or folder could not be read, as a sentence. */
export function describeReadError(error: unknown): string {
  return CAUSES[errorCode(error) ?? ''] ?? `It could not be read: ${errorMessage(error)}.`;
}

/** When a regular file was last written, or undefined if there is none at this path. */
export async function modifiedAt(file: string): Promise<number | undefined> {
  const stats = await stat(file).catch(() => undefined);
  return stats?.isFile() ? stats.mtimeMs : undefined;
}

export async function isBrokenLink(file: string): Promise<boolean> {
  const [link, target] = await Promise.allSettled([lstat(file), stat(file)]);
  return link.status === 'fulfilled' && target.status === 'rejected';
}

/** Fails with a `LensError` whose sentence gives the cause, and leaves naming the file to the caller. */
export async function readText(file: string, maxBytes: number): Promise<string> {
  const unreadable = (error: unknown): never => {
    throw new LensError('bad-input', describeReadError(error), { cause: error });
  };
  const { size } = await stat(file).catch(async (error: unknown) => {
    if (await isBrokenLink(file)) {
      throw new LensError('bad-input', 'It is a link to a file that does not exist.', { cause: error });
    }
    return unreadable(error);
  });
  const bytes = size > maxBytes ? undefined : await readFile(file).catch(unreadable);
  // A pipe has no size until it has been read.
  if (!bytes || bytes.length > maxBytes) {
    throw new LensError('limit', `It is larger than the limit of ${maxBytes / MIB} MB for such a file.`);
  }
  return decodeText(bytes);
}
