import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CANARY, FAULT_NAMES, filesIn, holdsCanary, startCarelessService } from '../support/canary';
import { runCli, startServe } from '../support/cli';
import { runInExtensionHost } from '../support/extensionHost';
import { startFeedServer } from '../support/feedServer';
import { ROOT, tempFolder } from '../support/temp';
import { isNotification } from '../support/windowMessages';

const SAMPLE = path.join(ROOT, 'examples', 'service');

function sampleProject() {
  const folder = tempFolder();
  fs.cpSync(path.join(ROOT, 'examples', 'project'), folder, { recursive: true });
  return folder;
}

/** Only the part around the secret, so that a failure can be read. */
const leaksIn = (texts) => [
  ...new Set(texts.filter(holdsCanary).map((text) => /.{0,120}c4nary.{0,40}/.exec(text)?.[0] ?? text)),
];

describe('a canary token and a canary client secret @slow', () => {
  let feeds, serve, service;

  before(async () => {
    [feeds, serve] = await Promise.all([startFeedServer(), startServe(['--offline', '--data', SAMPLE])]);
  });
  after(() => Promise.all([feeds?.close(), serve?.close()]));
  beforeEach(async () => (service = await startCarelessService(serve)));
  afterEach(() => service.close());

  function assertNoLeak(texts, files) {
    const otherOrigins = leaksIn([...service.foreign, JSON.stringify(feeds.requests)]);
    assert.deepEqual(
      { texts: leaksIn(texts), files, otherOrigins },
      { texts: [], files: [], otherOrigins: [] },
    );
    assert.ok(service.own.length > 0 && service.own.every(holdsCanary));
    assert.ok(
      service.foreign.some((request) => request.includes('cves.jsonl.gz')),
      'The bulk file comes from the other origin.',
    );
  }

  it('reach no output, file or other origin from the command line', async () => {
    const [cwd, home] = [sampleProject(), tempFolder()];
    const withToken = (url) => ({ CVE_LENS_URL: url, CVE_LENS_TOKEN: CANARY.token });
    const withClient = (url) => ({
      CVE_LENS_URL: url,
      CVE_LENS_TOKEN_URL: `${url}/token`,
      CVE_LENS_CLIENT_ID: CANARY.clientId,
      CVE_LENS_CLIENT_SECRET: CANARY.clientSecret,
    });
    const outputs = [];
    const run = async (line, env, expected) => {
      const { stdout, stderr, status } = await runCli(line.split(' '), { cwd, home, env, mirror: feeds.url });
      outputs.push(stdout, stderr);
      assert.ok(expected.includes(status), `${line} exited with ${status}: ${stderr}`);
    };

    const faulty = FAULT_NAMES.map((name) => `${service.url}/${name}`);
    await Promise.all([
      ...faulty.map((url) => run('show CVE-2021-44228 --json', withToken(url), [2])),
      run('show CVE-2021-44228', withClient(faulty[0]), [2]),
      run('findings --json', withClient(faulty[1]), [0, 2]),
      run('suppressions --json', withToken(faulty[2]), [2]),
    ]);
    await run('sync', withToken(faulty[0]), [2]);
    await Promise.all([
      run('show CVE-2021-44228 --json', withClient(service.url), [0]),
      run('findings --osv --sarif', withToken(service.url), [0]),
      run('suppressions', withToken(service.url), [1, 2]),
    ]);
    await run('sync', withToken(service.url), [0]);
    await Promise.all([
      run('search apache --json', withToken(service.url), [0]),
      run('export copy.jsonl', withToken(service.url), [0]),
    ]);

    assert.match(outputs.join(), /Echo Bearer \[hidden\]/);
    assertNoLeak(
      outputs,
      filesIn(cwd, home).filter((file) => holdsCanary(fs.readFileSync(file))),
    );
  });

  it('reach only the secret storage and their own origin from the editor', async () => {
    const findings = fs.readFileSync(path.join(SAMPLE, 'findings.jsonl'), 'utf8');
    const { messages, files, log } = await runInExtensionHost(path.join(__dirname, 'canary.host.ts'), {
      folder: sampleProject(),
      input: { url: service.url, findingId: /"finding_id":"(.+?)"/.exec(findings)[1] },
      settings: { 'cveLens.feedMirror': feeds.url, 'cveLens.osv.enabled': true },
    });
    const isStoring = (message) => message.includes(`"credentials ${service.url}"`);

    // The search can fail: it finds both secrets where they belong, and the echo got everywhere without them.
    assert.equal(leaksIn(messages.filter(isStoring)).length, 2);
    assert.match(log, /\[debug\] 200 /);
    assert.match(log, /Echo Bearer \[hidden\]/);
    const echoes = messages.filter((message) => message.includes('Echo Bearer [hidden]'));
    assert.ok(echoes.some(isNotification), 'in a notification');
    assert.ok(
      echoes.some((message) => message.startsWith('{"type":"sections"')),
      'in a webview message',
    );
    assert.ok(
      echoes.some((message) => message.startsWith('tool ')),
      "in a tool's reply",
    );

    assertNoLeak(
      messages.filter((message) => !isStoring(message)),
      files,
    );
  });
});
