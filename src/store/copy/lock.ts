import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openSqlite, SQLITE, sqliteCode } from '../sqlite';
import { readManifest } from './manifest';
import { copyFolder } from './paths';

const RETRY_MS = 200;

/** SQLite's lock is the system's own on every platform, so it ends with its process, however that ends. */
function tryLock(home: string): { close(): void } | undefined {
  fs.mkdirSync(copyFolder(home), { recursive: true });
  const connection = openSqlite(path.join(copyFolder(home), 'lock'));
  try {
    connection.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return connection;
  } catch (error) {
    connection.close();
    if (sqliteCode(error) !== SQLITE.busy) {
      throw error;
    }
    return undefined;
  }
}

/** Runs `change` while no other window or command can change the copy, and clears up before and after. */
export async function withCopyLock<T>(
  home: string,
  { signal, onWait }: { signal?: AbortSignal; onWait?: () => void },
  change: () => Promise<T>,
): Promise<T> {
  let lock;
  while (!(lock = tryLock(home))) {
    onWait?.();
    await sleep(RETRY_MS, undefined, { signal });
  }
  try {
    await removeLeftovers(home);
    return await change();
  } finally {
    await removeLeftovers(home);
    lock.close();
  }
}

/** Clears up after a sync that was killed, unless one is running. */
export async function tidyIfIdle(home: string): Promise<void> {
  const lock = leftovers(home).length > 0 ? tryLock(home) : undefined;
  if (lock) {
    await removeLeftovers(home);
    lock.close();
  }
}

function leftovers(home: string): string[] {
  try {
    const names = fs.readdirSync(copyFolder(home));
    const current = readManifest(home)?.generation;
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
  return remove(home, leftovers(home));
}

/** For a sync that has failed: its own files are leftovers, even where the manifest can't be read. */
export async function removeGeneration(home: string, generation: string): Promise<void> {
  const names = await fs.promises.readdir(copyFolder(home)).catch(() => []);
  await remove(
    home,
    names.filter((name) => name.startsWith(`${generation}.`)),
  );
}

async function remove(home: string, names: string[]): Promise<void> {
  // On Windows a file that another window still reads can't be removed. It goes the next time.
  await Promise.allSettled(
    names.map((name) => fs.promises.rm(path.join(copyFolder(home), name), { recursive: true, force: true })),
  );
}
