import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findingIds } from '../../src/model/findings';
import { describeProblem } from '../../src/model/problems';
import { runCli } from '../support/cli';
import { testEngine } from '../support/engine';
import { loadFindings } from '../support/pipeline';
import { realMirror, sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';

const REPORTS = sharedPath('data', 'reports');
const expectations = JSON.parse(fs.readFileSync(path.join(REPORTS, 'expected.json'), 'utf8'));

const CAUSES = {
  'json-null': /only "null"/,
  'empty-file': /is empty/,
  'unrecognised-schema': /not recognized/,
  'no-runs': /no runs/,
  'not-a-dependency-scan': /not a dependency scan/,
  'sbom-only': /SBOM with no vulnerability data/,
  'scanner-error': /scan failed: ENOAUDIT/,
};

const distinct = (values) => [...new Set(values)].sort();
const cvesOf = (findings) => distinct(findings.flatMap((finding) => finding.cveIds));

describe('real scanner reports', () => {
  const engine = testEngine();
  after(() => engine.close());

  for (const [name, expected] of Object.entries<Record<string, never>>(expectations)) {
    it(`${name} gives its expected result`, async () => {
      const file = path.join(REPORTS, name);
      const { findings, problems, coverage } = await loadFindings(engine, [file]);
      const errors = problems.filter(({ severity }) => severity === 'error');
      if (expected.status in CAUSES) {
        assert.deepEqual([findings, coverage.reports, errors.map((error) => error.file)], [[], 0, [file]]);
        assert.match(describeProblem(errors[0]), CAUSES[expected.status]);
        return;
      }
      assert.deepEqual([errors, coverage.reports], [[], 1]);
      assert.equal(
        problems.some(({ code }) => code === 'report-has-log-lines'),
        expected.status !== 'ok',
      );
      const open = findings.filter(({ suppressed }) => suppressed === null);
      const withoutCve = open.filter((finding) => finding.cveIds.length === 0);
      assert.equal(open.length, expected.findings);
      assert.deepEqual(cvesOf(open), distinct(expected.cves));
      assert.deepEqual(
        distinct(withoutCve.map((finding) => finding.advisoryId)),
        distinct(expected.ids_without_cve),
      );
      assert.deepEqual(
        cvesOf(findings.filter(({ suppressed }) => suppressed)),
        distinct(expected.suppressed_cves),
      );
      assert.equal(new Set(findings.map((finding) => finding.id)).size, findings.length);
    });
  }

  describe('beside the files that were scanned', () => {
    const load = async (pair) => (await loadFindings(engine, [path.join(REPORTS, 'pairs', pair)])).findings;
    const textAt = ({ file, line }) => fs.readFileSync(file, 'utf8').split('\n')[line - 1];

    for (const pair of [
      'trivy-npm',
      'trivy-pnpm',
      'trivy-pip',
      'trivy-pom',
      'trivy-gomod',
      'npm-three-scanners',
    ]) {
      it(`${pair} has each finding on the line that names its package`, async () => {
        const findings = await load(pair);
        assert.ok(findings.length > 0);
        for (const found of findings) {
          if (found.file.includes('submod2')) {
            assert.equal(found.line, null);
          } else {
            const name = found.packageName.split(':').at(-1).toLowerCase();
            assert.ok(textAt(found).toLowerCase().includes(name), `${name} is not on "${textAt(found)}"`);
          }
        }
      });
    }

    it('makes 44 findings of the 44 that each of three scanners reports', async () => {
      const findings = await load('npm-three-scanners');
      assert.equal(findings.length, 44);
      for (const found of findings) {
        assert.deepEqual(
          distinct(found.scanners),
          ['grype', 'npm-audit', 'osv-scanner'],
          findingIds(found).join(),
        );
      }
    });
  });

  it('scores all 259 CVEs of an image, though EPSS pages at 100', async function () {
    this.timeout(120_000);
    const options = { mirror: (await realMirror()).url, home: tempFolder() };
    const { json, status, stderr } = await runCli(
      ['findings', '--json', path.join(REPORTS, 'grype/v0.7-image.json')],
      options,
    );
    const scored = json().filter(({ scores }) => Object.keys(scores).length > 0);
    assert.equal(status, 0);
    assert.equal(distinct(json().map((each) => each.vendor_issue_id)).length, 259);
    assert.ok(distinct(scored.map((each) => each.vendor_issue_id)).length > 250);
    assert.equal(
      Number(/(\d+) with no score/.exec(stderr)?.[1] ?? 0),
      json().filter(({ verdict }) => verdict === 'unknown').length,
    );
  });
});
