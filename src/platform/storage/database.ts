import fs from 'node:fs';
import path from 'node:path';
import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';
import * as v from 'valibot';
import { LensError, errorMessage } from '../../base/errors';
import type { Log } from '../../base/log';
import { isDamage, openSqlite, SQLITE, sqliteCode } from './sqlite';

export interface DatabaseFormat {
  readonly fileName: string;
  /** The format's version is the length of this list. Append to it; never change what was released. */
  readonly migrations: readonly string[];
  /** A damaged file that can't be fetched again is set aside, not deleted. */
  readonly holdsUserData: boolean;
}

const BUSY_TIMEOUT_MS = 5000;
const VersionSchema = v.object({ user_version: v.number() });
const CheckpointSchema = v.object({ busy: v.number() });

/** A SQLite file that several processes share. It opens on first use, and is recreated if it is damaged. */
export class Database {
  private readonly file: string;
  private readonly statements = new Map<string, StatementSync>();
  private connection: DatabaseSync | undefined;
  private inTransaction = false;

  constructor(
    home: string,
    private readonly format: DatabaseFormat,
    private readonly log: Log,
  ) {
    this.file = path.join(home, format.fileName);
  }

  exists(): boolean {
    return fs.existsSync(this.file);
  }

  /** The first row. One that fails the schema counts as absent. */
  get<T>(schema: v.GenericSchema<unknown, T>, sql: string, ...parameters: SQLInputValue[]): T | undefined {
    const row = this.guarded(() => this.statement(sql).get(...parameters));
    const result = row && v.safeParse(schema, row);
    return result?.success ? result.output : undefined;
  }

  all<T>(schema: v.GenericSchema<unknown, T>, sql: string, ...parameters: SQLInputValue[]): T[] {
    return this.guarded(() => this.statement(sql).all(...parameters))
      .map((row) => v.safeParse(schema, row))
      .flatMap((result) => (result.success ? [result.output] : []));
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...parameters: SQLInputValue[]): number {
    return Number(this.guarded(() => this.statement(sql).run(...parameters)).changes);
  }

  transaction<T>(work: () => T): T {
    return this.guarded(() => {
      const connection = this.open();
      this.inTransaction = true;
      try {
        return atomically(connection, work);
      } finally {
        this.inTransaction = false;
      }
    });
  }

  /** A deleted row stays in the bytes of the file and of its log until both are written anew. */
  eraseDeletedRows(): void {
    this.guarded(() => this.open().exec('VACUUM'));
    if (this.get(CheckpointSchema, 'PRAGMA wal_checkpoint(TRUNCATE)')?.busy !== 0) {
      throw new LensError('storage', `Could not erase data in ${this.file}, as another program is using it.`);
    }
  }

  close(): void {
    this.statements.clear();
    this.connection?.close();
    this.connection = undefined;
  }

  private statement(sql: string): StatementSync {
    const statement = this.statements.get(sql) ?? this.open().prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private guarded<T>(work: () => T, triesLeft = 3): T {
    try {
      return work();
    } catch (error) {
      if (this.inTransaction || error instanceof LensError) {
        throw error;
      }
      if (triesLeft > 1 && isDamage(error)) {
        this.recreate();
      } else if (triesLeft === 1 || sqliteCode(error) !== SQLITE.busy) {
        // SQLite doesn't wait when two processes create one file at once, so "busy" is tried again.
        throw new LensError('storage', `Could not use ${this.file}: ${errorMessage(error)}.`, {
          cause: error,
        });
      }
      return this.guarded(work, triesLeft - 1);
    }
  }

  private open(): DatabaseSync {
    if (!this.connection) {
      fs.mkdirSync(path.dirname(this.file), { recursive: true });
      const connection = openSqlite(this.file);
      try {
        connection.exec(
          `PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL`,
        );
        this.migrate(connection);
      } catch (error) {
        connection.close();
        throw error;
      }
      this.connection = connection;
    }
    return this.connection;
  }

  private migrate(connection: DatabaseSync): void {
    const { migrations } = this.format;
    const version = (): number =>
      v.parse(VersionSchema, connection.prepare('PRAGMA user_version').get()).user_version;
    if (version() > migrations.length) {
      throw new LensError(
        'storage',
        `${this.file} was written by a newer CVE Lens. Update this one to use it.`,
      );
    }
    if (version() < migrations.length) {
      atomically(connection, () => {
        // Read again under the lock: another process may have just done this.
        connection.exec(
          [...migrations.slice(version()), `PRAGMA user_version = ${migrations.length}`].join(';'),
        );
      });
    }
  }

  private recreate(): void {
    this.close();
    const aside = `${this.file}.damaged-${Date.now()}`;
    for (const suffix of ['', '-wal', '-shm']) {
      if (this.format.holdsUserData && fs.existsSync(this.file + suffix)) {
        fs.renameSync(this.file + suffix, aside + suffix);
      } else {
        fs.rmSync(this.file + suffix, { force: true });
      }
    }
    this.log.warn(
      this.format.holdsUserData
        ? `${this.file} is damaged. It was kept as ${aside}, and a new one was started.`
        : `The cache ${this.file} was damaged, and is being rebuilt.`,
    );
  }
}

function atomically<T>(connection: DatabaseSync, work: () => T): T {
  connection.exec('BEGIN IMMEDIATE');
  try {
    const result = work();
    connection.exec('COMMIT');
    return result;
  } catch (error) {
    try {
      connection.exec('ROLLBACK');
    } catch {
      // After some errors, such as a full disk, SQLite has rolled back already.
    }
    throw error;
  }
}

/** The schema of a column that holds JSON. */
export function jsonColumn<T>(schema: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T> {
  return v.pipe(v.string(), v.parseJson(), schema);
}
