import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { runCli, startServe } from '../../support/cli';
import { eventually } from '../../support/eventually';
import { IDS, startFeedServer } from '../../support/feedServer';
import { ROOT, tempFolder } from '../../support/temp';
import { assertError, get, getJson, jsonLines, parseLines } from './requests';

const OWN = 'CVE-2024-900100';
const FINDING = '6f1d7c1e-58b0-4c57-9d0a-3b6a1f0c2e11';
const QUIET_FINDING = '0b9c2f55-7a41-4d1e-8a63-5d2e9c7b4f20';
const at = (day) => `${day}T00:00:00.000Z`;
const RECORD = {
  identifier: OWN,
  description: 'A flaw in our own gateway.',
  scores: { epss_v5: { score: 0.7, percentile: 0.9, computed_at: at('2026-08-01') } },
};
const HASHES = [{ md5: 'aa' }, { md5: 'bb' }];
const INDICATORS = { scoring_model: 'global', critical_indicators_data: { Vendor: { weight: '0.5' } } };
const CHANGES = ['2026-02-01', '2026-01-01'].map((day) => ({
  data: RECORD,
  diff: {},
  generated_at: at(day),
}));
const OLD_SCORE = { score: 0.2, percentile: 0.5, computed_at: at('2026-07-01') };

const ALL_PATHS = [
  ...['', '/malware', '/critical_indicators', '/score_history?scoring_model=all', '/history'].map(
    (suffix) => `/api/cves/${OWN}${suffix}`,
  ),
  '/api/cves/all',
  `/api/findings/${FINDING}`,
  '/api/findings/search',
  `/api/findings/${FINDING}/cves`,
  '/api/saved_queries',
  '/api/saved_queries/high%20score',
];

