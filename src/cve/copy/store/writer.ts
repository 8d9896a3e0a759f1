import type { DatabaseSync, StatementSync } from 'node:sqlite';
import { MIB } from '../../../base/sizes';
import { openSqlite } from '../../../platform/storage/sqlite';
import { BLOCK_LINES, TABLES } from './layout';
import type { Block } from './pack';
import { createIndexesSql } from './querySql';

/** How much of the full-text index gathers in memory before it is written as one segment. */
const SEGMENT_BYTES = 2 * MIB;

/** Fills the database of a new generation. Nobody reads it before it is finished, so it needs no journal. */
export class CopyWriter {
  /** The records added, with those that a later one replaces. */
  added = 0;
  private blocks = 0;
  private readonly connection: DatabaseSync;
  private readonly insert: Record<'block' | 'text', StatementSync>;
  /** By the number of rows. */
  private readonly insertRows: StatementSync[] = [];

  constructor(file: string) {
    const connection = (this.connection = openSqlite(file));
    try {
      // Merging segments would cost the import more than it saves the queries.
      connection.exec(`PRAGMA journal_mode = MEMORY; PRAGMA threads = 2; BEGIN; ${TABLES};
        INSERT INTO texts (texts, rank) VALUES ('hashsize', ${SEGMENT_BYTES});
        INSERT INTO texts (texts, rank) VALUES ('automerge', 0);
        INSERT INTO texts (texts, rank) VALUES ('crisismerge', 200)`);
      this.insert = {
        block: connection.prepare('INSERT INTO blocks VALUES (?, ?)'),
        text: connection.prepare('INSERT INTO texts (rowid, text) VALUES (?, ?)'),
      };
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  add({ lines, columnValues, texts }: Block): void {
    let n = this.blocks * BLOCK_LINES;
    this.insert.block.run(this.blocks++, lines);
    this.insertStatement(texts.length, columnValues.length / texts.length).run(n, ...columnValues);
    for (const text of texts) {
      this.insert.text.run(n++, text);
    }
    this.added += texts.length;
  }

  /** Of the records with one id, the last counts. Returns the number of CVEs. */
  finish(): number {
    const { connection } = this;
    connection.exec('CREATE INDEX by_id ON cves (id)');
    // Every read goes through `cves`, so what the other tables keep of these is out of reach.
    const { changes } = connection
      .prepare(
        `DELETE FROM cves WHERE n IN (
           SELECT n FROM (SELECT id, max(n) AS last FROM cves GROUP BY id HAVING count(*) > 1) JOIN cves USING (id)
           WHERE n < last
         )`,
      )
      .run();
    connection.exec(`${createIndexesSql()}; COMMIT`);
    return this.added - Number(changes);
  }

  close(): void {
    this.connection.close();
  }

  /** `OR FAIL` needs no savepoint, at which the full-text index would write out all that it has gathered. */
  private insertStatement(rows: number, columns: number): StatementSync {
    const row = (_: unknown, line: number): string => `(?1 + ${line}${', ?'.repeat(columns)})`;
    return (this.insertRows[rows] ??= this.connection.prepare(
      `INSERT OR FAIL INTO cves VALUES ${Array.from({ length: rows }, row).join(', ')}`,
    ));
  }
}
