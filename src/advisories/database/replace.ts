import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { removeFile, removeIfUnused, replaceFile } from '../../platform/storage/files';
import { type LockOptions, withFolderLock } from '../../platform/storage/folderLock';
import {
  DamagedDatabaseError,
  type AdvisoryManifest,
  readAdvisoryManifest,
  serializeManifest,
} from './manifest';
import { advisoriesFolder, advisoriesManifestFile } from './paths';

const DRAFTS = 'drafts';

export function newDatabaseName(): string {
  return `osv-${randomBytes(6).toString('hex')}.db`;
}

/**
 * Changes the database in one step, or not at all. `change` writes new files into `drafts`, and returns the
 * entries that replace the current ones.
 */
export function changeDatabases(
  home: string,
  options: LockOptions,
  change: (current: AdvisoryManifest, drafts: string) => Promise<AdvisoryManifest>,
): Promise<void> {
  const folder = advisoriesFolder(home);
  const drafts = path.join(folder, DRAFTS);
  return withFolderLock(folder, { ...options, cleanUp: () => removeLeftovers(home) }, async () => {
    const current = readUnlessDamaged(home);
    await fs.promises.mkdir(drafts, { recursive: true });
    const changed = await change(current, drafts);
    options.signal?.throwIfAborted();
    for (const [ecosystem, { file }] of changed) {
      if (file !== current.get(ecosystem)?.file) {
        await fs.promises.rename(path.join(drafts, file), path.join(folder, file));
      }
    }
    const manifest = serializeManifest(new Map([...current, ...changed]));
    await replaceFile(advisoriesManifestFile(home), path.join(drafts, 'current.json'), manifest);
  });
}

export function deleteDatabases(home: string): Promise<void> {
  return withFolderLock(advisoriesFolder(home), { cleanUp: () => removeLeftovers(home) }, () =>
    removeFile(advisoriesManifestFile(home)),
  );
}

export function readUnlessDamaged(home: string): AdvisoryManifest {
  try {
    return readAdvisoryManifest(home);
  } catch (error) {
    if (error instanceof DamagedDatabaseError) {
      return new Map();
    }
    throw error;
  }
}

async function removeLeftovers(home: string): Promise<void> {
  const folder = advisoriesFolder(home);
  await removeIfUnused(folder, [DRAFTS]);
  try {
    const used = [...readAdvisoryManifest(home).values()].map(({ file }) => file);
    const names = await fs.promises.readdir(folder);
    await removeIfUnused(
      folder,
      names.filter((name) => name.startsWith('osv-') && !used.includes(name)),
    );
  } catch {
    // A manifest that can't be read may still name any of the files.
  }
}
