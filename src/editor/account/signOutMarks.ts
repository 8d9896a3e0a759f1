import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { dataFolder } from '../../platform/storage/dataFolder';
import { replaceFile } from '../../platform/storage/files';
import { explainStorage } from '../../platform/storage/storageErrors';
import { watchFile } from '../../workspace/watchFile';

// The editor's secret storage does not tell every window of a change: a browser tab keeps its own copy.
// So a sign-out also leaves a random mark in the data folder, which all windows share. Credentials hold
// the mark that was there when they were entered, and count only while it is still the same.

/** The name is a hash, so that the data folder does not name the service. */
function markFile(url: string): string {
  const name = createHash('sha256').update(new URL(url).origin).digest('hex');
  return path.join(dataFolder(), 'sign-outs', `v1-${name}`);
}

/** Undefined if nobody has signed out of this service. */
export function readSignOutMark(url: string): Promise<string | undefined> {
  return fs.readFile(markFile(url), 'utf8').catch(() => undefined);
}

export async function writeSignOutMark(url: string): Promise<void> {
  const [file, mark] = [markFile(url), randomUUID()];
  try {
    await fs.mkdir(path.dirname(file), { recursive: true });
    await replaceFile(file, `${file}.${mark}`, mark);
  } catch (error) {
    throw explainStorage(error, dataFolder());
  }
}

export function watchSignOutMark(url: string, onChange: () => void): { dispose(): void } {
  return watchFile(markFile(url), onChange);
}
