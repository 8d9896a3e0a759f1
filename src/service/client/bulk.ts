import { setTimeout as sleep } from 'node:timers/promises';
import { isPrivateChannel } from '../connection';
import { LensError } from '../../base/errors';
import type { CallOptions } from '../../model/intel';
import { MINUTE, SECOND } from '../../base/time';
import { type Http, parseRetryAfter } from '../../platform/http/http';
import type { HttpReply } from '../../platform/http/reply';
import { REDIRECTS } from './refusal';
import { SERVICE, type ServiceReply, type Transport } from './transport';

const FIRST_POLL_MS = SECOND / 2;
const USUAL_POLL_MS = 10 * SECOND;
const MAX_PAUSE_MS = 5 * MINUTE;
const MAX_WAIT_MS = 60 * MINUTE;

/** The bytes of the bulk file, once the service has made it. */
export async function* downloadBulkFile(
  http: Http,
  transport: Transport,
  options: CallOptions,
): AsyncGenerator<Uint8Array> {
  const ready = await pollUntilReady(transport, options);
  const file = REDIRECTS.includes(ready.reply.status) ? await follow(http, ready, options) : ready.reply;
  const total = Number(file.headers.get('content-length')) || undefined;
  let done = 0;
  for await (const chunk of file.chunks()) {
    done += chunk.length;
    options.onProgress?.({ message: 'Downloading all CVEs', done, total });
    yield chunk;
  }
}

async function pollUntilReady(transport: Transport, options: CallOptions): Promise<ServiceReply> {
  const deadline = Date.now() + MAX_WAIT_MS;
  for (let backoff = FIRST_POLL_MS; ; backoff = Math.min(backoff * 2, USUAL_POLL_MS)) {
    const answer = await transport.get(
      { path: '/api/cves/all', subject: 'bulk file', redirects: true, maxPauseMs: MAX_PAUSE_MS },
      options,
    );
    if (answer.reply.status !== 202) {
      return answer;
    }
    answer.reply.discard();
    const pause = Math.max(
      FIRST_POLL_MS,
      parseRetryAfter(answer.reply.headers.get('retry-after')) ?? backoff,
    );
    if (Date.now() + pause > deadline) {
      throw new LensError(
        'timed-out',
        `${SERVICE} needs more than ${MAX_WAIT_MS / MINUTE} minutes to prepare its bulk file. Try again later.`,
      );
    }
    options.onProgress?.({ message: 'Waiting for the service to prepare its bulk file' });
    await sleep(pause, undefined, { signal: options.signal });
  }
}

/** Without the token: the address is presigned, and may be anyone's. */
function follow(http: Http, { url, reply }: ServiceReply, { signal }: CallOptions): Promise<HttpReply> {
  reply.discard();
  const location = reply.headers.get('location');
  const target = location && URL.canParse(location, url) ? new URL(location, url) : undefined;
  if (!target || !isPrivateChannel(target)) {
    throw new LensError(
      'bad-reply',
      `${SERVICE} gave no https address for its bulk file. Contact its administrator.`,
    );
  }
  return http.send({ name: "The service's file storage", url: target.href, signal });
}
