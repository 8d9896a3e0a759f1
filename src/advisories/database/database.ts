import fs from 'node:fs';
import path from 'node:path';
import type { DatabaseSync, StatementSync } from 'node:sqlite';
import { uniqBy } from 'es-toolkit';
import * as v from 'valibot';
import { type OsvAdvisory, OsvAdvisorySchema } from '../../model/advisory';
import { LensError } from '../../base/errors';
import { jsonColumn } from '../../platform/storage/database';
import { openSqlite } from '../../platform/storage/sqlite';
import { DamagedDatabaseError, type ManifestEntry, readAdvisoryManifest } from './manifest';
import { advisoriesFolder } from './paths';

const RowSchema = v.object({ json: jsonColumn(OsvAdvisorySchema) });

const TimeSchema = v.object({ modified: v.nullable(v.number()) });
const IntactSchema = v.object({ quick_check: v.literal('ok') });

const BY_PACKAGE = 'SELECT json FROM packages JOIN advisories ON n = advisory WHERE name = ?';
const BY_ID = `SELECT json FROM advisories WHERE id = ?
  UNION ALL SELECT json FROM aliases JOIN advisories ON n = advisory WHERE alias = ?`;

/** The key for the advisories that list an id as related. It is among the aliases, so older files need no new table. */
export function relatedKey(id: string): string {
  return `related ${id}`;
}

/** The advisories of one ecosystem. A read that fails throws, so that it is never taken for "none". */
export class AdvisoryDatabase {
  readonly asOf: number;
  private readonly connection: DatabaseSync;
  private readonly statements = new Map<string, StatementSync>();

  /** Undefined if the ecosystem has not been downloaded. */
  static open(home: string, ecosystem: string): AdvisoryDatabase | undefined {
    const entry = readAdvisoryManifest(home).get(ecosystem);
    try {
      return entry && new AdvisoryDatabase(home, entry);
    } catch (error) {
      // Another process may have just replaced the file.
      if (readAdvisoryManifest(home).get(ecosystem)?.file !== entry?.file) {
        return AdvisoryDatabase.open(home, ecosystem);
      }
      throw error instanceof LensError ? error : new DamagedDatabaseError(error);
    }
  }

  private constructor(
    home: string,
    private readonly entry: ManifestEntry,
  ) {
    const file = path.join(advisoriesFolder(home), entry.file);
    if (fs.statSync(file).size !== entry.bytes) {
      throw new DamagedDatabaseError();
    }
    this.asOf = entry.asOf;
    this.connection = openSqlite(file, { readOnly: true });
    // The file never changes. One long read spares a lock for each query.
    this.connection.exec('BEGIN');
  }

  /** Where the manifest doesn't say: an import is dated by its newest record, and a download later than that. */
  get isImported(): boolean {
    return this.entry.isImported ?? this.asOf <= (this.newestChange() || Infinity);
  }

  /** @param keys As `advisoryKeys` gives them. */
  ofPackage(keys: readonly string[]): OsvAdvisory[] {
    const rows = keys.flatMap((key) => this.select(RowSchema, BY_PACKAGE, key));
    return uniqBy(
      rows.map(({ json }) => json),
      ({ id }) => id,
    );
  }

  /** Those with this id or alias, withdrawn ones too. */
  withId(id: string): OsvAdvisory[] {
    return this.select(RowSchema, BY_ID, id, id).map(({ json }) => json);
  }

  /** When OSV last changed this record, or 0 if it has no date. Undefined if the database lacks it. */
  modifiedAt(id: string): number | undefined {
    const [row] = this.select(TimeSchema, 'SELECT modified FROM advisories WHERE id = ?', id);
    return row && (row.modified ?? 0);
  }

  newestChange(): number {
    return this.select(TimeSchema, 'SELECT max(modified) AS modified FROM advisories')[0]?.modified ?? 0;
  }

  /** Reads the whole file, and throws if it is damaged. */
  verify(): void {
    this.select(IntactSchema, 'PRAGMA quick_check(1)');
  }

  close(): void {
    this.connection.close();
  }

  private select<Row>(schema: v.GenericSchema<unknown, Row>, sql: string, ...parameters: string[]): Row[] {
    try {
      const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
      this.statements.set(sql, statement);
      return statement.all(...parameters).map((row) => v.parse(schema, row));
    } catch (error) {
      throw new DamagedDatabaseError(error);
    }
  }
}

/** Runs `read` on an ecosystem's database. Undefined if there is none. */
export function readDatabase<T>(
  home: string,
  ecosystem: string,
  read: (database: AdvisoryDatabase) => T,
): T | undefined {
  const database = AdvisoryDatabase.open(home, ecosystem);
  try {
    return database && read(database);
  } finally {
    database?.close();
  }
}
