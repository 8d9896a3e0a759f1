import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../../core/errors';
import type { IdFeed } from '../../sources/feeds/feed';
import type { Engine } from '../engine';
import type { CachedSource } from '../lookUp/cachedSource';

/** So many reads of the cache take a few milliseconds. */
const READS_PER_TURN = 100;

/** Answers from the cache, asks for what is missing or expired, and keeps count of what could not be had. */
export class Asker<T> {
  answered = 0;
  missing = 0;
  /** When the oldest of the expired answers that stood in was fetched. */
  oldest: number | undefined;
  failure = '';
  private readonly supply: CachedSource<T>;

  constructor(
    engine: Engine,
    feed: IdFeed<T>,
    namespace: string,
    private readonly signal: AbortSignal,
  ) {
    this.supply = engine.sources.create(feed, namespace);
  }

  async ask(keys: readonly string[]): Promise<Map<string, T>> {
    const distinct = [...new Set(keys)];
    const expired: string[] = [];
    await this.inTurns(distinct, (key) => {
      const held = this.supply.read(key);
      if (!this.supply.isCurrent(held?.fetchedAt)) {
        expired.push(key);
      }
    });
    const failed = new Set<string>();
    const noteFailure = (key: string, error: unknown): void => {
      failed.add(key);
      this.failure = messageOf(error);
    };
    await Promise.all(
      expired.map((key) => this.supply.fetch(key).catch((error: unknown) => noteFailure(key, error))),
    );

    const values = new Map<string, T>();
    await this.inTurns(distinct, (key) => {
      const held = this.supply.read(key);
      this[held ? 'answered' : 'missing']++;
      if (held && failed.has(key)) {
        this.oldest = Math.min(held.fetchedAt, this.oldest ?? Infinity);
      }
      if (held?.value) {
        values.set(key, held.value);
      }
    });
    return values;
  }

  private async inTurns(keys: readonly string[], visit: (key: string) => void): Promise<void> {
    for (let at = 0; at < keys.length; at += READS_PER_TURN) {
      await setImmediate();
      this.signal.throwIfAborted();
      keys.slice(at, at + READS_PER_TURN).forEach(visit);
    }
  }
}
