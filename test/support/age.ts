import fs from 'node:fs';
import path from 'node:path';
import { openSqlite } from '../../src/platform/storage/sqlite';
import { DAY, formatDay } from '../../src/base/time';

/** For data whose date is fixed, such as real advisories, so that a test's result is the same on any day. */
export const ANY_AGE = ['--max-age', '36500'];

export const daysAgo = (days: number) => formatDay(Date.now() - days * DAY);

/** Makes all that a data folder has stored older, as if this many days had passed. */
export function ageDataFolder(home: string, days: number) {
  const earlier = (time: number) => time - days * DAY;
  for (const manifest of ['advisories', 'copy'].map((name) => path.join(home, name, 'current.json'))) {
    if (fs.existsSync(manifest)) {
      const stored = JSON.parse(fs.readFileSync(manifest, 'utf8'), (key, value) =>
        ['asOf', 'syncedAt'].includes(key) ? earlier(value) : value,
      );
      fs.writeFileSync(manifest, JSON.stringify(stored));
    }
  }
  for (const file of ['cache.db', 'tables.db'].map((name) => path.join(home, name)).filter(fs.existsSync)) {
    const database = openSqlite(file);
    database.exec('PRAGMA busy_timeout = 5000');
    const tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE '%fetched_at%'";
    for (const { name } of database.prepare(tables).all()) {
      database.exec(`UPDATE ${name} SET fetched_at = fetched_at - ${days * DAY}`);
    }
    database.close();
  }
}
