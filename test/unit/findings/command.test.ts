import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLI, runCli } from '../../support/cli';
import { IDS, startFeedServer } from '../../support/feedServer';
import { packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const project = (...ids: string[]) => ({
  'package-lock.json': packageLock(),
  'trivy.json': trivyReport(
    'package-lock.json',
    ids.map((id) => ({ id })),
  ),
});

describe('cve-lens findings', () => {
  let feeds: Awaited<ReturnType<typeof startFeedServer>>;
  beforeEach(async () => (feeds = await startFeedServer()));
  afterEach(() => feeds.close());

  const run = (files, ...args: string[]) =>
    runCli(['findings', ...args], { cwd: tempFolder(files), mirror: feeds.url });
  const refuse = (part: string) =>
    (feeds.intercept = (url, response) => url.includes(part) && response.writeHead(403).end());

  it('lists findings worst first, and exits with 0 whatever they are', async () => {
    const ids = [
      IDS.unlikely,
      IDS.withoutCve,
      IDS.exploitAvailable,
      IDS.likely,
      IDS.malicious,
      IDS.aliasOfExploited,
    ];
    const { json, status } = await run(project(...ids), '--json');
    assert.equal(status, 0);
    assert.deepEqual(
      json().map(({ verdict }) => verdict),
      ['exploited', 'exploited', 'likely', 'exploit-available', 'unknown', 'unlikely'],
    );
    const expected = {
      vendor_issue_id: IDS.exploited,
      aliases: [IDS.aliasOfExploited],
      cve_identifiers: [IDS.exploited],
      affected_package: 'widget',
      affected_file_path: 'package-lock.json',
      severity: 'high',
      state: 'open',
      scanners: ['trivy'],
      version: '1.0.0',
      fixed_version: '1.0.1',
      line: 4,
      description: null,
    };
    assert.deepEqual(json()[0], { ...json()[0], ...expected });
  });

  it('prints a table in which outside text stays text', async () => {
    const report = trivyReport('/ci/a.jar', [{ id: IDS.malicious, name: 'left\u001b[2J\npad' }]);
    const { stdout } = await run({ 'trivy.json': report });
    assert.match(
      stdout,
      /^Malicious package +MAL-.* left\[2J pad .* \/ci\/a.jar \(no local file\) +A flaw in left\[2J pad$/m,
    );
  });

  it('tells a failed scan, an empty file and a clean report apart', async () => {
    const [failed, empty, clean] = await Promise.all(
      ['{"error":{"code":"ENOLOCK"}}', '', trivyReport('a', [])].map((text) => run({ 'audit.json': text })),
    );
    assert.deepEqual([failed.status, empty.status, clean.status], [2, 2, 0]);
    assert.match(failed.stderr, /audit.json: The scan failed: ENOLOCK/);
    assert.match(empty.stderr, /audit.json: The file is empty/);
    assert.match(clean.stderr, /No findings/);
    assert.doesNotMatch(failed.stderr + empty.stderr, /No findings/);
  });

  it('skips a found file that is no report, but fails on a named one and when nothing was read', async () => {
    const files = { ...project(IDS.likely), 'audit-settings.json': '{}' };
    const [found, named, nothing] = await Promise.all([
      run(files),
      run(files, 'audit-settings.json', 'trivy.json', 'absent'),
      run({}),
    ]);
    assert.deepEqual([found.status, named.status, nothing.status], [0, 2, 2]);
    assert.match(found.stderr, /audit-settings.json: Skipped/);
    assert.match(named.stderr, /absent: There is no such file/);
    assert.match(named.stdout, /Likely/);
  });

  it('checks lockfiles against OSV only when asked, and merges the result', async () => {
    feeds.data.matches['npm|widget|1.0.0'] = [IDS.aliasOfExploited];
    await run(project(IDS.exploited));
    assert.deepEqual(feeds.asked('querybatch'), []);
    const { json } = await run(project(IDS.exploited), '--osv', '--json');
    assert.deepEqual(
      json().map(({ scanners, line }) => [scanners, line]),
      [[['trivy', 'osv'], 4]],
    );
  });

  it('scores all of 259 CVEs from an API that pages at 100', async () => {
    const ids = Array.from({ length: 259 }, (_, n) => `CVE-2030-${1000 + n}`);
    ids.forEach((id) => (feeds.data.cves[id] = { epss: [0.5, 0.9], cvss: [5, 'CVSS:3.1/AV:N'] }));
    const { json } = await run(project(...ids), '--json');
    assert.equal(json().filter(({ verdict }) => verdict === 'likely').length, 259);
  });

  it('writes SARIF into the folder that it searches, and does not read it on the next run', async () => {
    const cwd = tempFolder(project(IDS.exploited));
    const output = fs.openSync(path.join(cwd, 'out.sarif'), 'w');
    const env = { ...process.env, CVE_LENS_HOME: tempFolder(), ELECTRON_RUN_AS_NODE: '1' };
    const { status } = spawnSync(process.execPath, [CLI, 'findings', '--sarif', '--offline'], {
      cwd,
      env,
      stdio: ['ignore', output, 'ignore'],
    });
    fs.closeSync(output);
    assert.equal(status, 0);
    const { stdout, stderr } = await runCli(['findings', '--sarif'], { cwd, mirror: feeds.url });
    assert.match(stderr, /out.sarif: Skipped. CVE Lens wrote it/);
    assert.deepEqual(
      JSON.parse(stdout).runs[0].results.map(({ ruleId, level, locations }) => [
        ruleId,
        level,
        locations[0].physicalLocation,
      ]),
      [
        [
          IDS.exploited,
          'error',
          { artifactLocation: { uri: 'package-lock.json' }, region: { startLine: 4 } },
        ],
      ],
    );
  });

  describe('--fail-on', () => {
    const statuses = (files, ...floors: string[]) =>
      Promise.all(floors.map(async (floor) => (await run(files, '--fail-on', floor)).status));

    it('exits with 1 at the verdict or above, and with 2 if a report could not be read too', async () => {
      assert.deepEqual(await statuses(project(IDS.likely), 'exploited', 'likely', 'unknown'), [0, 1, 1]);
      assert.deepEqual(
        await statuses({ ...project(IDS.likely), 'grype.json': '{"matches":[' }, 'likely'),
        [2],
      );
    });

    it('passes advisories with no CVE or no score, and counts them', async () => {
      const { status, stderr } = await run(project(IDS.withoutCve, IDS.unscored), '--fail-on', 'likely');
      assert.equal(status, 0);
      assert.match(stderr, /2 Unknown \(1 with no CVE, 1 with no score/);
    });

    it('does not pass without the known-exploited list', async () => {
      refuse('known_exploited');
      const { status, stdout } = await run(project(IDS.exploited), '--fail-on', 'exploited');
      assert.equal(status, 2);
      assert.match(stdout, /Likely \(exploitation not checked\)/);
    });

    it('does not pass while an alias cannot be resolved', async () => {
      refuse('api.osv.dev');
      assert.deepEqual(await statuses(project(IDS.aliasOfExploited), 'exploited'), [2]);
    });

    it('needs scores only for a verdict that they can cause', async () => {
      refuse('api.first.org');
      assert.deepEqual(await statuses(project(IDS.likely), 'exploited', 'likely'), [0, 2]);
    });

    it('cannot pass offline with no data, where findings are still listed', async () => {
      const files = project(IDS.exploited);
      const [listed, gated] = await Promise.all([
        run(files, '--offline', '--json'),
        run(files, '--offline', '--fail-on', 'exploited'),
      ]);
      assert.deepEqual(
        [listed.status, listed.json()[0].verdict, gated.status, feeds.asked()],
        [0, 'unknown', 2, []],
      );
    });
  });
});
