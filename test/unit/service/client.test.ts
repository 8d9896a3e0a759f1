// The replies here are written from the API's specification, not taken from `cve-lens serve`.
import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { collect } from '../../../src/model/intel';
import { describeProblem } from '../../../src/model/problems';
import { Http } from '../../../src/platform/http/http';
import { connectToService } from '../../../src/service/client/client';
import { ArraySplitter, LineSplitter, MAX_ELEMENT_LENGTH } from '../../../src/base/splitters';
import { eventually } from '../../support/eventually';
import { CLIENT, LOG4SHELL as ID, sendJson, startHostedService, TOKEN } from '../../support/hostedService';
import { listen } from '../../support/loopback';
import { onWire } from '../../support/wire';

const WHEN = '2024-05-01T10:00:00.000Z';
const SCORE = { score: 0.94, percentile: 0.99, computed_at: WHEN };
const RECORD = {
  identifier: ID,
  description: 'Naïve look-ups, with "quotes", [brackets] and a \\.',
  cvss: [
    { version: '3.1', score: 10, vector: 'CVSS:3.1/AV:N', metrics: { scope: 'Changed' }, sources: ['nvd'] },
  ],
  exploitation_activity: { '0_to_7_days': true, alltime: true },
  tags: { actor: [], stride: ['tampering'] },
  known_exploited_added_at: WHEN,
  scanner_vulnerability_count: null,
  research_team_project: { present: false, patched_at: null },
  exploits: { framework_modules: [{ name: 'm' }], exploit_archive: [7], code_repos: [{ repo: 'r' }] },
  scores: { global: SCORE, future_v9: SCORE },
  replacement_cve: null,
  added_later: { kept: true },
};
const FINDING = { finding_id: 'f/1', port: 443, has_fix: true, remediation: null, scores: { global: 0.5 } };
const HASH = { md5: 'aa', sha1: 'bb', sha256: 'cc' };
const LINE = JSON.stringify(RECORD);

