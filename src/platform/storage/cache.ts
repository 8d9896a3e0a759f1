import * as v from 'valibot';
import type { Log } from '../../base/log';
import { MIB } from '../../base/sizes';
import { DAY } from '../../base/time';
import { Database, type DatabaseFormat } from './database';

/** What a source said, and when. A null value means that the source doesn't know the key. */
export interface CacheEntry<T> {
  readonly value: T | null;
  readonly fetchedAt: number;
  readonly etag?: string;
}

const FORMAT: DatabaseFormat = {
  fileName: 'cache.db',
  holdsUserData: false,
  migrations: [
    `CREATE TABLE entries (
       source TEXT NOT NULL, key TEXT NOT NULL, fetched_at INTEGER NOT NULL, etag TEXT, value TEXT NOT NULL,
       PRIMARY KEY (source, key)
     )`,
  ],
};

const RowSchema = v.object({
  value: v.pipe(v.string(), v.parseJson()),
  fetched_at: v.number(),
  etag: v.nullable(v.string()),
});

const KeySchema = v.object({ key: v.string() });
const SizeSchema = v.object({ bytes: v.number() });

export interface CacheLimits {
  readonly maxAgeMs: number;
  readonly maxBytes: number;
}

const LIMITS: CacheLimits = { maxAgeMs: 180 * DAY, maxBytes: 256 * MIB };

/** Each write evicts at most this many entries more than it adds, so it never blocks the editor for long. */
const EVICTION_STEP = 100;

/** Replies by source and key. Everything in it can be fetched again. */
export class Cache {
  private readonly database: Database;

  constructor(
    home: string,
    log: Log,
    private readonly limits = LIMITS,
  ) {
    this.database = new Database(home, FORMAT, log);
  }

  get<T>(source: string, key: string, schema: v.GenericSchema<unknown, T>): CacheEntry<T> | undefined {
    const sql = 'SELECT value, fetched_at, etag FROM entries WHERE source = ? AND key = ?';
    const row = this.database.get(RowSchema, sql, source, key);
    const value = row && v.safeParse(v.nullable(schema), row.value);
    return row && value?.success
      ? { value: value.output, fetchedAt: row.fetched_at, etag: row.etag ?? undefined }
      : undefined;
  }

  put(source: string, entries: Iterable<readonly [key: string, value: unknown]>, etag?: string): void {
    const rows = [...entries];
    this.database.transaction(() => {
      this.evict(rows.length + EVICTION_STEP);
      for (const [key, value] of rows) {
        const sql = 'REPLACE INTO entries (source, key, fetched_at, etag, value) VALUES (?, ?, ?, ?, ?)';
        this.database.run(sql, source, key, Date.now(), etag ?? null, JSON.stringify(value ?? null));
      }
    });
  }

  /** Notes that the source has just confirmed the entry. */
  touch(source: string, key: string): void {
    this.database.run(
      'UPDATE entries SET fetched_at = ?, rowid = (SELECT max(rowid) + 1 FROM entries) WHERE source = ? AND key = ?',
      Date.now(),
      source,
      key,
    );
  }

  keys(source: string): string[] {
    return this.database
      .all(KeySchema, 'SELECT key FROM entries WHERE source = ?', source)
      .map(({ key }) => key);
  }

  /** Leaves none of the source's bytes on disk. It takes as long as copying the cache. */
  erase(source: string): void {
    this.database.run('DELETE FROM entries WHERE source = ?', source);
    this.database.eraseDeletedRows();
  }

  close(): void {
    this.database.close();
  }

  /**
   * Runs only when a new reply is stored, so a user who is offline loses nothing. Rows are numbered in the
   * order in which they were fetched, which spares an index. SQLite reuses the space that is freed.
   */
  private evict(limit: number): void {
    const size = this.database.get(
      SizeSchema,
      `SELECT (page_count - freelist_count) * page_size AS bytes
       FROM pragma_page_count, pragma_freelist_count, pragma_page_size`,
    );
    const isFull = size !== undefined && size.bytes > this.limits.maxBytes;
    this.database.run(
      'DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries ORDER BY rowid LIMIT ?) AND fetched_at < ?',
      limit,
      isFull ? Number.MAX_SAFE_INTEGER : Date.now() - this.limits.maxAgeMs,
    );
  }
}
