import { readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { codeOf, LensError, messageOf } from '../core/errors';
import type { Problem } from '../core/problems';
import { SKIPPED_FOLDERS } from '../core/paths';
import { MIB } from '../core/sizes';
import { decodeText } from '../core/text';

export interface FoundFile {
  /** Absolute. */
  readonly file: string;
  /** The user named this very file, so it is an error if it turns out to be something else. */
  readonly named: boolean;
}

export interface FoundFiles {
  readonly files: FoundFile[];
  /** The paths that don't exist, and the folders that can't be listed. */
  readonly problems: Problem[];
}

const CAUSES: Record<string, string | undefined> = {
  ENOENT: 'There is no such file or folder.',
  ENOTDIR: 'There is no such file or folder.',
  EACCES: 'Permission to read it was denied.',
  EPERM: 'Permission to read it was denied.',
  EISDIR: 'It is a folder, not a file.',
};

function causeOf(error: unknown): string {
  return CAUSES[codeOf(error) ?? ''] ?? `It could not be read: ${messageOf(error)}.`;
}

/**
 * The files that command-line PATHs stand for, each once: every file that is named, and the wanted
 * ones below every folder. Links to folders are not followed, as they can form a circle.
 */
export async function findFiles(
  paths: readonly string[],
  isWanted: (file: string) => boolean,
): Promise<FoundFiles> {
  const named = new Map<string, boolean>();
  const problems: Problem[] = [];

  async function visit(place: string, isNamed: boolean): Promise<void> {
    try {
      if (isNamed && !(await stat(place)).isDirectory()) {
        named.set(place, true);
        return;
      }
      const entries = await readdir(place, { withFileTypes: true });
      for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
        const child = path.join(place, entry.name);
        if (entry.isDirectory()) {
          if (!SKIPPED_FOLDERS.includes(entry.name)) {
            await visit(child, false);
          }
        } else if (isWanted(child) && !named.has(child) && (await modifiedAt(child)) !== undefined) {
          named.set(child, false);
        }
      }
    } catch (error) {
      problems.push({ file: place, message: causeOf(error), code: 'untyped', severity: 'error' });
    }
  }

  for (const given of paths) {
    await visit(path.resolve(given), true);
  }
  return { files: [...named].map(([file, isNamed]) => ({ file, named: isNamed })), problems };
}

/** When a regular file was last written, or undefined if there is none at this path. */
export async function modifiedAt(file: string): Promise<number | undefined> {
  const stats = await stat(file).catch(() => undefined);
  return stats?.isFile() ? stats.mtimeMs : undefined;
}

/** Fails with a `LensError` whose sentence gives the cause, and leaves naming the file to the caller. */
export async function readText(file: string, maxBytes: number): Promise<string> {
  const unreadable = (error: unknown): never => {
    throw new LensError('bad-input', causeOf(error), { cause: error });
  };
  const { size } = await stat(file).catch(unreadable);
  const bytes = size > maxBytes ? undefined : await readFile(file).catch(unreadable);
  // A pipe has no size until it has been read.
  if (!bytes || bytes.length > maxBytes) {
    throw new LensError('limit', `It is larger than the limit of ${maxBytes / MIB} MB for such a file.`);
  }
  return decodeText(bytes);
}
