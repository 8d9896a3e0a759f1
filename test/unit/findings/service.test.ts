import assert from 'node:assert/strict';
import { isCounted } from '../../../src/model/findings';
import { suppressibleIn } from '../../../src/model/fixPlan';
import { collect } from '../../../src/model/intel';
import { describeProblem } from '../../../src/model/problems';
import { verdictText } from '../../../src/model/wording';
import { buildReport } from '../../../src/engine/findingsReport';
import { describeNotes } from '../../../src/model/fixWording';
import { findingsCsv } from '../../../src/reports/write/csv';
import { findingsMarkdown } from '../../../src/reports/write/markdown';
import { reportSummary } from '../../../src/reports/write/summary';
import { applyGate } from '../../../src/scan/gate';
import { searchServiceFindings } from '../../../src/scan/search';
import { planFixes } from '../../../src/remediation/plan';
import { testEngine } from '../../support/engine';
import { IDS } from '../../support/feedServer';
import { listen } from '../../support/loopback';
import { openPipeline } from '../../support/pipeline';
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

  const lockfileOnly = tempFolder({ 'api/package-lock.json': packageLock() });

  function open(findings, folder = lockfileOnly, onResult?) {
    served = findings.map((finding, n) => ({ finding_id: `id-${n}`, vendor: 'Agent', ...finding }));
    return openPipeline(engine, [folder], { usesService: true, roots: [folder] }, onResult);
  }
  const onWidget = {
    affected_file_path: '/srv/api/package-lock.json',
    affected_package: 'widget',
    cve_identifiers: [IDS.exploited],
  };

  it('are matched to a local file by path and package together', async () => {
    const { findings } = await open([
      onWidget,
      { ...onWidget, affected_package: 'other' },
      { ...onWidget, affected_file_path: 'yarn.lock' },
      {},
    ]).settled();
    assert.deepEqual(
      findings.map(({ line, version }) => [line, version]),
      [[4, '1.0.0'], ...Array(3).fill([null, null])],
    );
  });

  it('are exported under their CVE or their own id, and the closed are counted as closed', async () => {
    const pipeline = open([onWidget, { title: 'Open port' }, { state: 'closed' }, { state: 'Resolved' }]);
    await pipeline.settled();
    const report = await buildReport(pipeline.snapshot, {});
    assert.match(findingsCsv(report), new RegExp(`\n${IDS.exploited},.*\r?\nid-1,`));
    assert.match(findingsMarkdown(report), /id-1/);
    assert.match(reportSummary(report), /^2 findings.* · 2 closed and not counted/);
    assert.doesNotMatch(reportSummary(report), /suppressed/);
  });

  it('get no advice to suppress when they have no fix', async () => {
    const pipeline = open([{ ...onWidget, has_fix: false }]);
    await pipeline.settled();
    const { steps } = await planFixes(pipeline.snapshot, { level: 'likely' });
    assert.match(
      describeNotes(steps[0]).join(),
      /Replace the package, or record your decision in the service/,
    );
  });

  it("merge with the project's own, without losing those on other assets", async () => {
    const { findings } = await open([onWidget, onWidget], root).settled();
    assert.deepEqual(
      findings.map(({ scanners }) => scanners),
      [['trivy', 'Agent'], ['Agent'], ['trivy']],
    );
  });

  it('are not counted or gated once the service has closed them, and then close nothing of the project', async () => {
    const states = ['Closed', 'resolved', 'AUTO_RESOLVED', 'open', 'unresolved', 'some new state', null];
    const list = await open(states.map((state) => ({ ...onWidget, state }))).settled();
    assert.deepEqual(
      applyGate(list, 'exploited').failing.map((finding) => finding.state),
      states.slice(3),
    );
    const { findings } = await open([{ ...onWidget, state: 'closed' }], root).settled();
    assert.deepEqual(
      findings.filter(isCounted).map(({ scanners }) => scanners),
      [['trivy'], ['trivy']],
    );
  });

  it('cannot be suppressed from the fix plan, even if their file is here', async () => {
    const pipeline = open(
      ['widget', 'other'].map((name) => ({ ...onWidget, affected_package: name, has_fix: false })),
    );
    await pipeline.settled();
    const { steps } = await planFixes(pipeline.snapshot, { level: 'likely' });
    assert.deepEqual(
      Object.fromEntries(steps.map((step) => [step.name, [step.action, suppressibleIn(step).length]])),
      { widget: ['none', 0], other: ['none', 0] },
    );
  });

  it('count their own score in the verdict and the order, though their CVE has one', async () => {
    const { findings } = await open(
      [0.001, 0.005, 0.05, 0.9].map((global) => ({ scores: { global }, cve_identifiers: [IDS.likely] })),
    ).settled();
    assert.deepEqual(
      findings.map(({ id, assessment }) => [id, assessment.verdict, assessment.score.score]),
      [
        ['id-3', 'likely', 0.9],
        ['id-2', 'unlikely', 0.05],
        ['id-1', 'unlikely', 0.01],
        ['id-0', 'unlikely', 0.01],
      ],
    );
  });

  it('show the start of a long list at once, never as Unlikely, and look up the highest scores first', async () => {
    const results = [];
    const all = Array.from({ length: 600 }, (_, n) => ({
      scores: { global: (599 - n) / 600 },
      cve_identifiers: [`CVE-2030-${1000 + n}`],
    }));
    const last = await open(all, lockfileOnly, async (result) => void results.push(result)).settled();
    const first = results.find(({ findings }) => findings.length > 0);
    assert.deepEqual([first.findings.length, first.loading], [500, true]);
    assert.deepEqual(
      [...new Set(first.findings.map(({ assessment }) => verdictText(assessment)))],
      ['Likely (exploitation not checked)'],
    );
    assert.deepEqual(
      asked
        .slice(1, 101)
        .map((url) => Number(url.slice(-4)))
        .sort(),
      Array.from({ length: 100 }, (_, n) => 1000 + n),
    );
    const unlikely = last.findings.filter(({ assessment }) => assessment.verdict === 'unlikely');
    assert.deepEqual([last.findings.length, unlikely.length, last.loading], [600, 60, false]);
  });

  it("get a query unchanged, while the project's are matched here", async () => {
    const pipeline = open([], root);
    await pipeline.settled();
    const run = async (query) =>
      (await collect(searchServiceFindings(pipeline.snapshot, query, new AbortController().signal))).at(-1);
    const { problems } = await run('own_key:(a OR b)');
    assert.equal(new URL(asked.at(-1), server.url).searchParams.get('q'), 'own_key:(a OR b)');
    assert.match(describeProblem(problems[0]), /Only the service/);
    assert.deepEqual(
      (await run('gadget')).findings.map((finding) => finding.advisoryId),
      [IDS.likely],
    );
  });
});
