import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import type { LensError } from '../../base/errors';
import type { IdSource, FeedQuestion } from '../feeds/feed';
import { MAX_CONCURRENT_REQUESTS, PRIORITIES, type Priority } from '../../platform/http/requestLimiter';
import type { Cache, CacheEntry } from '../../platform/storage/cache';
import type { FetchOptions, FetchStrategy } from './cachedSource';
import { version } from '../../../package.json';

interface PendingRequest {
  readonly done: Promise<void>;
  readonly settle: (outcome: Promise<void>) => void;
}

/** How long a batch waits for a further id. */
const GATHER_MS = 10;

/** An entry holds what one release read from the reply, so its ETag is valid only for that release. */
const ETAG_PREFIX = `${version} `;

/** Fetches by id: each id once, the urgent first, in batches where the source takes them. */
export class IdStrategy<T> implements FetchStrategy<T> {
  readonly fetchesAll = false;
  private readonly pending = new Map<string, PendingRequest>();
  private readonly waiting: Record<Priority, Set<string>> = {
    asked: new Set(),
    visible: new Set(),
    background: new Set(),
  };
  private senders = 0;
  private readonly cache: Cache;
  private readonly signal: AbortSignal;

  /** @param namespace Its part of the cache. */
  constructor(
    private readonly source: IdSource<T>,
    private readonly namespace: string,
    services: { readonly cache: Cache; readonly signal: AbortSignal },
  ) {
    this.cache = services.cache;
    this.signal = services.signal;
  }

  read(id: string): CacheEntry<T> | undefined {
    return this.cache.get(this.namespace, id, this.source.schema);
  }

  fetch(id: string, { priority }: FetchOptions): Promise<void> {
    let request = this.pending.get(id);
    if (!request || PRIORITIES.some((each) => this.waiting[each].has(id))) {
      this.waiting[priority].add(id);
    }
    if (!request) {
      let settle: PendingRequest['settle'] = () => undefined;
      const done = new Promise<void>((resolve) => (settle = resolve));
      this.pending.set(id, (request = { done, settle }));
    }
    if (this.senders < (this.source.batch ? 1 : MAX_CONCURRENT_REQUESTS)) {
      void this.sendAll();
    }
    return request.done;
  }

  private async sendAll(): Promise<void> {
    this.senders++;
    await sleep(0);
    while (this.waitingCount > 0) {
      await this.gather();
      // The batch is taken after the wait for the rate limit, so that it is as full as can be.
      const turn = this.awaitRateLimit();
      await turn.catch(() => undefined);
      const question = this.takeQuestion();
      const outcome = turn.then(() => question && this.ask(question));
      const errors = await outcome.catch(() => undefined);
      for (const id of question?.ids ?? []) {
        const error = errors?.get(id);
        this.pending.get(id)?.settle(error ? Promise.reject(error) : outcome.then(() => undefined));
        this.pending.delete(id);
      }
    }
    this.senders--;
  }

  private get waitingCount(): number {
    return PRIORITIES.reduce((sum, priority) => sum + this.waiting[priority].size, 0);
  }

  /** A long look-up hands in its ids a slice at a time, so a batch stays open while it grows. */
  private async gather(): Promise<void> {
    const size = this.source.batch?.size ?? 1;
    for (let seen = 0; seen < this.waitingCount && this.waitingCount < size;) {
      seen = this.waitingCount;
      await sleep(GATHER_MS);
    }
  }

  private takeQuestion(): FeedQuestion | undefined {
    const { size = 1, maxCharacters = Infinity } = this.source.batch ?? {};
    const urgentFirst = PRIORITIES.toReversed();
    const priority = urgentFirst.find((each) => this.waiting[each].size > 0);
    const ids: string[] = [];
    let characters = 0;
    for (const each of urgentFirst) {
      for (const id of this.waiting[each]) {
        characters += id.length + 1;
        if (ids.length === size || characters > maxCharacters) {
          break;
        }
        ids.push(id);
        PRIORITIES.forEach((queue) => this.waiting[queue].delete(id));
      }
    }
    const [first, ...rest] = ids;
    return first && priority ? { ids: [first, ...rest], priority } : undefined;
  }

  /** Returns the errors of single ids. */
  private async ask(question: FeedQuestion): Promise<ReadonlyMap<string, LensError> | undefined> {
    const { batch } = this.source;
    const [first] = question.ids;
    this.signal.throwIfAborted();
    const fetched = await this.source.fetch({
      ...question,
      etag: batch ? undefined : this.readEtag(first),
    });
    this.signal.throwIfAborted();
    if (fetched === 'unchanged') {
      this.cache.touch(this.namespace, first);
      return undefined;
    }
    const { values, errors, etag } = fetched;
    const entries = question.ids
      .filter((id) => !errors?.has(id))
      .map((id) => {
        const value = values.get(id);
        return [id, value && (this.source.toStored?.(value) ?? value)] as const;
      });
    this.cache.put(this.namespace, entries, etag && ETAG_PREFIX + etag);
    return errors;
  }

  private readEtag(id: string): string | undefined {
    const etag = this.read(id)?.etag;
    return etag?.startsWith(ETAG_PREFIX) ? etag.slice(ETAG_PREFIX.length) : undefined;
  }

  /** The times of the last calls are in the cache, as all windows and commands share one limit. */
  private async awaitRateLimit(): Promise<void> {
    const { name, rateLimit } = this.source;
    while (rateLimit) {
      this.signal.throwIfAborted();
      const now = Date.now();
      const times = this.cache.get('calls', name, v.array(v.number()))?.value ?? [];
      const recent = times.filter((time) => time <= now && now - time < rateLimit.perMs);
      if (recent.length < rateLimit.calls) {
        this.cache.put('calls', [[name, [...recent, now]]]);
        return;
      }
      await sleep(Math.min(...recent) + rateLimit.perMs - now + 500, undefined, { signal: this.signal });
    }
  }
}
