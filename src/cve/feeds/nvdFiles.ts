import pRetry from 'p-retry';
import * as v from 'valibot';
import { isKind, LensError } from '../../base/errors';
import type { CveRecord } from '../../model/records';
import { DAY, HOUR } from '../../base/time';
import { describeIssue } from '../../base/validate';
import { refuseWebPage, type HttpReply } from '../../platform/http/reply';
import type { FeedClient } from '../../platform/http/feedClient';
import { NvdRecordSchema } from './nvd';
import { ArraySplitter } from '../../base/splitters';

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
export function readNvdEntry(entry: string): CveRecord | string {
  const result = v.safeParse(EntrySchema, entry, { abortEarly: true });
  return result.success ? result.output.cve : describeIssue(result.issues[0]);
}

/** Cuts a file, which is too large for one string, into the elements of `vulnerabilities`. */
export async function* nvdEntries(
  chunks: AsyncIterable<Uint8Array>,
  maxLength?: number,
): AsyncGenerator<string> {
  const [decoder, splitter] = [new TextDecoder(), new ArraySplitter('NVD', 2, maxLength)];
  for await (const chunk of chunks) {
    yield* splitter.push(decoder.decode(chunk, { stream: true }));
  }
  if (!splitter.end()) {
    throw new LensError('bad-reply', 'NVD sent a file that is not valid JSON, or was cut off. Try again.');
  }
}
