import { pipeline } from 'node:stream/promises';
import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Context } from 'hono';
import { accepts } from 'hono/accepts';
import type { CallOptions } from '../../model/intel';
import { inPieces, jsonLine } from '../../base/pieces';
import { describeProblem, isFailure } from '../../model/problems';
import { MINUTE } from '../../base/time';
import { JSON_HEADERS, logFailure } from './errors';

export interface ServerEnv {
  Bindings: HttpBindings;
}

export const JSON_LINES = 'application/jsonl';
export const NOTICE_HEADER = 'CVE-Lens-Notice';
export const SEVERITY_HEADER = 'CVE-Lens-Notice-Severity';

const MAX_NOTICE_CHARACTERS = 1000;

/** A client that stops reading must not hold a search open for good. */
const STALL_MS = 2 * MINUTE;

/** One request: the options for its call on the source, and the ways to answer it. */
export class Exchange {
  readonly options: CallOptions;
  private readonly notices = new Set<string>();
  private severity: 'note' | 'warning' = 'note';

  constructor(private readonly context: Context<ServerEnv>) {
    this.options = {
      signal: context.req.raw.signal,
      onNotice: (notice) => {
        this.notices.add(describeProblem(notice));
        this.severity = isFailure(notice) ? 'warning' : this.severity;
      },
    };
  }

  /** The address of a path as this client reaches it, which may be through a proxy. */
  urlOf(path: string): string {
    const { req } = this.context;
    const forwarded = (name: string): string =>
      req.header(`x-forwarded-${name}`)?.split(',')[0]?.trim() ?? '';
    const { protocol, host } = new URL(req.url);
    const scheme = forwarded('proto') === 'https' ? 'https:' : protocol;
    return `${scheme}//${forwarded('host') || host}${forwarded('prefix').replace(/\/$/, '')}${path}`;
  }

  json(value: unknown): Response {
    return new Response(JSON.stringify(value), { headers: this.withNotice(JSON_HEADERS) });
  }

  redirect(path: string): Response {
    const headers = { location: this.urlOf(path), 'cache-control': 'no-store' };
    return new Response(null, { status: 302, headers: this.withNotice(headers) });
  }

  /** A JSON array, or JSON Lines if the client prefers them. */
  async list<T>(items: AsyncIterable<T>, toWire: (item: T) => object): Promise<Response> {
    const type = accepts(this.context, {
      header: 'Accept',
      supports: ['application/json', JSON_LINES],
      default: 'application/json',
    });
    const chunks =
      type === JSON_LINES
        ? inPieces(items, (item) => jsonLine(toWire(item)))
        : inPieces(items, (item, index) => element(toWire(item), index), { start: '[', end: ']' });
    // Most failures come before the first item, while they can still set the status.
    const first = await chunks.next();
    const headers = { ...JSON_HEADERS, 'content-type': type, vary: 'Accept' };
    try {
      return await this.stream(headers, async function* () {
        yield first.value ?? '';
        yield* chunks;
      });
    } finally {
      await chunks.return(undefined);
    }
  }

  /** A failure breaks the connection, so that no client mistakes a partial reply for a complete one. */
  async stream(
    headers: Record<string, string>,
    body: () => AsyncIterable<string | Uint8Array>,
  ): Promise<Response> {
    const { outgoing } = this.context.env;
    outgoing.setTimeout(STALL_MS).writeHead(200, this.withNotice(headers));
    const logged = async function* (signal?: AbortSignal): AsyncGenerator<string | Uint8Array> {
      try {
        yield* body();
      } catch (error) {
        if (!signal?.aborted && !outgoing.destroyed) {
          logFailure(error);
        }
        throw error;
      }
    };
    // A client that leaves is not a failure, and any other has been logged.
    await pipeline(logged(this.options.signal), outgoing).catch(() => undefined);
    return RESPONSE_ALREADY_SENT;
  }

  private withNotice(headers: Record<string, string>): Record<string, string> {
    // Encoding as UTF-8 repairs a character that the limit has split.
    const notice = Buffer.from([...this.notices].join(' ').slice(0, MAX_NOTICE_CHARACTERS)).toString();
    return notice
      ? {
          ...headers,
          [NOTICE_HEADER]: encodeURI(notice).replaceAll('%20', ' '),
          [SEVERITY_HEADER]: this.severity,
        }
      : { ...headers };
  }
}

function element(item: unknown, index: number): string {
  return (index > 0 ? ',' : '') + JSON.stringify(item);
}
