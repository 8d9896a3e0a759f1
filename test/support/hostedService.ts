// A hosted service, a proxy and a company CA, all on loopback. They share no code with the product.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { tempFolder } from './temp';

export const TOKEN = 'pasted-token-7f3a';
export const CLIENT = { clientId: 'lens-client', clientSecret: 'client/secret+9c1d' };
export const LOG4SHELL = 'CVE-2021-44228';

/** VS Code skips its proxy for 127.0.0.1. macOS has no other loopback address unless one is added. */
export const PROXIED_HOST = '127.0.0.2';

export function sendJson(response: http.ServerResponse, body: unknown, status = 200, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

async function started(server: http.Server, host: string) {
  const sockets = new Set<net.Socket>();
  server.on('connection', (socket) => sockets.add(socket)).listen(0, host);
  await once(server, 'listening');
  const close = async () => {
    sockets.forEach((socket) => socket.destroy());
    await new Promise((resolve) => server.close(resolve));
  };
  return { address: `${host}:${server.address().port}`, close };
}

/** Takes `TOKEN` and the tokens that its `/token` issues. `answer` replies to what is authorized. */
export async function startHostedService({ host = '127.0.0.1', tls = undefined } = {}) {
  const service = {
    requests: [],
    exchanges: [],
    valid: new Set([TOKEN]),
    expiresIn: 3600,
    answer: (request, response) => {
      const identifier = /\/api\/cves\/([^/]+)$/.exec(request.url)?.[1];
      const record = {
        identifier,
        description: 'Told by the hosted service.',
        scores: { global: { score: 0.9 } },
      };
      sendJson(response, record);
    },
  };
  const handle = async (request, response) => {
    const { authorization = '' } = request.headers;
    if (request.url === '/token') {
      service.exchanges.push({ method: request.method, headers: request.headers, body: await text(request) });
      if (authorization !== `Basic ${btoa(`${CLIENT.clientId}:${CLIENT.clientSecret}`)}`) {
        const given = atob(authorization.slice(6));
        return sendJson(response, { error: 'invalid_client', error_description: `Unknown: ${given}` }, 401);
      }
      const token = `issued-token-${service.exchanges.length}`;
      service.valid.add(token);
      return sendJson(response, { access_token: token, expires_in: service.expiresIn });
    }
    service.requests.push({ url: request.url, headers: request.headers });
    if (!service.valid.has(authorization.replace('Bearer ', ''))) {
      return sendJson(response, { error: { code: 'invalid_token', message: `Bad: ${authorization}` } }, 401);
    }
    service.answer(request, response);
  };
  const { address, close } = await started(
    tls ? https.createServer(tls, handle) : http.createServer(handle),
    host,
  );
  const url = `${tls ? 'https' : 'http'}://${address}`;
  return Object.assign(service, { url, tokenUrl: `${url}/token`, close });
}

/** A forward proxy that reaches the one server at `url`, and refuses all else. */
export async function startProxy(url: string) {
  const target = new URL(url);
  const passed: string[] = [];
  const server = http.createServer((request, response) => {
    if (!request.url.startsWith(`${target.origin}/`)) {
      return void response.writeHead(403).end();
    }
    passed.push(request.url);
    const onward = http.request(request.url, { method: request.method, headers: request.headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  server.on('connect', (request, socket) => {
    socket.on('error', () => undefined);
    if (request.url !== target.host) {
      return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    }
    passed.push(request.url);
    const onward = net.connect(Number(target.port), target.hostname, () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    onward.on('error', () => socket.destroy());
    socket.on('close', () => onward.destroy());
  });
  const { address, close } = await started(server, '127.0.0.1');
  return { url: `http://${address}`, passed, close };
}

/** A new CA, and a certificate that it signed for 127.0.0.1. */
export function companyCertificate(name: string) {
  const cwd = tempFolder({ 'server.ext': 'subjectAltName=IP:127.0.0.1' });
  const openssl = (args: string) => execFileSync('openssl', args.split(' '), { cwd, stdio: 'pipe' });
  const newKey = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes';
  openssl(`req -x509 ${newKey} -days 2 -subj /CN=${name} -keyout ca.key -out ca.pem`);
  openssl(`req ${newKey} -subj /CN=service -keyout key.pem -out server.csr`);
  openssl(
    'x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -days 2 -extfile server.ext -out cert.pem',
  );
  const read = (file) => fs.readFileSync(path.join(cwd, file));
  return { caFile: path.join(cwd, 'ca.pem'), tls: { key: read('key.pem'), cert: read('cert.pem') } };
}
