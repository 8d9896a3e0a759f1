import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { runCli } from '../../support/cli';
import { IDS, startFeedServer } from '../../support/feedServer';
import { packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const ADVISORY = 'GHSA-aaaa-bbbb-cccc';
const CONAN_LOCK = { 'app/conan.lock': 'packages: {}\n' };

describe('cve-lens check', () => {
  let feeds;
  beforeEach(async () => {
    feeds = await startFeedServer();
    feeds.data.matches['npm|widget|1.0.0'] = [ADVISORY];
    feeds.data.advisories[ADVISORY] = {
      aliases: [IDS.likely],
      severity: [{ type: 'CVSS_V3', score: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H' }],
      affected: [
        {
          package: { ecosystem: 'npm', name: 'widget' },
          ranges: [{ type: 'SEMVER', events: [{ introduced: '0' }, { fixed: '1.0.1' }] }],
        },
      ],
    };
  });
  afterEach(() => feeds.close());

  const runIn = (cwd: string, ...args: string[]) => runCli(args, { cwd, mirror: feeds.url });
  const check = (files, ...args: string[]) => runIn(tempFolder(files), 'check', ...args);
  const vulnerable = {
    'package.json': '{"devDependencies": {"widget": "^1.0.0"}}',
    'package-lock.json': packageLock().replace('"version"', '"dev": true, "version"'),
  };
  const clean = { 'package-lock.json': packageLock({ widget: '1.0.1' }) };

  it('fails on a likely finding, and says once that package names go to OSV', async () => {
    const { status, stderr, json } = await check(vulnerable, '--json');
    assert.equal(status, 1);
    assert.deepEqual(
      json().map(({ vendor_issue_id, ecosystem, dev, direct, cvss, path }) => [
        vendor_issue_id,
        ecosystem,
        dev,
        direct,
        cvss,
        path,
      ]),
      [[IDS.likely, 'npm', true, true, 7.5, ['widget']]],
    );
    assert.equal(stderr.match(/package names and versions to OSV/g).length, 1);
  });

  it('does not read as clean while transitive packages are unknown', async () => {
    const { status, stdout } = await check({ 'package.json': '{"dependencies": {"widget": "1.0.1"}}' });
    assert.equal(status, 2);
    assert.match(stdout, /Not checked: 1 file/);
  });

  it('applies ignore files, also from above a named file, which `findings` does not', async () => {
    const cwd = tempFolder({
      'web/package-lock.json': packageLock(),
      '.trivyignore': `${IDS.likely}\n`,
    });
    const [folder, named, plain] = await Promise.all([
      runIn(cwd, 'check', '--json'),
      runIn(cwd, 'check', 'web/package-lock.json', '--json'),
      runIn(cwd, 'findings', '--osv', '--fail-on', 'likely'),
    ]);
    assert.deepEqual(
      [folder.status, folder.stdout, named.status, named.stdout, plain.status],
      [0, '', 0, '', 1],
    );
    assert.match(folder.stderr, /1 suppressed/);
  });

  it('exits with 2 for dependencies that cannot be resolved, which `findings` only lists', async () => {
    const cwd = tempFolder({ ...clean, 'web/package.json': '{"dependencies": {"gadget": "^1.0.0"}}' });
    const runs = await Promise.all([
      runIn(cwd, 'check'),
      runIn(cwd, 'findings', '--osv', '--fail-on', 'likely'),
    ]);
    assert.deepEqual(
      runs.map(({ status }) => status),
      [2, 0],
    );
    runs.forEach(({ stdout, stderr }) => assert.match(stdout + stderr, /Not checked: 1 package and 1 file/));
  });

  it('gates only the findings that match --query', async () => {
    const [kept, left, wrong] = await Promise.all([
      check(vulnerable, '--query', 'dev:true vendor:example'),
      check(vulnerable, '--query', '-dev:true'),
      check(vulnerable, '--query', 'colour:red'),
    ]);
    assert.deepEqual([kept.status, left.status, wrong.status], [1, 0, 2]);
  });

  it("takes a rejected CVE's verdict from its replacement", async () => {
    const { status, json } = await check(
      { 'trivy.json': trivyReport('a', [{ id: IDS.rejected }]) },
      '--json',
    );
    assert.deepEqual(
      [status, json()[0].vendor_issue_id, json()[0].verdict, json()[0].verdict_reason],
      [1, IDS.rejected, 'likely', `replaced by ${IDS.likely}`],
    );
  });

  it('does not count a finding for a version that is no longer installed', async () => {
    const files = { ...clean, 'trivy.json': trivyReport('package-lock.json', [{ id: IDS.exploited }]) };
    const { status, stdout, stderr } = await check(files, '--json');
    assert.deepEqual([status, stdout], [0, '']);
    assert.match(stderr, /1 outdated and not counted/);
  });

  it('exits with 2 for a format that is not read, unless that is allowed or a report covers it', async () => {
    const covering = JSON.stringify({
      SchemaVersion: 2,
      ArtifactName: '.',
      Results: [{ Target: 'app/conan.lock', Class: 'lang-pkgs', Type: 'conan' }],
    });
    const [unread, allowed, covered] = await Promise.all([
      check({ ...clean, ...CONAN_LOCK }, '--json'),
      check({ ...clean, ...CONAN_LOCK }, '--json', '--allow-unchecked'),
      check({ ...clean, ...CONAN_LOCK, 'trivy.json': covering }, '--json'),
    ]);
    assert.deepEqual([unread.status, allowed.status, covered.status], [2, 0, 0]);
    assert.match(allowed.stderr, /app\/conan\.lock: [^]*1 package in 1 file checked\. Not checked: 1 file\./);
  });

  it("exits with 2 for an SBOM's system packages, unless a scanner has checked them", async () => {
    const sbom = (tool) =>
      JSON.stringify({
        bomFormat: 'CycloneDX',
        metadata: { tools: [{ name: tool }] },
        components: [{ name: 'tls', purl: 'pkg:deb/debian/tls@1.0' }],
        vulnerabilities: [],
      });
    const scan = JSON.stringify({ SchemaVersion: 2, ArtifactName: 'bom.json', ArtifactType: 'cyclonedx' });
    const snyk = JSON.stringify({ ok: true, vulnerabilities: [], displayTargetFile: 'Podfile.lock' });
    const runs = await Promise.all([
      check({ ...clean, 'bom.json': sbom('trivy') }),
      check({ ...clean, 'bom.json': sbom('trivy'), 'trivy.json': scan }),
      check({ 'bom.json': sbom('grype'), 'Podfile.lock': 'PODS:', 'snyk.json': snyk }),
    ]);
    assert.deepEqual(
      runs.map(({ status }) => status),
      [2, 0, 0],
    );
  });

  it('does not call an OpenVEX file skipped', async () => {
    const vex = '{"@context": "https://openvex.dev/ns/v0.2.0", "statements": []}';
    const { status, stderr } = await check({ ...clean, 'openvex.json': vex });
    assert.deepEqual([status, stderr.includes('openvex.json')], [0, false]);
  });

  it('exits with 2 for a dangling link beside a good lockfile', async function () {
    if (process.platform === 'win32') {
      this.skip();
    }
    const cwd = tempFolder(clean);
    fs.symlinkSync('gone', path.join(cwd, 'yarn.lock'));
    fs.symlinkSync('gone', path.join(cwd, 'trivy.json'));
    const { status, stderr } = await runIn(cwd, 'check');
    assert.equal(status, 2);
    assert.match(stderr, /trivy\.json: [^]*yarn\.lock: /);
  });

  it('exits with 2 for a model that no feed scores, and only where the gate needs a score', async () => {
    const [needed, notNeeded] = await Promise.all([
      check(vulnerable, '--model', 'epss_v4'),
      check(vulnerable, '--model', 'epss_v4', '--fail-on', 'exploited'),
    ]);
    assert.deepEqual([needed.status, notNeeded.status], [2, 0]);
    assert.match(needed.stderr, /epss_v4/);
  });

  it('writes no successful SARIF run while the feeds are down', async () => {
    feeds.intercept = (_, response) => response.writeHead(403).end();
    const cwd = tempFolder({ 'trivy.json': trivyReport('a', [{ id: IDS.exploited }]) });
    const { json } = await runIn(cwd, 'findings', '--sarif');
    assert.deepEqual(json()[0].runs[0].invocations[0].executionSuccessful, false);
  });
});
