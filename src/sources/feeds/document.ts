import type * as v from 'valibot';
import { LensError } from '../../core/errors';
import { affectsVerdict, type FeedName } from '../../core/sources';
import { parseOrUndefined } from '../../core/validate';
import { isWebPage, type Reply } from '../reply';
import type { FeedClient, FeedRequest } from './client';
import type { Fetched, Question } from './feed';

/** For the feeds that have one document for each id, and 404 for the rest. */
export function fetchDocument<T>(
  client: FeedClient,
  { ids: [id], priority, etag }: Question,
  request: Pick<FeedRequest, 'feed' | 'url'>,
  schema: v.GenericSchema<unknown, T>,
): Promise<Fetched<T>> {
  return client.request({ ...request, priority, etag, expect: [404] }, async (reply) => {
    if (reply.status === 304) {
      reply.discard();
      return 'unchanged';
    }
    if (reply.status === 404) {
      await refuseForeignNotFound(request.feed, reply);
      return { values: new Map() };
    }
    return {
      values: new Map([[id, await reply.json(schema)]]),
      etag: reply.headers.get('etag') ?? undefined,
    };
  });
}

/** A proxy answers 404 too, and so does a mirror that lacks the feed. That says nothing about the id. */
async function refuseForeignNotFound(feed: FeedName, reply: Reply): Promise<void> {
  const body = (await reply.text()).trim();
  const isHtml = isWebPage(body) || reply.headers.get('content-type')?.includes('html') === true;
  // The APIs that verdicts depend on explain a 404 in JSON. GitHub's file server does so in plain text.
  if (isHtml || (affectsVerdict(feed) && body !== '' && parseOrUndefined(body) === undefined)) {
    throw new LensError(
      'not-this-api',
      `${reply.name} answered with ${isHtml ? 'an HTML page' : 'plain text'} (HTTP 404). Check the feed mirror and the proxy.`,
    );
  }
}
