import type { DatabaseSync, StatementSync } from 'node:sqlite';
import * as v from 'valibot';
import type { OsvAdvisory } from '../../core/advisory';
import { openSqlite } from '../sqlite';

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

const TotalsSchema = v.object({ count: v.number(), newest: v.nullable(v.number()) });

export type Totals = v.InferOutput<typeof TotalsSchema>;

/** Fills a new file, or adds to a copy of the current one. Nobody reads it before it is finished. */
export class AdvisoryWriter {
  private readonly connection: DatabaseSync;
  private readonly insert: Record<'advisory' | 'package' | 'alias', StatementSync>;

  constructor(file: string) {
    const connection = (this.connection = openSqlite(file));
    try {
      connection.exec(`PRAGMA page_size = 16384; PRAGMA journal_mode = MEMORY; BEGIN; ${TABLES}`);
      this.insert = {
        advisory: connection.prepare('INSERT INTO advisories (id, modified, json) VALUES (?, ?, ?)'),
        package: connection.prepare('INSERT INTO packages VALUES (?, ?)'),
        alias: connection.prepare('INSERT INTO aliases VALUES (?, ?)'),
      };
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  /** @param names Those by which `ofPackage` finds it. */
  add(advisory: OsvAdvisory, modified: number | null, names: Iterable<string>): void {
    const { lastInsertRowid: row } = this.insert.advisory.run(
      advisory.id,
      modified,
      JSON.stringify(advisory),
    );
    for (const name of names) {
      this.insert.package.run(name, row);
    }
    for (const alias of advisory.aliases) {
      this.insert.alias.run(alias, row);
    }
  }

  finish(): Totals {
    this.connection.exec(`${INDEXES}; ${DROP_REPLACED}; COMMIT`);
    const sql = 'SELECT count(*) AS count, max(modified) AS newest FROM advisories';
    return v.parse(TotalsSchema, this.connection.prepare(sql).get());
  }

  close(): void {
    this.connection.close();
  }
}
