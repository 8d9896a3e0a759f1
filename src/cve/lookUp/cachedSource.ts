import { LensError, errorMessage } from '../../base/errors';
import type { SourceFailure } from '../../model/problems/sources';
import type { SourceName } from '../../model/sources';
import type { Priority } from '../../platform/http/requestLimiter';
import type { CacheEntry } from '../../platform/storage/cache';

export interface FetchOptions {
  readonly priority: Priority;
  /** How many ids the caller is looking up in all. */
  readonly idCount?: number;
}

/** How a source's data is fetched, and where it is stored. */
export interface FetchStrategy<T> {
  /** One request fetches every key. */
  readonly fetchesAll: boolean;
  read(key: string): CacheEntry<T> | undefined;
  /** Stores only a reply that is valid. Callers at the same time share one request. */
  fetch(key: string, options: FetchOptions): Promise<void>;
}

export interface Expiry {
  isExpired(fetchedAt: number, ttlMs: number): boolean;
}

export interface CachedResult<T> {
  /** With a failure, this is the last copy, if there is one. */
  readonly entry: CacheEntry<T> | undefined;
  readonly failure?: SourceFailure;
}

export function toFailure(error: unknown): SourceFailure {
  return { kind: error instanceof LensError ? error.kind : undefined, message: errorMessage(error) };
}

/** A source behind its cache: reading is instant, and fetching is a separate step. */
export class CachedSource<T> {
  readonly name: SourceName;
  readonly fetchesAll: boolean;

  constructor(
    private readonly source: { readonly name: SourceName; readonly ttlMs: number },
    private readonly strategy: FetchStrategy<T>,
    private readonly expiry: Expiry,
  ) {
    this.name = source.name;
    this.fetchesAll = strategy.fetchesAll;
  }

  read(key: string): CacheEntry<T> | undefined {
    return this.strategy.read(key);
  }

  isCurrent(fetchedAt: number | undefined): boolean {
    return fetchedAt !== undefined && !this.expiry.isExpired(fetchedAt, this.source.ttlMs);
  }

  /** Fetches even what is current. A source that `fetchesAll` needs no key. */
  fetch(key = '', options: FetchOptions = { priority: 'background' }): Promise<void> {
    return this.strategy.fetch(key, options);
  }

  /** What is stored, fetched first unless it is current. `onFetch` is called if a request is needed. */
  async get(key: string, onFetch?: () => void): Promise<CachedResult<T>> {
    const entry = this.read(key);
    if (this.isCurrent(entry?.fetchedAt)) {
      return { entry };
    }
    onFetch?.();
    const failure = await this.fetch(key).then(() => undefined, toFailure);
    return { entry: this.read(key), failure };
  }
}
