import assert from 'node:assert/strict';
import fc from 'fast-check';
import { LensError } from '../../../src/base/errors';
import { describeProblem } from '../../../src/model/problems';
import { MAX_FINDINGS, readReport } from '../../../src/reports/read';
import { grypeReport, npmAuditReport, trivyReport } from '../../support/reports';

const CVE = 'CVE-2030-1001';
const GHSA = 'GHSA-2222-3333-4444';
const json = JSON.stringify;
const lines = (...values) => values.map((value) => `${json(value)}\n`).join('');

const sarif = (name, result, rule = {}, run = {}) =>
  json({
    version: '2.1.0',
    runs: [
      { tool: { driver: { name, rules: [{ id: result.ruleId, ...rule }] } }, results: [result], ...run },
    ],
  });
const at = (uri) => [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: 1 } } }];
const bom = (members) => json({ bomFormat: 'CycloneDX', ...members });
const trivyResult = JSON.parse(trivyReport('yarn.lock', [{ id: CVE }])).Results[0];
const advisory = {
  id: 7,
  cves: [CVE],
  module_name: 'widget',
  findings: [{ version: '1.0.0' }],
  patched_versions: '>=1.0.1',
};
const snykIssue = {
  id: 'SNYK-1',
  identifiers: { CVE: [CVE] },
  packageName: 'widget',
  version: '1.0.0',
  fixedIn: ['1.0.1'],
  cvssScore: 7.5,
};
const snykProject = {
  ok: false,
  packageManager: 'npm',
  displayTargetFile: 'a/yarn.lock',
  vulnerabilities: [snykIssue, snykIssue, { id: 'snyk:lic:npm:widget:GPL', type: 'license' }],
};
const osvReport = (ecosystem, ...vulnerabilities) =>
  json({
    results: [
      {
        source: {},
        packages: [{ package: { name: 'widget', version: '1.0-1', ecosystem }, vulnerabilities }],
      },
    ],
  });
const PURL = 'pkg:npm/widget@1.0.0';
const VECTOR = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H';
const WIDGET = { ids: [CVE], name: 'widget', version: '1.0.0', fixedVersions: ['1.0.1'] };

