import { sumBy } from 'es-toolkit';
import { collect } from '../../model/intel';
import type { Log } from '../../base/log';
import { MIB } from '../../base/sizes';
import { decodeText } from '../../base/text';
import type { FeedClient } from '../../platform/http/feedClient';
import type { TableSource } from '../feeds/feed';
import type { Priority } from '../../platform/http/requestLimiter';
import { MAX_REPLY_BYTES, refuseWebPage, type HttpReply } from '../../platform/http/reply';
import type { CacheEntry } from '../../platform/storage/cache';
import type { Tables } from './tables';
import type { JobRunner } from '../../platform/threads/workers';
import type { FetchOptions, FetchStrategy } from './cachedSource';
import { type Download, tableJobs } from './tableJobs';

export interface TableServices {
  readonly home: string;
  readonly log: Log;
  readonly signal: AbortSignal;
  readonly feeds: FeedClient;
  readonly tables: Tables;
  readonly workers: JobRunner<typeof tableJobs>;
  readonly mayBlock?: boolean;
}

/** Starting a thread takes longer than parsing a smaller file, or than noting that a feed has not changed. */
const LARGE_BYTES = MIB;

/** Fetches one file about all ids. It is downloaded here, where the user's proxy applies, and parsed in a worker. */
export class TableStrategy<T> implements FetchStrategy<T> {
  readonly fetchesAll = true;
  private running: Promise<void> | undefined;

  constructor(
    private readonly source: TableSource<T>,
    private readonly services: TableServices,
  ) {}

  read(key: string): CacheEntry<T> | undefined {
    return this.services.tables.get(this.source.name, key, this.source.schema);
  }

  fetch(_key: string, { priority }: FetchOptions): Promise<void> {
    this.running ??= this.update(priority).finally(() => (this.running = undefined));
    return this.running;
  }

  private async update(priority: Priority): Promise<void> {
    const { feeds, tables } = this.services;
    const { name: feed, url, fallbackUrls } = this.source;
    // The file is checked within the request, so that a wrong one leads to the next address.
    await feeds.request({ feed, url, fallbackUrls, priority, etag: tables.info(feed)?.etag }, async (reply) =>
      this.store(reply.status === 304 ? undefined : await download(reply)),
    );
  }

  private store(download: Download | undefined): Promise<void> {
    const { home, log, signal, workers, mayBlock } = this.services;
    const update = { home, feed: this.source.name, download };
    const onEvent = (message: string): void => log.warn(message);
    const isLarge = sumBy(download?.chunks ?? [], ({ length }) => length) > LARGE_BYTES;
    return mayBlock && !isLarge
      ? tableJobs.updateTable(update, onEvent)
      : workers.run('updateTable', update, { signal, onEvent, hasOwnThread: isLarge });
  }
}

async function download(reply: HttpReply): Promise<Download> {
  const chunks = await collect(reply.chunks(MAX_REPLY_BYTES));
  refuseWebPage(reply.name, decodeText(chunks[0]?.subarray(0, 256) ?? new Uint8Array()));
  return { chunks, etag: reply.headers.get('etag') ?? undefined };
}
