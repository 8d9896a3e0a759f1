import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { bench, percentile, report } from '../support/bench';
import { runCli, startServe } from '../support/cli';
import { testEngine } from '../support/engine';
import { ROOT, tempFolder } from '../support/temp';

const RECORDS = 100_000;
const CONNECTIONS = 32;
const ROUND_MS = 1000;
const idOf = (n) => `CVE-2024-${100_000 + n}`;

const PRINT_PEAK = `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`;
const BARE_SERVER = `
  const body = require('fs').readFileSync(process.argv[1]);
  const headers = { 'content-type': 'application/json', 'content-length': body.length };
  const server = require('http').createServer((_, response) => response.writeHead(200, headers).end(body));
  server.listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port));`;

/** The sample's records under new ids, at about the 3 KB of a real one. */
function* corpus() {
  const lines = fs.readFileSync(path.join(ROOT, 'examples/service/cves.jsonl'), 'utf8').split('\n');
  const samples = lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  for (let n = 0; n < RECORDS; n++) {
    const references = Array.from({ length: 30 }, (_, at) => `https://example.org/advisories/${n}/${at}`);
    yield `${JSON.stringify({ ...samples[n % samples.length], identifier: idOf(n), references })}\n`;
  }
}

/** Plain sockets, as an HTTP client would be slower than either server. */
async function requestsPerSecond(url, token, nextId) {
  const end = performance.now() + ROUND_MS;
  let answered = 0;
  const drive = async () => {
    const socket = net.connect(Number(new URL(url).port), '127.0.0.1').setNoDelay();
    const ask = () =>
      socket.write(
        `GET /api/cves/${nextId()} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer ${token}\r\n\r\n`,
      );
    let missing = 0;
    socket.on('data', (chunk) => {
      if (missing === 0) {
        const head = chunk.toString('latin1', 0, chunk.indexOf('\r\n\r\n') + 4);
        assert.ok(head.startsWith('HTTP/1.1 200'), head);
        missing = head.length + Number(/content-length: (\d+)/i.exec(head)[1]);
      }
      if ((missing -= chunk.length) === 0) {
        answered++;
        return performance.now() < end ? ask() : socket.destroy();
      }
    });
    ask();
    await once(socket, 'close');
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, drive));
  return answered / (ROUND_MS / 1000);
}

async function measureStream(folder, home) {
  const nodeFlags = ['--require', path.join(folder, 'peak.js')];
  const server = await startServe(['--offline', '--data', path.join(folder, 'data')], { home, nodeFlags });
  const engine = testEngine({
    connection: { url: server.url, credentials: { kind: 'token', token: server.token } },
  });
  const start = performance.now();
  let received = 0;
  try {
    for await (const record of engine.service.intel.runSavedQuery('all')) {
      received += record.id ? 1 : 0;
    }
  } finally {
    await server.close();
  }
  assert.equal(received, RECORDS);
  const serverPeak = Math.max(...[...server.stderr().matchAll(/peak (\d+)/g)].map(([, kb]) => Number(kb)));
  const measure = '100,000 records through a saved query';
  report(
    { measure, value: (performance.now() - start) / 1000, unit: 's' },
    { measure: `${measure}, server's peak`, value: serverPeak / 1024, unit: 'MB', target: 300 },
    {
      measure: `${measure}, client's peak`,
      value: process.resourceUsage().maxRSS / 1024,
      unit: 'MB',
      target: 300,
    },
  );
}

async function measureRate(folder, home) {
  const { url, token, close } = await startServe(['--offline'], { home });
  const reply = await fetch(`${url}/api/cves/${idOf(0)}`, { headers: { authorization: `Bearer ${token}` } });
  fs.writeFileSync(path.join(folder, 'body'), await reply.text());
  const bare = spawn(process.execPath, ['-e', BARE_SERVER, path.join(folder, 'body')]);
  try {
    const bareUrl = String((await once(bare.stdout, 'data'))[0]).trim();
    const rounds = [];
    let asked = 0;
    const nextId = () => idOf(++asked % RECORDS);
    // In turns, so that a busy moment slows both. The first round warms them up.
    while (rounds.length < 6) {
      const theirs = await requestsPerSecond(bareUrl, token, nextId);
      rounds.push({ theirs, ours: await requestsPerSecond(url, token, nextId) });
    }
    const median = (figure) => percentile(rounds.slice(1).map(figure), 50);
    report(
      {
        measure: 'A new record each time, bare Node server',
        value: median(({ theirs }) => theirs),
        unit: '/s',
      },
      { measure: 'A new record each time, serve', value: median(({ ours }) => ours), unit: '/s' },
      {
        measure: 'A new record each time, serve against bare',
        value: median(({ ours, theirs }) => ours / theirs),
        unit: 'x',
        target: { atLeast: 0.035 },
      },
    );
  } finally {
    bare.kill();
    await close();
  }
}

bench(async () => {
  const home = tempFolder();
  const folder = tempFolder({
    'peak.js': PRINT_PEAK,
    'data/saved_queries.jsonl': '{"id":"all","query_string":""}',
  });
  const bulk = path.join(folder, 'bulk.jsonl.gz');
  await pipeline(corpus(), createGzip({ level: 1 }), fs.createWriteStream(bulk));
  const { status, stderr } = await runCli(['sync', '--from', bulk], { home });
  assert.equal(status, 0, stderr);
  await measureStream(folder, home);
  await measureRate(folder, home);
});
