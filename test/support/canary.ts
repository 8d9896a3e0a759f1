// Secrets that are easy to find again, and a service that tries every way to make a client spill them.
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { sendJson } from './hostedService';
import { listen } from './loopback';

/** Every secret starts with it, so one that is cut short or percent-encoded is found too. */
const MARK = 'c4nary';
export const CANARY = {
  token: `${MARK}-token/7f+3a`,
  clientId: 'lens',
  clientSecret: `${MARK}-secret/9c+1d`,
};
const ISSUED = `${MARK}-issued-5e2b`;
const BASIC = btoa(`${CANARY.clientId}:${CANARY.clientSecret}`);

export function holdsCanary(content: string | Buffer) {
  const bytes = Buffer.from(content);
  return [MARK, BASIC].some((form) => bytes.includes(form) || bytes.includes(form, 0, 'utf16le'));
}

export function filesIn(...folders: string[]) {
  return folders
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
}

const refusal = (echo) => ({ error: { code: 'refused', message: `Echo ${echo}` } });

/** The ways to fail. Each but the last repeats the credential that it was sent. */
const FAULTS = {
  unauthorized: (response, echo) => sendJson(response, refusal(echo), 401),
  invalid: (response, echo) => sendJson(response, refusal(encodeURIComponent(echo)), 400),
  wrongShape: (response, echo) =>
    sendJson(
      response,
      response.req.headers.accept === 'application/jsonl'
        ? [echo]
        : { identifier: echo, saved_queries: echo, scores: echo },
    ),
  brokenList: (response, echo) =>
    sendJson(response, [{ finding_id: 'a', cve_identifiers: echo }, refusal(echo)]),
  moved: (response, _echo, location) => response.writeHead(307, { location }).end(),
};
export const FAULT_NAMES = Object.keys(FAULTS);

/**
 * A front for `cve-lens serve`. Its bulk file, `url` and `cve_rels` lie on a second origin.
 * `/fault/NAME` makes it fail from then on, and `/fault/none` restores it. A base URL of `/NAME` always fails.
 */
export async function startCarelessService(upstream: { url: string; token: string }) {
  const [own, foreign]: string[][] = [[], []];
  let fault = 'none';

  const note = async (requests, request) =>
    requests.push(JSON.stringify([request.url, request.headers, await text(request)]));
  const forward = ({ url, headers: { accept = '*/*' } }, response, extraHeaders = {}) => {
    const headers = {
      accept,
      authorization: `Bearer ${upstream.token}`,
      'x-forwarded-host': new URL(other.url).host,
    };
    http
      .get(upstream.url + url, { headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, { ...reply.headers, ...extraHeaders })),
      )
      .on('error', () => response.destroy());
  };

  const other = await listen(async (request, response) => {
    await note(foreign, request);
    forward(request, response);
  });
  const front = await listen(async (request, response) => {
    const { url, headers } = request;
    const [, first, second] = url.split('/');
    if (first === 'fault') {
      fault = second;
      return void response.end();
    }
    await note(own, request);
    const { authorization = '' } = headers;
    const fail = FAULTS[first] ?? FAULTS[fault];
    if (url.endsWith('/token')) {
      return fail === FAULTS.unauthorized
        ? fail(response, `${authorization} ${atob(authorization.replace('Basic ', ''))}`)
        : sendJson(response, { access_token: ISSUED });
    }
    if (fail || ![CANARY.token, ISSUED].includes(authorization.replace('Bearer ', ''))) {
      return (fail ?? FAULTS.unauthorized)(response, authorization, `${other.url}/moved`);
    }
    forward(request, response, { 'cve-lens-notice': encodeURIComponent(`Notice for ${authorization}`) });
  });
  return { url: front.url, own, foreign, close: () => Promise.all([front.close(), other.close()]) };
}
