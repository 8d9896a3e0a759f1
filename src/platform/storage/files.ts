import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../base/errors';

/** Readers see the old content or the new, never a part. `draft` must be on the same disk. */
export async function replaceFile(file: string, draft: string, content: string): Promise<void> {
  await fs.promises.writeFile(draft, content, { flush: true });
  await retryWhileLocked(() => fs.promises.rename(draft, file));
}

export function removeFile(file: string): Promise<void> {
  return retryWhileLocked(() => fs.promises.rm(file, { force: true }));
}

/** On Windows a file that another window still reads can't be removed. It goes the next time. */
export async function removeIfUnused(folder: string, names: readonly string[]): Promise<void> {
  await Promise.allSettled(
    names.map((name) => fs.promises.rm(path.join(folder, name), { recursive: true, force: true })),
  );
}

/** Windows refuses to touch a file during the moment in which a reader or a virus scanner has it open. */
async function retryWhileLocked(change: () => Promise<void>, triesLeft = 40): Promise<void> {
  try {
    await change();
  } catch (error) {
    if (triesLeft === 1 || !['EPERM', 'EBUSY', 'EACCES'].includes(errorCode(error) ?? '')) {
      throw error;
    }
    await sleep(50);
    await retryWhileLocked(change, triesLeft - 1);
  }
}
