import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DAY } from '../../../src/base/time';
import { exportFindings } from '../../../src/engine/findingsReport';
import { findImpact } from '../../../src/impact/checkAffected';
import { describeImpact } from '../../../src/impact/wording';
import { describeFindingFix } from '../../../src/model/fixStatus';
import { isFailure } from '../../../src/model/problems';
import { matchingFindings } from '../../../src/scan/search';
import { ageDataFolder, daysAgo } from '../../support/age';
import { bulkRecord, gzippedBulk } from '../../support/bulk';
import { runCli, startServe } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';
import { openPipeline } from '../../support/pipeline';
import { tempFolder } from '../../support/temp';

function reportOf(id) {
  const Vulnerabilities = [{ VulnerabilityID: id, PkgName: 'web', InstalledVersion: '1.0' }];
  return JSON.stringify({
    SchemaVersion: 2,
    Results: [{ Target: 'image', Type: 'debian', Vulnerabilities }],
  });
}

function unlikelyBulkFile(days) {
  const record = bulkRecord(1, {
    identifier: IDS.unlikely,
    scores: { epss_v5: { score: 0.001 } },
    cve_lens: { as_of: new Date(Date.now() - days * DAY).toISOString() },
  });
  return gzippedBulk([record]);
}

describe('the age of CVE data', () => {
  let feeds, home, cwd;
  const cli = (...args) => runCli(args, { cwd, home, mirror: feeds.url });
  const fail = (part) =>
    (feeds.intercept = (url, response) => url.includes(part) && response.writeHead(403).end());
  const headline = async (id) => (await cli('show', id)).stdout.split('\n')[0];

  beforeEach(async () => {
    [feeds, home, cwd] = [
      await startFeedServer(),
      tempFolder(),
      tempFolder({ 'trivy.json': reportOf(IDS.unlikely) }),
    ];
    feeds.data.day = daysAgo(90);
  });
  afterEach(() => feeds.close());

  it('passes on an old score that its source has just confirmed, and gives its date everywhere', async () => {
    fs.writeFileSync(path.join(cwd, 'trivy.json'), reportOf(IDS.rejected));
    const [gate, show] = [await cli('findings', '--fail-on', 'exploited'), await cli('show', IDS.rejected)];
    assert.equal(gate.status, 0);
    for (const text of [gate.stderr, show.stdout]) {
      assert.match(text, new RegExp(`as of ${daysAgo(90)}`));
    }
  });

  it('gives no date where there is no data', async () => {
    await cli('check');
    feeds.intercept = (url, response) => /first\.org|mitre/.test(url) && response.writeHead(403).end();
    assert.doesNotMatch((await cli('show', IDS.likely)).stdout, /as of/);
  });

  it('dates a verdict from a stored list, and makes it Unknown past the limit', async () => {
    await cli('check');
    fail('known_exploited');
    ageDataFolder(home, 3);
    assert.match(await headline(IDS.unlikely), new RegExp(`· Unlikely \\(KEV as of ${daysAgo(3)}\\)`));
    assert.equal((await cli('check')).status, 0);

    ageDataFolder(home, 397);
    assert.match(
      await headline(IDS.unlikely),
      new RegExp(`· Unknown \\(KEV as of ${daysAgo(400)}, 400 days old\\)`),
    );
    assert.match(await headline(IDS.exploited), /· Exploited ·/);
    const { status, stderr, json } = await cli('check', '--json');
    assert.deepEqual([status, json()[0].verdict, json()[0].exploitation_checked], [2, 'unknown', false]);
    assert.match(stderr, /KEV is from .*400 days old.*cve-lens sync/);
    const allowed = await cli('check', '--json', '--max-age', '401');
    assert.deepEqual([allowed.status, allowed.json()[0].verdict], [0, 'unlikely']);
  });

  it('fails only a gate that needs the old source', async () => {
    await cli('check');
    fail('first.org');
    ageDataFolder(home, 8);
    const statuses = [(await cli('check')).status, (await cli('check', '--fail-on', 'exploited')).status];
    assert.deepEqual(statuses, [2, 0]);
  });

  it("counts an imported copy from the data's own date, in a gate, a review and a search", async () => {
    await cli('sync', '--from', unlikelyBulkFile(30));
    assert.match((await cli('search', 'score:<1')).stdout, /Unknown \(KEV as of [\d-]{10}, 30 days old\)/);
    for (const command of ['check', 'suppressions']) {
      const [old, allowed] = [
        await cli(command, '--offline'),
        await cli(command, '--offline', '--max-age', '31'),
      ];
      assert.deepEqual([old.status, allowed.status], [2, 0], command);
      fs.writeFileSync(path.join(cwd, '.trivyignore'), IDS.unlikely);
    }
    fs.rmSync(path.join(cwd, '.trivyignore'));
    assert.equal((await cli('check')).status, 0);
  });

  it('searches an old copy by the verdict that it shows', async () => {
    await cli('sync', '--from', unlikelyBulkFile(0));
    const matches = async (query) => (await cli('search', query, '--json')).json().length;
    const counts = async () => [await matches('verdict:unlikely'), await matches('verdict:unknown')];
    ageDataFolder(home, 6);
    assert.deepEqual(await counts(), [1, 0]);
    ageDataFolder(home, 2);
    assert.deepEqual(await counts(), [0, 1]);
  });

  it('calls an empty list incomplete, if the server applied the query to old data', async () => {
    await cli('sync', '--from', unlikelyBulkFile(0));
    const search = async () => {
      const service = await startServe(['--offline', '.'], { cwd, home });
      const connection = { url: service.url, credentials: { kind: 'token', token: service.token } } as const;
      const engine = testEngine({ feedMirror: feeds.url, connection });
      try {
        const snapshot = await openPipeline(engine, [tempFolder()], { usesService: true }).settled();
        const { findings, problems } = await matchingFindings(snapshot, 'verdict:exploited');
        return [findings.length, problems.some((each) => each.code === 'service-notice' && isFailure(each))];
      } finally {
        await Promise.all([engine.close(), service.close()]);
      }
    };
    assert.deepEqual(await search(), [0, false]);
    ageDataFolder(home, 30);
    assert.deepEqual(await search(), [0, true]);
  });

  it("fails a gate through a server whose own data is old, also on a copy of the server's data", async () => {
    await cli('sync', '--from', unlikelyBulkFile(30));
    const service = await startServe(['--offline'], { home });
    const env = { CVE_LENS_URL: service.url, CVE_LENS_TOKEN: service.token };
    try {
      const [live, synced] = [tempFolder(), tempFolder()];
      assert.equal((await runCli(['sync'], { home: synced, env })).status, 0);
      for (const [own, ...flags] of [[live], [synced, '--offline']]) {
        const check = (...more) => runCli(['check', '--json', ...flags, ...more], { cwd, home: own, env });
        const old = await check();
        assert.deepEqual([old.status, old.json()[0].verdict], [2, 'unknown'], old.stderr);
        assert.match(old.stderr, /30 days old/);
        assert.equal((await check('--max-age', '31')).status, 0);
      }
      const { stdout } = await runCli(['search', 'verdict:unknown'], { home: synced, env });
      assert.match(stdout, /Unknown \(KEV as of [\d-]{10}, 30 days old\)/);
    } finally {
      await service.close();
    }
  });
});

