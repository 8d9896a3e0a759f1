import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describeProblem } from '../../../src/model/problems';
import { MAX_REPORT_BYTES } from '../../../src/scan/readReports';
import { testEngine } from '../../support/engine';
import { loadFindings } from '../../support/pipeline';
import { IDS, startFeedServer } from '../../support/feedServer';
import { grypeReport, npmAuditReport, packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const FLAW = [{ id: IDS.exploited }];
const LOCK = packageLock();

describe("a project's findings", () => {
  const engine = testEngine();
  after(() => engine.close());

  async function load(files, paths = ['.']) {
    const folder = tempFolder(files);
    const loaded = await loadFindings(
      engine,
      paths.map((each) => path.join(folder, each)),
    );
    const places = loaded.findings.map(
      ({ file, line }) => file && `${path.relative(folder, file).replaceAll('\\', '/')}:${line}`,
    );
    return { ...loaded, folder, places };
  }

  it("joins a Maven artifact whose group is left out, and keeps two groups' artifacts apart", async () => {
    const flaws = (...names) => names.map((name) => ({ id: IDS.exploited, name }));
    const { findings } = await load({
      'trivy.json': trivyReport('app.war', flaws('org.a:api', 'org.a:core', 'org.b:core')),
      'grype.json': grypeReport('app.war', flaws('api')),
    });
    assert.deepEqual(
      findings.map(({ packageName, scanners }) => `${packageName} ${scanners.length}`).sort(),
      ['api 2', 'org.a:core 1', 'org.b:core 1'],
    );
  });

  describe('targets', () => {
    const locks = {
      'package-lock.json': LOCK,
      'api/package-lock.json': LOCK,
      'apps/web/package-lock.json': LOCK,
    };
    const cases: [what: string, report: string, target: string, place: string | null][] = [
      ["from the report's folder first", 'api/trivy.json', 'package-lock.json', 'api/package-lock.json:4'],
      [
        'from a folder above the report',
        'out/trivy.json',
        'api/package-lock.json',
        'api/package-lock.json:4',
      ],
      ['made on Windows', 'trivy.json', 'C:\\Build\\Repo\\API\\Package-Lock.json', 'api/package-lock.json:4'],
      [
        'that start at the scanned folder',
        'api/trivy.json',
        '\\package-lock.json',
        'api/package-lock.json:4',
      ],
      [
        'by the longest suffix',
        'trivy.json',
        '/ci/src/apps/web/package-lock.json',
        'apps/web/package-lock.json:4',
      ],
      [
        'of a scan that ran in a subfolder',
        'trivy.json',
        'web/package-lock.json',
        'apps/web/package-lock.json:4',
      ],
      ['to nothing when there is no such file', 'trivy.json', '/ci/yarn.lock', null],
      ['in an installed package to nothing', 'trivy.json', 'app/node_modules/a/package-lock.json', null],
    ];
    for (const [what, report, target, place] of cases) {
      it(`resolves paths ${what}`, async () => {
        const { places, findings } = await load({ ...locks, [report]: trivyReport(target, FLAW) });
        assert.deepEqual(places, [place]);
        assert.equal(findings[0].displayPath === target, place === null);
      });
    }

    it('keeps each root to its own lockfile', async () => {
      const report = trivyReport('/ci/package-lock.json', FLAW);
      const files = {
        'a/trivy.json': report,
        'b/trivy.json': report,
        'a/package-lock.json': LOCK,
        'b/package-lock.json': LOCK,
      };
      assert.deepEqual((await load(files, ['a', 'b'])).places, [
        'a/package-lock.json:4',
        'b/package-lock.json:4',
      ]);
    });

    it('guesses neither between equals, nor at a file without the package', async () => {
      const report = { 'trivy.json': trivyReport('/ci/x/package-lock.json', FLAW) };
      assert.deepEqual(
        (await load({ ...report, 'a/package-lock.json': LOCK, 'b/package-lock.json': LOCK })).places,
        [null],
      );
      assert.deepEqual(
        (await load({ ...report, 'package-lock.json': packageLock({ other: '1.0.0' }) })).places,
        [null],
      );
    });

    it('does not fold two targets into the one file that exists', async () => {
      const Results = ['/ci/gone/package-lock.json', '/ci/package-lock.json'].flatMap(
        (target) => JSON.parse(trivyReport(target, FLAW)).Results,
      );
      const { places } = await load({
        'package-lock.json': LOCK,
        'trivy.json': trivyReport('', [], { Results }),
      });
      assert.deepEqual(places, [null, 'package-lock.json:4']);
    });

    it('keeps one path in two images apart, and off this machine', async () => {
      const image = (ArtifactName) =>
        trivyReport('lib/a.jar', FLAW, { ArtifactName, ArtifactType: 'container_image' });
      assert.deepEqual(
        (await load({ 'lib/a.jar': '', 'trivy-1.json': image('one'), 'trivy-2.json': image('two') })).places,
        [null, null],
      );
    });
  });

  it("puts a finding on the dependency's own line, not on a report's dummy line", async () => {
    const location = {
      physicalLocation: { artifactLocation: { uri: 'package-lock.json' }, region: { startLine: 1 } },
    };
    const result = {
      ruleId: IDS.likely,
      message: { text: 'Package: widget\nInstalled Version: 1.0.0' },
      locations: [location],
    };
    const { places } = await load({
      'package-lock.json': packageLock({
        other: '1.0.0',
        widget: '2.0.0',
        'other/node_modules/widget': '1.0.0',
      }),
      'a.sarif': JSON.stringify({
        version: '2.1.0',
        runs: [{ tool: { driver: { name: 'Trivy' } }, results: [result] }],
      }),
    });
    assert.deepEqual(places, ['package-lock.json:6']);
  });

  it("takes npm audit's affected versions from the lockfile beside it", async () => {
    const { places, findings } = await load({
      'package-lock.json': packageLock({
        widget: '2.0.0',
        'a/node_modules/widget': '1.0.0',
        'b/node_modules/widget': '0.9.0',
      }),
      'audit.json': npmAuditReport([{ id: IDS.withoutCve }, { id: IDS.withoutCve, name: 'absent' }]),
    });
    assert.deepEqual(places, ['package-lock.json:5', 'package-lock.json:6', null]);
    assert.deepEqual(
      findings.map(({ version }) => version),
      ['1.0.0', '0.9.0', null],
    );
  });

  it('merges what three scanners say of one vulnerability, and names them all', async () => {
    const { findings } = await load({
      'package-lock.json': LOCK,
      'a-audit.json': npmAuditReport([{ id: IDS.aliasOfExploited }]),
      'b-trivy.json': trivyReport('package-lock.json', [
        { id: IDS.exploited.toLowerCase(), fixed: '2.0.1, 1.0.1' },
      ]),
      'c-grype.json': grypeReport('sbom.cdx.json', [{ id: IDS.aliasOfExploited, aliases: [IDS.exploited] }]),
    });
    assert.deepEqual(
      findings.map((each) => [each.advisoryId, each.aliases, each.scanners.toSorted(), each.fixedVersion]),
      [[IDS.exploited, [IDS.aliasOfExploited], ['grype', 'npm-audit', 'trivy'], '1.0.1']],
    );
  });

  it('still merges npm audit with another scanner after the lockfile has moved on', async () => {
    const { findings } = await load({
      'package-lock.json': packageLock({ widget: '2.0.0' }),
      'audit.json': npmAuditReport([{ id: IDS.withoutCve }]),
      'trivy.json': trivyReport('package-lock.json', [{ id: IDS.withoutCve }]),
    });
    assert.deepEqual(
      findings.map(({ version, line, scanners }) => [version, line, scanners.length]),
      [['1.0.0', null, 2]],
    );
  });

  it('merges by the aliases that OSV knows, and keeps a finding id once they are known', async () => {
    const feeds = await startFeedServer();
    const online = testEngine({ feedMirror: feeds.url });
    try {
      const offline = await load({
        'package-lock.json': LOCK,
        'audit.json': npmAuditReport([{ id: IDS.aliasOfExploited }]),
      });
      const [resolved] = (await loadFindings(online, [offline.folder])).findings;
      assert.deepEqual(resolved.cveIds, [IDS.exploited]);
      assert.equal(resolved.id, offline.findings[0].id);
      fs.writeFileSync(path.join(offline.folder, 'trivy.json'), trivyReport('package-lock.json', FLAW));
      assert.equal((await loadFindings(online, [offline.folder])).findings.length, 1);
    } finally {
      await Promise.all([online.close(), feeds.close()]);
    }
  });

  it('counts a finding that only one of two reports suppresses', async () => {
    const { matches } = JSON.parse(grypeReport('package-lock.json', FLAW));
    const ignoring = { 'grype.json': JSON.stringify({ matches: [], ignoredMatches: matches }) };
    assert.equal((await load(ignoring)).findings[0].suppressed, 'ignored');
    const { findings } = await load({ ...ignoring, 'trivy.json': trivyReport('package-lock.json', FLAW) });
    assert.deepEqual(
      findings.map(({ suppressed }) => suppressed),
      [null],
    );
  });

  it('marks a report that is older than its lockfile', async () => {
    const { folder, findings } = await load({
      'package-lock.json': LOCK,
      'trivy.json': trivyReport('package-lock.json', FLAW),
    });
    assert.equal(findings[0].stale, null);
    fs.utimesSync(path.join(folder, 'trivy.json'), 1000, 1000);
    assert.match(
      (await loadFindings(engine, [folder])).findings[0].stale,
      /trivy.json is older than package-lock.json/,
    );
  });

  it('finds reports by their usual names, in any letter case and encoding, outside the skipped folders', async () => {
    const report = (name) => trivyReport(name, FLAW);
    const { findings } = await load({
      'my résumé/Trivy.JSON': Buffer.from(`\ufeff${report('found')}`, 'utf16le'),
      'node_modules/trivy.json': report('installed'),
      'results.json': report('unnamed'),
    });
    assert.deepEqual(
      findings.map((finding) => finding.displayPath),
      ['found'],
    );
  });

  it('keeps the findings of a lockfile that cannot be read, and says why they have no line', async () => {
    const { places, problems } = await load({
      'package-lock.json': '{',
      'trivy.json': trivyReport('package-lock.json', FLAW),
    });
    assert.deepEqual(places, ['package-lock.json:null']);
    assert.match(describeProblem(problems[0]), /not valid JSON.*no line/);
  });

  it('names the limit that a report is over', async () => {
    const file = path.join(tempFolder({ 'trivy.json': '' }), 'trivy.json');
    fs.truncateSync(file, MAX_REPORT_BYTES + 1);
    assert.match(describeProblem((await loadFindings(engine, [file])).problems[0]), /limit of 500 MB/);
  });

  it('brings every batch of a long report back from the worker', async () => {
    const flaws = Array.from({ length: 2600 }, (_, n) => ({ id: IDS.likely, name: `package-${n}` }));
    const { findings } = await load({ 'trivy.json': trivyReport('a', flaws) });
    assert.deepEqual(
      findings.map((finding) => finding.packageName),
      flaws.map(({ name }) => name),
    );
  });
});
