import fs from 'node:fs';
import { manifestFile } from './store/paths';
import { dataFolder } from '../../platform/storage/dataFolder';
import { watchFile } from '../../workspace/watchFile';

// Loaded at activation, so it opens no database.

/** True for a damaged copy too, which can still be deleted or downloaded again. */
export function hasCopy(): boolean {
  return fs.existsSync(manifestFile(dataFolder()));
}

/** Tells when any window or command has made, replaced or deleted the copy. Its folder need not exist. */
export function watchCopy(onChange: () => void): { dispose(): void } {
  return watchFile(manifestFile(dataFolder()), onChange);
}
