import assert from 'node:assert/strict';
import { describeProblem } from '../../../src/model/problems';
import fc from 'fast-check';
import { LensError } from '../../../src/base/errors';
import { formatOfFound, formatOfNamed } from '../../../src/suppressions/kinds';
import { MAX_LINES } from '../../../src/syntax/layout/lines';
import { MAX_ENTRIES } from '../../../src/suppressions/limits';
import { idsOfRegex } from '../../../src/suppressions/formats/dependencyCheck';
import { A, ALL, B, C, GHSA, read, SAMPLES, xml } from './samples';

/** Each entry with only the members that are set. */
function summary(format, text = SAMPLES[format][1]) {
  return read(format, text).entries.map(
    ({ id, line, reason, scope, expires, reviewed, created, aliases, fixed }) => {
      const members = Object.entries({ reason, scope, expires, reviewed, created, aliases, fixed });
      return { id, line, ...Object.fromEntries(members.filter(([, value]) => value && String(value))) };
    },
  );
}

const SHARED = 'Only the tests use it, unlike CVE-2020-9999';
const MAVEN = {
  reason: 'Unlike <CVE-2020-9999>',
  scope: ['^pkg:maven/org\\.left/.*$'],
  expires: '2027-01-01',
};

const EXPECTED = {
  trivy: [
    { id: A, line: 5, reason: SHARED },
    { id: B, line: 6, reason: SHARED, expires: '2027-01-01' },
    { id: 'ALAS2023-2024-500', line: 8, reason: 'No fix yet', reviewed: '2024-02-03' },
    { id: C, line: 10 },
  ],
  trivyYaml: [
    { id: A, line: 2, reason: 'Not # reachable', scope: ['**/yarn.lock', 'pkg:npm/left'] },
    { id: B, line: 9, reason: 'reviewed:2024-02-03', reviewed: '2024-02-03', expires: '2027-01-01' },
    { id: C, line: 11, reason: 'Vendored' },
  ],
  grype: [
    {
      id: A,
      line: 2,
      reason: 'Unused, reviewed:2024-02-03',
      reviewed: '2024-02-03',
      scope: ['left', 'type:npm'],
    },
    { id: GHSA, line: 8, reason: 'Capped at 2.6, as 2.7 needs more' },
    { id: B, line: 10 },
  ],
  osvScanner: [
    { id: GHSA, line: 2, reason: 'Server side only', expires: '2027-01-01' },
    { id: A, line: 10, reason: 'Vendored' },
  ],
  dependencyCheck: [
    { id: A, line: 7, ...MAVEN, reviewed: '2024-02-03' },
    { id: B, line: 8, ...MAVEN },
    { id: C, line: 12 },
    { id: 'CVE-2020-1004', line: 12 },
  ],
  openVex: [
    {
      id: 'GO-2020-0001',
      line: 7,
      aliases: [A],
      reason: 'vulnerable_code_not_present',
      scope: ['pkg:oci/shop', 'pkg:npm/left'],
    },
    { id: B, line: 32, reason: 'Patched', created: '2021-02-04', fixed: true },
  ],
  snyk: [
    { id: 'SNYK-JS-LEFT-100', line: 3, reason: 'No fix', expires: '2027-01-01', created: '2021-02-03' },
    { id: 'npm:right:20160119', line: 8, reason: 'Tooling', scope: ['tool > right', 'other > right@1.0.0'] },
  ],
  bundlerAudit: [
    { id: A, line: 4, reason: 'Client side' },
    { id: B, line: 5, reason: 'Client side' },
    { id: A, line: 7 },
  ],
  cargoAudit: [
    { id: 'RUSTSEC-2020-0001', line: 4, reason: 'Never compiled' },
    { id: 'RUSTSEC-2020-0002', line: 5, reason: 'Never compiled Unmaintained' },
  ],
  pnpmManifest: [
    { id: A, line: 6 },
    { id: B, line: 7 },
    { id: GHSA, line: 10 },
  ],
  pnpmWorkspace: [{ id: GHSA, line: 6, reason: 'Tooling' }],
};

