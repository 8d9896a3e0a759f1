import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Connection, parseServiceUrl } from '../connection';
import { isKind, LensError } from '../../base/errors';
import { type CallOptions, NO_ENDPOINT } from '../../model/intel';
import { SECOND } from '../../base/time';
import { type Http, parseRetryAfter, statusError } from '../../platform/http/http';
import type { HttpReply } from '../../platform/http/reply';
import {
  explained,
  type Quote,
  quoteWithout,
  readRefusal,
  redirectError,
  REDIRECTS,
  type Refusal,
} from './refusal';
import { Tokens } from './tokens';

export const SERVICE = 'The service';

const MAX_PAUSE_MS = 10 * SECOND;
const MAX_PAUSES = 2;
const FIRST_PAUSE_MS = 250;

/** The failures whose body says more than their status. */
const EXPLAINED = [400, 401, 403, 404, 414, 422, 429, 431, 503];

export interface ServiceRequest {
  /** Under the base URL, encoded already. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  /** What is asked for, as it reads after "has no". */
  readonly subject: string;
  readonly jsonLines?: boolean;
  /** The caller follows a redirect itself. */
  readonly redirects?: boolean;
  /** The caller waits out a rate limit itself. */
  readonly callerHandlesRateLimit?: boolean;
  /** A longer pause is reported instead of waited out. */
  readonly maxPauseMs?: number;
  readonly timeoutMs?: number;
}

export interface ServiceReply {
  readonly url: string;
  readonly reply: HttpReply;
  readonly quote: Quote;
}

/** Sends requests with the token, to paths under the base URL and nowhere else. */
export class Transport {
  private readonly tokens: Tokens;

  constructor(
    private readonly http: Http,
    private readonly connection: Connection,
  ) {
    this.tokens = new Tokens(http, connection.credentials);
  }

  async get(request: ServiceRequest, options: CallOptions): Promise<ServiceReply> {
    const { signal, onProgress } = options;
    for (let pauses = 0; ; pauses++) {
      try {
        return await this.authorized(request, options);
      } catch (error) {
        if (!(error instanceof Busy || (isKind(error, 'throttled') && !request.callerHandlesRateLimit))) {
          throw error;
        }
        const pause = error.retryAfterMs ?? FIRST_PAUSE_MS * 2 ** pauses;
        if (pauses === MAX_PAUSES || pause > (request.maxPauseMs ?? MAX_PAUSE_MS)) {
          throw error;
        }
        onProgress?.({ message: `${SERVICE} is busy. Trying again in ${Math.ceil(pause / SECOND)} s` });
        await sleep(pause, undefined, { signal });
      }
    }
  }

  private async authorized(
    request: ServiceRequest,
    options: CallOptions,
    renewed = false,
  ): Promise<ServiceReply> {
    const url = parseServiceUrl(this.connection.url) + request.path + queryString(request);
    const token = await this.tokens.current(options.signal);
    const reply = await this.http.send({
      name: SERVICE,
      url,
      headers: {
        authorization: `Bearer ${token}`,
        accept: request.jsonLines ? 'application/jsonl' : 'application/json',
      },
      expect: [...REDIRECTS, ...EXPLAINED],
      timeoutMs: request.timeoutMs,
      signal: options.signal,
    });
    const quote: Quote = (text) => quoteWithout([token], text);
    if (reply.status < 300 || (request.redirects && REDIRECTS.includes(reply.status))) {
      // `cve-lens serve` says here when its answer is incomplete.
      const notice = reply.headers.get('cve-lens-notice');
      if (notice) {
        const severity = reply.headers.get('cve-lens-notice-severity') === 'warning' ? 'warning' : 'note';
        options.onNotice?.({ code: 'service-notice', severity, text: quote(unescape(notice)) });
      }
      return { url, reply, quote };
    }
    const refusal = await readRefusal(reply, quote);
    if (reply.status === 401 && this.tokens.refused(token) && !renewed) {
      return this.authorized(request, options, true);
    }
    throw failure(request, reply, refusal);
  }
}

function queryString({ query = {} }: ServiceRequest): string {
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value ? [[name, value]] : [],
  );
  // Every server reads `%20` as a space; not every one reads `+` so.
  return given.length > 0 ? `?${new URLSearchParams(given).toString().replaceAll('+', '%20')}` : '';
}

/** HTTP 503, which is worth another try. `Http` has retried the other server errors already. */
class Busy extends LensError {}

/** A web server's or a gateway's own 404 means a wrong address, and must not read as "no such CVE". */
function missing(subject: string, { isWebPage, isForeign, message }: Refusal): LensError {
  const advice = '(HTTP 404). Check the address and its path.';
  if (isWebPage) {
    return new LensError('not-this-api', `${SERVICE} answered with an HTML page instead of data ${advice}`);
  }
  if (isForeign || message === NO_ENDPOINT) {
    return new LensError('bad-reply', `${SERVICE} has no API at this address ${advice}`);
  }
  return new LensError(
    'not-found',
    `${SERVICE} has no ${subject} (not found). Check the id and the service URL.`,
  );
}

function failure({ subject, query }: ServiceRequest, reply: HttpReply, refusal: Refusal): LensError {
  const { status } = reply;
  const describe = (what: string, advice: string): string =>
    explained(`${SERVICE} ${what} (HTTP ${status})`, refusal, advice);
  if (REDIRECTS.includes(status)) {
    return redirectError(reply);
  }
  switch (status) {
    case 401:
      return refusal.code === 'missing_token'
        ? new LensError(
            'not-signed-in',
            describe('got no token', 'Sign in again, and check that no proxy drops it.'),
          )
        : new LensError('refused-token', describe('refused the token', 'Sign in again with a current one.'));
    case 403:
      if (refusal.isWebPage) {
        return statusError(reply);
      }
      return query?.scoring_model
        ? new LensError(
            'plan-restricted',
            describe("does not include this model's scores in your plan", 'Choose another model.'),
          )
        : new LensError(
            'forbidden',
            describe('refused the request', 'Check your plan and the scope of your token.'),
          );
    case 404:
      return missing(subject, refusal);
    case 414:
    case 431:
      return new LensError(
        'invalid-parameter',
        describe('rejected the request as too long', 'Shorten the query.'),
      );
    case 429:
      return statusError(reply);
    case 503:
      return new Busy('server-error', describe('is unavailable', refusal.message ? '' : 'Try again later.'), {
        retryAfterMs: parseRetryAfter(reply.headers.get('retry-after')),
      });
    default:
      return new LensError(
        'invalid-parameter',
        describe('rejected the request', refusal.message ? '' : 'Check the query.'),
      );
  }
}
