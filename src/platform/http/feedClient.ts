import type * as v from 'valibot';
import { LensError } from '../../base/errors';
import { webUrl } from '../../base/escape';
import { type FeedName, sourceTitle } from '../../model/sources';
import type { RequestLimiter, Priority } from './requestLimiter';
import type { Http, HttpRequest } from './http';
import type { HttpReply } from './reply';

export interface FeedRequest extends Omit<HttpRequest, 'name' | 'url'> {
  readonly feed: FeedName;
  /** The feed's public address. The others are tried in turn when one fails. */
  readonly url: string;
  readonly fallbackUrls?: readonly string[];
  readonly priority?: Priority;
  /** With it, a reply may have the status 304. */
  readonly etag?: string;
}

/** Asks the public feeds, or the mirror that replaces them. */
export class FeedClient {
  constructor(
    private readonly http: Http,
    private readonly limiter: RequestLimiter,
    private readonly mirror: string | undefined,
  ) {}

  /** `read` gets the reply while the request still counts among the concurrent ones. */
  request<T>(request: FeedRequest, read: (reply: HttpReply) => Promise<T>): Promise<T> {
    const { feed, url, fallbackUrls = [], priority = 'background', etag, headers, expect = [] } = request;
    const ask = async (address: string): Promise<T> =>
      read(
        await this.http.send({
          ...request,
          name: sourceTitle(feed),
          url: this.locate(address),
          headers: etag ? { ...headers, 'if-none-match': etag } : headers,
          expect: etag ? [...expect, 304] : expect,
        }),
      );
    const askInTurn = (): Promise<T> =>
      fallbackUrls.reduce(
        // If all fail, the first address's error is the one to report.
        (tried, next) => tried.catch(() => ask(next).catch(() => tried)),
        ask(url),
      );
    return this.limiter.run(feed, priority, askInTurn, url + (request.body ?? ''));
  }

  json<T>(request: FeedRequest, schema: v.GenericSchema<unknown, T>): Promise<T> {
    return this.request(request, (reply) => reply.json(schema));
  }

  private locate(url: string): string {
    if (!this.mirror) {
      return url;
    }
    if (!webUrl(this.mirror)) {
      throw new LensError('bad-input', 'The feed mirror must be an http or https address.');
    }
    return this.mirror.replace(/\/+$/, '') + url.slice('https:/'.length);
  }
}
