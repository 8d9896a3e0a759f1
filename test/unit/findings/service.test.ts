import assert from 'node:assert/strict';
import path from 'node:path';
import { DEFAULT_SCORING } from '../../../src/core/models';
import { verdictText } from '../../../src/core/wording';
import { loadFindings } from '../../../src/intel/findings/load';
import { Ratings } from '../../../src/intel/findings/ratings';
import { searchOwnFindings } from '../../../src/intel/findings/search';
import { searchService, withServiceFindings } from '../../../src/intel/findings/service';
import { testEngine } from '../../support/engine';
import { IDS } from '../../support/feedServer';
import { listen } from '../../support/loopback';
import { packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

describe("a service's findings", () => {
  const root = tempFolder({
    'api/package-lock.json': packageLock(),
    'api/trivy.json': trivyReport('package-lock.json', [
      { id: IDS.exploited },
      { id: IDS.likely, name: 'gadget' },
    ]),
  });
  let served, asked, server, engine;

  beforeEach(async () => {
    asked = [];
    server = await listen((request, response) => {
      asked.push(request.url);
      const identifier = /CVE-[\d-]+/.exec(request.url)?.[0];
      const record = {
        identifier,
        has_exploitation_activity: identifier === IDS.exploited,
        scores: { global: { score: 0.01 } },
      };
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify(identifier ? record : served));
    });
    engine = testEngine({
      connection: { url: server.url, credentials: { kind: 'token', token: 'a-token' } },
    });
  });
  afterEach(() => Promise.all([engine.close(), server.close()]));

  async function search(findings, query = '') {
    served = findings.map((finding, n) => ({ finding_id: `id-${n}`, vendor: 'Agent', ...finding }));
    const project = { roots: [root], dependencyFiles: [path.join(root, 'api', 'package-lock.json')] };
    return (await searchService(engine, engine.service.intel, query, { project, scoring: DEFAULT_SCORING }))
      .findings;
  }
  const onWidget = {
    affected_file_path: '/srv/api/package-lock.json',
    affected_package: 'widget',
    cve_identifiers: [IDS.exploited],
  };

  it('are matched to a local file by path and package together', async () => {
    const findings = await search([
      onWidget,
      { ...onWidget, affected_package: 'other' },
      { ...onWidget, affected_file_path: 'yarn.lock' },
      {},
    ]);
    assert.deepEqual(
      findings.map(({ line, version }) => [line, version]),
      [[4, '1.0.0'], ...Array(3).fill([null, null])],
    );
  });

  it("merge with the project's own, without losing those on other assets", async () => {
    const { findings: own } = await loadFindings(engine, [root]);
    const all = await withServiceFindings(own, await search([onWidget, onWidget]));
    assert.deepEqual(
      all.map(({ scanners }) => scanners),
      [['trivy', 'Agent'], ['trivy'], ['Agent']],
    );
  });

  it('show at once by their own scores, never as Unlikely, and are refined from the highest score down', async () => {
    const findings = await search(
      Array.from({ length: 1000 }, (_, n) => ({
        scores: { global: n / 1000 },
        cve_identifiers: [`CVE-2030-${1000 + n}`],
      })),
    );
    const ratings = new Ratings();
    const first = await ratings.rate(findings, DEFAULT_SCORING);
    assert.deepEqual([asked.length, first.isProvisional], [1, true]);
    assert.deepEqual(
      [...new Set(first.findings.map(({ assessment }) => verdictText(assessment)))],
      ['Likely (exploitation not checked)', 'Unknown (exploitation not checked)'],
    );

    await ratings.refine(engine, first.findings, DEFAULT_SCORING, {});
    assert.deepEqual(
      asked
        .slice(1)
        .map((url) => Number(url.slice(-4)))
        .sort(),
      Array.from({ length: 100 }, (_, n) => 1900 + n),
    );
    const { findings: refined } = await ratings.rate(findings, DEFAULT_SCORING);
    assert.equal(refined.filter(({ assessment }) => assessment.verdict === 'unlikely').length, 100);
  });

  it('give the start of a long list ahead of the whole', async () => {
    served = Array.from({ length: 600 }, (_, n) => ({ finding_id: `id-${n}` }));
    const lengths: number[] = [];
    const onPartial = (first) => lengths.push(first.length);
    const options = { project: { roots: [] }, scoring: DEFAULT_SCORING, onPartial };
    const { findings } = await searchService(engine, engine.service.intel, '', options);
    assert.deepEqual([lengths, findings.length], [[500], 600]);
  });

  it("get a query unchanged, while the project's are matched here", async () => {
    await search([], 'own_key:(a OR b)');
    assert.equal(new URL(asked[0], server.url).searchParams.get('q'), 'own_key:(a OR b)');
    const { findings: own } = await new Ratings().rate(
      (await loadFindings(engine, [root])).findings,
      DEFAULT_SCORING,
    );
    const { findings } = await searchOwnFindings(engine, own, 'gadget', DEFAULT_SCORING);
    assert.deepEqual(
      findings.map(({ finding }) => finding.vendor_issue_id),
      [IDS.likely],
    );
    assert.match(
      (await searchOwnFindings(engine, own, 'own_key:a', DEFAULT_SCORING)).problems[0].message,
      /Only the service/,
    );
  });
});
