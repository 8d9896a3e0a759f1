import assert from 'node:assert/strict';
import { describeImpact } from '../../../src/impact/wording';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { Pipeline } from '../../../src/scan/pipeline';
import { optionsForPaths, scanPorts } from '../../../src/scan/setUp';
import { findImpact } from '../../../src/impact/checkAffected';
import { advisoryFolder, osvRecord } from '../../support/advisories';
import { runCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';
import { packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const [CVE, GO_CVE, DEBIAN_CVE, NO_PACKAGE] = [IDS.likely, 'CVE-2024-70001', 'CVE-2024-70002', IDS.unlikely];
const WIDGET = osvRecord('GHSA-wwww-wwww-wwww', 'npm', 'widget', 'introduced 1.0.0, fixed 1.2.0', {
  aliases: [CVE],
});
const RECORDS = [
  WIDGET,
  osvRecord('GO-2024-0001', 'Go', 'stdlib', 'introduced 0, fixed 1.22.1', { aliases: [GO_CVE] }),
  osvRecord(DEBIAN_CVE, 'Debian:12', 'openssl', 'introduced 0, fixed 3.0.1', { aliases: [] }),
];

const lock = (versions, file = 'package-lock.json') => ({ [file]: packageLock(versions) });
const AFFECTED = lock({ widget: '1.1.0' });
const FIXED = lock({ widget: '1.2.0' });
const UNUSED = lock({ gadget: '1.0.0', gizmo: '2.0.0' });

describe('does an id affect the project', () => {
  let feeds;
  before(async () => {
    feeds = await startFeedServer();
    RECORDS.forEach((record) => (feeds.data.advisories[record.id] = record));
    feeds.data.advisories[CVE] = { aliases: [WIDGET.id] };
    feeds.data.advisories[GO_CVE] = { aliases: ['GO-2024-0001'] };
  });
  after(() => feeds.close());

  async function impactIn(files, id = CVE, { offline = false, waits = true } = {}) {
    const engine = testEngine({ feedMirror: feeds.url, offline });
    const folder = tempFolder(files);
    const options = { ...optionsForPaths([folder]), scoring: DEFAULT_SCORING, skipsVerdicts: true };
    const pipeline = new Pipeline(scanPorts(engine), { ...options, dependencies: 'list' });
    await (waits && pipeline.settled());
    const impact = await findImpact(pipeline.snapshot, id);
    await pipeline.settled();
    await engine.close();
    return { ...impact, text: describeImpact(impact, (file) => file.slice(folder.length + 1)) };
  }

  it('answers for the replacement of a CVE that was rejected as a duplicate', async () => {
    const { status, replacedBy, problems } = await impactIn(AFFECTED, IDS.rejected);
    assert.deepEqual([status, replacedBy, problems.at(-1).code], ['affected', CVE, 'id-replaced']);
    assert.equal((await impactIn(FIXED, IDS.rejected)).status, 'not-affected');
  });

  it("lists a package of the project's ecosystems first", async () => {
    const [id, go] = ['GHSA-mmmm-mmmm-mmmm', osvRecord('', 'Go', 'example.com/widget', 'introduced 0')];
    feeds.data.advisories[id] = {
      ...WIDGET,
      id,
      aliases: [],
      affected: [...go.affected, ...WIDGET.affected],
    };
    const { listed } = await impactIn(UNUSED, id);
    assert.deepEqual(
      listed.map(({ ecosystem }) => ecosystem),
      ['npm', 'Go'],
    );
  });

  const report = (flaw) => ({ 'trivy.json': trivyReport('package-lock.json', [flaw]) });

  for (const [title, files, id, status, text] of [
    [
      'a version in the range',
      AFFECTED,
      CVE,
      'affected',
      /^widget 1\.1\.0 in package-lock\.json:4\. Fixed in 1\.2\.0\.$/,
    ],
    ["an advisory's own id", AFFECTED, WIDGET.id, 'affected', /^widget 1\.1\.0/],
    ['the fixed version', FIXED, CVE, 'not-affected', /^widget 1\.2\.0 is outside the affected versions/],
    ['other packages', UNUSED, CVE, 'not-used', /\(2 packages checked\)/],
    ['an unread file of another ecosystem', { ...UNUSED, 'shard.lock': '%{}' }, CVE, 'not-used', /listed/],
    [
      'a damaged lockfile beside an affected one',
      { ...AFFECTED, 'a/package-lock.json': '{' },
      CVE,
      'affected',
      /widget/,
    ],
    [
      'a damaged lockfile',
      { ...FIXED, 'a/package-lock.json': '{' },
      CVE,
      'unknown',
      /^a\/package-lock\.json: /,
    ],
    [
      'an unsupported lockfile',
      { ...UNUSED, 'a/deno.lock': '{}' },
      CVE,
      'unknown',
      /deno\.lock: .*does not read/,
    ],
    [
      'a manifest with no lockfile',
      { 'package.json': '{"dependencies": {"gadget": "1.0.0"}}' },
      CVE,
      'unknown',
      /no lockfile/,
    ],
    [
      'a range',
      { 'package.json': '{"dependencies": {"widget": "^1.2.0"}}' },
      CVE,
      'unknown',
      /widget .* version is unknown/,
    ],
    ['a version that has no order', lock({ widget: 'next' }), CVE, 'unknown', /widget/],
    [
      'a report that is cut off',
      { ...UNUSED, 'trivy.json': '{"SchemaVersion": 2, "Results": [' },
      CVE,
      'unknown',
      /^trivy\.json/,
    ],
    ['no dependency file', {}, CVE, 'unknown', /No dependency file/],
    ['an id that names no package', UNUSED, NO_PACKAGE, 'unknown', /No advisory names a package/],
    ["a distribution's package", UNUSED, DEBIAN_CVE, 'unknown', /only Debian:12 packages/],
    ['Go itself, in a Go module', { 'go.mod': 'module a\n\ngo 1.21\n' }, GO_CVE, 'unknown', /Go itself/],
    ['Go itself, in an npm project', UNUSED, GO_CVE, 'not-used', /listed/],
    [
      "a scanner's finding",
      { ...UNUSED, ...report({ id: NO_PACKAGE, name: 'gadget' }) },
      NO_PACKAGE,
      'affected',
      /^gadget 1\.0\.0/,
    ],
    [
      'a finding under an alias',
      { ...UNUSED, ...report({ id: WIDGET.id, name: 'gadget' }) },
      CVE,
      'affected',
      /^gadget/,
    ],
    [
      'a finding on a version that is gone',
      { ...FIXED, ...report({ id: CVE, version: '1.1.0' }) },
      CVE,
      'not-affected',
      /1\.2\.0/,
    ],
  ] as const) {
    it(`is ${status} with ${title}`, async () => {
      const impact = await impactIn(files, id);
      assert.match(impact.text, text);
      assert.equal(impact.status, status);
    });
  }

  it('lists a package once when a scanner reports it too', async () => {
    const { packages } = await impactIn({ ...AFFECTED, ...report({ id: CVE, version: '1.1.0' }) });
    assert.deepEqual(
      packages.map(({ name, findingId }) => [name, typeof findingId]),
      [['widget', 'string']],
    );
  });

  it('lists a Go module once, whether or not a scanner writes its "v"', async () => {
    const [id, name] = ['GO-2024-0002', 'example.com/widget'];
    feeds.data.advisories[id] = osvRecord(id, 'Go', name, 'introduced 0, fixed 1.2.0', { aliases: [] });
    const found = { VulnerabilityID: id, PkgName: name, InstalledVersion: '1.1.0' };
    const results = [{ Target: 'go.mod', Class: 'lang-pkgs', Type: 'gomod', Vulnerabilities: [found] }];
    const files = {
      'go.mod': `module shop\ngo 1.21\nrequire ${name} v1.1.0\n`,
      'trivy.json': JSON.stringify({ SchemaVersion: 2, Results: results }),
    };
    const { packages } = await impactIn(files, id);
    assert.deepEqual(
      packages.map(({ version, findingId }) => [version, typeof findingId]),
      [['v1.1.0', 'string']],
    );
  });

  it('needs a compiled requirements file to say "not used", and only a pin for "not affected"', async () => {
    const id = 'PYSEC-2024-1';
    feeds.data.advisories[id] = osvRecord(id, 'PyPI', 'parser', 'introduced 0, fixed 2.0', { aliases: [] });
    const statusWith = async (text) => (await impactIn({ 'requirements.txt': text }, id)).status;
    assert.equal(await statusWith('web==1.0\n'), 'unknown');
    assert.equal(await statusWith('# This file is autogenerated by pip-compile\nweb==1.0\n'), 'not-used');
    assert.equal(await statusWith('web==1.0 --hash=sha256:0a\n'), 'not-used');
    assert.equal(await statusWith('web==1.0 --hash=sha256:0a\nother==1.0\n'), 'unknown');
    assert.equal(await statusWith('web==1.0\nparser==2.0\n'), 'not-affected');
  });

  it('is unknown, with the cause, when OSV cannot be asked', async () => {
    const { status, text } = await impactIn(UNUSED, CVE, { offline: true });
    assert.equal(status, 'unknown');
    assert.match(text, /affected packages is unavailable.*offline/);
  });

  it('never clears a project whose files are still being read', async () => {
    assert.match(
      (await impactIn(AFFECTED, CVE, { waits: false })).text,
      /still being read|^widget 1\.1\.0 in/,
    );
  });

  it("shows a notice's own label, severity and summary, from the check and from OSV-Scanner", async () => {
    const notice = osvRecord('RUSTSEC-2024-0001', 'npm', 'widget', 'introduced 0', {
      summary: 'widget is unmaintained',
      database_specific: { informational: 'unmaintained', severity: 'LOW' },
    });
    feeds.data.advisories[notice.id] = notice;
    feeds.data.matches['npm|widget|1.1.0'] = [notice.id];
    const packages = [
      { package: { ecosystem: 'npm', name: 'widget', version: '1.1.0' }, vulnerabilities: [notice] },
    ];
    const scan = JSON.stringify({ results: [{ source: { path: 'package-lock.json' }, packages }] });
    const run = (files, ...args) => runCli(args, { cwd: tempFolder(files), mirror: feeds.url });
    assert.match(
      (await run(AFFECTED, 'check')).stdout,
      /^1 notice \(unmaintained\): widget 1\.1\.0 \(RUSTSEC/,
    );
    const runs = [run({ 'osv.json': scan }, 'findings', 'osv.json'), run({}, 'show', notice.id)];
    for (const { stdout } of await Promise.all(runs)) {
      assert.match(stdout, /Unknown .*\(unmaintained\)[^]*widget is unmaintained/);
      assert.match(stdout, /\blow\b/);
    }
  });

  describe('cve-lens affected', () => {
    it('prints a row for each package, exits 1 even beside an unknown, and sends only ids', async () => {
      const cwd = tempFolder({ ...AFFECTED, ...lock({ widget: '2.0.0' }, 'web/package-lock.json') });
      feeds.requests.length = 0;
      const { status, json } = await runCli(['affected', '--json', CVE, NO_PACKAGE], {
        cwd,
        mirror: feeds.url,
      });
      const shared = { project: '.', path: [], usage: null, usage_sites: [] };
      const widget = { ...shared, id: CVE, ecosystem: 'npm', name: 'widget', line: 4, dev: false };
      const none = {
        ...shared,
        dev: null,
        ecosystem: null,
        name: null,
        version: null,
        file: null,
        line: null,
        fixed_version: null,
      };
      assert.deepEqual(json(), [
        {
          ...widget,
          status: 'affected',
          version: '1.1.0',
          file: 'package-lock.json',
          fixed_version: '1.2.0',
        },
        {
          ...widget,
          status: 'not-affected',
          version: '2.0.0',
          file: 'web/package-lock.json',
          project: 'web',
          fixed_version: null,
        },
        { ...none, id: NO_PACKAGE, status: 'unknown' },
      ]);
      assert.equal(status, 1);
      assert.deepEqual(
        feeds.asked().sort(),
        [CVE, NO_PACKAGE, WIDGET.id].map((id) => `/api.osv.dev/v1/vulns/${id}`).sort(),
      );
    });

    it('answers offline from the advisory database, and exits 2 for an unknown', async () => {
      const home = tempFolder();
      await runCli(['sync', '--advisories', '--from', advisoryFolder({ npm: [WIDGET] })], { home });
      const run = (id) => runCli(['affected', id, '--offline', '--in', tempFolder(FIXED)], { home });
      const [cleared, unknown] = await Promise.all([run(CVE), run(NO_PACKAGE)]);
      assert.match(cleared.stdout, /Not affected\n {2}widget 1\.2\.0 is outside/);
      assert.deepEqual([cleared.status, unknown.status], [0, 2]);
    });
  });
});
