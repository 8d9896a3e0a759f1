import assert from 'node:assert/strict';
import fc from 'fast-check';
import semver from 'semver';
import * as v from 'valibot';
import { OsvRecordSchema } from '../../../src/model/osvRecord';
import { listAdvisoryFixes, isAffected, listSystemFixes } from '../../../src/advisories/affected';
import { privateMatcher } from '../../../src/inventory/privateMatcher';
import { usableFixes } from '../../../src/ecosystems/fixedVersions';
import { osvRecord } from '../../support/advisories';

const parse = (record) => v.parse(OsvRecordSchema, record);
const advisory = (ecosystem, events, more?) => parse(osvRecord('A-1', ecosystem, 'lib', events, more));
const answer = (ecosystem, events, version) =>
  isAffected(advisory(ecosystem, events), { ecosystem, name: 'lib', version });

const RANGES = [
  [
    'npm',
    'introduced 0, fixed 1.2.0',
    { yes: '0.0.0-a 1.2.0-rc.1', no: '1.2.0 1.10.0', unknown: 'main ^1.0.0' },
  ],
  [
    'npm',
    'fixed 3.1.0, fixed 2.0.0, introduced 3.0.0, introduced 1.0.0',
    { yes: '1.0.0 3.0.5', no: '0.9.0 2.5.0 3.1.0' },
  ],
  ['npm', 'introduced 1.0.0, last_affected 1.2.0', { yes: '1.2.0', no: '1.2.1' }],
  ['npm', 'introduced 1.0.0, last_affected 1.0.0', { yes: '1.0.0', no: '1.0.1' }],
  ['npm', 'introduced 1.0.0, fixed 1.0.0', { no: '1.0.0 2.0.0' }],
  ['npm', 'introduced 2.0.0, fixed 3.0.0, introduced 0, fixed 2.0.0', { yes: '2.0.0 2.1.0', no: '3.0.0' }],
  ['npm', 'introduced 0, limit 2.0.0', { yes: '1.9.0', no: '2.0.0' }],
  ['npm', 'introduced 1.0.0, limit 2.0.0, limit *', { yes: '3.0.0', no: '0.1.0' }],
  ['npm', 'introduced 0', { yes: '1.0.0 main' }],
  ['npm', 'fixed 1.0.0', { unknown: '0.1.0' }],
  [
    'Go',
    'introduced 0, fixed 0.0.0-20211202192323-5770296d904e',
    { yes: 'v0.0.0-20200622213623-75b288015ac9', no: 'v0.1.0' },
  ],
  [
    'Go',
    'introduced 2.0.0+incompatible, fixed 2.8.0+incompatible',
    { yes: 'v2.7.1+incompatible', no: 'v2.8.0+incompatible' },
  ],
  ['Go', 'introduced 1.21.0-0, fixed 1.21.0-rc.3', { yes: 'go1.21rc2', no: 'go1.21rc3 1.21.0' }],
  ['PyPI', 'introduced 0, fixed 5ec03a8b5ec03a8b5ec03a8b5ec03a8b5ec03a8b', { unknown: '1.0' }],
  ['Packagist', 'introduced 1.0.0, fixed 2.1.0', { yes: 'v2.1.0-RC1', unknown: 'dev-main 2.x-dev' }],
  [
    'Maven',
    'introduced 2.0-beta9, fixed 2.15.0',
    { yes: '2.0 2.14.1', no: '2.0-beta8', unknown: '${v} LATEST 2.+ [2,3)' },
  ],
  [
    'GitHub Actions',
    'introduced 4.0.0, fixed 4.1.3',
    { yes: 'v4.1.2 v4.0', no: 'v3 v5 v4.2', unknown: 'v4 v4.1 main' },
  ],
];

describe('an OSV record', () => {
  it('gives aliases only from `aliases`, and its own rating', () => {
    const read = parse({
      id: 'RUSTSEC-1',
      aliases: ['CVE-2020-0001'],
      upstream: ['CVE-2020-0002'],
      related: ['CVE-2020-0003'],
      severity: [{ type: 'CVSS_V3', score: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H/E:U' }],
      database_specific: { severity: 'MODERATE' },
      affected: [
        { package: { ecosystem: 'crates.io', name: 'lib' }, database_specific: { informational: 'unsound' } },
      ],
    });
    assert.deepEqual(
      [read.aliases, read.cvss.score, read.severity, read.informational],
      [['CVE-2020-0001'], 9.8, 'medium', 'unsound'],
    );
  });

  it('has the base score of its newest complete vector', () => {
    const scoreOf = (...vectors) =>
      parse({ id: 'A', severity: vectors.map((score) => ({ type: `CVSS_V${score[5]}`, score })) }).cvss
        ?.score;
    const v3 = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H';
    assert.equal(scoreOf(v3, 'CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N/E:U'), 9.3);
    assert.equal(scoreOf(v3, 'CVSS:4.0/AV:N'), 7.5);
    assert.equal(scoreOf('CVSS:3.1/AV:Q/<b>'), undefined);
  });

  for (const [ecosystem, events, versions] of RANGES) {
    it(`matches ${ecosystem} versions with "${events}"`, () => {
      for (const [expected, list] of Object.entries(versions)) {
        list
          .split(' ')
          .forEach((version) => assert.equal(answer(ecosystem, events, version), expected, version));
      }
    });
  }

  it('agrees with semver, in whatever order its events come', () => {
    const version = fc
      .tuple(fc.nat(2), fc.nat(11), fc.constantFrom('', '-rc.2', '-rc.10'))
      .map(([major, minor, pre]) => `${major}.${minor}.0${pre}`);
    const bounds = fc.uniqueArray(version, { minLength: 4, maxLength: 4 });
    const order = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 });
    const property = fc.property(bounds, order, version, (given, shuffled, used) => {
      const [a, b, c, d] = semver.sort(given);
      const events = [`introduced ${a}`, `fixed ${b}`, `introduced ${c}`, `last_affected ${d}`];
      const expected = semver.satisfies(used, `>=${a} <${b} || >=${c} <=${d}`, { includePrerelease: true });
      assert.equal(answer('npm', shuffled.map((at) => events[at]).join(', '), used), expected ? 'yes' : 'no');
    });
    fc.assert(property, { seed: 5, numRuns: 500 });
  });

  it('matches a list of versions in any spelling, and nothing once withdrawn', () => {
    const affected = [{ package: { ecosystem: 'PyPI', name: 'My_Lib' }, versions: ['1.0'] }];
    const test = (more, version) =>
      isAffected(parse({ id: 'A', affected, ...more }), { ecosystem: 'PyPI', name: 'my-lib', version });
    assert.deepEqual([test({}, '1.0.0'), test({}, '1.0.1'), test({}, null)], ['yes', 'no', 'unknown']);
    assert.equal(test({ withdrawn: '2024-01-01T00:00:00Z' }, '1.0'), 'no');
  });

  it('leaves a version unknown when it has only git commits', () => {
    const affected = [
      {
        package: { ecosystem: 'npm', name: 'lib' },
        ranges: [{ type: 'GIT', events: [{ introduced: '0' }] }],
      },
    ];
    assert.equal(
      isAffected(parse({ id: 'A', affected }), { ecosystem: 'npm', name: 'lib', version: '1.0.0' }),
      'unknown',
    );
  });
});

