import * as v from 'valibot';
import { type Alert, type Baseline, BaselineSchema } from './alerts';
import type { Log } from '../../base/log';
import { Database, type DatabaseFormat, jsonColumn } from '../../platform/storage/database';
import { toWireScores } from '../../wire/records';

const FORMAT: DatabaseFormat = {
  fileName: 'watch.db',
  holdsUserData: true,
  migrations: [
    `CREATE TABLE watched (id TEXT PRIMARY KEY);
     CREATE TABLE checks (
       id TEXT NOT NULL, source TEXT NOT NULL, due_at INTEGER NOT NULL, baseline TEXT NOT NULL DEFAULT '{}',
       PRIMARY KEY (id, source)
     );
     CREATE TABLE alerts (
       id TEXT NOT NULL, kind TEXT NOT NULL, message TEXT NOT NULL, raised_at INTEGER NOT NULL,
       state TEXT NOT NULL DEFAULT 'unread', PRIMARY KEY (id, kind)
     )`,
    'ALTER TABLE alerts ADD COLUMN source TEXT',
  ],
};

/** A source is this, or a service's URL. */
export const PUBLIC_FEEDS = 'feeds';

const IdSchema = v.object({ id: v.string() });
const CheckSchema = v.object({ baseline: jsonColumn(BaselineSchema) });
const AlertSchema = v.object({
  id: v.string(),
  message: v.string(),
  raised_at: v.number(),
  state: v.picklist(['unread', 'read']),
});

export type StoredAlert = v.InferOutput<typeof AlertSchema>;

/** The watched CVEs, what each followed CVE was like when last checked, and the alerts. All windows share it. */
export class WatchStore {
  private readonly database: Database;

  constructor(home: string, log: Log) {
    this.database = new Database(home, FORMAT, log);
  }

  /** While this is false, there is nothing to read. */
  exists(): boolean {
    return this.database.exists();
  }

  watchedIds(): string[] {
    return this.database.all(IdSchema, 'SELECT id FROM watched').map(({ id }) => id);
  }

  setWatched(id: string, watched: boolean): void {
    this.database.run(
      watched ? 'INSERT OR IGNORE INTO watched VALUES (?)' : 'DELETE FROM watched WHERE id = ?',
      id,
    );
  }

  /** Returns those of the ids that were due, and postpones them until `retryAt`, so no other window takes them. */
  claim(ids: readonly string[], source: string, dueBy: number, retryAt: number): string[] {
    const sql = `INSERT INTO checks (id, source, due_at) VALUES (?, ?, ?)
                 ON CONFLICT DO UPDATE SET due_at = excluded.due_at WHERE due_at <= ?`;
    return this.database.transaction(() =>
      ids.filter((id) => this.database.run(sql, id, source, retryAt, dueBy) > 0),
    );
  }

  /** Replaces the baseline and adds the alerts in one step. Returns the alerts that no window had created before. */
  advance(
    id: string,
    source: string,
    dueAt: number,
    step: (before: Baseline) => { baseline: Baseline; alerts: Alert[] },
  ): Alert[] {
    return this.database.transaction(() => {
      const before = this.database.get(
        CheckSchema,
        'SELECT baseline FROM checks WHERE id = ? AND source = ?',
        id,
        source,
      );
      const { baseline, alerts } = step(before?.baseline ?? {});
      this.database.run(
        'REPLACE INTO checks VALUES (?, ?, ?, ?)',
        id,
        source,
        dueAt,
        JSON.stringify({ ...baseline, scores: toWireScores(baseline.scores) }),
      );
      return alerts.filter((alert) => this.addAlert(id, source, alert));
    });
  }

  /** Returns false if some window has created it before. */
  addAlert(id: string, source: string, { kind, message }: Alert): boolean {
    const sql = 'INSERT OR IGNORE INTO alerts (id, kind, message, raised_at, source) VALUES (?, ?, ?, ?, ?)';
    return this.database.run(sql, id, kind, message, Date.now(), source) > 0;
  }

  /** Those not dismissed, in the order they were created. A service's alerts are listed only for that service. */
  alerts(source = PUBLIC_FEEDS): StoredAlert[] {
    const sql = `SELECT id, message, raised_at, state FROM alerts
                 WHERE state != 'dismissed' AND (source IS NULL OR source IN (?, ?)) ORDER BY rowid`;
    return this.database.all(AlertSchema, sql, source, PUBLIC_FEEDS);
  }

  /** Removes a service's baselines and alerts. The CVEs that the user chose to watch stay. */
  eraseService(url: string): void {
    if (!this.exists()) {
      return;
    }
    // Version 1 stored no source: such an alert is the service's if no other source has checked its CVE.
    const sql = `DELETE FROM alerts WHERE source = ? OR (source IS NULL AND id IN (
                   SELECT id FROM checks GROUP BY id HAVING min(source = ?)
                 ))`;
    this.database.transaction(() => {
      this.database.run(sql, url, url);
      this.database.run('DELETE FROM checks WHERE source = ?', url);
    });
    this.database.eraseDeletedRows();
  }

  /** @param id Left out, every CVE's. */
  markAlerts(state: 'read' | 'dismissed', id?: string): void {
    const sql = "UPDATE alerts SET state = ? WHERE state != 'dismissed' AND id = coalesce(?, id)";
    this.database.run(sql, state, id ?? null);
  }

  close(): void {
    this.database.close();
  }
}
