import fs from 'node:fs';
import { removeIfUnused } from '../../../platform/storage/files';
import { type LockOptions, tryLock, withFolderLock } from '../../../platform/storage/folderLock';
import { readCopyManifest } from './manifest';
import { copyFolder } from './paths';

/** Runs `change` while no other window or command can change the copy, and clears up before and after. */
export function withCopyLock<T>(home: string, options: LockOptions, change: () => Promise<T>): Promise<T> {
  return withFolderLock(copyFolder(home), { ...options, cleanUp: () => removeLeftovers(home) }, change);
}

/** Clears up after a sync that was killed, unless one is running. */
export async function cleanUpIfIdle(home: string): Promise<void> {
  const lock = leftovers(home).length > 0 ? tryLock(copyFolder(home)) : undefined;
  if (lock) {
    await removeLeftovers(home);
    lock.close();
  }
}

function leftovers(home: string): string[] {
  try {
    const names = fs.readdirSync(copyFolder(home));
    const current = readCopyManifest(home)?.generation;
    return names.filter(
      (name) =>
        name.startsWith('copy-') && (name.split('.')[0] !== current || /\.(downloads|json)$/.test(name)),
    );
  } catch {
    // There is no folder, or a manifest that can't be read and may still name any of the files.
    return [];
  }
}

function removeLeftovers(home: string): Promise<void> {
  return removeIfUnused(copyFolder(home), leftovers(home));
}

/** For a sync that has failed: its own files are leftovers, even where the manifest can't be read. */
export async function removeGeneration(home: string, generation: string): Promise<void> {
  const names = await fs.promises.readdir(copyFolder(home)).catch(() => []);
  await removeIfUnused(
    copyFolder(home),
    names.filter((name) => name.startsWith(`${generation}.`)),
  );
}
