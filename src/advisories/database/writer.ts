import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';
import * as v from 'valibot';
import type { OsvAdvisory } from '../../model/advisory';
import { openSqlite } from '../../platform/storage/sqlite';
import { relatedKey } from './database';

const TABLES = `
  CREATE TABLE IF NOT EXISTS advisories (n INTEGER PRIMARY KEY, id TEXT, modified INTEGER, json TEXT);
  CREATE TABLE IF NOT EXISTS packages (name TEXT, advisory INTEGER);
  CREATE TABLE IF NOT EXISTS aliases (alias TEXT, advisory INTEGER)`;

/** Made last: sorting once is much faster than keeping an index in order. */
const INDEXES = `
  CREATE INDEX IF NOT EXISTS by_id ON advisories (id, modified);
  CREATE INDEX IF NOT EXISTS by_name ON packages (name, advisory);
  CREATE INDEX IF NOT EXISTS by_alias ON aliases (alias, advisory)`;

/** Of the records with one id, the last counts. */
const DROP_REPLACED = `
  CREATE TEMP TABLE replaced AS
    SELECT n FROM (SELECT id, max(n) AS last FROM advisories GROUP BY id HAVING count(*) > 1)
    JOIN advisories USING (id) WHERE n < last;
  DELETE FROM advisories WHERE n IN replaced;
  DELETE FROM packages WHERE advisory IN replaced;
  DELETE FROM aliases WHERE advisory IN replaced`;

const ROWS_AT_ONCE = 32;

const TotalsSchema = v.object({ count: v.number(), newest: v.nullable(v.number()) });

export type WriteTotals = v.InferOutput<typeof TotalsSchema>;

/** Fills a new file, or adds to a copy of the current one. Nobody reads it before it is finished. */
export class AdvisoryWriter {
  private readonly connection: DatabaseSync;
  private readonly tables: Record<'advisories' | 'packages' | 'aliases', Inserter>;
  private lastRow: number;

  constructor(file: string) {
    const connection = (this.connection = openSqlite(file));
    try {
      connection.exec(`PRAGMA page_size = 16384; PRAGMA journal_mode = MEMORY; BEGIN; ${TABLES}`);
      this.lastRow = Number(connection.prepare('SELECT max(n) AS n FROM advisories').get()?.n);
      this.tables = {
        advisories: new Inserter(connection, 'advisories', 4),
        packages: new Inserter(connection, 'packages', 2),
        aliases: new Inserter(connection, 'aliases', 2),
      };
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  /** @param names Those by which `ofPackage` finds it. */
  add(advisory: OsvAdvisory, modified: number | null, names: readonly string[]): void {
    const row = ++this.lastRow;
    this.tables.advisories.add(row, advisory.id, modified, JSON.stringify(advisory));
    for (const name of new Set(names)) {
      this.tables.packages.add(name, row);
    }
    for (const alias of advisory.aliases) {
      this.tables.aliases.add(alias, row);
    }
    for (const id of advisory.related ?? []) {
      this.tables.aliases.add(relatedKey(id), row);
    }
  }

  finish(): WriteTotals {
    Object.values(this.tables).forEach((table) => table.flush());
    this.connection.exec(`${INDEXES}; ${DROP_REPLACED}; COMMIT`);
    const sql = 'SELECT count(*) AS count, max(modified) AS newest FROM advisories';
    return v.parse(TotalsSchema, this.connection.prepare(sql).get());
  }

  close(): void {
    this.connection.close();
  }
}

/** Inserts many rows with each statement, as a call into SQLite costs more than a row. */
class Inserter {
  private values: SQLInputValue[] = [];
  private readonly full: StatementSync;

  constructor(
    private readonly connection: DatabaseSync,
    private readonly table: string,
    private readonly columns: number,
  ) {
    this.full = this.prepare(ROWS_AT_ONCE);
  }

  add(...row: SQLInputValue[]): void {
    if (this.values.push(...row) === ROWS_AT_ONCE * this.columns) {
      this.flush();
    }
  }

  flush(): void {
    const rows = this.values.length / this.columns;
    if (rows > 0) {
      (rows === ROWS_AT_ONCE ? this.full : this.prepare(rows)).run(...this.values);
      this.values = [];
    }
  }

  /** `OR FAIL` spares SQLite a journal for each statement. */
  private prepare(rows: number): StatementSync {
    const row = `(${Array(this.columns).fill('?').join()})`;
    return this.connection.prepare(
      `INSERT OR FAIL INTO ${this.table} VALUES ${Array(rows).fill(row).join()}`,
    );
  }
}
