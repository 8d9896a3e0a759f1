import type * as v from 'valibot';
import type { LensError } from '../../base/errors';
import type { CveRecord } from '../../model/records';
import type { FeedName, SourceName } from '../../model/sources';
import type { Priority } from '../../platform/http/requestLimiter';
import type { FeedClient } from '../../platform/http/feedClient';

/**
 * How much a look-up fetches.
 * - `aliases`: only the CVE ids behind other advisories' ids.
 * - `verdict`: what a verdict needs, for long lists. A record may lack its description and CVSS.
 * - `quick`: for hovers and lenses. It waits for no large download and no rate limit.
 * - `summary`: the verdict, the description and CVSS.
 * - `full`: everything.
 */
export type Depth = 'aliases' | 'verdict' | 'quick' | 'summary' | 'full';

/** Whether a look-up waits for a request, or answers without it. */
export type Timing = 'wait' | 'background';

export const ALWAYS_WAIT = { verdict: 'wait', quick: 'wait', summary: 'wait', full: 'wait' } as const;

interface Stored<T> {
  /** How long a reply counts as current. */
  readonly ttlMs: number;
  /** Reads what is stored for one id. */
  readonly schema: v.GenericSchema<unknown, T>;
  /** What is stored for a value, if not the value itself. */
  toStored?(value: T): unknown;
}

export interface FeedQuestion {
  readonly ids: readonly [string, ...string[]];
  readonly priority: Priority;
  /** That of the stored value, when one id is asked. */
  readonly etag?: string;
}

export type Fetched<T> =
  | 'unchanged'
  | {
      /** An id that is neither here nor in `errors` is one that the source doesn't know. */
      readonly values: ReadonlyMap<string, T>;
      /** The ids whose part of the reply can't be read. */
      readonly errors?: ReadonlyMap<string, LensError>;
      readonly etag?: string;
    };

/** A source that is asked about ids. */
export interface IdSource<T> extends Stored<T> {
  readonly name: SourceName;
  readonly batch?: { readonly size: number; readonly maxCharacters?: number };
  readonly rateLimit?: { readonly calls: number; readonly perMs: number };
  fetch(question: FeedQuestion): Promise<Fetched<T>>;
}

export interface IdFeed<T> extends Omit<IdSource<T>, 'fetch'> {
  readonly name: FeedName;
  readonly bulk?: BulkFile<T>;
  fetch(client: FeedClient, question: FeedQuestion): Promise<Fetched<T>>;
}

/** One file about all ids. */
export interface TableSource<T> extends Pick<Stored<T>, 'schema' | 'toStored'> {
  readonly name: FeedName;
  readonly url: string;
  readonly fallbackUrls?: readonly string[];
  /** The largest share of the stored entries that a new file may lack. Half by default. */
  readonly maxLoss?: number;
  /** Slow: it runs in a worker, and loads its libraries only there. */
  parse(bytes: Uint8Array): Map<string, T> | Promise<Map<string, T>>;
  /** Throws if the new file is much older than the stored one. */
  refuseOlder?(next: ReadonlyMap<string, T>, copy: ReadonlyMap<string, T>): void;
}

export type TableFeed<T> = TableSource<T> & Stored<T>;

/** The file that an `IdFeed` also offers. It is stored in parts, each the text about a range of ids. */
export interface BulkFile<T> extends TableSource<string> {
  /** A look-up of so many ids uses the file. */
  readonly minIds: number;
  partOf(id: string): string;
  find(id: string, part: string): T | undefined;
}

export type Feed<T> = IdFeed<T> | TableFeed<T>;

/** What a look-up tells a feed about itself. */
export interface LookUpState {
  readonly depth: Depth;
  /** Whether the record still waits for one of the earlier feeds. */
  isLoading(source: SourceName): boolean;
  /** Whether one of the earlier feeds is still loading, or unavailable. */
  lacks(source: SourceName): boolean;
}

/** A feed's part in a CVE's record. */
export interface RecordPart<T> {
  /** At a depth that is left out, only what is stored is used. */
  readonly timing: Partial<Record<Depth, Timing>>;
  /** An offline copy made from the public feeds lacks this one. */
  readonly isLeftOutOfSync?: boolean;
  /** Whether this record is worth a request. Every record is by default. */
  isNeeded?(record: CveRecord, lookUp: LookUpState): boolean;
  /**
   * Returns the record with this feed's fields.
   * @param read Gives the entry for the CVE, or for another key: null if the feed lists none, and
   * undefined if there is no data, or none newer than the record's.
   */
  fill(record: CveRecord, read: (key?: string) => T | null | undefined): CveRecord;
}

export type RecordFeed<T> = Feed<T> & RecordPart<T>;