describe('ignore files', () => {
  for (const [format, [name, text]] of Object.entries(SAMPLES)) {
    it(`reads ${name}, with either line ending and ids in any case`, () => {
      assert.deepEqual(summary(format), EXPECTED[format]);
      assert.deepEqual(summary(format, text.replaceAll('\n', '\r\n')), EXPECTED[format]);
      assert.deepEqual(
        summary(format, text.replace(A, A.toLowerCase()).replace(GHSA, GHSA.toLowerCase())),
        EXPECTED[format],
      );
    });

    it(`knows ${name} by its name in any case, and by its content`, () => {
      assert.equal(formatOfFound(`C:\\my café\\${name.toUpperCase()}`, text), format);
      assert.equal(formatOfNamed('/project/accepted.txt', text), format);
    });
  }

  it('takes no other file for one', () => {
    assert.equal(formatOfFound('/a/package.json', '{"name": "a"}'), undefined);
    assert.equal(
      formatOfFound('/a/suppressions.xml', '<suppressions><suppress checks="x"/></suppressions>'),
      undefined,
    );
    assert.equal(formatOfNamed('/a/CHANGELOG.md', `# Changes\n- Fixed ${A}\n${B} was fixed too`), undefined);
  });

  it('counts the rules that have no id', () => {
    const counts = ['grype', 'osvScanner', 'dependencyCheck', 'trivy'].map(
      (format) => read(format, SAMPLES[format][1]).rulesWithoutId,
    );
    assert.deepEqual(counts, [1, 0, 2, 0]);
  });

  it("keeps vendors' ids in .trivyignore", () => {
    const ids = [
      'RHSA-2021:1234',
      'DLA-3008-1',
      'TEMP-0841856-B18BAF',
      'NSWG-ECO-17',
      'pyup.io-38100',
      'SUSE-SU-2023:0001-1',
    ];
    assert.deepEqual(
      summary('trivy', ids.join('\n')).map(({ id }) => id),
      ids,
    );
  });

  it('takes the words after an id in .trivyignore for its reason', () => {
    assert.deepEqual(summary('trivy', `${A} not loaded exp:2027-01-01 reviewed:2024-02-03 # See the wiki`), [
      { id: A, line: 1, reason: 'not loaded See the wiki', expires: '2027-01-01', reviewed: '2024-02-03' },
    ]);
  });

  it('gives no entry the review date of one that was commented out', () => {
    assert.deepEqual(summary('trivy', `# ${A} # reviewed:2024-02-03\n${B}`), [{ id: B, line: 2 }]);
    const toml = `# [[IgnoredVulns]] # reviewed:2024-02-03\n# id = "${A}"\n[[IgnoredVulns]]\nid = "${B}"`;
    assert.equal(read('osvScanner', toml).entries[0].reviewed, null);
  });

  it('takes the details beside a Snyk path for no further paths', () => {
    const text = `ignore:\n  ${A}:\n    - a > b:\n      reason: Unused\n      expires: 2020-01-01`;
    assert.deepEqual(summary('snyk', text), [{ id: A, line: 2, reason: 'Unused', scope: ['a > b'] }]);
  });

  it("knows Dependency-Check's first namespace", () => {
    const text = '<suppressions xmlns="https://www.owasp.org/index.php/OWASP_Dependency_Check_Suppression"/>';
    assert.equal(formatOfFound('/a/owasp.xml', text), 'dependencyCheck');
  });

  it('spells out only a regex that names its ids', () => {
    assert.deepEqual(idsOfRegex('CVE-2020-100[12]|(?:CVE-2020-1003)'), [A, B, C]);
    for (const open of ['CVE-2020-\\d+', `${A}|.*`, '(a+)+$', '[0123456789]'.repeat(30)]) {
      assert.deepEqual(idsOfRegex(open), []);
    }
  });

  it('leaves out a date that is impossible or in the future, and says so', () => {
    const { entries, notes } = read(
      'trivy',
      `${A} exp:2021-02-30\n${B} # reviewed:2062-01-01\n${C} exp:01/02/2020`,
    );
    assert.deepEqual(
      entries.flatMap(({ expires, reviewed }) => expires ?? reviewed ?? []),
      [],
    );
    assert.deepEqual(
      notes.map(({ line }) => line),
      [1, 2, 3],
    );
    assert.match(describeProblem(notes[1]), /"2062-01-01" is in the future/);
  });

  it('names the line of a file that is broken or has the wrong shape', () => {
    for (const [format, text, line] of [
      ['grype', 'ignore:\n  - a: b\n c: d\n', 3],
      ['grype', `# Rules\nignore: ${A}`, 2],
      ['trivyYaml', `vulnerabilities:\n  - ${A}`, 2],
      ['trivyYaml', `\n${A}\n${B}`, 2],
      ['osvScanner', '[[IgnoredVulns]]\nid = CVE', 2],
      ['dependencyCheck', xml('\n<suppress>'), 3],
      ['openVex', '{\n"statements": [\n}', 3],
    ]) {
      assert.throws(() => read(format, text), { kind: 'bad-input', line });
    }
  });

  it('refuses lines that end in CR alone, whose comments would be misplaced', () => {
    assert.throws(() => read('trivy', `# Why\r${A}\r`), /CR alone/);
  });

  it('refuses what is past a limit', () => {
    const aliases = [...'bcdefghi'].map(
      (name, at) => `${name}: &${name} [${`*${'abcdefgh'[at]},`.repeat(9)}]`,
    );
    assert.throws(() => read('trivy', `${A}\n`.repeat(MAX_ENTRIES + 1)), /more entries than the limit/);
    assert.throws(() => read('trivy', '#\n'.repeat(MAX_LINES)), /more lines than the limit/);
    assert.throws(() => read('grype', ['a: &a [x]', ...aliases].join('\n')), { kind: 'limit' });
    assert.throws(() => read('openVex', '['.repeat(100_000)), { kind: 'limit' });
    assert.throws(() => read('dependencyCheck', '<!DOCTYPE s [<!ENTITY a "b">]><suppressions/>'), {
      kind: 'limit',
    });
  });

  it('gives entries that lie on their ids, or a LensError, for any damaged file', () => {
    const splice = fc.tuple(
      fc.nat(),
      fc.nat(12),
      fc.string({ unit: fc.constantFrom(...'\n\r\t #-:,"\'[]{}<>&*=|aé') }),
    );
    const property = fc.property(
      fc.constantFrom(...ALL),
      fc.array(splice, { maxLength: 2 }),
      ([format, whole], splices) => {
        const text = splices.reduce((rest, [place, length, inserted]) => {
          const at = place % (rest.length + 1);
          return rest.slice(0, at) + inserted + rest.slice(at + length);
        }, whole);
        try {
          for (const { id, span, line, column } of read(format, text).entries) {
            const written = text.slice(span.start, span.end);
            assert.ok(text.split('\n')[line - 1].slice(column).startsWith(written.split('\n')[0]));
            assert.ok(
              /[\\(&<'\s]/.test(written) || written.toUpperCase().includes(id.toUpperCase()),
              `${id} at ${written}`,
            );
          }
        } catch (error) {
          assert.ok(error instanceof LensError, error);
        }
      },
    );
    fc.assert(property, { seed: 7, numRuns: 1500 });
  });
});
