import { buffer } from 'node:stream/consumers';
import type * as v from 'valibot';
import { LensError } from '../../base/errors';
import { MIB } from '../../base/sizes';
import { decodeText } from '../../base/text';
import { isTooDeep, MAX_NESTING, validate } from '../../base/validate';
import type { Watchdog } from './watchdog';

/** The most that is read into memory whole. The largest real CVE record has 690 KB. */
export const MAX_REPLY_BYTES = 64 * MIB;

/** What the global `fetch` and undici's have in common. */
export interface FetchResponse {
  readonly ok: boolean;
  readonly status: number;
  readonly headers: Pick<Headers, 'get'>;
  readonly body: ReadableStream<Uint8Array> | null;
}

/** A response whose body is still to be read, once, or discarded. */
export class HttpReply {
  readonly status: number;
  readonly headers: FetchResponse['headers'];

  constructor(
    readonly name: string,
    private readonly response: FetchResponse,
    private readonly watchdog: Watchdog,
  ) {
    this.status = response.status;
    this.headers = response.headers;
  }

  async *chunks(limit = Infinity): AsyncGenerator<Uint8Array> {
    const reader = this.response.body?.getReader();
    let size = 0;
    try {
      while (reader) {
        const { done, value } = await this.watchdog.guard(
          reader.read(),
          (cause) =>
            new LensError('cut-off', `${this.name} sent a reply that was cut off. Try again.`, { cause }),
        );
        if (done) {
          return;
        }
        size += value.length;
        if (size > limit) {
          throw new LensError('limit', `${this.name} sent a reply over the limit of ${limit / MIB} MiB.`);
        }
        yield value;
      }
    } finally {
      reader?.cancel().catch(() => undefined);
    }
  }

  async text(limit = MAX_REPLY_BYTES): Promise<string> {
    return decodeText(await buffer(this.chunks(limit)));
  }

  async json<T>(schema: v.GenericSchema<unknown, T>, limit = MAX_REPLY_BYTES): Promise<T> {
    return parseReply(this.name, await this.text(limit), schema);
  }

  discard(): void {
    this.response.body?.cancel().catch(() => undefined);
  }
}

export function isWebPage(start: string): boolean {
  return /^\s*</.test(start);
}

/** Captive portals and blocking proxies answer 200 with a page of their own. */
export function refuseWebPage(name: string, start: string): void {
  if (isWebPage(start)) {
    throw new LensError(
      'not-this-api',
      `${name} answered with an HTML page instead of data. Check the address, and whether a proxy intercepts the request.`,
    );
  }
}

export function parseReply<T>(name: string, text: string, schema: v.GenericSchema<unknown, T>): T {
  refuseWebPage(name, text);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new LensError('bad-reply', `${name} sent a reply that is not valid JSON, or was cut off.`);
  }
  if (isTooDeep(value)) {
    throw new LensError(
      'limit',
      `${name} sent a reply nested deeper than the limit of ${MAX_NESTING} levels.`,
    );
  }
  return validate(schema, value, 'bad-reply', `${name} sent an unexpected reply`);
}