/** A report with one finding, and what is to be read from it. */
const SAMPLES: Record<string, [string, object]> = {
  'Trivy, without taking a bulletin for an alias': [
    trivyReport('yarn.lock', [{ id: CVE, aliases: [GHSA, 'DSA-1-1'], fixed: '1.0.1, 2.0.1' }]),
    { ids: [CVE, GHSA], fixedVersions: ['1.0.1', '2.0.1'], target: 'yarn.lock', ecosystem: 'npm' },
  ],
  'old Trivy': [json([trivyResult]), WIDGET],
  'Trivy, whose fixes may be ranges': [
    trivyReport('a', [
      { id: CVE, fixed: '~> 1.0.1, >=2.0.1 <3.0.0 || ^3.1.0, [4.0.1], >5.0.0, 1:6.1~rc1-2' },
    ]),
    { fixedVersions: ['1.0.1', '2.0.1', '3.1.0', '4.0.1', '1:6.1~rc1-2'] },
  ],
  'Trivy on a cluster': [
    json({ ClusterName: '', Resources: [{ Kind: 'Pod', Name: 'web', Results: [trivyResult] }] }),
    { ...WIDGET, image: 'Pod/web' },
  ],
  Grype: [grypeReport('/yarn.lock', [{ id: GHSA, aliases: [CVE] }]), { ...WIDGET, ids: [GHSA, CVE] }],
  "Grype's ignored matches": [
    json({ matches: [], ignoredMatches: JSON.parse(grypeReport('a', [{ id: CVE }])).matches }),
    { ...WIDGET, suppressed: 'ignored' },
  ],
  'OSV-Scanner, with the fixes that lie ahead of the one package': [
    json({
      results: [
        {
          source: { path: '/ci/go.mod' },
          packages: [
            {
              package: { name: 'widget', version: '1.0.0', ecosystem: 'Go' },
              vulnerabilities: [
                {
                  id: CVE,
                  affected: [
                    ['widget', '0.9.1'],
                    ['widget', '1.0.1'],
                    ['other', '9.0.0'],
                  ].map(([name, fixed]) => ({
                    package: { name, ecosystem: 'Go' },
                    ranges: [{ events: [{ fixed }] }],
                  })),
                },
              ],
            },
          ],
        },
      ],
    }),
    { ...WIDGET, ecosystem: 'Go' },
  ],
  'npm 7, on a package named like a member of every object': [
    npmAuditReport([{ id: GHSA, name: 'constructor' }]),
    { ids: [GHSA], name: 'constructor', affectedRange: '<1.0.1', fixedVersions: ['1.0.1'] },
  ],
  'npm 6 and pnpm': [json({ advisories: { 7: advisory } }), WIDGET],
  'an npm advisory that leaves its versions out': [
    json({ advisories: { 7: { ...advisory, findings: undefined } } }),
    { ids: [CVE], name: 'widget', version: undefined },
  ],
  'Yarn 1': [
    lines({ type: 'auditAdvisory', data: { advisory } }, { type: 'auditSummary', data: {} }),
    WIDGET,
  ],
  'Yarn 4, without its deprecations': [
    lines(
      ...[7, 'old (deprecation)'].map((ID) => ({
        value: 'widget',
        children: {
          ID,
          URL: `https://example.org/${GHSA}`,
          'Vulnerable Versions': '<1.0.1',
          'Tree Versions': ['1.0.0'],
        },
      })),
    ),
    { ...WIDGET, ids: [GHSA] },
  ],
  'pip-audit': [
    json({
      dependencies: [{ name: 'widget', version: '1.0.0', vulns: [{ id: CVE, fix_versions: ['1.0.1'] }] }],
    }),
    WIDGET,
  ],
  "CycloneDX, with a nested component and a vendor's id": [
    bom({
      components: [
        {
          name: 'app',
          components: [{ 'bom-ref': 'w', name: 'widget', purl: 'pkg:maven/org.example/widget@1.0.0' }],
        },
      ],
      vulnerabilities: [
        {
          id: 'V-1',
          references: [{ id: CVE }],
          affects: [{ ref: 'w' }],
          analysis: { state: 'false_positive' },
        },
      ],
    }),
    { ids: ['V-1', CVE], name: 'org.example:widget', version: '1.0.0', suppressed: 'false_positive' },
  ],
  "Trivy's SARIF": [
    sarif('Trivy', {
      ruleId: CVE,
      message: { text: 'Package: widget\nInstalled Version: 1.0.0\nFixed Version: 1.0.1' },
      locations: at('my%20app/yarn.lock'),
    }),
    { ...WIDGET, target: 'my app/yarn.lock' },
  ],
  "Grype's SARIF, whose rule serves several versions": [
    sarif(
      'grype',
      {
        ruleId: `${CVE}-widget`,
        message: { text: 'A high vulnerability in npm package: widget, version 1.0.0 was found at: a' },
      },
      { help: { text: 'Package: widget\nVersion: 0.9.0\nFix Version: 1.0.1\nType: npm' } },
    ),
    { ...WIDGET, ecosystem: 'npm' },
  ],
  "OSV-Scanner's SARIF from Windows": [
    sarif('osv-scanner', {
      ruleId: CVE,
      message: { text: "Package '@a/b@1.0.0' is vulnerable" },
      locations: at('file:///D:/ci/yarn.lock'),
    }),
    { name: '@a/b', version: '1.0.0', target: 'D:/ci/yarn.lock' },
  ],
  "Snyk's SARIF": [
    sarif(
      'Snyk Open Source',
      { ruleId: 'SNYK-1', suppressions: [{ justification: 'unused' }] },
      { fullDescription: { text: `(${CVE}) widget@1.0.0` } },
    ),
    { ids: ['SNYK-1', CVE], name: 'widget', version: '1.0.0', suppressed: 'unused' },
  ],
  "Docker Scout's SARIF, with a vendor's id on one of two packages": [
    sarif(
      'docker scout',
      { ruleId: 'GMS-1', message: { text: 'Severity :LOW\nPackage  :pkg:npm/widget@1.0.0 \n' } },
      { properties: { purls: ['pkg:npm/other@2.0.0', 'pkg:npm/widget@1.0.0'] } },
    ),
    { ids: ['GMS-1'], name: 'widget', version: '1.0.0' },
  ],
  "Trivy's package URL and newest score": [
    json([
      {
        Target: 'a',
        Vulnerabilities: [
          { VulnerabilityID: CVE, PkgIdentifier: { PURL }, CVSS: { nvd: { V2Score: 10, V3Vector: VECTOR } } },
        ],
      },
    ]),
    { purl: PURL, cvss: 9.8 },
  ],
  "Trivy's SARIF, whose score only stands for a severity": [
    sarif('Trivy', { ruleId: CVE }, { properties: { 'security-severity': '8.0' } }),
    { cvss: undefined },
  ],
  'a commit as no fix': [trivyReport('a', [{ id: CVE, fixed: `1.0.1, ${'1a'.repeat(20)}` }]), WIDGET],
  'pnpm, without the fix that it guessed': [
    json({ advisories: { 7: { ...advisory, vulnerable_versions: '<=1.0.0' } } }),
    { fixedVersions: [] },
  ],
  'npm 7, without a fix that the registry lacks': [
    json({
      auditReportVersion: 2,
      vulnerabilities: {
        a: { range: '*', via: [{ source: 1, range: '<2.0.0', cvss: { score: 0, vectorString: VECTOR } }] },
      },
    }),
    { fixedVersions: [], cvss: 9.8 },
  ],
  "OSV-Scanner, with the fix for the distribution's release": [
    osvReport('Debian:12', {
      id: `DEBIAN-${CVE}`,
      upstream: [CVE],
      affected: [12, 13].map((release) => ({
        package: { name: 'widget', ecosystem: `Debian:${release}` },
        ranges: [{ events: [{ fixed: `1.0-${release}` }] }],
      })),
    }),
    { ids: [`DEBIAN-${CVE}`, CVE], fixedVersions: ['1.0-12'] },
  ],
  'Snyk, without its licenses and repeats': [
    json(snykProject),
    { ...WIDGET, ids: ['SNYK-1', CVE], scanner: 'snyk', target: 'a/yarn.lock', ecosystem: 'npm', cvss: 7.5 },
  ],
  'Snyk on an application in a container': [
    json({
      ok: false,
      vulnerabilities: [],
      packageManager: 'deb',
      path: 'shop:1',
      applications: [snykProject],
    }),
    { name: 'widget', image: 'shop:1' },
  ],
  "Snyk's ignored issues": [
    json({
      ok: true,
      vulnerabilities: [],
      filtered: { ignore: [{ ...snykIssue, filtered: { ignored: [{ reason: 'unused' }] } }] },
    }),
    { suppressed: 'unused' },
  ],
  'Dependency-Check': [
    json({
      reportSchema: '1.1',
      dependencies: [
        {
          filePath: '/ci/yarn.lock?widget',
          packages: [{ id: PURL }],
          vulnerabilities: [{ name: GHSA, cvssv3: { baseScore: 5.3 } }],
        },
      ],
    }),
    { ids: [GHSA], name: 'widget', purl: PURL, target: '/ci/yarn.lock', cvss: 5.3 },
  ],
  "Dependency-Track's SARIF": [
    sarif('OWASP Dependency-Track', {
      ruleId: 'sonatype-1',
      locations: [{ logicalLocations: [{ fullyQualifiedName: PURL }] }],
      properties: { cvssV3BaseScore: '6.1' },
    }),
    { ids: ['sonatype-1'], name: 'widget', purl: PURL, cvss: 6.1 },
  ],
  "govulncheck's SARIF": [
    sarif(
      'govulncheck',
      {
        ruleId: 'GO-2030-0001',
        stacks: [{ frames: [{ module: 'app@' }, { module: 'example.org/a@v1.0.0' }] }],
      },
      { properties: { tags: [CVE] } },
    ),
    { ids: ['GO-2030-0001', CVE], name: 'example.org/a', version: 'v1.0.0', ecosystem: 'Go' },
  ],
  "another tool's SARIF": [sarif('Other', { ruleId: `[HIGH] ${CVE}` }), { ids: [CVE], scanner: 'other' }],
};

