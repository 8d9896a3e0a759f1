import type * as v from 'valibot';
import { LensError } from '../../core/errors';
import { type FeedName, affectsVerdict } from '../../core/sources';
import type { Priority } from '../gate';
import type { FeedClient, FeedRequest } from './client';

interface Feed<T> {
  readonly name: FeedName;
  /** How long what it said counts as current. */
  readonly ttlMs: number;
  /** The shape that is stored for one id. */
  readonly schema: v.GenericSchema<unknown, T>;
}

export interface Question {
  readonly ids: readonly [string, ...string[]];
  readonly priority: Priority;
  /** That of the stored value, when one id is asked. */
  readonly etag?: string;
}

/** An id that `values` leaves out is one that the source doesn't know. */
export type Fetched<T> = { readonly values: ReadonlyMap<string, T>; readonly etag?: string } | 'unchanged';

/** A feed that is asked about ids. */
export interface IdFeed<T> extends Feed<T> {
  readonly batch?: { readonly size: number; readonly maxCharacters?: number };
  readonly rateLimit?: { readonly calls: number; readonly perMs: number };
  fetch(client: FeedClient, question: Question): Promise<Fetched<T>>;
}

/** A feed that is one file about all ids. */
export interface TableFeed<T> extends Feed<T> {
  readonly url: string;
  readonly fallbackUrls?: readonly string[];
  /** Heavy: it runs in a worker, and loads its libraries only there. */
  parse(bytes: Uint8Array): Map<string, T> | Promise<Map<string, T>>;
}

/** For the feeds that have one document for each id, and 404 for the rest. */
export function fetchDocument<T>(
  client: FeedClient,
  { ids: [id], priority, etag }: Question,
  request: Pick<FeedRequest, 'feed' | 'url'>,
  schema: v.GenericSchema<unknown, T>,
): Promise<Fetched<T>> {
  return client.request({ ...request, priority, etag, expect: [404] }, async (reply) => {
    if (reply.status === 304 || reply.status === 404) {
      reply.discard();
      // No feed says "not found" with a web page. A proxy does, and so does a mirror that lacks the feed.
      if (
        reply.status === 404 &&
        affectsVerdict(request.feed) &&
        reply.headers.get('content-type')?.includes('html')
      ) {
        throw new LensError(
          'bad-reply',
          `${reply.name} answered with an HTML page (HTTP 404). Check the feed mirror and the proxy.`,
        );
      }
      return reply.status === 304 ? 'unchanged' : { values: new Map() };
    }
    return {
      values: new Map([[id, await reply.json(schema)]]),
      etag: reply.headers.get('etag') ?? undefined,
    };
  });
}
