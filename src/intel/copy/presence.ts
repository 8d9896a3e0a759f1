import fs from 'node:fs';
import { SECOND } from '../../core/time';
import { manifestFile } from '../../store/copy/paths';
import { dataFolder } from '../home';

// Loaded at activation, so it opens no database.

const POLL_MS = 2 * SECOND;

/** True for a damaged copy too, which can still be deleted or downloaded again. */
export function hasCopy(): boolean {
  return fs.existsSync(manifestFile(dataFolder()));
}

/** Tells when any window or command has made, replaced or deleted the copy. Its folder need not exist. */
export function watchCopy(onChange: () => void): { dispose(): void } {
  const file = manifestFile(dataFolder());
  const listener = (now: fs.Stats, before: fs.Stats): void => {
    if (now.mtimeMs !== before.mtimeMs) {
      onChange();
    }
  };
  fs.watchFile(file, { interval: POLL_MS, persistent: false }, listener);
  return { dispose: () => fs.unwatchFile(file, listener) };
}
