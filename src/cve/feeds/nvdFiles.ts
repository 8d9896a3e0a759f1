import pRetry from 'p-retry';
import * as v from 'valibot';
import { isKind, LensError } from '../../base/errors';
import type { CveRecord } from '../../model/records';
import { decodeText } from '../../base/text';
import { DAY, HOUR } from '../../base/time';
import { describeIssue } from '../../base/validate';
import { refuseWebPage, type HttpReply } from '../../platform/http/reply';
import type { FeedClient } from '../../platform/http/feedClient';
import { NvdRecordSchema } from './nvd';

/** The file of recent changes. */
export const MODIFIED = 'modified';

/** It spans eight days, and is itself some hours old. */
export const MODIFIED_COVERS_MS = 8 * DAY - 4 * HOUR;

/** Its file holds the earlier years too. */
const FIRST_YEAR = 2002;

export interface NvdFile {
  /** A year, or `modified`. */
  readonly name: string;
  /** Of the unpacked JSON, in lower case. */
  readonly sha256: string;
  readonly bytes: number;
  readonly packedBytes: number;
  readonly modifiedAt: number | null;
}

export function nvdYears(now: number): string[] {
  const length = new Date(now).getUTCFullYear() - FIRST_YEAR + 1;
  return Array.from({ length }, (_, index) => String(FIRST_YEAR + index));
}

export function nvdFileYear(id: string): string {
  return String(Math.max(FIRST_YEAR, Number(id.slice(4, 8))));
}

/** NVD answers 404 for a moment while it replaces a file, so that is tried again for about eight seconds. */
export function requestNvdFile<T>(
  client: FeedClient,
  fileName: string,
  signal: AbortSignal,
  read: (reply: HttpReply) => Promise<T>,
): Promise<T> {
  const url = `https://nvd.nist.gov/feeds/json/cve/2.0/nvdcve-2.0-${fileName}`;
  const attempt = (): Promise<T> =>
    client.request({ feed: 'nvd', url, expect: [404], signal }, async (reply) => {
      if (reply.status === 404) {
        await reply.text();
        throw new LensError(
          'not-found',
          `NVD has no file "${fileName}" at the moment (HTTP 404). Try again later.`,
        );
      }
      return read(reply);
    });
  return pRetry(attempt, {
    retries: 4,
    minTimeout: 500,
    signal,
    shouldRetry: ({ error }) => isKind(error, 'not-found'),
  });
}

/** What the meta file says of a file. */
export function describeNvdFile(client: FeedClient, name: string, signal: AbortSignal): Promise<NvdFile> {
  return requestNvdFile(client, `${name}.meta`, signal, async (reply) => {
    const text = await reply.text();
    refuseWebPage(reply.name, text);
    const field = (key: string): string => new RegExp(`^${key}:(.*)`, 'm').exec(text)?.[1]?.trim() ?? '';
    const sha256 = field('sha256').toLowerCase();
    if (!/^[0-9a-f]{64}$/.test(sha256)) {
      throw new LensError('bad-reply', `NVD sent no checksum for its file "${name}". Try again later.`);
    }
    return {
      name,
      sha256,
      bytes: Number(field('size')) || 0,
      packedBytes: Number(field('gzSize')) || 0,
      modifiedAt: Date.parse(field('lastModifiedDate')) || null,
    };
  });
}

const EntrySchema = v.pipe(v.string(), v.parseJson(), v.object({ cve: NvdRecordSchema }));

/** The record in an element of `vulnerabilities`, or what is wrong with the element. */
export function readNvdEntry(entry: Uint8Array): CveRecord | string {
  const result = v.safeParse(EntrySchema, decodeText(entry), { abortEarly: true });
  return result.success ? result.output.cve : describeIssue(result.issues[0]);
}

const [QUOTE, BACKSLASH, OPEN, CLOSE] = Buffer.from('"\\{}');

/**
 * Cuts a file, which is too large for one string, into the objects within its outermost one: the elements
 * of `vulnerabilities`. Leaving them to `JSON.parse` is several times faster than a streaming parser.
 */
export async function* nvdEntries(
  chunks: AsyncIterable<Uint8Array>,
  maxBytes: number,
): AsyncGenerator<Uint8Array> {
  const scanner = new BraceScanner();
  let parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length;) {
      const wasInside = scanner.isInEntry();
      const end = scanner.nextBorder(chunk, start);
      if (wasInside) {
        parts.push(chunk.subarray(start, end));
        size += end - start;
      } else {
        [parts, size] = [[chunk.subarray(end - 1, end)], 1];
      }
      if (size > maxBytes) {
        throw new LensError('limit', `NVD sent a record over the limit of ${maxBytes / 2 ** 20} MiB.`);
      }
      if (wasInside && !scanner.isInEntry()) {
        yield Buffer.concat(parts);
      }
      start = end;
    }
  }
  if (!scanner.isComplete()) {
    throw new LensError('bad-reply', 'NVD sent a file that is not valid JSON, or was cut off. Try again.');
  }
}

class BraceScanner {
  private depth = 0;
  private hasBegun = false;
  private inString = false;
  private isEscaped = false;

  isInEntry(): boolean {
    return this.depth > 1;
  }

  isComplete(): boolean {
    return this.hasBegun && this.depth === 0;
  }

  /** The place after the next brace that opens or closes an entry, or else the end. */
  nextBorder(bytes: Uint8Array, start: number): number {
    for (let at = start; at < bytes.length; at++) {
      const byte = bytes[at];
      if (this.isEscaped) {
        this.isEscaped = false;
      } else if (byte === QUOTE) {
        this.inString = !this.inString;
      } else if (this.inString) {
        this.isEscaped = byte === BACKSLASH;
      } else if ((byte === OPEN && ++this.depth === 2) || (byte === CLOSE && --this.depth === 1)) {
        return at + 1;
      } else if (byte === OPEN) {
        this.hasBegun = true;
      }
    }
    return bytes.length;
  }
}
