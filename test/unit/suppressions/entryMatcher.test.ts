import assert from 'node:assert/strict';
import path from 'node:path';
import { EntryMatcher } from '../../../src/suppressions/entryMatcher';
import { formatOfFound } from '../../../src/suppressions/kinds';
import { A, B, GHSA, read, SAMPLES, vex, xml } from './samples';
import { fromWireFinding } from '../../../src/wire/finding';

const ROOT = path.resolve('/project');
const at = (name) => path.join(ROOT, name);

function finding({ id = A, name = 'left', file = 'app/yarn.lock', ...rest } = {}) {
  return {
    ...fromWireFinding({ finding_id: 'f', vendor_issue_id: id, affected_package: name }),
    matches: [],
    aliases: [],
    ecosystem: 'npm',
    version: '1.0.0',
    fixedVersions: [],
    file: file && at(file),
    reports: [],
    suppressed: null,
    ...rest,
  };
}

function matcherOf(name, text, review = {}) {
  const [file, format] = [at(name), formatOfFound(name, text)];
  const entries = read(format, text).entries.map((entry) => ({
    ...entry,
    file,
    cves: [],
    needsReview: false,
    entry: { ...entry, file, format },
    ...review,
  }));
  return new EntryMatcher(entries, [ROOT]);
}

const covers = (matcher, ...findings) =>
  findings.map((each) => matcher.suppressionOf(finding(each)) !== undefined);
const scoped = (scope) => matcherOf('config/a.xml', xml(`<suppress>${scope}<cve>${A}</cve></suppress>`));
const JAR = { name: 'org.left:core', ecosystem: 'Maven', file: 'app/pom.xml' };

describe('covering findings', () => {
  it('names the entry, and respects expiry and aliases', () => {
    const matcher = matcherOf('.trivyignore', `# Unused\n${GHSA}\n${B} exp:2020-01-01`);
    assert.equal(
      matcher.suppressionOf(finding({ aliases: [GHSA] })),
      'Ignored in .trivyignore, line 2: Unused',
    );
    assert.deepEqual(covers(matcher, {}, { id: B }), [false, false]);
    assert.deepEqual(covers(matcherOf('.trivyignore', GHSA, { cves: [A] }), {}), [true]);
  });

  it('lets an entry that needs review cover nothing, even if the report suppresses it', () => {
    const matcher = matcherOf('.trivyignore', A, { needsReview: true });
    assert.deepEqual(covers(matcher, {}, { suppressed: 'By Grype' }, { id: B, suppressed: 'By Grype' }), [
      false,
      false,
      true,
    ]);
  });

  it('lets an OpenVEX statement cover nothing once a later one says otherwise', () => {
    const says = (status, timestamp?, product = 'pkg:npm/left') => ({
      vulnerability: A,
      products: [product],
      status,
      timestamp,
    });
    const covered = (...statements) => covers(matcherOf('openvex.json', vex(statements)), {})[0];
    const [early, late] = ['2022-01-01T00:00:00Z', '2023-01-01T00:00:00Z'];
    assert.equal(covered(says('affected', late), says('not_affected', early)), false);
    assert.equal(covered(says('not_affected'), says('under_investigation')), false);
    assert.equal(covered(says('not_affected'), says('under_investigation', early)), true);
    assert.equal(covered(says('not_affected', early), says('affected', late, 'pkg:npm/right')), true);
  });

  it("respects the file's folder", () => {
    const places = [
      {},
      { file: 'app/a/yarn.lock' },
      { file: 'app2/yarn.lock' },
      { file: null, reports: [at('app/scan.json')] },
      { file: null },
    ];
    assert.deepEqual(covers(matcherOf('app/.trivyignore', A), ...places), [true, true, false, true, false]);
    assert.deepEqual(covers(matcherOf('app/osv-scanner.toml', `[[IgnoredVulns]]\nid = "${A}"`), ...places), [
      true,
      false,
      false,
      true,
      false,
    ]);
    assert.deepEqual(
      covers(matcherOf('.cargo/audit.toml', `advisories.ignore = ["${A}"]`), { ecosystem: 'crates.io' }, {}),
      [true, false],
    );
  });

  it("respects each format's scope", () => {
    const sample = (format) => matcherOf(...SAMPLES[format]);
    assert.deepEqual(
      covers(
        sample('trivyYaml'),
        {},
        { file: 'yarn.lock' },
        { name: 'right' },
        { file: 'app/package-lock.json' },
      ),
      [true, true, false, false],
    );
    assert.deepEqual(covers(sample('grype'), {}, { name: 'leftmost' }, { ecosystem: 'PyPI' }), [
      true,
      false,
      false,
    ]);
    assert.deepEqual(covers(sample('openVex'), {}, { name: 'right' }), [true, false]);
    const right = { id: 'npm:right:20160119', name: 'right' };
    assert.deepEqual(covers(sample('snyk'), right, { ...right, version: '2.0.0' }), [true, false]);
    for (const scope of [
      '<packageUrl regex="true">^pkg:maven/org\\.left/.*@1.*$</packageUrl>',
      '<gav>org.left:core:1.0.0</gav>',
      '<packageUrl>pkg:maven/org.left/core@1.0.0</packageUrl>',
    ]) {
      assert.deepEqual(covers(scoped(scope), JAR, { ...JAR, version: '2.0.0' }), [true, false]);
    }
    assert.deepEqual(covers(scoped('<sha1>00</sha1>'), JAR), [false]);
  });

  it('ends on a regex that would backtrack for ever, and covers nothing by one that it cannot run', () => {
    const long = { ...JAR, name: 'a'.repeat(200) };
    assert.deepEqual(covers(scoped('<gav regex="true">(a+)+$</gav>'), long), [false]);
    assert.deepEqual(covers(scoped('<gav regex="true">(a+)+:.*</gav>'), long), [true]);
    for (const pattern of ['(?!b).*', '(', '((a{999}){999}){999}', `.*|${'b'.repeat(3000)}`]) {
      assert.deepEqual(covers(scoped(`<gav regex="true">${pattern}</gav>`), long), [false]);
    }
  });
});
