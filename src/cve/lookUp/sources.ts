import { DAY, MINUTE } from '../../base/time';
import type { BulkFile, Feed, IdFeed, IdSource, TableFeed } from '../feeds/feed';
import type { Cache, CacheEntry } from '../../platform/storage/cache';
import { CachedSource, type Expiry, type FetchOptions, type FetchStrategy } from './cachedSource';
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

const RETRY_FILE_MS = MINUTE;

/** Fetches a few ids by themselves, and many as the source's file. If the file fails, they are fetched by id. */
class BulkStrategy<T> implements FetchStrategy<T> {
  readonly fetchesAll = false;
  private fileFailedAt = 0;

  constructor(
    private readonly bulk: BulkFile<T>,
    private readonly byId: FetchStrategy<T>,
    private readonly file: FetchStrategy<string>,
  ) {}

  read(id: string): CacheEntry<T> | undefined {
    const [single, part] = [this.byId.read(id), this.file.read(this.bulk.partOf(id))];
    if (!part || (single && single.fetchedAt > part.fetchedAt)) {
      return single;
    }
    return { ...part, value: this.bulk.find(id, part.value ?? '') ?? null };
  }

  async fetch(id: string, options: FetchOptions): Promise<void> {
    if ((options.idCount ?? 1) >= this.bulk.minIds && Date.now() - this.fileFailedAt > RETRY_FILE_MS) {
      try {
        await this.file.fetch(id, options);
        return;
      } catch {
        this.fileFailedAt = Date.now();
      }
    }
    await this.byId.fetch(id, options);
  }
}
