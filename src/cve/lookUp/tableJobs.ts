import { LensError, errorMessage } from '../../base/errors';
import type { Log } from '../../base/log';
import { sourceTitle } from '../../model/sources';
import { formatNumber } from '../../model/wording';
import { TABLE_SOURCES } from '../feeds';
import type { TableSource } from '../feeds/feed';
import { Tables } from './tables';

export interface Download {
  readonly chunks: Uint8Array[];
  readonly etag: string | undefined;
}

interface TableUpdate {
  readonly home: string;
  readonly feed: string;
  /** Absent when the feed has not changed. */
  readonly download?: Download;
}

const DEFAULT_MAX_LOSS = 0.5;

async function parseTable<T>(source: TableSource<T>, bytes: Uint8Array): Promise<Map<string, T>> {
  const title = sourceTitle(source.name);
  let entries;
  try {
    entries = await source.parse(bytes);
  } catch (error) {
    throw error instanceof LensError
      ? error
      : new LensError('bad-reply', `${title} sent a file that can't be read: ${errorMessage(error)}.`);
  }
  // An empty list would say of every CVE that it is not listed.
  if (entries.size === 0) {
    throw new LensError('bad-reply', `${title} sent an empty list.`);
  }
  return entries;
}

/** These lists only grow, apart from rare corrections. A file that undoes much of the copy is wrong. */
function refuseRollback<T>(source: TableSource<T>, next: Map<string, T>, copy: Map<string, T>): void {
  const { name, maxLoss = DEFAULT_MAX_LOSS } = source;
  source.refuseOlder?.(next, copy);
  if (copy.size - next.size > Math.max(1, copy.size * maxLoss)) {
    const sizes = `${formatNumber(next.size)} entries instead of ${formatNumber(copy.size)}`;
    throw new LensError('bad-reply', `${sourceTitle(name)} sent a much smaller list than before: ${sizes}.`);
  }
}

async function updateTable(
  { home, feed: name, download }: TableUpdate,
  warn: (message: string) => void,
): Promise<void> {
  const log: Log = { debug: warn, info: warn, warn };
  const tables = new Tables(home, log);
  const source = TABLE_SOURCES.find((each) => each.name === name);
  try {
    if (source && download) {
      const entries = await parseTable(source, Buffer.concat(download.chunks));
      refuseRollback(source, entries, tables.all(name, source.schema));
      const stored = new Map([...entries].map(([key, value]) => [key, source.toStored?.(value) ?? value]));
      tables.replace(name, stored, download.etag);
    } else {
      tables.touch(name);
    }
  } finally {
    tables.close();
  }
}

export const tableJobs = { updateTable };
