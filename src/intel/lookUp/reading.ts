import type { SourceName } from '../../core/sources';
import type { Supply } from './supply';

/** Something that an answer lacks, or has only past its expiry. */
export interface Need {
  readonly supply: Supply<unknown>;
  readonly key: string;
  readonly stale: boolean;
  readonly storedAt: number | undefined;
}

/** A time far ahead was written by a wrong clock, and would otherwise stay current until it comes. */
export function hasExpired(fetchedAt: number, ttlMs: number, refreshedAt: number): boolean {
  return fetchedAt < refreshedAt || Math.abs(Date.now() - fetchedAt) >= ttlMs;
}

/** Reads the stores for one answer, and notes what would have to be fetched to complete it. */
export class Reading {
  readonly needs: Need[] = [];

  /**
   * @param wanted The sources that are worth a request. The others are used if they are at hand.
   * @param refreshedAt Whatever was fetched before this counts as expired.
   */
  constructor(
    private readonly wanted: readonly SourceName[],
    private readonly refreshedAt: number,
  ) {}

  /**
   * Returns what the source says, with the time of the data that stands for it.
   * @param standInTime That of an offline copy which covers this source. The value is then undefined
   * unless the source has something newer.
   */
  use<T>(supply: Supply<T>, key: string, standInTime?: number): { value?: T | null; time?: number } {
    const held = supply.read(key);
    const isNewest = held && held.fetchedAt > (standInTime ?? 0);
    const time = isNewest ? held.fetchedAt : standInTime;
    const isCurrent = time !== undefined && !hasExpired(time, supply.ttlMs, this.refreshedAt);
    if (!isCurrent && this.wanted.includes(supply.name)) {
      this.needs.push({ supply, key, stale: time !== undefined, storedAt: time });
    }
    return { value: isNewest ? held.value : undefined, time };
  }

  wants(source: SourceName): boolean {
    return this.wanted.includes(source);
  }
}
