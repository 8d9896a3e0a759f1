import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { describeProblem } from '../../../src/model/problems';
import { mergeSourceProblems, verdictProblems } from '../../../src/cve/lookUp/sourceProblems';
import { assessAnswer } from '../../../src/model/verdict';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';
import { sendJson, startHostedService, TOKEN } from '../../support/hostedService';

const madeUp = (amount) => [...Array(amount).keys()].map((n) => `CVE-2023-${800000 + n}`);
const catalog = (ids, more = {}) => ({
  dateReleased: '2026-08-07T16:45:47.0648Z',
  count: ids.length,
  vulnerabilities: ids.map((cveID) => ({ cveID, dateAdded: '2024-01-01' })),
  ...more,
});

describe('what a verdict is based on', () => {
  let feeds, engine;
  const answerWith = (part, status, body) => {
    const text = typeof body === 'string' || body instanceof Buffer ? body : JSON.stringify(body);
    feeds.intercept = (url, response) => url.includes(part) && response.writeHead(status).end(text);
  };
  const lookUp = async (ids, { model = 'auto', ...options } = {}) => {
    const answers = [...(await engine.lookUp(ids, { fresh: true, ...options })).values()];
    const problems = verdictProblems(answers, { model });
    return {
      answers,
      verdicts: answers.map((answer) => assessAnswer(answer, DEFAULT_SCORING).verdict),
      problems: problems.map(({ severity, source }) => `${severity} ${source}`),
      message: problems.map(describeProblem).join('\n'),
    };
  };
  /** Repairs the feeds without expiring the cache, so that a cached wrong reply would show. */
  const repair = () => {
    feeds.intercept = undefined;
    engine.retryFailures();
  };

  beforeEach(async () => {
    feeds = await startFeedServer();
    engine = testEngine({ feedMirror: feeds.url });
  });

  afterEach(() => Promise.all([engine.close(), feeds.close()]));

  it("needs only the tables, EPSS's file and the records of unscored CVEs for a long list", async () => {
    const ids = madeUp(600);
    ids.forEach((id, n) => (feeds.data.cves[id] = { epss: [n % 2 ? 0.2 : 0.001, 0.5] }));
    const { verdicts, problems, answers } = await lookUp([...ids, IDS.unscored, IDS.rejected]);
    assert.deepEqual(verdicts.slice(0, 601), [
      ...ids.map((_, n) => (n % 2 ? 'likely' : 'unlikely')),
      'unknown',
    ]);
    assert.deepEqual(problems, []);
    assert.equal(answers.at(-1).replacements[0].scores.epss_v5.score, 0.64);
    assert.deepEqual(
      feeds
        .asked('cveawg')
        .map((url) => url.split('/').at(-1))
        .sort(),
      [IDS.unscored, IDS.rejected],
    );
    assert.equal(feeds.requests.length, 6);
  });

  it('asks EPSS by id when its file is incomplete', async () => {
    const ids = madeUp(300);
    ids.forEach((id) => (feeds.data.cves[id] = { epss: [0.2, 0.5] }));
    answerWith(
      'epss_scores',
      200,
      gzipSync(`#score_date:2026-08-16\ncve,epss,percentile\n${ids[0]},0.2,0.5\n`),
    );
    const { verdicts, problems } = await lookUp(ids);
    assert.deepEqual([new Set(verdicts), problems], [new Set(['likely']), []]);
    assert.equal(feeds.asked('epss_scores').length, 1);
  });

  it('does not keep an old state for a CVE that has since been scored', async () => {
    const ids = [IDS.reserved, IDS.rejected];
    await lookUp(ids);
    ids.forEach((id) => (feeds.data.cves[id] = { epss: [0.001, 0.2] }));
    engine.refresh();
    assert.deepEqual((await lookUp(ids)).verdicts, ['unlikely', 'unlikely']);
  });

  it('records no change for a rating that a verdict did without', async () => {
    for (const depth of ['verdict', 'full', 'verdict'] as const) {
      await lookUp([IDS.ratedByNvd], { depth });
    }
    engine.cache.erase('nvd');
    await lookUp([IDS.ratedByNvd]);
    assert.deepEqual(engine.history.changes(IDS.ratedByNvd), []);
  });

  it('follows a chain of replacements, stops at a cycle, and reports their problems', async () => {
    const [first, second] = madeUp(2);
    feeds.data.cves[first] = { state: 'REJECTED', replacedBy: IDS.rejected };
    feeds.data.cves[second] = { state: 'REJECTED', replacedBy: second };
    answerWith(`cve/${IDS.rejected}`, 403, '');
    assert.deepEqual((await lookUp([first])).problems, ['warning cve-list']);
    repair();
    const { answers } = await lookUp([first, second]);
    assert.deepEqual(
      answers.map(({ replacements }) => replacements.map(({ id }) => id)),
      [[IDS.rejected, IDS.likely], []],
    );
  });

  it("warns of a CVE that the service lacks, and follows the service's replacement", async () => {
    const service = await startHostedService();
    const records = { [IDS.rejected]: { replacement_cve: IDS.likely }, [IDS.likely]: {} };
    service.answer = ({ url }, response) => {
      const identifier = url.split('/').at(-1);
      const body = records[identifier]
        ? { identifier, ...records[identifier] }
        : { error: { code: 'not_found', message: 'No such CVE.' } };
      sendJson(response, body, records[identifier] ? 200 : 404);
    };
    await engine.close();
    engine = testEngine({ connection: { url: service.url, credentials: { kind: 'token', token: TOKEN } } });
    const { answers, problems, message } = await lookUp([IDS.rejected, IDS.exploited]).finally(service.close);
    assert.equal(answers[0].replacements[0].id, IDS.likely);
    assert.deepEqual(problems, ['warning service']);
    assert.match(message, /no record of CVE-2021-44228/);
  });

  it('warns of a model that no feed scores, but not a CVE that no model scores', async () => {
    const { problems, message } = await lookUp([IDS.likely], { model: 'epss_v4' });
    assert.deepEqual(problems, ['warning epss']);
    assert.match(message, /"epss_v4" has no score/);
    assert.deepEqual((await lookUp([IDS.unscored, IDS.reserved])).problems, []);
  });

  it('refuses an EPSS reply with no data at all', async () => {
    answerWith('first.org', 200, { status: 'OK', data: [] });
    const { problems, message } = await lookUp([IDS.likely, IDS.unlikely]);
    assert.deepEqual(problems, ['warning epss']);
    assert.match(message, /no scores/);
    repair();
    assert.deepEqual((await lookUp([IDS.likely, IDS.unlikely])).verdicts, ['likely', 'unlikely']);
  });

  it("refuses a proxy's 404, whatever its content type says", async () => {
    for (const body of [
      '<html>Not Found</html>',
      '404 page not found',
      '',
      '{"message": "no Route matched"}',
    ]) {
      repair();
      answerWith('osv.dev', 404, body);
      assert.deepEqual((await lookUp([IDS.aliasOfExploited])).problems, ['warning osv']);
    }
    answerWith('PoC-in-GitHub', 404, '<html>');
    engine.retryFailures();
    const [{ problems }] = (await lookUp([IDS.aliasOfExploited], { depth: 'full' })).answers;
    assert.deepEqual(
      problems.map(({ source, severity }) => [source, severity]),
      [['poc-in-github', 'note']],
    );
    repair();
    const [{ records }] = (await lookUp([IDS.aliasOfExploited], { depth: 'full' })).answers;
    assert.equal(records[0].exploits.repos.length, 2);
  });

  it('refuses a reply that is about another id', async () => {
    const score = { cve: 'CVE-2000-0001', epss: '0.1', percentile: '0.1', date: '2026-08-16' };
    const record = { cveMetadata: { cveId: score.cve, state: 'PUBLISHED' }, containers: { cna: {} } };
    for (const [part, body, id] of [
      ['first.org', { data: [score] }, IDS.likely],
      ['osv.dev', { id: IDS.withoutCve }, IDS.aliasOfExploited],
      ['cveawg', record, IDS.rejected],
    ]) {
      answerWith(part, 200, body);
      assert.match((await lookUp([id])).message, /another id|other CVEs/, part);
      repair();
      assert.match((await lookUp([id])).verdicts[0], /^(likely|exploited)$/, part);
    }
  });

  it('refuses a known-exploited list that is short, much smaller or much older', async () => {
    const listed = [IDS.unlikely, ...madeUp(199)];
    answerWith('known_exploited', 200, catalog(listed.slice(1), { count: 200 }));
    assert.deepEqual((await lookUp([IDS.unlikely])).problems, ['warning kev']);

    for (const [file, verdict, cause] of [
      [catalog(listed), 'exploited', /^$/],
      [catalog(listed.slice(1), { count: 200 }), 'exploited', /only 199 of its 200 entries.* Cached data/],
      [catalog(listed.slice(20)), 'exploited', /180 entries instead of 200.* Cached data/],
      [
        catalog(listed.slice(1), { dateReleased: '2026-06-01' }),
        'exploited',
        /2026-06-01 instead of 2026-08-07/,
      ],
      [catalog(listed.slice(1)), 'unlikely', /^$/],
    ] as const) {
      answerWith('known_exploited', 200, file);
      engine.refresh();
      const { verdicts, message, problems } = await lookUp([IDS.unlikely]);
      assert.deepEqual([verdicts, problems], [[verdict], message ? ['note kev'] : []]);
      assert.match(message, cause);
    }
  });

  it('keeps the other records when the CVE List fails on a few', async () => {
    const ids = madeUp(81);
    ids.forEach((id) => (feeds.data.cves[id] = {}));
    const bad = ids.slice(0, 6);
    feeds.intercept = (url, response) => bad.includes(url.split('/').at(-1)) && response.writeHead(500).end();
    const { answers, problems } = await lookUp(ids);
    assert.deepEqual(
      answers.filter(({ records }) => !records[0].description).map(({ id }) => id),
      bad,
    );
    assert.deepEqual(problems, ['warning cve-list']);
  });

  it('loses no other entry to an invalid one, and caches no invalid score', async () => {
    const row = (cve, epss) => ({ cve, epss, percentile: '0.5', date: '2026-08-16' });
    const list = catalog([IDS.exploited, IDS.unscored]);
    list.vulnerabilities[1].dateAdded = null;
    feeds.intercept = (url, response) => {
      const scores = url.includes('first.org') && {
        data: [row(IDS.likely, 'NaN'), row(IDS.unlikely, '0.001')],
      };
      const body = url.includes('known_exploited') ? list : scores;
      return body && response.end(JSON.stringify(body));
    };
    const { verdicts, problems } = await lookUp([IDS.likely, IDS.unlikely, IDS.unscored]);
    assert.deepEqual([verdicts, problems], [['unknown', 'unlikely', 'exploited'], ['warning epss']]);
    repair();
    assert.deepEqual((await lookUp([IDS.likely])).verdicts, ['likely']);
  });

  it('gives the sources that failed alike one problem, under the one that matters most', async () => {
    feeds.intercept = (url, response) =>
      /first\.org|exploitdb|known_ex/.test(url) && response.writeHead(403).end();
    const { answers, problems, message } = await lookUp([IDS.likely, IDS.unlikely]);
    assert.deepEqual(problems, ['warning kev']);
    assert.match(message, /^KEV refused .* Also unavailable: EPSS, Exploit-DB\.$/);
    assert.deepEqual(
      mergeSourceProblems(answers.flatMap((answer) => verdictProblems([answer], DEFAULT_SCORING))),
      verdictProblems(answers, DEFAULT_SCORING),
    );
  });
});
