import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { errorCode, LensError, errorMessage } from '../../base/errors';
import { SECOND } from '../../base/time';
import { warn } from '../output';
import { errorBody } from './errors';

export interface ListenOptions {
  readonly port: number;
  readonly host: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

/** The address and the headers together. The longest query fits, even if all of it is percent-encoded. */
const MAX_REQUEST_BYTES = 64 * 1024;

/** Longer than clients keep an idle connection, so that it is never closed under a new request. */
const KEEP_ALIVE_MS = 75 * SECOND;

/** How long replies under way, and the sender of a refused request, get to finish. */
const GRACE_MS = 2 * SECOND;

export async function listen(
  listener: http.RequestListener,
  options: ListenOptions,
): Promise<{ url: string; close(): Promise<void> }> {
  const { port, host } = options;
  const server = await createServer(options);
  const sockets = new Set<Socket>();
  server.on('request', listener);
  server.on('clientError', refuseRequest);
  server.on('connection', (socket: Socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));

  // Node takes an empty host for every interface.
  await once(server.listen(port, host || '127.0.0.1'), 'listening').catch((cause: unknown) => {
    const reason =
      errorCode(cause) === 'EADDRINUSE' ? 'it is in use. Choose another with --port' : errorMessage(cause);
    throw new LensError('bad-input', `Could not listen on port ${port} of ${host}: ${reason}.`, { cause });
  });
  server.on('error', (error) => warn(error.message));
  const bound = server.address();
  if (bound === null || typeof bound === 'string') {
    throw new Error('A TCP server has an address.');
  }
  const isSecure = server instanceof https.Server;
  if (!isSecure && !/^(::1$|(::ffff:)?127\.)/.test(bound.address)) {
    warn(
      `${host} is not loopback, and clients send their token there only over HTTPS. ` +
        'Put an HTTPS proxy in front, or use --tls-cert and --tls-key.',
    );
  }
  const name = host || bound.address;
  return {
    url: `${isSecure ? 'https' : 'http'}://${name.includes(':') ? `[${name}]` : name}:${bound.port}`,
    async close() {
      const timer = setTimeout(() => sockets.forEach((socket) => socket.destroy()), GRACE_MS);
      await once(server.close(), 'close');
      clearTimeout(timer);
    },
  };
}

async function createServer({ tlsCert, tlsKey }: ListenOptions): Promise<http.Server> {
  const limits = { maxHeaderSize: MAX_REQUEST_BYTES, keepAliveTimeout: KEEP_ALIVE_MS };
  if (tlsCert === undefined && tlsKey === undefined) {
    return http.createServer(limits);
  }
  if (!tlsCert || !tlsKey) {
    throw new LensError('bad-input', 'HTTPS needs both --tls-cert and --tls-key.');
  }
  try {
    const [cert, key] = [await readFile(tlsCert), await readFile(tlsKey)];
    // Node takes an empty file for no certificate, and would fail each connection instead.
    if (cert.length === 0 || key.length === 0) {
      throw new Error('a file is empty');
    }
    return https.createServer({ ...limits, cert, key });
  } catch (cause) {
    throw new LensError(
      'bad-input',
      `--tls-cert and --tls-key must be a PEM certificate and its unencrypted key (${errorMessage(cause)}).`,
      { cause },
    );
  }
}

/** Node's own answer has no body, and resets the connection before a sender of 1 MB can read it. */
function refuseRequest(error: Error, socket: Duplex): void {
  if (!socket.writable) {
    return;
  }
  if (!errorCode(error)?.startsWith('HPE_')) {
    socket.destroy();
    return;
  }
  const [status, body] =
    errorCode(error) === 'HPE_HEADER_OVERFLOW'
      ? [
          431,
          errorBody('request_too_large', `The address and headers are over ${MAX_REQUEST_BYTES / 1024} KB`),
        ]
      : [400, errorBody('bad_request', 'The request is not valid HTTP')];
  const head = [
    `HTTP/1.1 ${status} ${http.STATUS_CODES[status] ?? ''}`,
    'Content-Type: application/json',
    `Content-Length: ${body.length}`,
    'Connection: close',
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`);
  setTimeout(() => socket.destroy(), GRACE_MS).unref();
}
