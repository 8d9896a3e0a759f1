import type * as v from 'valibot';
import { LensError } from '../../base/errors';
import { affectsVerdict, type FeedName } from '../../model/sources';
import { isObject, parseOrUndefined } from '../../base/validate';
import { isWebPage, type HttpReply } from '../../platform/http/reply';
import type { FeedClient, FeedRequest } from '../../platform/http/feedClient';
import type { Fetched, FeedQuestion } from './feed';

interface DocumentRequest<T> extends Pick<FeedRequest, 'feed' | 'url'> {
  /** The ids that a document is about. A faulty cache on the way can send that of another id. */
  readonly idsOf?: (document: T) => readonly string[];
  /** What to store for an id that the feed lacks, given the body of its 404. */
  readonly ifNotFound?: (body: unknown) => T;
}

/** For the feeds that have one document for each id, and 404 for the rest. */
export function fetchDocument<T>(
  client: FeedClient,
  { ids: [id], priority, etag }: FeedQuestion,
  { feed, url, idsOf, ifNotFound }: DocumentRequest<T>,
  schema: v.GenericSchema<unknown, T>,
): Promise<Fetched<T>> {
  return client.request({ feed, url, priority, etag, expect: [404] }, async (reply) => {
    if (reply.status === 304) {
      reply.discard();
      return 'unchanged';
    }
    if (reply.status === 404) {
      const body = await readNotFound(feed, reply);
      return { values: new Map(ifNotFound ? [[id, ifNotFound(body)]] : []) };
    }
    const document = await reply.json(schema);
    if (idsOf?.(document).every((each) => each.toUpperCase() !== id.toUpperCase())) {
      throw new LensError('bad-reply', `${reply.name} sent the record of another id for ${id}.`);
    }
    return { values: new Map([[id, document]]), etag: reply.headers.get('etag') ?? undefined };
  });
}

/** A proxy answers 404 too, and so does a mirror that lacks the feed. That says nothing about the id. */
async function readNotFound(feed: FeedName, reply: HttpReply): Promise<unknown> {
  const text = (await reply.text()).trim();
  const body = parseOrUndefined(text);
  const isHtml = isWebPage(text) || reply.headers.get('content-type')?.includes('html') === true;
  // GitHub's file server explains a 404 in plain text.
  if (isHtml || (affectsVerdict(feed) && !isApiError(body))) {
    const what = isHtml ? 'an HTML page' : "an error that is not its API's";
    throw new LensError(
      'not-this-api',
      `${reply.name} answered with ${what} (HTTP 404). Check the feed mirror and the proxy.`,
    );
  }
  return body;
}

/** The APIs that verdicts depend on give a `code` or an `error`. An API gateway gives only a `message`. */
function isApiError(body: unknown): boolean {
  return isObject(body) && ('code' in body || 'error' in body || !('message' in body));
}
