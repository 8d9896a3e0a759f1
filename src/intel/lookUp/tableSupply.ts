import { collect } from '../../core/intel';
import type { SourceName } from '../../core/sources';
import type { FeedClient } from '../../sources/feeds/client';
import type { TableFeed } from '../../sources/feeds/feed';
import type { Priority } from '../../sources/gate';
import { MAX_REPLY_BYTES, refuseWebPage } from '../../sources/reply';
import type { CacheEntry } from '../../store/cache';
import type { Tables } from '../../store/tables';
import type { Log } from '../../core/log';
import { decodeText } from '../../core/text';
import type { Workers } from '../workers';
import type { Supply } from './supply';

export interface TableServices {
  readonly home: string;
  readonly log: Log;
  readonly signal: AbortSignal;
  readonly feeds: FeedClient;
  readonly tables: Tables;
  readonly workers: Workers;
}

/** A feed that is one file. It is downloaded here, where the user's proxy applies, and parsed in a worker. */
export class TableSupply<T> implements Supply<T> {
  readonly name: SourceName;
  readonly ttlMs: number;
  private update: Promise<void> | undefined;

  constructor(
    private readonly feed: TableFeed<T>,
    private readonly services: TableServices,
  ) {
    this.name = feed.name;
    this.ttlMs = feed.ttlMs;
  }

  read(key: string): CacheEntry<T> | undefined {
    return this.services.tables.get(this.name, key, this.feed.schema);
  }

  refresh(_key?: string, priority?: Priority): Promise<void> {
    this.update ??= this.download(priority).finally(() => (this.update = undefined));
    return this.update;
  }

  private async download(priority: Priority | undefined): Promise<void> {
    const { home, log, signal, feeds, tables, workers } = this.services;
    const { name: feed, url, fallbackUrls } = this.feed;
    const request = { feed, url, fallbackUrls, priority, etag: tables.info(feed)?.etag };
    const download = await feeds.request(request, async (reply) => {
      if (reply.status === 304) {
        return undefined;
      }
      const chunks = await collect(reply.chunks(MAX_REPLY_BYTES));
      refuseWebPage(reply.name, decodeText(chunks[0]?.subarray(0, 256) ?? new Uint8Array()));
      return { chunks, etag: reply.headers.get('etag') ?? undefined };
    });
    await workers.run(
      'updateTable',
      { home, feed, download },
      { signal, onEvent: (message) => log.warn(message) },
    );
  }
}
