import * as v from 'valibot';
import type { Log } from '../../base/log';
import type { CacheEntry } from '../../platform/storage/cache';
import { Database, type DatabaseFormat, jsonColumn } from '../../platform/storage/database';

// A file apart from the cache: only workers write here, so their long writes never block the editor's.
const FORMAT: DatabaseFormat = {
  fileName: 'tables.db',
  holdsUserData: false,
  migrations: [
    `CREATE TABLE feeds (feed TEXT PRIMARY KEY, fetched_at INTEGER NOT NULL, etag TEXT);
     CREATE TABLE entries (feed TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (feed, key))`,
  ],
};

const InfoSchema = v.object({ fetched_at: v.number(), etag: v.nullable(v.string()) });
const LookUpSchema = v.object({
  fetched_at: v.number(),
  value: v.nullable(v.pipe(v.string(), v.parseJson())),
});

/** The feeds that come as one file, such as KEV, by id. */
export class Tables {
  private readonly database: Database;

  constructor(home: string, log: Log) {
    this.database = new Database(home, FORMAT, log);
  }

  /** Undefined while there is no copy of the feed. */
  info(feed: string): { fetchedAt: number; etag?: string } | undefined {
    const row = this.database.get(InfoSchema, 'SELECT fetched_at, etag FROM feeds WHERE feed = ?', feed);
    return row && { fetchedAt: row.fetched_at, etag: row.etag ?? undefined };
  }

  /** Undefined while there is no copy of the feed; a null value if the copy doesn't list the key. */
  get<T>(feed: string, key: string, schema: v.GenericSchema<unknown, T>): CacheEntry<T> | undefined {
    const row = this.database.get(
      LookUpSchema,
      `SELECT fetched_at, value FROM feeds LEFT JOIN entries ON entries.feed = feeds.feed AND key = ?
       WHERE feeds.feed = ?`,
      key,
      feed,
    );
    const value = row && v.safeParse(v.nullable(schema), row.value);
    return row && value?.success ? { value: value.output, fetchedAt: row.fetched_at } : undefined;
  }

  all<T>(feed: string, schema: v.GenericSchema<unknown, T>): Map<string, T> {
    const row = v.object({ key: v.string(), value: jsonColumn(schema) });
    const rows = this.database.all(row, 'SELECT key, value FROM entries WHERE feed = ?', feed);
    return new Map(rows.map(({ key, value }) => [key, value]));
  }

  replace(feed: string, entries: ReadonlyMap<string, unknown>, etag: string | undefined): void {
    this.database.transaction(() => {
      this.database.run('DELETE FROM entries WHERE feed = ?', feed);
      for (const [key, value] of entries) {
        this.database.run('INSERT INTO entries VALUES (?, ?, ?)', feed, key, JSON.stringify(value));
      }
      this.database.run('REPLACE INTO feeds VALUES (?, ?, ?)', feed, Date.now(), etag ?? null);
    });
  }

  /** Notes that the feed has just confirmed the copy. */
  touch(feed: string): void {
    this.database.run('UPDATE feeds SET fetched_at = ? WHERE feed = ?', Date.now(), feed);
  }

  close(): void {
    this.database.close();
  }
}
