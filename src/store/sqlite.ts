import { createRequire } from 'node:module';
import type { DatabaseSync } from 'node:sqlite';
import * as v from 'valibot';
import { LensError } from '../core/errors';
import { isObject } from '../core/records';

type Driver = typeof import('node:sqlite');

const DriverSchema = v.custom<Driver>(
  (module) => isObject(module) && typeof module.DatabaseSync === 'function',
);

/** Node 22 has SQLite built in. On Node 20 an optional dependency provides the same API. */
function loadDriver(): Driver {
  const builtIn: unknown = process.getBuiltinModule('node:sqlite');
  try {
    return v.parse(DriverSchema, builtIn ?? createRequire(__filename)('@photostructure/sqlite'));
  } catch (cause) {
    throw new LensError(
      'storage',
      'SQLite is not available. Use Node 22.13 or later, or install @photostructure/sqlite.',
      {
        cause,
      },
    );
  }
}

export function openSqlite(file: string, options: { readOnly?: boolean } = {}): DatabaseSync {
  return new (loadDriver().DatabaseSync)(file, options);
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
