import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describeProblem, isFailure } from '../../../src/model/problems';
import { sourcesNeededBy } from '../../../src/query/facts';
import { parseFindingQuery } from '../../../src/query/parse';
import { applyGate } from '../../../src/scan/gate';
import { matchingFindings } from '../../../src/scan/search';
import { runCli, spawnCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';
import { sendJson, startHostedService, TOKEN } from '../../support/hostedService';
import { openPipeline } from '../../support/pipeline';
import { packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const GATES = [['check'], ['findings', '--osv', '--fail-on', 'likely']];

const reportOf = (id: string) => ({ 'trivy.json': trivyReport('image', [{ id }]) });
const PASSING = { ...reportOf(IDS.unlikely), 'package-lock.json': packageLock() };

const UNREAD_FILES = {
  'shard.lock': '%{}',
  'ios/Podfile.lock': 'PODS:',
  'cargo-audit.json': '{"vulnerabilities": {"found": true, "list": []}}',
  'trivy-next.json': '{"SchemaVersion": 3, "Results": []}',
  'grype.json': '{"matches": [',
  'web/yarn.lock': '',
};

const catalog = (ids: string[], more = {}) => ({
  count: ids.length,
  vulnerabilities: ids.map((cveID) => ({ cveID, dateAdded: '2026-08-01' })),
  ...more,
});

describe('a gate that has not checked everything', () => {
  let feeds;
  beforeEach(async () => (feeds = await startFeedServer()));
  afterEach(() => feeds.close());

  const answerWith = (part, status, body) => {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    feeds.intercept = (url, response) => url.includes(part) && response.writeHead(status).end(text);
  };

  async function assertBoth(status: number, causes: RegExp[], options, ...args: string[]) {
    const runs = GATES.map((gate) => runCli([...gate, ...args], { mirror: feeds.url, ...options }));
    for (const run of await Promise.all(runs)) {
      assert.equal(run.status, status, run.stderr);
      causes.forEach((cause) => assert.match(run.stdout + run.stderr, cause));
    }
  }

  it('names each unread file, and passes only with --allow-unchecked', async () => {
    const cwd = tempFolder({ ...PASSING, ...UNREAD_FILES });
    const links = process.platform === 'win32' ? [] : ['osv.json', 'Cargo.lock', 'conan.lock'];
    links.forEach((name) => fs.symlinkSync('gone', path.join(cwd, name)));
    const names = [...Object.keys(UNREAD_FILES), ...links].map((name) => new RegExp(`${name}(:\\d+)?: `));
    await assertBoth(2, names, { cwd });
    await assertBoth(0, names, { cwd }, '--allow-unchecked');
  });

  it('reports no problem for files that only have the name of a report', async () => {
    const cwd = tempFolder({
      ...PASSING,
      'locales/de/audit.json': '{"error": "Fehler"}',
      'locales/fr/audit.json': '{"error": {"code": "Code", "message": "Erreur"}}',
      'tsconfig.audit.json': '{ /* For the audit tool. */ "compilerOptions": {}, }',
      'config/snyk.json': '{"org": "acme"}',
      'docs/requirements.txt': 'The system must start within ten seconds.\nIt needs no network.\n',
    });
    await assertBoth(0, [/1 Unlikely/], { cwd });
  });

  for (const [fault, id, reply, cause] of [
    ['EPSS sends no data', IDS.likely, ['first.org', 200, { status: 'OK', data: [] }], /EPSS .*no scores/],
    ["a proxy answers OSV's address", IDS.aliasOfExploited, ['osv.dev', 404, '<html>'], /OSV .*HTML/],
    [
      'KEV is short',
      IDS.exploited,
      ['known_exploited', 200, catalog([IDS.likely], { count: 2 })],
      /1 of its 2/,
    ],
  ] as const) {
    it(`fails while ${fault}, also with --allow-unchecked, and keeps nothing of that reply`, async () => {
      const options = { cwd: tempFolder(reportOf(id)), home: tempFolder() };
      answerWith(...reply);
      await assertBoth(2, [cause], options, '--allow-unchecked');
      feeds.intercept = undefined;
      await assertBoth(1, [], options);
    });
  }

  it('fails when the service lacks a CVE', async () => {
    const service = await startHostedService();
    service.answer = (_, response) => sendJson(response, { error: { code: 'not_found' } }, 404);
    const env = { CVE_LENS_URL: service.url, CVE_LENS_TOKEN: TOKEN };
    const cwd = tempFolder(reportOf(IDS.exploited));
    await assertBoth(2, [/no record of CVE-2021-44228/], { cwd, env }).finally(service.close);
  });

  it('does not pass on its expired copy after a wrong known-exploited list', async () => {
    const engine = testEngine({ feedMirror: feeds.url, lookUp: { fresh: true } });
    const gate = async (id) => {
      const list = await openPipeline(engine, [tempFolder(reportOf(id))]).settled();
      const { failing, problems } = applyGate(list, 'exploited');
      return [failing.length, problems.filter(isFailure).map(describeProblem).join('\n')] as const;
    };
    try {
      assert.deepEqual(await gate(IDS.unlikely), [0, '']);
      answerWith('known_exploited', 200, catalog([IDS.likely], { count: 2 }));
      engine.refresh();
      assert.match((await gate(IDS.unlikely))[1], /1 of its 2 entries/);
      assert.deepEqual(await gate(IDS.exploited), [1, '']);
    } finally {
      await engine.close();
    }
  });

  it('writes no SARIF when it could read nothing, as an empty run would close open alerts', async () => {
    const { status, stdout } = await runCli(['check', '--sarif'], { cwd: tempFolder(UNREAD_FILES) });
    assert.deepEqual([status, stdout], [2, '']);
  });

  it('keeps its exit status when both outputs are closed', async () => {
    const statusOf = async (files) => {
      const child = spawnCli(['check'], { cwd: tempFolder(files), mirror: feeds.url });
      child.stdout.destroy();
      child.stderr.destroy();
      return (await once(child, 'close'))[0];
    };
    const projects = [reportOf(IDS.likely), { ...PASSING, ...UNREAD_FILES }];
    assert.deepEqual(await Promise.all(projects.map(statusOf)), [1, 2]);
  });
});

describe('a gate on scanner reports', () => {
  let feeds, engine;
  before(async () => (engine = testEngine({ feedMirror: (feeds = await startFeedServer()).url })));
  after(() => engine.close().then(feeds.close));

  const listOf = (folder) => openPipeline(engine, [folder]).settled();
  const unreadIn = async (folder) =>
    (await listOf(folder)).problems.filter(isFailure).map(({ file = '' }) => path.basename(file));
  const json = JSON.stringify;
  const ANALYSIS = '<?xml version="1.0"?>\n<analysis xmlns="https://example.org/dependency-check.4.0.xsd"/>';
  const bomXml = (content) => `<bom xmlns="http://cyclonedx.org/schema/bom/1.5">${content}</bom>`;

  it('names the reports that it recognizes and cannot read', async () => {
    const reports = {
      'bom.xml': bomXml('<vulnerabilities><vulnerability></vulnerability></vulnerabilities>'),
      'dependency-check-report.csv': '"Project","ScanDate","DependencyName"\n',
      'dependency-check-report.html': '<html><title>Dependency-Check Report</title>',
      'dependency-check-report.xml': Buffer.from(`\ufeff${ANALYSIS}`, 'utf16le'),
      'govulncheck.json': json({ tooling: 'govulncheck', statements: [{ status: 'affected' }] }),
      'grype.txt': 'NAME    INSTALLED  FIXED-IN  TYPE  VULNERABILITY  SEVERITY\r\n',
      'npm-audit.txt': '# npm audit report\n',
      'partial.sarif': json({
        version: '2.1.0',
        runs: [
          {
            tool: { driver: { name: 'Trivy' } },
            results: [],
            invocations: [{ toolExecutionNotifications: [{ level: 'error' }] }],
          },
        ],
      }),
      'safety-report.json': json({ report_meta: {}, vulnerabilities: [] }),
      'trivy-image.txt': 'shop:1 (debian 12)\nTotal: 1 (HIGH: 1, CRITICAL: 0)\n',
      'trivy-operator.json': json({ items: [{ id: IDS.exploited, resource: 'a', severity: 'HIGH' }] }),
    };
    assert.deepEqual(await unreadIn(tempFolder({ ...PASSING, ...reports })), Object.keys(reports));
  });

  it('leaves alone what is only named after a scanner', async () => {
    const folder = tempFolder({
      ...PASSING,
      'audit-ci.json': json({ 'package-manager': 'npm', allowlist: [IDS.aliasOfExploited] }),
      'osv-1.json': json({ id: IDS.aliasOfExploited, severity: [], affected: [{ package: {} }] }),
      'dependency-check-suppressions.xml': '<suppressions xmlns="urn:dependency-suppression.1.3.xsd"/>',
      'how-to-run-trivy.txt': '[Draft] Install it first.',
      'sbom.xml': bomXml('<components/>'),
    });
    assert.deepEqual(await unreadIn(folder), []);
  });

  it('needs only one format of a scan, unless that one is older', async () => {
    const folder = tempFolder({
      'dependency-check-report.json': json({ reportSchema: '1.1', dependencies: [] }),
      'dependency-check-report.xml': ANALYSIS,
      'dependency-check-gitlab.json': json({ vulnerabilities: [], dependency_files: [] }),
    });
    assert.deepEqual(await unreadIn(folder), []);
    fs.utimesSync(path.join(folder, 'dependency-check-report.json'), 0, 0);
    assert.equal((await unreadIn(folder)).length, 2);
  });

  it('finds an exploited CVE under any usual name and behind any id', async () => {
    const sarif = (...runs) => json({ version: '2.1.0', runs });
    const run = (name, ...results) => ({ tool: { driver: { name } }, results });
    const locations = [{ physicalLocation: { artifactLocation: { uri: 'pom.xml' } } }];
    for (const [file, text] of Object.entries({
      'sbom.json': json({ bomFormat: 'CycloneDX', vulnerabilities: [{ id: IDS.exploited }] }),
      'bom.json': json({ specVersion: '1.5', vulnerabilities: [{ id: `[${IDS.exploited}] A title` }] }),
      'trivy.txt': trivyReport('image', [{ id: IDS.exploited }]),
      'trivy.json': trivyReport('image', [{ id: `DEBIAN-${IDS.exploited}` }]),
      'other.sarif': sarif(run('Other', { ruleId: 'X-1', message: { text: IDS.exploited }, locations })),
      'merged.sarif': sarif(run('cve-lens'), run('Other', { ruleId: IDS.exploited })),
    })) {
      const { failing } = applyGate(await listOf(tempFolder({ [file]: text })), 'exploited');
      assert.equal(failing.length, 1, file);
    }
  });

  it('keeps apart the CVEs of a bulletin that only OSV lists', async () => {
    const cves = [IDS.exploited, IDS.unlikely];
    for (const [id, member] of [
      ['DSA-1-1', 'upstream'],
      ['DLA-1-1', 'aliases'],
      ['RLSA-2030:1', 'related'],
    ]) {
      feeds.intercept = (url, response) =>
        url.includes('/vulns/') && response.end(json({ id, [member]: cves }));
      const { findings } = await listOf(tempFolder(reportOf(id)));
      assert.deepEqual(
        findings.map((finding) => finding.cveIds),
        cves.map((cve) => [cve]),
        id,
      );
    }
  });

  it('follows a rejection that names its replacement only in its text', async () => {
    const cveId = 'CVE-2030-7001';
    const rejectedReasons = [{ lang: 'en', value: `This CVE is a duplicate of ${IDS.exploited}.` }];
    const record = { cveMetadata: { cveId, state: 'REJECTED' }, containers: { cna: { rejectedReasons } } };
    feeds.intercept = (url, response) => url.endsWith(`/cve/${cveId}`) && response.end(json(record));
    assert.equal((await listOf(tempFolder(reportOf(cveId)))).findings[0].assessment.verdict, 'exploited');
  });

  it('needs the sources that its query reads', async () => {
    const list = await listOf(tempFolder(PASSING));
    const problems = [
      { code: 'source-left-out', severity: 'warning', source: 'epss', others: ['metasploit'] },
    ];
    const fails = (query) =>
      applyGate({ ...list, problems }, 'exploited', sourcesNeededBy(parseFindingQuery(query))).problems.some(
        isFailure,
      );
    assert.deepEqual(['package:a', 'score:>5', 'has_exploit:true'].map(fails), [false, true, true]);
  });

  it('says when its query leaves out a finding for what is unknown', async () => {
    const pipeline = openPipeline(engine, [tempFolder(reportOf(IDS.exploited))]);
    const notesOn = async (query) =>
      (await matchingFindings(await pipeline.settled(), query)).problems.map(describeProblem).join();
    assert.match(await notesOn('dev:false'), /leaves out 1 finding whose "dev" is unknown/);
    assert.deepEqual([await notesOn('-dev:true'), await notesOn('dev:false package:other')], ['', '']);
  });
});
