import { DAY, MINUTE } from '../../base/time';
import type { Feed, IdFeed, IdSource, TableFeed } from '../feeds/feed';
import type { Cache } from '../../platform/storage/cache';
import { BulkStrategy } from './bulkStrategy';
import { CachedSource, type Expiry, type FetchStrategy } from './cachedSource';
import { IdStrategy } from './idStrategy';
import { type TableServices, TableStrategy } from './tableStrategy';

export interface SourceServices extends TableServices {
  readonly cache: Cache;
  /** Data past this age has expired, however slowly its source changes. */
  readonly maxAgeDays?: number;
}

/** Puts sources behind the cache, and says when what they stored has expired. */
export class CveSources implements Expiry {
  private readonly byFeed = new Map<Feed<unknown>, CachedSource<unknown>>();
  private expiredBefore = 0;

  constructor(private readonly services: SourceServices) {}

  /** The source of one of `FEEDS`, which all callers share. */
  of(feed: Feed<unknown>): CachedSource<unknown> {
    const source = this.byFeed.get(feed) ?? new CachedSource(feed, this.strategyFor(feed), this);
    this.byFeed.set(feed, source);
    return source;
  }

  /** A new source, whose requests are shared only by those who use it. `namespace` is its part of the cache. */
  create<T>(feed: IdFeed<T>, namespace: string = feed.name): CachedSource<T> {
    return this.createFrom(this.bind(feed), namespace);
  }

  /** The same, for what is no public feed. */
  createFrom<T>(source: IdSource<T>, namespace: string): CachedSource<T> {
    return new CachedSource(source, new IdStrategy(source, namespace, this.services), this);
  }

  /** Undefined while the table has never been fetched. */
  tableInfo({ name }: TableFeed<unknown>): { fetchedAt: number; etag?: string } | undefined {
    return this.services.tables.info(name);
  }

  /** A time far ahead was written by a wrong clock, and would otherwise stay current until it comes. */
  isExpired(fetchedAt: number, ttlMs: number): boolean {
    const limitMs = Math.max((this.services.maxAgeDays ?? Infinity) * DAY, MINUTE);
    return fetchedAt < this.expiredBefore || Math.abs(Date.now() - fetchedAt) >= Math.min(ttlMs, limitMs);
  }

  expireAll(): void {
    this.expiredBefore = Date.now();
  }

  private strategyFor<T>(feed: Feed<T>): FetchStrategy<T> {
    if ('parse' in feed) {
      return new TableStrategy(feed, this.services);
    }
    const byId = new IdStrategy(this.bind(feed), feed.name, this.services);
    return feed.bulk ? new BulkStrategy(feed.bulk, byId, new TableStrategy(feed.bulk, this.services)) : byId;
  }

  private bind<T>(feed: IdFeed<T>): IdSource<T> {
    return { ...feed, fetch: (question) => feed.fetch(this.services.feeds, question) };
  }
}