describe('the service client', () => {
  let service, logged;
  beforeEach(async () => (service = await startHostedService()));
  afterEach(() => service.close());

  function connect({ url = service.url, credentials = { kind: 'token', token: TOKEN }, timeoutMs } = {}) {
    logged = [];
    const note = (message) => logged.push(message);
    const log = { debug: note, info: note, warn: note };
    const onLoopback = (address, init) => {
      logged.push(`fetch ${address}`);
      assert.equal(new URL(address).hostname, '127.0.0.1');
      return fetch(address, init);
    };
    return onWire(
      connectToService(new Http({ fetch: onLoopback, log, offline: false, timeoutMs }), {
        url,
        credentials,
      }),
    );
  }
  const withClient = (changes) =>
    connect({ credentials: { kind: 'client', tokenUrl: service.tokenUrl, ...CLIENT, ...changes } });

  /** Answers with each in turn, then with the last again. */
  function replies(...list) {
    service.answer = (_request, response) => {
      const [body, status = 200, headers = {}] = list.length > 1 ? list.shift() : list[0];
      return typeof body === 'string'
        ? response.writeHead(status, headers).end(body)
        : sendJson(response, body, status, headers);
    };
  }
  const asked = () => service.requests.map(({ url }) => url);
  const failure = (code, message) => ({ error: { code, message } });

  const history = { identifier: ID, scores: { epss_v4: [SCORE] } };
  const indicators = {
    scoring_model: 'global',
    critical_indicators_data: { Chatter: { weight: '0.4', detail: 'NA' } },
  };
  const change = { data: RECORD, diff: { cvss: { old: [], new: RECORD.cvss } }, generated_at: WHEN };
  const saved = { id: 's 1', name: 'Hot', url: 'https://example.org/s1', query_string: 'score:>90' };

  for (const [path, call, body, expected = body] of [
    [`cves/${ID}`, (intel) => intel.cve(ID.toLowerCase()), RECORD],
    [`cves/${ID}/score_history?scoring_model=all`, (intel) => intel.scoreHistory(ID, 'all'), history],
    ['findings/f%2F1', (intel) => intel.finding('f/1'), FINDING],
    ['findings/search', (intel) => intel.searchFindings('', { model: 'auto' }), [FINDING]],
    [
      'findings/search?q=odd%3A%22a%2Bb%20%26%23%22&scoring_model=epss_v5',
      (intel) => intel.searchFindings('odd:"a+b &#"', { model: 'epss_v5' }),
      [FINDING],
    ],
    ['findings/f%2F1/cves', (intel) => intel.findingCves('f/1'), [RECORD]],
    ['saved_queries', (intel) => intel.savedQueries(), { saved_queries: [saved] }, [saved]],
  ]) {
    it(`reads ${path} under a path prefix`, async () => {
      replies([body]);
      assert.deepEqual(await call(connect({ url: `${service.url}/v2/` })), expected);
      assert.deepEqual(asked(), [`/v2/api/${path}`]);
    });
  }

  for (const [path, call, element] of [
    [`cves/${ID}/malware`, (intel) => intel.malware(ID), HASH],
    [`cves/${ID}/critical_indicators`, (intel) => intel.criticalIndicators(ID), indicators],
    [`cves/${ID}/history`, (intel) => intel.changeHistory(ID), change],
    [
      'saved_queries/s%201?scoring_model=global',
      (intel) => intel.runSavedQuery('s 1', { model: 'global' }),
      RECORD,
    ],
  ]) {
    it(`streams ${path} as JSON Lines or as an array`, async () => {
      const line = JSON.stringify(element);
      for (const body of [
        `${line}\n${line}\n`,
        `\ufeff${line}\r\n\r\n${line}`,
        JSON.stringify([element, element], null, 2),
      ]) {
        replies([body]);
        assert.deepEqual(await collect(call(connect())), [element, element]);
      }
      for (const body of ['', ' [ ] ']) {
        replies([body]);
        assert.deepEqual(await collect(call(connect())), []);
      }
      assert.equal(asked()[0], `/api/${path}`);
      assert.equal(service.requests[0].headers.accept, 'application/jsonl');
    });
  }

  it('reads branded names', async () => {
    replies([
      {
        identifier: ID,
        cisa_kev_added_at: WHEN,
        exploits: { metasploit: [{}], exploitdb: [], github: null },
      },
    ]);
    assert.deepEqual(await connect().cve(ID), {
      identifier: ID,
      known_exploited_added_at: WHEN,
      exploits: { framework_modules: [{}], exploit_archive: [], code_repos: null },
    });
  });

  describe('lists', () => {
    const run = (options) => collect(connect().runSavedQuery('s', options));

    it('skips and counts bad records', async () => {
      for (const body of [`nonsense\n{"identifier":7}\n${LINE}\n`, `[null,{"identifier":7},${LINE}]`]) {
        const skipped = [];
        replies([body]);
        assert.deepEqual(await run({ onNotice: ({ first }) => skipped.push(first) }), [RECORD]);
        assert.deepEqual(skipped, [
          'record 1: it is not a JSON object',
          'record 2: identifier should be string',
        ]);
      }
    });

    it('gives the first record before the rest is sent, and hangs up when the reader leaves', async () => {
      for (const start of [`${LINE}\n`, `[${LINE},`]) {
        let closed = false;
        service.answer = (_request, response) => response.on('close', () => (closed = true)).write(start);
        const records = connect().runSavedQuery('s');
        assert.deepEqual((await records.next()).value, RECORD);
        await records.return();
        await eventually(() => closed);
      }
    });

    it('never takes a list that is cut off for a shorter one', async () => {
      const broken = `${LINE}\n${JSON.stringify(failure('internal', 'Lost'))}\n`;
      for (const body of [`${LINE}\n${LINE.slice(0, 50)}`, `[${LINE}`, `[${LINE},`, broken]) {
        replies([body]);
        await assert.rejects(run(), { kind: 'cut-off' });
      }
      service.answer = (_request, response) => response.write(`${LINE}\n`, () => response.destroy());
      await assert.rejects(run(), { kind: 'cut-off' });
    });

    it('never takes something else for an empty list', async () => {
      for (const [body, kind] of [
        ['OK\n', 'bad-reply'],
        ['{"results":[]}', 'bad-reply'],
        ['', 'cut-off'],
        ['<html>', 'not-this-api'],
      ]) {
        replies([body]);
        await assert.rejects(connect().searchFindings(''), { kind });
      }
      replies(['Service\nmoved\n']);
      await assert.rejects(run(), { kind: 'bad-reply' });
    });

    it('tells the start of a long list of findings once', async () => {
      const starts = [];
      replies([Array(1200).fill(FINDING)]);
      const all = await connect().searchFindings('', { onPartial: (first) => starts.push(first.length) });
      assert.deepEqual([starts, all.length], [[500], 1200]);
    });

    it('limits the length of a record', () => {
      for (const splitter of [new LineSplitter('The service'), new ArraySplitter('The service')]) {
        assert.throws(() => splitter.push(`["${'x'.repeat(MAX_ELEMENT_LENGTH)}`), { kind: 'limit' });
      }
    });

    it('finds the same elements wherever the chunks end', () => {
      const property = fc.property(
        fc.array(fc.jsonValue()),
        fc.integer({ min: 1, max: 9 }),
        (values, size) => {
          const lines = values.map((value) => JSON.stringify(value));
          for (const [splitter, text] of [
            [new ArraySplitter('The service'), `[${lines}]`],
            [new LineSplitter('The service'), lines.join('\n')],
          ]) {
            const chunks = text.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [];
            assert.deepEqual([...chunks.flatMap((chunk) => splitter.push(chunk)), ...splitter.end()], lines);
          }
        },
      );
      fc.assert(property, { seed: 1, numRuns: 200 });
    });
  });

  describe('the bulk file', () => {
    it('polls, then follows the redirect without the token', async () => {
      const file = gzipSync(LINE);
      const sent = [];
      const storage = await listen(
        (request, response) => (sent.push(request.headers.authorization), response.end(file)),
      );
      replies(['', 202], ['', 302, { location: `${storage.url}/all.gz?signature=presigned` }]);
      const progress = [];
      const chunks = await collect(connect().allCves({ onProgress: (step) => progress.push(step) })).finally(
        storage.close,
      );
      assert.deepEqual(Buffer.concat(chunks), file);
      assert.deepEqual(sent, [undefined]);
      assert.match(progress[0].message, /Waiting/);
      assert.equal(progress.at(-1).done, file.length);
    });

    it('waits as long as it is told to, and can be cancelled meanwhile', async () => {
      for (const status of [202, 429, 503]) {
        replies(['', status, { 'retry-after': '120' }]);
        const controller = new AbortController();
        const options = { signal: controller.signal, onProgress: () => controller.abort() };
        await assert.rejects(collect(connect().allCves(options)), { name: 'AbortError' });
      }
    });

    it('refuses a redirect that leads nowhere', async () => {
      replies(['', 302]);
      await assert.rejects(collect(connect().allCves()), { kind: 'bad-reply' });
    });
  });

  describe('errors', () => {
    for (const [reply, kind, message, tries = 1] of [
      [[failure('missing_token', 'No token'), 401], 'not-signed-in', /Sign in/],
      [
        [failure('invalid_token', `${TOKEN} has expired`), 401],
        'refused-token',
        /: \[hidden\] has expired\. Sign in/,
      ],
      [['', 403], 'forbidden', /plan/],
      [[failure('not_found', 'Not found'), 404], 'not-found', /no CVE "CVE-2021-44228"/],
      [['', 404], 'not-found', /no CVE/],
      [['404 page not found', 404], 'bad-reply', /no API at this address/],
      [[{ detail: 'Not Found' }, 404], 'bad-reply', /Check the address/],
      [['<html>404</html>', 404], 'not-this-api', /HTML page/],
      [['\n<!doctype html>'], 'not-this-api', /HTML page/],
      [['', 302, { location: '/login' }], 'not-this-api', /redirect/],
      [
        [failure('invalid_parameter', 'Use \u001b[31mepss_v3'), 400],
        'invalid-parameter',
        /Use \[31mepss_v3\./,
      ],
      [['', 429, { 'retry-after': '7' }], 'throttled', /in 7 s/],
      [
        [failure('unavailable', 'No feed answers.'), 503, { 'retry-after': '0' }],
        'server-error',
        /No feed answers/,
        3,
      ],
      [[{ identifier: ID, cvss: 'high' }], 'bad-reply', /cvss/],
      [[{ identifier: 'CVE-2020-1234' }], 'bad-reply', /when asked for/],
    ]) {
      it(`names ${kind} for HTTP ${reply[1] ?? 200} (${message.source})`, async () => {
        replies(reply);
        await assert.rejects(connect().cve(ID), { kind, message });
        assert.equal(asked().length, tries);
        assert.ok(!logged.join().includes(TOKEN));
      });
    }

    it('hides a token that is a short word only where it stands alone', async () => {
      await assert.rejects(connect({ credentials: { kind: 'token', token: 'ear' } }).cve(ID), {
        message: /Bad: Bearer \[hidden\]\./,
      });
    });

    it('waits out a short Retry-After, and reports a long one', async () => {
      replies(['', 429, { 'retry-after': '0' }], [FINDING], ['', 429, { 'retry-after': '90' }]);
      assert.deepEqual(await connect().finding('f'), FINDING);
      await assert.rejects(connect().finding('f'), { kind: 'throttled', retryAfterMs: 90_000 });
    });

    it('times out on a service that never answers, and can be cancelled', async () => {
      const controller = new AbortController();
      service.answer = () => undefined;
      await assert.rejects(connect({ timeoutMs: 100 }).cve(ID), { kind: 'timed-out' });
      service.answer = () => controller.abort();
      await assert.rejects(connect().cve(ID, { signal: controller.signal }), { name: 'AbortError' });
    });

    it('falls back to EPSS when the plan lacks the global model, and says so', async () => {
      service.answer = (request, response) => {
        const model = request.url.split('scoring_model=')[1];
        const body = request.url.includes('history')
          ? { identifier: ID, scores: { [model]: [SCORE] } }
          : [FINDING];
        sendJson(response, body, model.startsWith('epss') ? 200 : 403);
      };
      const notices = [];
      const options = { model: 'global', onNotice: (notice) => notices.push(describeProblem(notice)) };
      for (const model of ['global', 'all']) {
        const { scores } = await connect().scoreHistory(ID, model, options);
        assert.deepEqual(Object.keys(scores), ['epss_v3', 'epss_v4', 'epss_v5']);
      }
      assert.deepEqual(await connect().searchFindings('', options), [FINDING]);
      assert.equal(notices.filter((notice) => /plan.*EPSS/.test(notice)).length, 3);
    });

    it("passes on a server's notice", async () => {
      const notices = [];
      replies([[], 200, { 'cve-lens-notice': 'Only%20a%20cache.' }]);
      await connect().searchFindings('', { onNotice: (notice) => notices.push(describeProblem(notice)) });
      assert.deepEqual(notices, ['Only a cache.']);
    });

    it('sends nothing over a connection that is unsafe, or for an id that is a path', async () => {
      for (const call of [
        () => connect({ url: 'http://intel.example.org' }).cve(ID),
        () => connect({ url: 'nonsense' }).cve(ID),
        () => connect({ credentials: { kind: 'token', token: 'a\nb' } }).cve(ID),
        () => withClient({ tokenUrl: 'http://auth.example.org' }).cve(ID),
        () => connect().findingCves('..'),
        () => connect().cve('all'),
      ]) {
        await assert.rejects(call(), { kind: 'bad-input' });
        assert.deepEqual(logged, []);
      }
    });
  });

  describe('client credentials', () => {
    it('are exchanged once for many calls', async () => {
      const intel = withClient({ scope: 'read all' });
      await Promise.all([1, 2, 3].map(() => intel.cve(ID)));
      await intel.cve(ID);
      assert.deepEqual(
        service.exchanges.map(({ method, body }) => [method, body]),
        [['POST', 'grant_type=client_credentials&scope=read+all']],
      );
    });

    it('are exchanged again before the token expires', async () => {
      const { now } = Date;
      const intel = withClient();
      await intel.cve(ID);
      Date.now = () => now() + 3_570_000;
      await intel.cve(ID).finally(() => (Date.now = now));
      assert.equal(service.requests.at(-1).headers.authorization, 'Bearer issued-token-2');
    });

    it('are exchanged again on a 401, once', async () => {
      const intel = withClient();
      await intel.cve(ID);
      service.valid.clear();
      await Promise.all([1, 2, 3].map(() => intel.cve(ID)));
      assert.equal(service.exchanges.length, 2);
      replies([failure('invalid_token'), 401]);
      await assert.rejects(intel.cve(ID), { kind: 'refused-token' });
      assert.equal(service.exchanges.length, 3);
    });

    it('still serve other calls when one is cancelled', async () => {
      const intel = withClient();
      const controller = new AbortController();
      const [cancelled, other] = [intel.cve(ID, { signal: controller.signal }), intel.cve(ID)];
      controller.abort();
      await assert.rejects(cancelled, { name: 'AbortError' });
      assert.equal((await other).identifier, ID);
    });

    it('are not repeated when they are refused', async () => {
      await assert.rejects(withClient({ clientSecret: 'mistyped' }).cve(ID), {
        kind: 'refused-token',
        message: /lens-client:\[hidden\]/,
      });
    });
  });
});
