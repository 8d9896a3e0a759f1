import type { CveRecord } from '../../model/records';
import { cveList } from './cveList';
import { cwe } from './cwe';
import { epss } from './epss';
import { exploitDb } from './exploitDb';
import type { RecordFeed, TableSource } from './feed';
import { kev } from './kev';
import { metasploit } from './metasploit';
import { nvd } from './nvd';
import { pocInGithub } from './pocInGithub';
import { emptyRecord, updatedBy } from './record';

/** The feeds that make up a CVE's record. Each gets the record as those before it have filled it. */
export const FEEDS: readonly RecordFeed<unknown>[] = [
  epss,
  cveList,
  nvd,
  kev,
  metasploit,
  exploitDb,
  pocInGithub,
  cwe,
];

/** The feeds that are one file. */
export const TABLE_FEEDS = FEEDS.filter((feed) => 'parse' in feed);

/** Every file that is stored as a table. */
export const TABLE_SOURCES = FEEDS.flatMap((feed): TableSource<unknown> | [] =>
  'parse' in feed ? feed : (feed.bulk ?? []),
);

/** Completes a record that describes a CVE with what `read` gives for each feed. */
export function joinFeeds(
  described: CveRecord,
  read: (feed: RecordFeed<unknown>, key: string) => unknown,
): CveRecord {
  const id = described.id;
  return FEEDS.reduce(
    (record, feed) => feed.fill(record, (key = id) => read(feed, key)),
    updatedBy(emptyRecord(id), described),
  );
}
