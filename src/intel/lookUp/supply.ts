import type { SourceName } from '../../core/sources';
import type { Priority } from '../../sources/gate';
import type { CacheEntry } from '../../store/cache';

/** A source behind its cache: reading is instant, and refreshing is a separate step. */
export interface Supply<T> {
  readonly name: SourceName;
  readonly ttlMs: number;
  read(key: string): CacheEntry<T> | undefined;
  /** Those who ask at the same time share one request. */
  refresh(key: string, priority: Priority): Promise<void>;
}
