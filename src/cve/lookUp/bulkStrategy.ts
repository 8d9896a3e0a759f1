import { MINUTE } from '../../base/time';
import type { BulkFile } from '../feeds/feed';
import type { CacheEntry } from '../../platform/storage/cache';
import type { FetchOptions, FetchStrategy } from './cachedSource';

const RETRY_FILE_MS = MINUTE;

/** Fetches a few ids by themselves, and many as the source's file. If the file fails, they are fetched by id. */
export class BulkStrategy<T> implements FetchStrategy<T> {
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
