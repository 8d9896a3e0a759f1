import { lstatSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { errorCode, LensError } from '../base/errors';
import { MIB } from '../base/sizes';
import { decodeText } from '../base/text';
import { withinTest } from './paths';
import { describeReadError } from './readFile';

/** Where dependency files come from: the disk, or a commit. Paths are absolute. */
export interface Disk {
  /** Undefined if there is no such file. Throws a `LensError` for one that is unreadable or too large. */
  read(file: string, maxBytes: number): string | undefined;
  /** The names in a folder. Empty if there is none. */
  list(folder: string): readonly string[];
  /** The path with its links followed. Undefined if nothing is there. Not needed where `read` follows no link. */
  realPath?(file: string): string | undefined;
}

export const LOCAL_DISK: Disk = {
  read(file, maxBytes) {
    try {
      return readRegularFile(file, maxBytes);
    } catch (error) {
      if (errorCode(error) === 'ENOTDIR') {
        return undefined;
      }
      throw error instanceof LensError
        ? error
        : new LensError('bad-input', describeReadError(error), { cause: error });
    }
  },
  list(folder) {
    try {
      return readdirSync(folder).sort();
    } catch {
      return [];
    }
  },
  realPath(file) {
    try {
      return realpathSync.native(file);
    } catch {
      return undefined;
    }
  },
};

/** The local disk, on which all that is outside these files and folders counts as missing. */
export function diskWithin(places: readonly string[] | undefined): Disk {
  const isWithin = withinTest(places);
  return {
    ...LOCAL_DISK,
    read: (file, maxBytes) => (isWithin(file) ? LOCAL_DISK.read(file, maxBytes) : undefined),
    list: (folder) => (isWithin(folder) ? LOCAL_DISK.list(folder) : []),
  };
}

function readRegularFile(file: string, maxBytes: number): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) {
    if (lstatSync(file, { throwIfNoEntry: false })) {
      throw new LensError('bad-input', 'It is a link to a file that does not exist.');
    }
    return undefined;
  }
  // Reading a pipe or a device might never end.
  if (!stats.isFile()) {
    throw new LensError('bad-input', 'It is not a regular file.');
  }
  if (stats.size > maxBytes) {
    throw new LensError('limit', `It is larger than the limit of ${maxBytes / MIB} MB for such a file.`);
  }
  return decodeText(readFileSync(file));
}
