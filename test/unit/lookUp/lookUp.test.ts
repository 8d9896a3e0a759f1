import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { summarize } from '../../../src/cve/summary';
import { DAY } from '../../../src/base/time';
import { runCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { CRITICAL } from '../../support/feedData';
import { IDS, startFeedServer } from '../../support/feedServer';
import { tempFolder } from '../../support/temp';
import { wireRecord } from '../../support/wire';

describe('look-up from the public feeds', () => {
  let feeds, engines;
  const open = (options = {}) => engines[engines.push(testEngine({ feedMirror: feeds.url, ...options })) - 1];
  const summary = async (engine, id, options?) =>
    summarize(await engine.lookUpOne(id, { depth: 'summary', ...options }), DEFAULT_SCORING);
  const answerWith = (part, status, body = '', headers = {}) => {
    feeds.intercept = (url, response) => url.includes(part) && response.writeHead(status, headers).end(body);
  };

  beforeEach(async () => {
    feeds = await startFeedServer();
    engines = [];
  });

  afterEach(() => Promise.all([...engines.map((engine) => engine.close()), feeds.close()]));

  it('joins every feed into one record', async () => {
    const { records, problems } = await open().lookUpOne(IDS.exploited, { depth: 'full' });
    const [{ exploits, cwes, scores, cvss, cve_lens, ...record }] = records.map(wireRecord);
    assert.deepEqual(problems, []);
    assert.equal(record.known_exploited_added_at, '2021-12-10T00:00:00.000Z');
    assert.equal(record.published_at, '2021-12-10T00:00:00.000Z');
    assert.equal(record.scanner_vulnerability_count, null);
    assert.deepEqual(
      Object.values(exploits).map((list) => list.length),
      [5, 3, 2],
    );
    assert.equal(exploits.framework_modules[0].mod_time, '2025-05-21T08:32:40.000Z');
    assert.deepEqual(
      [cwes[0].name, cwes[0].category_name],
      ['Deserialization of Untrusted Data', 'Resource Control'],
    );
    assert.equal(scores.epss_v5.score, 0.99999);
    assert.equal(cvss[0].metrics.scope, 'Changed');
    assert.deepEqual([cve_lens.state, cve_lens.missing, cve_lens.kev.ransomware], ['published', [], true]);
    assert.equal(cve_lens.as_of, '2026-08-16T00:00:00.000Z');
  });

  it('gives each kind of id its verdict, and asks NVD only where the List has no CVSS', async () => {
    const answers = await open().lookUp(Object.values(IDS), { depth: 'full' });
    const headlines = [...answers.values()].map((answer) => summarize(answer, DEFAULT_SCORING).headline);
    assert.deepEqual(Object.fromEntries(Object.keys(IDS).map((name, index) => [name, headlines[index]])), {
      exploited: 'Exploited · CVSS 10.0 Critical',
      likely: 'Likely · CVSS 9.8 Critical',
      exploitAvailable: 'Exploit available · CVSS 9.8 Critical',
      unlikely: 'Unlikely · CVSS 5.3 Medium',
      unscored: 'Unknown · CVSS 5.3 Medium',
      ratedByNvd: 'Unlikely · CVSS 7.5 High',
      rejected: 'Likely (replaced by CVE-2023-900001) · CVSS 9.8 Critical',
      reserved: 'Reserved',
      notFound: 'Not found',
      aliasOfExploited: 'Exploited · CVSS 10.0 Critical',
      withoutCve: 'Unknown',
      malicious: 'Malicious package',
    });
    assert.deepEqual(
      feeds.asked('nvd.nist.gov').map((url) => url.split('=')[1]),
      [IDS.ratedByNvd],
    );
    assert.equal(
      summarize(answers.get(IDS.rejected), DEFAULT_SCORING).lines[0],
      `Replaced by ${IDS.likely}, so ${IDS.rejected} takes its verdict.`,
    );
  });

  it('gives the verdict on a scored CVE that the CVE List lacks', async () => {
    answerWith('cveawg', 404, '{}');
    const { headline, lines } = await summary(open(), IDS.likely);
    assert.deepEqual([headline, lines[1]], ['Likely', 'No description is available.']);
  });

  it('answers a quick look-up without the large downloads and NVD, and names them', async () => {
    feeds.intercept = (url) => /metasploit|exploitdb|nvd\.nist/.test(url);
    const { headline, caveats } = await summary(open(), IDS.ratedByNvd, { depth: 'quick' });
    assert.equal(headline, 'Unlikely');
    assert.deepEqual(caveats, ['Still loading: Metasploit, Exploit-DB, NVD.']);
  });

  it('shares its cache with a second window, which asks for nothing', async () => {
    const first = open();
    await first.lookUpOne(IDS.exploited, { depth: 'full' });
    const asked = feeds.requests.length;
    assert.match(
      (await summary(open({ home: first.home }), IDS.exploited, { depth: 'full' })).headline,
      /Exploited/,
    );
    assert.equal(feeds.requests.length, asked);
  });

  it('serves expired data at once, refreshes it in the background with ETags, and records what changed', async () => {
    const engine = open();
    await summary(engine, IDS.unlikely);
    Object.assign(feeds.data.cves[IDS.unlikely], { epss: [0.5, 0.9], cvss: [9.8, CRITICAL] });
    engine.refresh();
    assert.equal((await summary(engine, IDS.unlikely)).headline, 'Unlikely · CVSS 5.3 Medium');
    await once(engine.events, 'update');
    assert.equal(
      (await summary(engine, IDS.unlikely, { fresh: true })).headline,
      'Likely · CVSS 9.8 Critical',
    );
    assert.equal(feeds.requests.findLast(({ path }) => path.includes('cisa.gov')).status, 304);
    const diff = Object.assign({}, ...engine.history.changes(IDS.unlikely).map((change) => change.diff));
    assert.deepEqual([diff.scores.old.epss_v5.score, diff.scores.new.epss_v5.score], [0.00357, 0.5]);
    assert.deepEqual([diff.cvss.old[0].score, diff.cvss.new[0].score], [5.3, 9.8]);
  });

  it('rebuilds a damaged cache with a log line, and keeps the change history', async () => {
    const home = tempFolder();
    await runCli(['show', IDS.likely], { home, mirror: feeds.url });
    for (const name of ['cache.db', 'tables.db']) {
      fs.writeFileSync(path.join(home, name), 'not a database'.repeat(100));
    }
    feeds.data.cves[IDS.likely].epss = [0.7, 0.99];
    const second = open({ home });
    assert.match((await summary(second, IDS.likely)).headline, /^Likely/);
    assert.match(second.logged.join('\n'), /cache\.db was damaged/);
    assert.equal(second.history.changes(IDS.likely).length, 1);
  });

  it("takes KEV from its second address when CISA's refuses", async () => {
    answerWith('cisa.gov', 403);
    assert.match((await summary(open(), IDS.exploited)).headline, /^Exploited/);
  });

  const failures: [string, number, string, RegExp][] = [
    ['403', 403, '', /KEV refused the request \(HTTP 403\)/],
    ['an HTML page', 200, '<!doctype html><p>Sign in to the Wi-Fi', /KEV answered with an HTML page/],
    ['another shape', 200, '{"vulnerabilities":[{}]}', /in entry 1, cveID is missing/],
    ['no dates', 200, '{"vulnerabilities":[{"cveID":"CVE-2020-1001","dateAdded":""}]}', /entry 1, dateAdded/],
    ['an empty list', 200, '{"vulnerabilities":[]}', /KEV sent an empty list/],
  ];
  for (const [name, status, body, cause] of failures) {
    it(`never says "not exploited" when KEV answers with ${name}, and keeps the last copy`, async () => {
      const engine = open();
      answerWith('known_exploited', status, body);
      const without = await summary(engine, IDS.unlikely);
      assert.match(without.headline, /^Unknown \(exploitation not checked\)/);
      assert.match(without.caveats[0], cause);

      feeds.intercept = undefined;
      engine.refresh();
      await engine.lookUpOne(IDS.exploited, { fresh: true });
      answerWith('known_exploited', status, body);
      engine.refresh();
      const withCopy = await summary(engine, IDS.exploited, { fresh: true });
      assert.match(withCopy.headline, /^Exploited/);
      assert.match(withCopy.caveats[0], /Cached data is shown/);
      assert.equal(withCopy.asOf, '2026-08-16');
    });
  }

  it('takes an error from EPSS for a failure, not for a lack of scores', async () => {
    answerWith('first.org', 200, '{"status":"error","data":[]}');
    assert.match((await summary(open(), IDS.likely)).caveats[0], /EPSS sent an unexpected reply: status/);
  });

  it('takes a 404 with a web page for a failure, not for an unknown id', async () => {
    feeds.intercept = (url, response) =>
      /cveawg|osv/.test(url) && response.writeHead(404, { 'content-type': 'text/html' }).end('<html>');
    const engine = open();
    for (const id of [IDS.notFound, IDS.aliasOfExploited]) {
      const { headline, caveats } = await summary(engine, id);
      assert.equal(headline, 'Unknown');
      assert.match(caveats[0], /answered with an HTML page/);
    }
  });

  it('asks again for what was stored while the clock was far ahead', async () => {
    const [engine, now] = [open(), Date.now];
    Date.now = () => now() + 365 * DAY;
    await engine.lookUpOne(IDS.unlikely).finally(() => (Date.now = now));
    feeds.data.cves[IDS.unlikely].epss = [0.5, 0.9];
    assert.match((await summary(engine, IDS.unlikely, { fresh: true })).headline, /^Likely/);
  });

  it('times out on a feed that never answers, once for all ids, and can be cancelled', async () => {
    feeds.intercept = (url) => url.includes('cveawg');
    const ids = [...Array(60).keys()].map((n) => `CVE-2023-${800000 + n}`);
    const answers = await open({ timeoutMs: 500 }).lookUp(ids, { depth: 'summary' });
    assert.match(summarize(answers.get(ids[59]), DEFAULT_SCORING).caveats[0], /CVE List timed out/);
    assert.ok(feeds.asked('cveawg').length <= 12);

    const signal = AbortSignal.timeout(50);
    await assert.rejects(
      open().lookUp(ids, { depth: 'summary', signal }),
      (error) => error === signal.reason,
    );
  });

  it('refuses a reply past the size limit', async () => {
    answerWith('first.org', 200, ' '.repeat(65 * 1024 * 1024));
    assert.match(
      (await summary(open(), IDS.likely)).caveats[0],
      /EPSS sent a reply over the limit of 64 MiB/,
    );
  });

  it('waits out a 429 among 244 ids: urgent ones first, each asked once, six at a time, EPSS in batches', async () => {
    const ids = [...Array(244).keys()].map((n) => `CVE-2023-${800000 + n}`);
    ids.forEach((id) => (feeds.data.cves[id] = { cvss: [9.8, CRITICAL], epss: [0.2, 0.9] }));
    const engine = open();
    await summary(engine, IDS.exploited);
    answerWith('cveawg', 429, '', { 'retry-after': '1' });
    const all = engine.lookUp(ids, { depth: 'summary' });
    await once(engine.events, 'problems');
    assert.deepEqual([...engine.limiter.problems.keys()], ['cve-list']);
    assert.match((await summary(engine, IDS.exploited)).headline, /^Exploited/);
    feeds.intercept = undefined;
    const [answers] = await Promise.all([
      all,
      engine.lookUpOne(ids[243], { depth: 'summary', priority: 'visible' }),
    ]);

    assert.ok(
      [...answers.values()].every(
        ({ problems, records }) => problems.length === 0 && records[0].scores.epss_v5,
      ),
    );
    const answered = feeds.requests.filter(
      ({ path, status }) => status === 200 && path.includes('/cve/CVE-2023-8'),
    );
    assert.equal(answered.length, 244);
    assert.ok(answered.findIndex(({ path }) => path.endsWith(ids[243])) < 20);
    assert.ok(feeds.asked('first.org').length <= 8);
    assert.ok(feeds.mostAtOnce <= 6);
    assert.equal(engine.limiter.problems.size, 0);
  });

  it("keeps to NVD's five calls in 30 seconds, across windows", async () => {
    const { home } = open();
    for (let n = 0; n < 6; n++) {
      const id = `CVE-2015-${800000 + n}`;
      feeds.data.cves[id] = { nvdCvss: [9.8, CRITICAL] };
      const { problems } = await open({ home }).lookUpOne(id, {
        depth: 'summary',
        graceMs: n < 5 ? 10_000 : 300,
      });
      assert.deepEqual(
        problems.map(({ source }) => source),
        n < 5 ? [] : ['nvd'],
      );
    }
    assert.equal(feeds.asked('nvd.nist.gov').length, 5);
  });

  it('opens no connection offline, and says why it knows nothing', async () => {
    const { headline, caveats } = await summary(open({ offline: true }), IDS.exploited);
    assert.equal(headline, 'Unknown (exploitation not checked)');
    assert.match(caveats.join(), /offline/);
    assert.deepEqual(feeds.requests, []);
  });
});
