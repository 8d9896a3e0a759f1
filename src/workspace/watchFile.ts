import fs from 'node:fs';
import { SECOND } from '../base/time';

const POLL_MS = 2 * SECOND;

/** Tells when any process has made, replaced or deleted the file. Its folder need not exist. */
export function watchFile(file: string, onChange: () => void): { dispose(): void } {
  const listener = (now: fs.Stats, before: fs.Stats): void => {
    if (now.mtimeMs !== before.mtimeMs) {
      onChange();
    }
  };
  fs.watchFile(file, { interval: POLL_MS, persistent: false }, listener);
  return { dispose: () => fs.unwatchFile(file, listener) };
}
