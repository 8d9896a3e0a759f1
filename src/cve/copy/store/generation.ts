import fs from 'node:fs';
import type { DatabaseSync, StatementSync } from 'node:sqlite';
import * as v from 'valibot';
import { LensError, errorMessage } from '../../../base/errors';
import type { CveRecord } from '../../../model/records';
import { isDamage, openSqlite, requireFullTextSearch } from '../../../platform/storage/sqlite';
import { decompress } from './compression';
import { BLOCK_LINES } from './layout';
import { damagedCopy, generationFile, type CopyManifest } from './manifest';
import { countSql, isBroadSql, type SqlSelection, selectSql, type Sql } from './querySql';
import { readRecordLine } from './recordLine';

const NumberSchema = v.object({ n: v.number() });
const NumbersSchema = v.object({ numbers: v.pipe(v.string(), v.parseJson(), v.array(v.number())) });
const BlockSchema = v.object({ lines: v.custom<Uint8Array>((value) => ArrayBuffer.isView(value)) });
const NEWLINE = 0x0a;
const PAGE_ROWS = 2000;

/** Reads one generation of the copy. Once open, it answers even after a sync has replaced it. */
export class Generation {
  private readonly connection: DatabaseSync;
  private readonly byId: StatementSync;
  private readonly byBlock: StatementSync;
  private unpacked: { block: number; bytes: Buffer } | undefined;

  constructor(
    private readonly home: string,
    readonly manifest: CopyManifest,
  ) {
    const file = generationFile(home, manifest.generation, 'db');
    if (fs.statSync(file, { throwIfNoEntry: false })?.size !== manifest.bytes || fs.existsSync(this.mark)) {
      throw damagedCopy();
    }
    const connection = (this.connection = this.guarded(() => openSqlite(file, { readOnly: true })));
    try {
      this.byId = this.guarded(() => connection.prepare('SELECT n FROM cves WHERE id = ?'));
      this.byBlock = connection.prepare('SELECT lines FROM blocks WHERE block = ?');
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  get(id: string): CveRecord | undefined {
    const row = this.guarded(() => v.parse(v.optional(NumberSchema), this.byId.get(id)));
    return row && this.at(row.n);
  }

  /** The record with this number. */
  at(n: number): CveRecord {
    return this.guarded(() => {
      const bytes = this.unpack(Math.floor(n / BLOCK_LINES));
      let start = 0;
      for (let line = n % BLOCK_LINES; line > 0; line--) {
        start = bytes.indexOf(NEWLINE, start) + 1;
      }
      const end = bytes.indexOf(NEWLINE, start);
      const record = readRecordLine(bytes.subarray(start, end === -1 ? undefined : end));
      if (typeof record === 'string') {
        throw this.markDamaged();
      }
      return record;
    });
  }

  /** Every record, in the order that is quickest to read. */
  *all(): Generator<CveRecord> {
    for (let after: number | undefined = -1; after !== undefined;) {
      const text = `SELECT n FROM cves WHERE n > :after ORDER BY n LIMIT ${PAGE_ROWS}`;
      const page = this.numbers({ text, parameters: { after } });
      for (const n of page) {
        yield this.at(n);
      }
      after = page.at(-1);
    }
  }

  /** The numbers of the matching records, in order. */
  select(selection: SqlSelection): number[] {
    requireFullTextSearch();
    const isBroad = this.numbers(isBroadSql(selection)).length > 0;
    return this.numbers(selectSql(selection, isBroad));
  }

  count(selection: SqlSelection): number {
    return this.numbers(countSql(selection))[0] ?? 0;
  }

  close(): void {
    this.connection.close();
  }

  private get mark(): string {
    return generationFile(this.home, this.manifest.generation, 'damaged');
  }

  /** As one JSON array, since an object for each of 400,000 rows would take much time and memory. */
  private numbers({ text, parameters }: Sql): number[] {
    const sql = `SELECT json_group_array(n) AS numbers FROM (${text})`;
    return this.guarded(() => v.parse(NumbersSchema, this.connection.prepare(sql).get(parameters)).numbers);
  }

  private unpack(block: number): Buffer {
    if (this.unpacked?.block !== block) {
      const { lines } = v.parse(BlockSchema, this.byBlock.get(block));
      const bytes = decompress(lines);
      if (!bytes) {
        throw this.markDamaged();
      }
      this.unpacked = { block, bytes };
    }
    return this.unpacked.bytes;
  }

  private guarded<T>(read: () => T): T {
    try {
      return read();
    } catch (cause) {
      if (isDamage(cause) || v.isValiError(cause)) {
        throw this.markDamaged(cause);
      }
      throw cause instanceof LensError
        ? cause
        : new LensError('storage', `Could not read the offline copy: ${errorMessage(cause)}.`, { cause });
    }
  }

  /** The mark keeps other readers off, and the next sync from building on this generation. */
  private markDamaged(cause?: unknown): LensError {
    try {
      fs.writeFileSync(this.mark, '');
    } catch {
      // In a folder that is read-only, each reader finds the damage for itself.
    }
    return damagedCopy(cause);
  }
}
