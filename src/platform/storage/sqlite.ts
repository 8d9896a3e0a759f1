import { createRequire } from 'node:module';
import type { DatabaseSync } from 'node:sqlite';
import * as v from 'valibot';
import { LensError } from '../../base/errors';
import { isObject } from '../../base/validate';

type Driver = typeof import('node:sqlite');

const DriverSchema = v.custom<Driver>(
  (module) => isObject(module) && typeof module.DatabaseSync === 'function',
);

const ADVICE =
  'Use Node 22.16 or later, or install @photostructure/sqlite. In the editor, use VS Code 1.103 or later.';

let driver: Driver | undefined;
let canSearchText: boolean | undefined;

/** The built-in SQLite has no full-text search before Node 22.16, nor in Node 23. */
function hasFullTextSearch({ DatabaseSync }: Driver): boolean {
  const connection = new DatabaseSync(':memory:');
  try {
    return connection.prepare("SELECT 1 WHERE sqlite_compileoption_used('ENABLE_FTS5')").get() !== undefined;
  } finally {
    connection.close();
  }
}

/** An optional dependency has the API of Node's own SQLite, for the versions of Node that lack it or a part of it. */
function loadDriver(): Driver {
  const builtIn: unknown = process.getBuiltinModule('node:sqlite');
  if (v.is(DriverSchema, builtIn) && hasFullTextSearch(builtIn)) {
    return builtIn;
  }
  try {
    return v.parse(DriverSchema, createRequire(__filename)('@photostructure/sqlite'));
  } catch (cause) {
    // Only the offline copy needs full-text search.
    if (v.is(DriverSchema, builtIn)) {
      return builtIn;
    }
    throw new LensError('storage', `SQLite is not available. ${ADVICE}`, { cause });
  }
}

export function requireFullTextSearch(): void {
  driver ??= loadDriver();
  canSearchText ??= hasFullTextSearch(driver);
  if (!canSearchText) {
    throw new LensError('storage', `The offline copy needs SQLite with full-text search. ${ADVICE}`);
  }
}

export function openSqlite(file: string, options: { readOnly?: boolean } = {}): DatabaseSync {
  driver ??= loadDriver();
  return new driver.DatabaseSync(file, options);
}

export const SQLITE = { busy: 5, corrupt: 11, full: 13, notADatabase: 26 } as const;

/** The primary result code of an error from SQLite. */
export function sqliteCode(error: unknown): number | undefined {
  const code = isObject(error) ? (error.errcode ?? error.sqliteCode) : undefined;
  return typeof code === 'number' ? code & 0xff : undefined;
}

export function isDamage(error: unknown): boolean {
  return sqliteCode(error) === SQLITE.corrupt || sqliteCode(error) === SQLITE.notADatabase;
}
