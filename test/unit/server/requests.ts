import assert from 'node:assert/strict';

export const jsonLines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

export const parseLines = (text) => text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));

/** A plain request with the server's token. */
export function get({ url, token }, path, headers = {}) {
  return fetch(url + path, { headers: { authorization: `Bearer ${token}`, ...headers }, redirect: 'manual' });
}

export async function getJson(server, path, headers = {}) {
  const response = await get(server, path, headers);
  assert.equal(response.status, 200, path);
  assert.equal(response.headers.get('content-type'), 'application/json');
  return response.json();
}

/** Checks the status and the error body, and gives the message. */
export async function assertError(reply, status, code) {
  const response = await reply;
  const body = await response.json();
  assert.deepEqual([response.status, body], [status, { error: { code, message: body.error?.message } }]);
  assert.equal(typeof body.error.message, 'string');
  return body.error.message;
}