describe("what a service's findings leave unknown", () => {
  const HAS_FIX = [true, null, false];
  const cveId = (n) => `CVE-2024-90000${n}`;
  let service, engine;
  const scanService = () => openPipeline(engine, [tempFolder()], { usesService: true }).settled();

  before(async () => {
    const lines = (toRow) => HAS_FIX.map((hasFix, n) => JSON.stringify(toRow(n, hasFix))).join('\n');
    const data = tempFolder({
      'cves.jsonl': lines((n) => ({ identifier: cveId(n) })),
      'findings.jsonl': lines((n, has_fix) => ({
        finding_id: `00000000-0000-4000-8000-00000000000${n}`,
        cve_identifiers: [cveId(n)],
        affected_package: 'web',
        state: 'open',
        has_fix,
      })),
    });
    service = await startServe(['--offline', '--data', data]);
    engine = testEngine({
      feedMirror: 'http://127.0.0.1:1',
      connection: { url: service.url, credentials: { kind: 'token', token: service.token } },
    });
  });
  after(() => Promise.all([engine.close(), service.close()]));

  it('tells a fix without a version from no fix, and from no word on it', async () => {
    const snapshot = await scanService();
    const texts = [];
    for (const n of HAS_FIX.keys()) {
      const finding = snapshot.findings.find(({ cveIds }) => cveIds[0] === cveId(n));
      texts.push([describeFindingFix(finding), describeImpact(await findImpact(snapshot, cveId(n)), String)]);
    }
    assert.deepEqual(texts, [
      ['a fix exists', 'web. A fix exists.'],
      ['fix not known', 'web. Fix: Not known.'],
      ['no fix known', 'web. No fix is known.'],
    ]);
  });

  it('exports no table while the service is down, and a summary that says so', async () => {
    assert.equal((await exportFindings(await scanService(), 'csv', {})).trim().split('\n').length, 4);
    await service.close();
    const snapshot = await scanService();
    await assert.rejects(exportFindings(snapshot, 'csv', {}), /Nothing was exported.*could not be reached/);
    assert.match(
      await exportFindings(snapshot, 'markdown', {}),
      /No result, as nothing could be checked[^]*could not be reached/,
    );
  });
});
