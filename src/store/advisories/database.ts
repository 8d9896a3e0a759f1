import fs from 'node:fs';
import path from 'node:path';
import type { DatabaseSync, StatementSync } from 'node:sqlite';
import * as v from 'valibot';
import { type OsvAdvisory, OsvAdvisorySchema } from '../../core/advisory';
import { LensError } from '../../core/errors';
import { distinctBy } from '../../core/lists';
import { jsonColumn } from '../database';
import { openSqlite } from '../sqlite';
import { DamagedDatabaseError, type ManifestEntry, readManifest } from './manifest';
import { advisoriesFolder } from './paths';

const RowSchema = v.object({ json: jsonColumn(OsvAdvisorySchema) });

const BY_PACKAGE =
  'SELECT json FROM packages JOIN advisories ON advisories.rowid = advisory WHERE name = $key';
const BY_ID = `SELECT json FROM advisories WHERE id = $key
  UNION ALL SELECT json FROM aliases JOIN advisories ON advisories.rowid = advisory WHERE alias = $key`;

/** The advisories of one ecosystem. A read that fails throws, so that it is never taken for "none". */
export class AdvisoryDatabase {
  readonly asOf: number;
  private readonly connection: DatabaseSync;
  private readonly statements = new Map<string, StatementSync>();

  /** Undefined if the ecosystem has not been downloaded. */
  static open(home: string, ecosystem: string): AdvisoryDatabase | undefined {
    const entry = readManifest(home).get(ecosystem);
    try {
      return entry && new AdvisoryDatabase(home, entry);
    } catch (error) {
      // Another process may have just replaced the file.
      if (readManifest(home).get(ecosystem)?.file !== entry?.file) {
        return AdvisoryDatabase.open(home, ecosystem);
      }
      throw error instanceof LensError ? error : new DamagedDatabaseError(error);
    }
  }

  private constructor(home: string, entry: ManifestEntry) {
    const file = path.join(advisoriesFolder(home), entry.file);
    if (fs.statSync(file).size !== entry.bytes) {
      throw new DamagedDatabaseError();
    }
    this.asOf = entry.asOf;
    this.connection = openSqlite(file, { readOnly: true });
    // The file never changes. One long read spares a lock for each query.
    this.connection.exec('BEGIN');
  }

  /** @param name As `nameKey` gives it. */
  ofPackage(name: string): OsvAdvisory[] {
    return this.select(BY_PACKAGE, name);
  }

  /** Those with this id or alias, withdrawn ones too. */
  withId(id: string): OsvAdvisory[] {
    return this.select(BY_ID, id);
  }

  close(): void {
    this.connection.close();
  }

  private select(sql: string, key: string): OsvAdvisory[] {
    try {
      const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
      this.statements.set(sql, statement);
      const advisories = statement.all({ $key: key }).map((row) => v.parse(RowSchema, row).json);
      return distinctBy(advisories, ({ id }) => id);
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
