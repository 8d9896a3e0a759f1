import assert from 'node:assert/strict';
import path from 'node:path';
import { appliesToFile, EntryMatcher } from '../../../src/suppressions/entryMatcher';
import { formatOfFound } from '../../../src/suppressions/kinds';
import { A, B, GHSA, read, SAMPLES, TODAY, vex, xml } from './samples';
import { DAY, formatDay } from '../../../src/base/time';
import { describeObjection } from '../../../src/model/problems/suppressions';
import { fromWireFinding } from '../../../src/wire/finding';
import { tempFolder } from '../../support/temp';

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
    usage: { dev: null },
    suppressed: null,
    ...rest,
  };
}

function matcherOf(name, text, review = {}, rules = {}) {
  const [file, format] = [at(name), formatOfFound(name, text)];
  const entries = read(format, text).entries.map((entry) => ({
    ...entry,
    file,
    cves: [],
    needsReview: false,
    entry: { ...entry, file, format },
    ...review,
  }));
  return new EntryMatcher(entries, [ROOT], [{ file: at('.cve-lens.json'), suppressions: rules }]);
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

describe('entries that do not count', () => {
  const inDays = (days) => formatDay(Date.now() + days * DAY);
  /** Why the file's entry doesn't cover the finding, or null if it does. */
  function why(name, text, { rules = {}, ...changes } = {}) {
    const matcher = matcherOf(name, text, {}, rules);
    const [objection] = matcher.objections([finding(changes)]).values();
    assert.deepEqual(covers(matcher, changes), [!objection], text);
    return objection ? describeObjection(objection) : null;
  }
  const statement = { vulnerability: { name: A }, status: 'not_affected' };
  const snyk = (detail) => `ignore:\n  ${A}:\n    - '*':\n${detail}: 2020-01-01\n`;

  it('names a misspelled key in every format that has keys', () => {
    for (const [key, name, text] of [
      ['ignoreUntill', 'app/osv-scanner.toml', `[[IgnoredVulns]]\nid = "${A}"\nignoreUntill = 2020-01-01`],
      ['owner', 'app/osv-scanner.toml', `[[IgnoredVulns]]\nid = "${A}"\nowner = "web"`],
      ['expires', '.trivyignore.yaml', `vulnerabilities: [{id: ${A}, expires: 2020-01-01}]`],
      ['path', '.trivyignore.yaml', `vulnerabilities: [{id: ${A}, path: [other]}]`],
      ['expires:', '.trivyignore', `${A} expires:2020-01-01`],
      ['exp=', '.trivyignore', `${A} exp=2020-01-01`],
      ['ext:', '.trivyignore', `${A} ext:2020-01-01`],
      ['2020-01-01', '.trivyignore', `${A} 2020-01-01`],
      ['valid_till', '.trivyignore.yaml', `vulnerabilities: [{id: ${A}, valid_till: 2020-01-01}]`],
      ['EXP:', '.trivyignore', `${A} EXP:2020-01-01`],
      ['exp:', '.trivyignore', `${A} exp: 2020-01-01`],
      ['until', '.grype.yaml', `ignore: [{vulnerability: ${A}, until: 2020-01-01}]`],
      ['pakage', '.grype.yaml', `ignore: [{vulnerability: ${A}, pakage: {name: other}}]`],
      ['nam', '.grype.yaml', `ignore: [{vulnerability: ${A}, package: {nam: other}}]`],
      ['expirs', '.snyk', snyk('        expirs')],
      ['expires', '.snyk', snyk('      expires')],
      ['untill', 'a.xml', xml(`<suppress untill="2020-01-01Z"><cve>${A}</cve></suppress>`)],
      ['packageURL', 'a.xml', xml(`<suppress><packageURL>other</packageURL><cve>${A}</cve></suppress>`)],
      ['product', 'openvex.json', vex([{ ...statement, product: ['pkg:npm/other'] }])],
    ]) {
      assert.ok(why(name, text)?.includes(`key "${key}"`), text);
    }
  });

  it('does not count an entry whose expiry is not a date', () => {
    assert.match(why('.trivyignore', `${A} exp:31-12-2020`), /expiry is not a date/);
    assert.equal(read('trivy', `${A} exp:2020-1-9`).entries[0].expires, '2020-01-09');
    assert.match(
      why('.trivyignore.yaml', `vulnerabilities: [{id: ${A}, expired_at: 2020-13-01}]`),
      /not a date/,
    );
  });

  it("counts an entry with a team's own key, and names that key", () => {
    const text = `vulnerabilities: [{id: ${A}, owner: web}]`;
    assert.equal(why('.trivyignore.yaml', text), null);
    assert.equal(
      why('.trivyignore', `${A} added 2020-01-01 reviewed:2020-01-01 # expires: 2020-01-01`),
      null,
    );
    assert.deepEqual(
      read('trivyYaml', text).notes.map(({ key }) => key),
      ['owner'],
    );
  });

  it('names the settings that leave out more findings', () => {
    const named = (format, text) => read(format, text).notes.map(({ key }) => key);
    assert.deepEqual(named('osvScanner', SAMPLES.osvScanner[1]), ['PackageOverrides']);
    assert.deepEqual(named('grype', 'only-fixed: true\nonly-notfixed: false\nexclude: []'), ['only-fixed']);
    assert.deepEqual(named('snyk', 'exclude: {global: [vendor]}\npatch: {}'), ['exclude.global']);
  });

  it('holds an entry to requireReason', () => {
    const rules = { requireReason: true };
    assert.equal(why('.trivyignore', `# Unused\n${A}`, { rules }), null);
    for (const text of [A, `${A} # reviewed:2020-01-01`, `# ---\n${A}`]) {
      assert.match(why('.trivyignore', text, { rules }), /no reason/);
    }
  });

  it('holds an entry to maxDays, by its date where the format has no expiry', () => {
    const rules = { maxDays: 30 };
    assert.equal(why('.trivyignore', `${A} exp:${inDays(30)}`, { rules }), null);
    assert.match(why('.trivyignore', `${A} exp:${inDays(31)}`, { rules }), /lasts until .* allows 30 days/);
    assert.match(why('.trivyignore', A, { rules }), /no expiry/);
    const grype = `ignore:\n- vulnerability: ${A}`;
    assert.match(why('.grype.yaml', grype, { rules }), /no review date/);
    assert.match(why('.grype.yaml', `${grype} # reviewed:2020-01-01`, { rules }), /last reviewed on 2020/);
    assert.equal(why('.grype.yaml', `${grype} # reviewed:${TODAY}`, { rules: { maxDays: 99_999 } }), null);
  });

  it('holds an entry for development only while that is true', () => {
    const text = `# Unused (development only: left@1.0.0)\n${A}`;
    assert.equal(why('.trivyignore', text, { usage: { dev: true } }), null);
    assert.match(why('.trivyignore', text, { usage: { dev: false }, version: '1.0.1' }), /left is no longer/);
    assert.match(why('.trivyignore', text, { matches: [{ id: A, report: null }] }), /left is no longer/);
  });

  it('applies a statement to the application that it names', () => {
    const reached = (product) => {
      const products = [{ '@id': product, subcomponents: [{ '@id': 'pkg:npm/left' }] }];
      return covers(
        matcherOf('openvex.json', vex([{ ...statement, products }])),
        { file: 'yarn.lock', projectName: '@acme/shop' },
        { file: 'admin/yarn.lock', projectName: 'admin' },
        { file: 'app/yarn.lock', projectName: null },
      );
    };
    assert.deepEqual(reached('pkg:npm/%40acme/shop@2.0.0'), [true, false, false]);
    assert.deepEqual(reached('pkg:npm/admin'), [false, true, false]);
    assert.deepEqual(reached('pkg:generic/any-checkout#app'), [false, false, true]);
    assert.deepEqual(reached('pkg:npm/other'), [false, false, false]);
    assert.deepEqual(reached('pkg:oci/shop'), [true, true, true]);
  });

  it('applies a statement with no subcomponent to all of the application that it names', () => {
    const matcher = matcherOf(
      'openvex.json',
      vex([{ ...statement, products: [{ '@id': 'pkg:npm/shop@2.0.0' }] }]),
    );
    assert.deepEqual(covers(matcher, { projectName: 'shop' }, { projectName: 'admin' }, {}), [
      true,
      false,
      false,
    ]);
  });

  it("keeps a Dependency-Check file in a project's folder to that project", () => {
    const root = tempFolder({ 'api/pom.xml': '', 'config/readme.txt': '' });
    const reached = (name) =>
      ['api', 'web'].map((folder) =>
        appliesToFile(
          { file: path.join(root, name), format: 'dependencyCheck' },
          root,
        )(path.join(root, folder, 'pom.xml')),
      );
    assert.deepEqual(
      [reached('api/a.xml'), reached('config/a.xml')],
      [
        [true, false],
        [true, true],
      ],
    );
  });

  it('applies a statement of 0.2.0, until a later one for the application says otherwise', () => {
    const old = { ...statement, products: [{ '@id': 'pkg:npm/left@1.0.0' }] };
    const products = [{ '@id': 'pkg:npm/shop', subcomponents: old.products }];
    const later = { ...statement, products, status: 'affected', timestamp: '2026-01-01T00:00:00Z' };
    assert.deepEqual(covers(matcherOf('openvex.json', vex([old])), { projectName: 'shop' }), [true]);
    assert.deepEqual(covers(matcherOf('openvex.json', vex([old, later])), { projectName: 'shop' }), [false]);
  });

  it('applies a document to its own project only', () => {
    const reached = (name, text = vex([statement])) =>
      covers(matcherOf(name, text), { file: 'yarn.lock' }, { file: 'app/yarn.lock' });
    for (const name of ['openvex.json', '.vex/shop.json', 'docs/security/openvex.json']) {
      assert.deepEqual(reached(name), [true, true], name);
    }
    assert.deepEqual(reached('app/.vex/app.json'), [false, true]);
    for (const name of ['other/openvex.json', 'test/fixtures/openvex.json', 'test/vex/a.json']) {
      assert.deepEqual(reached(name), [false, false], name);
    }
    assert.deepEqual(reached('test/fixtures/a.xml', xml(`<suppress><cve>${A}</cve></suppress>`)), [
      false,
      false,
    ]);
  });
});