describe('the endpoints of serve', () => {
  let feeds, server;

  before(async () => {
    feeds = await startFeedServer();
    const data = tempFolder({
      'cves.jsonl': jsonLines(RECORD),
      'malware.jsonl': jsonLines(...HASHES.map((hash) => ({ identifier: OWN, ...hash }))),
      'critical_indicators.jsonl': jsonLines({ identifier: OWN, ...INDICATORS }),
      'history.jsonl': jsonLines(...CHANGES.toReversed()),
      'score_history.jsonl': jsonLines({ identifier: OWN, scores: { epss_v5: [OLD_SCORE] } }),
      'findings.jsonl': jsonLines(
        { finding_id: QUIET_FINDING, severity: 'high', cve_identifiers: [IDS.unlikely] },
        { finding_id: FINDING, severity: 'low', cve_identifiers: [OWN, IDS.exploited] },
      ),
      'saved_queries.jsonl': jsonLines({ id: 'high score', name: 'High', query_string: 'score:>50' }),
    });
    // A server never takes its records from another.
    const env = { CVE_LENS_URL: `${feeds.url}/service`, CVE_LENS_TOKEN: 'other' };
    server = await startServe(['--data', data], { mirror: feeds.url, env });
    await Promise.all([IDS.exploited, IDS.likely].map((id) => getJson(server, `/api/cves/${id}`)));
  });

  after(() => Promise.all([server?.close(), feeds.close()]));

  it('wants the token on all eleven', async () => {
    // A record that was just sent takes a shorter way.
    await getJson(server, ALL_PATHS[0]);
    for (const each of ALL_PATHS) {
      await assertError(fetch(server.url + each), 401, 'missing_token');
      await assertError(get(server, each, { authorization: `Basic ${server.token}` }), 401, 'missing_token');
      for (const token of ['x', 'x'.repeat(server.token.length), `${server.token}x`]) {
        await assertError(get({ ...server, token }, each), 401, 'invalid_token');
      }
    }
  });

  it('allows only GET, and knows no other path', async () => {
    for (const method of ['POST', 'PUT', 'DELETE', 'OPTIONS', 'HEAD']) {
      const { status, headers } = await fetch(`${server.url}/api/saved_queries`, { method });
      assert.deepEqual([status, headers.get('allow')], [405, 'GET'], method);
    }
    await assertError(get(server, '/api/other'), 404, 'not_found');
  });

  it('lets a client tell a wrong base URL from an unknown CVE', async () => {
    const env = { CVE_LENS_URL: `${server.url}/api`, CVE_LENS_TOKEN: server.token };
    const { stdout, stderr } = await runCli(['show', OWN], { env });
    assert.match(stdout, /exploitation not checked/);
    assert.match(stderr, /Check the address and its path/);
  });

  it('joins a record from the feeds, for an id in any case', async () => {
    const record = await getJson(server, `/api/cves/${IDS.exploited.toLowerCase()}`);
    assert.equal(record.identifier, IDS.exploited);
    assert.equal(record.known_exploited_added_at, at('2021-12-10'));
    assert.equal(record.cve_lens.state, 'published');
    assert.deepEqual(feeds.asked('/service/'), []);
  });

  it('tells unknown, malformed and reserved ids apart', async () => {
    for (const suffix of [
      '',
      '/malware',
      '/critical_indicators',
      '/history',
      '/score_history?scoring_model=all',
    ]) {
      await assertError(get(server, `/api/cves/${IDS.notFound}${suffix}`), 404, 'not_found');
      await assertError(get(server, `/api/cves/log4j%ff${suffix}`), 400, 'invalid_parameter');
    }
    await assertError(get(server, '/api/cves/CVE-9999-99999'), 404, 'not_found');
    assert.equal((await getJson(server, `/api/cves/${IDS.reserved}`)).cve_lens.state, 'reserved');
  });

  it("answers for the data folder's records without the network", async () => {
    assert.deepEqual(await getJson(server, `/api/cves/${OWN}`), RECORD);
    assert.deepEqual(await getJson(server, `/api/cves/${OWN}/score_history?scoring_model=epss_v5`), {
      identifier: OWN,
      scores: { epss_v5: [RECORD.scores.epss_v5, OLD_SCORE] },
    });
    assert.deepEqual(feeds.asked(OWN), []);
  });

  it('sends lists as JSON, or as JSON Lines on request', async () => {
    const lists = { malware: HASHES, critical_indicators: [INDICATORS], history: CHANGES };
    for (const [name, expected] of Object.entries(lists)) {
      assert.deepEqual(await getJson(server, `/api/cves/${OWN}/${name}`), expected);
      for (const accept of ['application/jsonl', 'application/json;q=0.5, application/jsonl']) {
        const response = await get(server, `/api/cves/${OWN}/${name}`, { accept });
        assert.equal(response.headers.get('content-type'), 'application/jsonl');
        assert.equal(await response.text(), jsonLines(...expected));
      }
      assert.deepEqual(await getJson(server, `/api/cves/${IDS.likely}/${name}`), []);
    }
  });

  it('checks scoring_model', async () => {
    const history = `/api/cves/${IDS.likely}/score_history`;
    for (const query of ['', '?scoring_model=', '?scoring_model=epss_v2']) {
      const message = await assertError(get(server, history + query), 400, 'invalid_parameter');
      assert.match(message, /scoring_model.*epss_v3, epss_v4, epss_v5, global, all/);
    }
    await assertError(get(server, `${history}?scoring_model=global`), 403, 'forbidden');
    for (const each of ['/api/findings/search', '/api/saved_queries/high%20score']) {
      await assertError(get(server, `${each}?scoring_model=best`), 400, 'invalid_parameter');
    }
  });

  it('answers 202, then redirects to a bulk file that needs no token', async () => {
    const first = await get(server, '/api/cves/all');
    assert.deepEqual([first.status, await first.text()], [202, '']);
    let ready;
    await eventually(async () => (ready = await get(server, '/api/cves/all')).status === 302);
    assert.match(ready.headers.get('cve-lens-notice'), /only the CVEs that were looked up/);
    const location = ready.headers.get('location');
    const file = await fetch(location);
    assert.equal(file.headers.get('content-encoding'), null);
    const ids = parseLines(String(gunzipSync(await file.arrayBuffer()))).map(({ identifier }) => identifier);
    assert.ok([OWN, IDS.exploited, IDS.likely].every((id) => ids.includes(id)));
    await assertError(fetch(location.replace(/[0-9a-f]{48}/, '0'.repeat(48))), 404, 'not_found');
  });

  it('gives a finding with its scores, links and CVEs', async () => {
    const finding = await getJson(server, `/api/findings/${FINDING.toUpperCase()}`);
    assert.deepEqual(finding.scores, { epss_v5: 0.99999 });
    assert.deepEqual(
      finding.cve_rels,
      [OWN, IDS.exploited].map((id) => `${server.url}/api/cves/${id}`),
    );
    const records = await getJson(server, `/api/findings/${FINDING}/cves`);
    assert.deepEqual(
      records.map(({ identifier }) => identifier),
      [OWN, IDS.exploited],
    );
    for (const each of ['/api/findings/none', '/api/findings/none/cves', '/api/saved_queries/none']) {
      assert.equal(await assertError(get(server, each), 404, 'not_found'), 'Not found');
    }
  });

  it('searches findings, worst first', async () => {
    const search = async (query) =>
      (await getJson(server, `/api/findings/search${query}`)).map(({ finding_id }) => finding_id);
    assert.deepEqual(await search(''), [FINDING, QUIET_FINDING]);
    assert.deepEqual(await search('?q=severity:high'), [QUIET_FINDING]);
    assert.deepEqual(await search('?q=score:%3E50&scoring_model=epss_v3'), []);
    const refused = get(server, '/api/findings/search?q=severty:high');
    assert.match(await assertError(refused, 400, 'invalid_parameter'), /severity/);
  });

  it("runs a saved query over the store and the folder's records, highest score first", async () => {
    const url = `${server.url}/api/saved_queries/high%20score`;
    assert.deepEqual(await getJson(server, '/api/saved_queries'), {
      saved_queries: [{ id: 'high score', name: 'High', query_string: 'score:>50', url }],
    });
    const records = await getJson(server, '/api/saved_queries/high%20score');
    assert.deepEqual(
      records.map(({ identifier }) => identifier),
      [IDS.exploited, OWN, IDS.likely],
    );
    const lines = await get(server, '/api/saved_queries/high%20score', { accept: 'application/jsonl' });
    assert.deepEqual(parseLines(await lines.text()), records);
  });

  it('writes its links as a proxy in front shows them', async () => {
    const proxy = {
      'x-forwarded-proto': 'https',
      'x-forwarded-host': 'example.org',
      'x-forwarded-prefix': '/lens/',
    };
    const { saved_queries: queries } = await getJson(server, '/api/saved_queries', proxy);
    assert.equal(queries[0].url, 'https://example.org/lens/api/saved_queries/high%20score');
  });

  it('serves the OpenAPI description that docs/ keeps', async () => {
    const text = await (await fetch(`${server.url}/openapi.json`)).text();
    const kept = fs.readFileSync(path.join(ROOT, 'docs', 'openapi.json'), 'utf8');
    assert.deepEqual(JSON.parse(text), JSON.parse(kept), 'Write it again, as docs/services.md says.');
    for (const [, kind, name] of text.matchAll(/"\$ref":"#\/components\/(\w+)\/(\w+)"/g)) {
      assert.ok(JSON.parse(kept).components[kind][name], name);
    }
    assert.equal(Object.keys(JSON.parse(text).paths).filter((each) => each.startsWith('/api/')).length, 11);
  });
});