describe('a usable fix', () => {
  it('is above the installed version, released, and in the installed flavor', () => {
    const cases = [
      ['RubyGems', '4.0.2', '2.12.5 3.7.2 4.0.0.beta8', ''],
      ['crates.io', '1.2.3', '1.2.4-0 1.3.0 5ec03a8b <=2', '1.3.0'],
      ['Maven', '1.0', '2.0-SNAPSHOT 1.5-NA 1.10 1.9 1.9.0', '1.9 1.10'],
      ['Maven', '31.1-jre', '32.0.0-android 32.0.0-jre 30.0 33.0.0', '32.0.0-jre 33.0.0-jre'],
      ['Maven', '32.0.0-android', '32.0.0-jre', ''],
      ['Maven', '12.4.0.jre8', '12.4.3.jre11 12.4.3.jre8', '12.4.3.jre8'],
      [null, '2.36-9+deb12u3', '2.36-9+deb12u1 2.31-13 2.36-9+deb12u3 2.36-9+deb12u10 0', '2.36-9+deb12u10'],
      [null, '3:1.0~rc1-1', '1.0-1 0.9-1', '1.0-1'],
    ];
    for (const [ecosystem, installed, fixes, expected] of cases) {
      assert.equal(usableFixes(ecosystem, installed, fixes.split(' ')).join(' '), expected, installed);
    }
  });

  it('is never made from a last affected version, nor affected itself', () => {
    const used = { ecosystem: 'npm', name: 'lib', version: '1.0.0' };
    assert.deepEqual(listAdvisoryFixes(advisory('npm', 'introduced 0, last_affected 1.2.0'), used), []);
    const events = 'introduced 0, fixed 1.1.0, introduced 1.1.0, fixed 1.2.0';
    assert.deepEqual(listAdvisoryFixes(advisory('npm', events), used), ['1.2.0']);
  });

  it("is for the package's own release of its distribution", () => {
    const releases = {
      'Debian:11': '2.31-14',
      'Debian:12': '2.36-10',
      'Debian:13': '2.37-1',
      'Ubuntu:22.04:LTS': '2.35-1',
    };
    const affected = Object.entries(releases).flatMap(
      ([release, fix]) => osvRecord('A', release, 'libc', `introduced 0, fixed ${fix}`).affected,
    );
    const fixes = (ecosystem) =>
      listSystemFixes(parse({ id: 'A', affected }), { ecosystem, name: 'libc', version: '2.30-1' });
    assert.deepEqual(['Debian:12', 'Ubuntu:22.04', 'Debian', 'Debian:1'].map(fixes), [
      ['2.36-10'],
      ['2.35-1'],
      [],
      [],
    ]);
  });
});

describe('private packages', () => {
  it('cover a bare scope, and no scope that only starts like it', () => {
    for (const glob of ['@acme', '@acme/']) {
      const isPrivate = privateMatcher([glob]);
      assert.deepEqual(
        ['@acme/ui', '@acme-labs/ui'].map((name) => isPrivate({ ecosystem: 'npm', name })),
        [true, false],
      );
    }
  });

  it('match in any letter case, below a path, and in any spelling of a Python name', () => {
    const isPrivate = privateMatcher([
      '@acme/*',
      'github.com/acme/*',
      'com.acme*',
      'acme_*',
      '',
      '{corp,Firm}.*',
    ]);
    const test = (ecosystem) => (name) => isPrivate({ ecosystem, name });
    const hidden = ['@acme/ui', '@ACME/ui', 'github.com/acme/api/v2', 'com.acme.core:lib', 'firm.Core'];
    assert.deepEqual(hidden.filter(test('npm')), hidden);
    assert.deepEqual(['@acmes/ui', 'acme-ui', 'github.com/other/acme'].filter(test('npm')), []);
    assert.ok(test('PyPI')('Acme-Tools'));
    assert.ok(!privateMatcher([])({ ecosystem: 'npm', name: 'dash' }));
  });
});