function findingsOf(text: string) {
  const report = readReport(text);
  assert.ok('findings' in report, json(report));
  return report.findings;
}

describe('scanner reports', () => {
  for (const [name, [text, expected]] of Object.entries(SAMPLES)) {
    it(`reads ${name}`, () => {
      const picked = findingsOf(text).map((found) =>
        Object.fromEntries(Object.keys(expected).map((key) => [key, found[key]])),
      );
      assert.deepEqual(picked, [expected]);
    });
  }

  it('reads clean reports as clean', () => {
    const clean = [
      trivyReport('a', []),
      grypeReport('a', []),
      npmAuditReport([]),
      '[]',
      json({ ok: true, vulnerabilities: [] }),
      json({ version: '2.1.0', runs: [{ tool: { driver: { name: 'govulncheck' } }, results: [] }] }),
      '{"results":[]}',
      lines({ type: 'auditSummary', data: {} }),
      sarif('Snyk Open Source', { ruleId: 'snyk:lic:npm:widget:MIT' }),
    ];
    assert.deepEqual(clean.flatMap(findingsOf), []);
  });

  it('names the cause of a failed scan or a damaged file', () => {
    const whole = trivyReport('a', [{ id: CVE }]);
    const causes: [string, RegExp][] = [
      [' \r\n', /is empty/],
      ['null', /only "null"/],
      [whole.slice(0, 200), /cut off/],
      [`INFO starting\n${whole.slice(0, 200)}`, /cut off/],
      [whole.replace('".",', '"."'), /not valid JSON at line 4/],
      [`${grypeReport('a', [])}\n${grypeReport('a', [{ id: CVE }])}`, /several JSON documents/],
      ['<html>', /not valid JSON/],
      [`FATAL no database\n${grypeReport('a', [])}`, /log lines and no findings/],
      [json({ error: { code: 'ENOLOCK', summary: 'No lockfile.' } }), /scan failed: ENOLOCK: No lockfile\./],
      [json({ ok: false, error: 'Not signed in', path: '/ci' }), /scan failed: Not signed in/],
      [json({ message: 'Forbidden', uri: 'https://example.org', statusCode: 403 }), /scan failed: Forbidden/],
      [lines({ type: 'error', data: 'No network' }), /scan failed: No network/],
      [lines({ type: 'auditAdvisory', data: { advisory } }), /cut off/],
      [json({ SchemaVersion: 2, Results: [{ Vulnerabilities: {} }] }), /damaged: Results.0.Vulnerabilities/],
      [json({ version: '2.1.0', runs: [] }), /no runs/],
      [sarif('Trivy', { ruleId: CVE }, {}, { invocations: [{ executionSuccessful: false }] }), /scan failed/],
    ];
    for (const [text, message] of causes) {
      assert.throws(() => readReport(text), { kind: 'bad-input', message }, text);
    }
  });

  it('takes no lookalike for a clean report', () => {
    const reasons: [string, RegExp][] = [
      [bom({ components: [{ name: 'a' }] }), /SBOM/],
      [bom({ metadata: { tools: [{ name: 'trivy' }] }, vulnerabilities: [] }), /SBOM/],
      [bom({ metadata: { tools: [{ name: 'generator' }] }, vulnerabilities: [] }), /SBOM/],
      [sarif('Linter', { ruleId: 'no-eval', message: { text: `As in ${CVE}` } }), /not a dependency scan/],
      [json({ results: [], errors: [] }), /not recognized/],
      [json({ name: 'app', dependencies: [] }), /not recognized/],
      ['{}', /not recognized/],
      [json({ error: 'Fehler', title: 'Prüfung' }), /not recognized/],
      [json({ error: { code: 'Fehlercode', message: 'Meldung' } }), /not recognized/],
      [json({ runs: 'Läufe', version: 'Version' }), /not recognized/],
      [json({ ClusterName: 'prod', Region: 'eu' }), /not recognized/],
      [json({ advisories: { 'acme/http': [{ cve: CVE }] }, abandoned: [] }), /from Composer audit/],
      [json({ vulnerabilities: { found: true, list: [{}] } }), /from cargo audit/],
      [json({ version: '0.9.1', created_at: '', results: [] }), /from bundler-audit/],
      [json({ vulnerabilities: [], scan: { type: 'dependency_scanning' } }), /from GitLab/],
      [json([{ security_advisory: {}, dependency: {} }]), /from Dependabot/],
      [`${json({ config: { protocol_version: 'v1.0.0' } }, null, 2)}\n{}`, /from govulncheck/],
      [lines({ Target: 'login', user: 'a' }, { Target: 'logout', user: 'a' }), /not recognized/],
    ];
    for (const [text, reason] of reasons) {
      const report = readReport(text);
      assert.match(
        'code' in report ? describeProblem({ ...report, severity: 'error' }) : 'It was read.',
        reason,
        text,
      );
    }
  });

  it('keeps the CVEs of a bulletin apart', () => {
    const cves = [CVE, 'CVE-2030-1002'];
    const reports = [
      ...['upstream', 'related', 'aliases'].map((list) =>
        osvReport('Debian:12', { id: 'B-1', [list]: cves }),
      ),
      grypeReport('a', [{ id: 'B-1', aliases: cves }]),
      grypeReport(
        'a',
        cves.map((cve) => ({ id: 'B-1', aliases: [cve] })),
      ),
      json({ ok: false, vulnerabilities: [{ id: 'B-1', identifiers: { CVE: cves, GHSA: [GHSA] } }] }),
      bom({ vulnerabilities: [{ id: 'B-1', references: cves.map((id) => ({ id })) }] }),
    ];
    for (const text of reports) {
      assert.deepEqual(
        findingsOf(text).map(({ ids, scannerId }) => [scannerId, ...ids]),
        cves.map((cve) => ['B-1', cve]),
        text,
      );
    }
  });

  it('reads the projects that Snyk scanned, and says which it could not', () => {
    const text = json([snykProject, { ok: false, error: 'No lockfile', path: '/ci/b' }]);
    assert.equal(findingsOf(text).length, 1);
    assert.deepEqual(readReport(text)['problems'], [
      { code: 'report-partly-failed', severity: 'warning', isUnread: true, items: ['/ci/b'] },
    ]);
  });

  it('skips log lines around a report, and says so', () => {
    for (const report of [trivyReport('a', [{ id: CVE }]), grypeReport('a', [{ id: CVE }])]) {
      const text = `[0000] WARN {slow}\n${report}\n[0002] ERROR found [1]\n`.replaceAll('\n', '\r\n');
      assert.equal(findingsOf(text).length, 1);
      assert.match(describeProblem(readReport(text)['problems'][0]), /Log lines/);
    }
  });

  it('says which packages the scanner did not check', () => {
    assert.match(
      describeProblem(readReport(json([{ name: 'private-lib', skip_reason: 'Not on PyPI' }]))['problems'][0]),
      /not checked: private-lib/,
    );
  });

  it('takes a component for unaffected only if its own version is', () => {
    const vulnerabilities = ['1.0.0', '1.0.1'].map((version) => ({
      id: CVE,
      affects: [{ ref: 'pkg:npm/widget@1.0.0', versions: [{ version, status: 'unaffected' }] }],
    }));
    assert.deepEqual(
      findingsOf(bom({ vulnerabilities })).map(({ suppressed }) => suppressed),
      ['unaffected', undefined],
    );
  });

  it('reads components nested to any depth', () => {
    const nested = `${'{"components":['.repeat(20_000)}{"bom-ref":"w","name":"widget"}${']}'.repeat(20_000)}`;
    const text = bom({ components: ['?'], vulnerabilities: [{ id: CVE, affects: [{ ref: 'w' }] }] });
    assert.equal(findingsOf(text.replace('"?"', nested))[0].name, 'widget');
  });

  it('refuses more findings than the limit', () => {
    const text = json({ advisories: { 7: { ...advisory, findings: Array(MAX_FINDINGS + 1).fill({}) } } });
    assert.throws(() => readReport(text), { kind: 'limit', message: /500,000 findings/ });
  });

  describe('for any input', () => {
    const sample = fc.constantFrom(...Object.values(SAMPLES).map(([text]) => text));
    const options = { seed: 6, numRuns: 1500 };

    function attempt(text: string) {
      try {
        return readReport(text)['findings'];
      } catch (error) {
        assert.ok(error instanceof LensError, error);
        return undefined;
      }
    }

    it('gives findings with an id, or a named error, when any one value is replaced', () => {
      const property = fc.property(
        sample,
        fc.nat(40),
        fc.jsonValue({ maxDepth: 2 }),
        (text, position, replacement) => {
          let seen = 0;
          const damage = (line) =>
            json(JSON.parse(line, (_, value) => (seen++ === position ? replacement : value)));
          const damaged = text.endsWith('\n') ? text.trim().split('\n').map(damage).join('\n') : damage(text);
          assert.ok((attempt(damaged) ?? []).every(({ ids }) => typeof ids[0] === 'string'));
        },
      );
      fc.assert(property, options);
    });

    it('never reads a report that is cut short as clean', () => {
      fc.assert(
        fc.property(
          sample,
          fc.nat(),
          (text, length) => attempt(text.slice(0, length % text.length))?.length !== 0,
        ),
        options,
      );
    });
  });
});
