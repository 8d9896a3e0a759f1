import pRetry from 'p-retry';
import { errorCode, isKind, LensError, errorMessage } from '../../base/errors';
import type { Log } from '../../base/log';
import { SECOND } from '../../base/time';
import { type FetchResponse, HttpReply } from './reply';
import { Watchdog } from './watchdog';

export type Fetch = (url: string, init: FetchInit) => Promise<FetchResponse>;

export interface FetchInit {
  method: string;
  headers: Record<string, string>;
  body?: string;
  redirect: 'follow' | 'manual';
  signal: AbortSignal;
}

export interface HttpRequest {
  /** Who is asked, as the subject of a sentence: "EPSS", "The service". */
  readonly name: string;
  readonly url: string;
  readonly headers?: Record<string, string>;
  /** Makes it a POST. */
  readonly body?: string;
  /** Statuses besides 2xx that the caller reads itself. Any other is an error. */
  readonly expect?: readonly number[];
  /** The longest silence, before the headers or within the body. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

export interface HttpOptions {
  readonly fetch: Fetch;
  readonly log: Log;
  readonly offline: boolean;
  /** Ends every request. */
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
}

const DEFAULT_TIMEOUT_MS = 20 * SECOND;
const CERTIFICATE_CODE = /CERT|SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/;
const TRANSIENT_CODES = ['ECONNRESET', 'EPIPE', 'EAI_AGAIN', 'UND_ERR_SOCKET'];

/** The one way to the network. Every failure leaves it as a `LensError` that names the cause. */
export class Http {
  constructor(private readonly options: HttpOptions) {}

  /** Retries a dropped connection and a failing server. Waiting out a rate limit is the caller's choice. */
  send(request: HttpRequest): Promise<HttpReply> {
    const signal = AbortSignal.any(
      [request.signal, this.options.signal].filter((each) => each !== undefined),
    );
    return pRetry(() => this.sendOnce(request, signal), {
      retries: 2,
      minTimeout: 250,
      signal,
      shouldRetry: ({ error }) =>
        isKind(error, 'server-error') || TRANSIENT_CODES.includes(rootCode(error) ?? ''),
    });
  }

  private async sendOnce(request: HttpRequest, signal: AbortSignal): Promise<HttpReply> {
    const { name, url, headers = {}, body, expect = [] } = request;
    if (this.options.offline) {
      throw new LensError('offline', `${name} was not queried, as CVE Lens is set to work offline.`);
    }
    const { origin, pathname } = new URL(url);
    const timeoutMs = request.timeoutMs ?? this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const watchdog = new Watchdog(name, timeoutMs, signal);
    const response = await watchdog.guard(
      this.options.fetch(url, {
        method: body === undefined ? 'GET' : 'POST',
        headers: { 'user-agent': 'cve-lens', ...headers },
        body,
        // A credential never follows a redirect.
        redirect: Object.keys(headers).some((header) => /^authorization$/i.test(header))
          ? 'manual'
          : 'follow',
        signal: watchdog.signal,
      }),
      (cause) => connectionError(name, origin, cause),
    );
    // The query is left out: that of a presigned address is a secret.
    this.options.log.debug(`${response.status} ${origin}${pathname}`);
    const reply = new HttpReply(name, response, watchdog);
    if (response.ok || expect.includes(response.status)) {
      return reply;
    }
    reply.discard();
    throw statusError(reply);
  }
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error;
}

function rootCode(error: unknown): string | undefined {
  return errorCode(rootCause(error));
}

function connectionError(name: string, origin: string, cause: unknown): LensError {
  const code = rootCode(cause) ?? '';
  if (CERTIFICATE_CODE.test(code)) {
    return new LensError(
      'certificate',
      `The certificate of ${origin} is not trusted (${code}). Add your company's CA to the system's ` +
        'certificates; on the command line, name it in NODE_EXTRA_CA_CERTS.',
      { cause },
    );
  }
  // An error with no cause comes from `fetch` refusing its arguments, and may quote a header.
  const reason =
    code || (rootCause(cause) === cause ? 'the request could not be made' : errorMessage(rootCause(cause)));
  return new LensError(
    'unreachable',
    `${name} could not be reached at ${origin} (${reason}). Check the network and the proxy settings.`,
    { cause: code ? cause : undefined },
  );
}

export function statusError({ name, status, headers }: HttpReply): LensError {
  if (status === 429) {
    const retryAfterMs = parseRetryAfter(headers.get('retry-after'));
    const when = retryAfterMs === undefined ? 'later' : `in ${Math.ceil(retryAfterMs / SECOND)} s`;
    return new LensError('throttled', `${name} is limiting requests (HTTP 429). Try again ${when}.`, {
      retryAfterMs,
    });
  }
  if (status >= 500) {
    return new LensError('server-error', `${name} is failing (HTTP ${status}). Try again later.`);
  }
  if ([401, 403, 407].includes(status)) {
    return new LensError(
      'forbidden',
      `${name} refused the request (HTTP ${status}). A rate limit, a proxy or a firewall may block it.`,
    );
  }
  return new LensError('bad-reply', `${name} answered with HTTP ${status}.`);
}

/** The header holds seconds or a date. */
export function parseRetryAfter(header: string | null): number | undefined {
  const ms = /^\d+$/.test(header ?? '') ? Number(header) * SECOND : Date.parse(header ?? '') - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
