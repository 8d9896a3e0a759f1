import { LensError, messageOf } from '../../core/errors';
import type { Log } from '../../core/log';
import { sourceTitle } from '../../core/sources';
import type { TableFeed } from '../../sources/feeds/feed';
import { TABLE_FEEDS } from '../../sources/feeds/tables';
import { Tables } from '../../store/tables';

interface TableUpdate {
  readonly home: string;
  readonly feed: string;
  /** Absent when the feed has not changed. */
  readonly download?: { readonly chunks: Uint8Array[]; readonly etag: string | undefined };
}

async function parseTable(feed: TableFeed<unknown>, bytes: Uint8Array): Promise<Map<string, unknown>> {
  const title = sourceTitle(feed.name);
  let entries;
  try {
    entries = await feed.parse(bytes);
  } catch (error) {
    throw error instanceof LensError
      ? error
      : new LensError('bad-reply', `${title} sent a file that can't be read: ${messageOf(error)}.`);
  }
  // An empty list would say of every CVE that nothing is known against it.
  if (entries.size === 0) {
    throw new LensError('bad-reply', `${title} sent an empty list.`);
  }
  return entries;
}

async function updateTable(
  { home, feed: name, download }: TableUpdate,
  warn: (message: string) => void,
): Promise<void> {
  const log: Log = { debug: warn, info: warn, warn };
  const tables = new Tables(home, log);
  const feed = TABLE_FEEDS.find((each) => each.name === name);
  try {
    if (feed && download) {
      tables.replace(name, await parseTable(feed, Buffer.concat(download.chunks)), download.etag);
    } else {
      tables.touch(name);
    }
  } finally {
    tables.close();
  }
}

export const tableJobs = { updateTable };
