import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openSqlite, SQLITE, sqliteCode } from './sqlite';

const RETRY_MS = 200;

export interface FolderLock {
  close(): void;
}

export interface LockOptions {
  readonly signal?: AbortSignal;
  readonly onWait?: () => void;
}

/** SQLite's lock is the system's own on every platform, so it ends with its process, however that ends. */
export function tryLock(folder: string): FolderLock | undefined {
  fs.mkdirSync(folder, { recursive: true });
  const connection = openSqlite(path.join(folder, 'lock'));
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

/** Runs `change` while no other window or command can change the folder, with `cleanUp` before and after. */
export async function withFolderLock<T>(
  folder: string,
  { signal, onWait, cleanUp }: LockOptions & { readonly cleanUp: () => Promise<void> },
  change: () => Promise<T>,
): Promise<T> {
  let lock;
  while (!(lock = tryLock(folder))) {
    onWait?.();
    await sleep(RETRY_MS, undefined, { signal });
  }
  try {
    await cleanUp();
    return await change();
  } finally {
    await cleanUp();
    lock.close();
  }
}
