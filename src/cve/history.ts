import * as v from 'valibot';
import type { Log } from '../base/log';
import { type Change, type CveRecord } from '../model/records';
import { ChangeSchema, CveRecordSchema } from '../wire/schemas';
import { Database, type DatabaseFormat, jsonColumn } from '../platform/storage/database';
import { fromWireChange, toWireChange, toWireRecord } from '../wire/records';

const FORMAT: DatabaseFormat = {
  fileName: 'history.db',
  holdsUserData: true,
  migrations: [
    `CREATE TABLE last_seen (id TEXT PRIMARY KEY, facts TEXT NOT NULL);
     CREATE TABLE changes (id TEXT NOT NULL, entry TEXT NOT NULL);
     CREATE INDEX changes_by_id ON changes (id)`,
  ],
};

const FactsSchema = v.object(v.pick(CveRecordSchema, ['cvss', 'scores', 'known_exploited_added_at']).entries);
type Facts = v.InferOutput<typeof FactsSchema>;

const LastSeenSchema = v.object({ facts: jsonColumn(FactsSchema) });
const EntrySchema = v.object({ entry: jsonColumn(ChangeSchema) });
const IdSchema = v.object({ id: v.string() });

/** What is followed: the feeds that each fact comes from, and the part of it whose change counts. */
const TRACKED: { key: keyof Facts; feeds: string[]; comparedPart: (facts: Facts) => unknown }[] = [
  {
    key: 'cvss',
    feeds: ['cve-list', 'nvd'],
    comparedPart: ({ cvss }) =>
      [...new Set(cvss?.map(({ score, vector }) => JSON.stringify([score, vector])))].sort(),
  },
  {
    key: 'scores',
    feeds: ['epss'],
    // Percentiles drift every day as other CVEs come and go, which is not a change to this one.
    comparedPart: ({ scores }) =>
      Object.entries(scores ?? {})
        .map(([model, each]) => [model, each?.score])
        .sort(),
  },
  {
    key: 'known_exploited_added_at',
    feeds: ['kev'],
    comparedPart: (facts) => facts.known_exploited_added_at,
  },
];

/** The changes that this machine has seen in the CVEs that were looked at. No feed can give them again. */
export class ObservedHistory {
  private readonly database: Database;

  constructor(home: string, log: Log) {
    this.database = new Database(home, FORMAT, log);
  }

  /** The first sight of a fact is not a change, and neither is the absence of its feed. */
  observe(records: readonly CveRecord[]): void {
    const news = records.filter((record) => this.compare(record).isNews);
    if (news.length === 0) {
      return;
    }
    this.database.transaction(() => {
      for (const record of news) {
        // Compared again under the lock, so that two windows write one entry.
        const { facts, diff } = this.compare(record);
        this.database.run('REPLACE INTO last_seen VALUES (?, ?)', record.id, JSON.stringify(facts));
        if (Object.keys(diff).length > 0) {
          const entry = toWireChange({ record, diff, generatedAt: new Date().toISOString() });
          this.database.run('INSERT INTO changes VALUES (?, ?)', record.id, JSON.stringify(entry));
        }
      }
    });
  }

  /** Newest first. */
  changes(id: string): Change[] {
    const sql = 'SELECT entry FROM changes WHERE id = ? ORDER BY rowid DESC';
    return this.database.all(EntrySchema, sql, id).map(({ entry }) => fromWireChange(entry));
  }

  observedIds(): string[] {
    return this.database.all(IdSchema, 'SELECT id FROM last_seen').map(({ id }) => id);
  }

  close(): void {
    this.database.close();
  }

  private compare(record: CveRecord): { facts: Facts; diff: Record<string, unknown>; isNews: boolean } {
    const sql = 'SELECT facts FROM last_seen WHERE id = ?';
    const before = this.database.get(LastSeenSchema, sql, record.id)?.facts ?? {};
    const current = toWireRecord(record);
    const facts = { ...before };
    const diff: Record<string, unknown> = {};
    let isNews = false;
    for (const { key, feeds, comparedPart } of TRACKED) {
      const now: Facts = { [key]: current[key] ?? null };
      const isSame =
        key in before && JSON.stringify(comparedPart(before)) === JSON.stringify(comparedPart(now));
      if (isSame || record.missingSources?.some((feed) => feeds.includes(feed))) {
        continue;
      }
      if (key in before) {
        diff[key] = { old: before[key], new: now[key] };
      }
      Object.assign(facts, now);
      isNews = true;
    }
    return { facts, diff, isNews };
  }
}
