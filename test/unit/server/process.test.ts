import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { runCli, spawnCli, startServe } from '../../support/cli';
import { eventually, retry } from '../../support/eventually';
import { IDS, startFeedServer } from '../../support/feedServer';
import { ROOT, tempFolder } from '../../support/temp';
import { assertError, get, getJson, jsonLines } from './requests';

const PROJECT = path.join(ROOT, 'examples', 'project');

/** Windows has no signals: there, `kill` ends a process at once, with no exit code. */
const EXIT_CODE_AFTER_SIGNAL = process.platform === 'win32' ? null : 0;

describe('the serve process', () => {
  const running = [];
  const keep = async (starting) => running[running.push(await starting) - 1];
  afterEach(() => Promise.all(running.splice(0).map((each) => each.close())));

  it('prints its loopback URL, then a random token, and stops on SIGINT despite an open connection', async () => {
    const child = spawnCli(['serve', '--port', '0', '--offline']);
    await keep({ close: () => child.kill() });
    const printed = String((await once(child.stdout, 'data'))[0]);
    const [, url, token] = /^(http:\/\/127\.0\.0\.1:\d+)\nToken: (\w{48})\n$/.exec(printed);
    assert.deepEqual(await getJson({ url, token }, '/api/saved_queries'), { saved_queries: [] });
    child.kill('SIGINT');
    await once(child, 'close');
    assert.equal(child.exitCode, EXIT_CODE_AFTER_SIGNAL);
  });

  it('serves HTTPS, and stops on SIGTERM', async () => {
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => path.join(tempFolder(), name));
    const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const server = await keep(startServe(['--tls-cert', cert, '--tls-key', key]));
    const options = { ca: fs.readFileSync(cert), headers: { authorization: `Bearer ${server.token}` } };
    const [response] = await once(https.get(`${server.url}/api/saved_queries`, options), 'response');
    assert.deepEqual(await json(response), { saved_queries: [] });
    await server.close();
    assert.deepEqual([server.child.exitCode, server.stderr()], [EXIT_CODE_AFTER_SIGNAL, '']);
  });

  it('warns when it serves plain HTTP beyond loopback', async () => {
    const env = { CVE_LENS_SERVE_TOKEN: '' };
    const server = await keep(startServe(['--offline', '--host', '0.0.0.0'], { env }));
    await retry(() => assert.match(server.stderr(), /HTTPS proxy/));
  });

  it('names what keeps it from starting', async () => {
    const taken = new URL((await keep(startFeedServer())).url).port;
    const cwd = tempFolder({
      'text.pem': 'no key',
      'data/cves.jsonl': `${jsonLines({ identifier: IDS.likely })}{"id`,
    });
    const cases = [
      [['--port', taken], /in use/],
      [['--port', '70000'], /0 to 65535/],
      [['--tls-cert', 'text.pem'], /both/],
      [['--tls-cert', 'text.pem', '--tls-key', 'text.pem'], /PEM certificate/],
      [['--data', 'data'], /data\/cves\.jsonl:2: .*JSON/],
      [['none.json'], /none\.json: There is no such file/],
    ];
    await Promise.all(
      cases.map(async ([args, cause]) => {
        const { status, stdout, stderr } = await runCli(['serve', '--port', '0', ...args], { cwd });
        assert.deepEqual([status, stdout], [2, '']);
        assert.match(stderr, cause);
      }),
    );
  });

  it('goes on answering after clients that leave, a 1 MB query and 200 requests at once', async () => {
    const feeds = await keep(startFeedServer());
    const description = 'long '.repeat(20_000);
    const records = Array.from({ length: 100 }, (_, n) => ({
      identifier: `CVE-2020-${1000 + n}`,
      description,
    }));
    const data = tempFolder({
      'cves.jsonl': jsonLines(...records),
      'saved_queries.jsonl': jsonLines({ id: 'all', query_string: '' }),
    });
    const server = await keep(startServe(['--data', data], { mirror: feeds.url }));
    const open = (target) => {
      const socket = net.connect(Number(new URL(server.url).port), '127.0.0.1');
      socket.write(
        `GET ${target} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer ${server.token}\r\n\r\n`,
      );
      return socket;
    };

    const reading = open('/api/saved_queries/all');
    await once(reading, 'data');
    reading.destroy();
    feeds.intercept = (asked) => asked.includes(`/cve/${IDS.unlikely}`);
    const waiting = open(`/api/cves/${IDS.unlikely}`);
    await eventually(() => feeds.asked(`/cve/${IDS.unlikely}`).length > 0);
    waiting.destroy();

    await assertError(get(server, `/api/findings/search?q=${'a'.repeat(2 ** 20)}`), 431, 'request_too_large');
    await assertError(get(server, `/api/findings/search?q=${'a'.repeat(5000)}`), 400, 'invalid_parameter');
    const answers = await Promise.all(
      Array.from({ length: 200 }, () => getJson(server, `/api/cves/${IDS.likely}`)),
    );
    assert.ok(answers.every(({ identifier }) => identifier === IDS.likely));
    assert.equal(feeds.asked(`/cve/${IDS.likely}`).length, 1);
    assert.ok((await getJson(server, '/api/saved_queries/all')).length > records.length);
    await server.close();
    assert.deepEqual([server.child.exitCode, server.stderr()], [EXIT_CODE_AFTER_SIGNAL, '']);
  });

  it('answers 503 while no feed is available', async () => {
    const feeds = await keep(startFeedServer());
    feeds.intercept = (_, response) => response.writeHead(403).end();
    const server = await keep(startServe([], { mirror: feeds.url }));
    assert.match(
      await assertError(get(server, `/api/cves/${IDS.exploited}`), 503, 'unavailable'),
      /CVE List/,
    );
  });

  it("serves reports' findings under lasting ids, and follows a report that is cut short and rewritten", async () => {
    const whole = fs.readFileSync(path.join(PROJECT, 'trivy.json'), 'utf8');
    const cwd = tempFolder({ 'trivy.json': whole });
    const write = (text) => fs.writeFileSync(path.join(cwd, 'trivy.json'), text);
    const args = ['--offline', '--data', path.join(ROOT, 'examples', 'service'), '.'];
    const [server, other] = await Promise.all([
      keep(startServe(args, { cwd })),
      keep(startServe(args, { cwd })),
    ]);
    const search = '/api/findings/search?q=package:jquery';
    const [finding] = await getJson(server, search);
    assert.deepEqual(finding.cve_rels, [`${server.url}/api/cves/CVE-2020-11023`]);
    assert.deepEqual(finding.scores, { epss_v5: 0.8383 });
    assert.equal(
      (await getJson(other, `/api/findings/${finding.finding_id}/cves`))[0].identifier,
      'CVE-2020-11023',
    );

    write(whole.slice(0, 500));
    await retry(async () => {
      const response = await get(server, search);
      assert.match(response.headers.get('cve-lens-notice') ?? '', /trivy\.json could not be read/);
      assert.deepEqual(await response.json(), [finding]);
    });
    write(whole.replace('jquery', 'zepto'));
    await retry(async () => assert.deepEqual(await getJson(server, search), []));
  });

  it('never gives an empty list for a failed scan', async () => {
    const server = await keep(startServe(['--offline', tempFolder({ 'trivy.json': '' })]));
    assert.match(await assertError(get(server, '/api/findings/search'), 503, 'unavailable'), /trivy\.json/);
  });
});
