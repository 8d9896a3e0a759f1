import assert from 'node:assert/strict';
import fc from 'fast-check';
import semver from 'semver';
import { usableFixes } from '../../../src/ecosystems/fixedVersions';
import { fromFixes, targetVersion } from '../../../src/ecosystems/targetVersion';
import { lowestAllowedVersion, upgradeRequirement } from '../../../src/ecosystems/requirements';
import { compareVersions, isMajorUpgrade, versionKey } from '../../../src/ecosystems/versions';

const ASCENDING = {
  npm: '1.0.0-1 1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.10 1.0.0-beta 1.0.0=v1.0.0+build 1.2.0 1.10.0',
  Go: 'v0.0.0-20201002170205-7f63de v0.0.0-20211111083644-e5c967 v0.3.6=0.3.6 v2.7.1+incompatible=2.7.1',
  PyPI: '1.0.dev1 1.0a1.dev1 1.0a1=1.0.alpha1 1.0b2 1.0rc1 1.0=1.0.0 1.0.post1 1.0.1 2024.1 1!0.1',
  Maven:
    '1-alpha-1 1.0-beta9 1.0-M1 1.0-RC1=1.0-CR1 1.0-SNAPSHOT 1=1.0.Final=1.0.0.RELEASE 1.0-sp1 1.0-jre 1.0.0.4 1.0.1',
  RubyGems: '1.0.0.beta1 1.0.0.beta10 1.0.0.rc1=1.0.0.rc1-java 1.0=1.0.0=1.0.0-x86_64-linux 1.0.0.1',
  Packagist: '1.0.0-dev 1.0.0-beta2 1.0.0-RC1 v1.0.0=1.0.0 1.0.0-p1 1.0.1',
  NuGet: '1.0.0-Alpha=1.0.0-alpha 1.0.0-beta 1.0=1.0.0.0 1.0.0.1',
};

const RAISED = {
  npm: [
    ['^4.17.4', '4.17.21', '^4.17.21'],
    ['~1.2.0', '2.0.1', '~2.0.1'],
    ['1.2.0', '1.2.3', '1.2.3'],
    ['>1.0.0', '1.2.3', '>=1.2.3'],
    ['>=1.0.0 <1.2.0', '1.2.3', '>=1.2.3 <2'],
    ['<2', '1.2.3', '>=1.2.3 <2'],
    ['1.x', '1.2.3', '^1.2.3'],
    ['1.2', '1.2.3', '~1.2.3'],
    ['*', '1.2.3', '>=1.2.3'],
    ['1.0.0 - 1.9.0', '1.2.3', '1.2.3 - 1.9.0'],
    ['^1.0.0 || ^2.0.0 || ^3.0.0', '2.1.0', '^2.1.0 || ^3.0.0'],
    ['x.x.x', '1.2.3', '>=1.2.3'],
    ['~>1.0.0', '1.2.3', '~>1.2.3'],
    ['latest', '1.2.3', undefined],
    ['xenial', '1.2.3', undefined],
  ],
  PyPI: [
    ['== 0.11', '0.15.3', '== 0.15.3'],
    ['~=1.4.0', '1.4.5', '~=1.4.5'],
    ['>=1.0,!=1.1,<2', '2.2.0', '>=2.2.0,!=1.1,<3'],
    ['~=2.0', '3', '~=3.0'],
    ['==1.*', '1.2.3', '~=1.2,>=1.2.3'],
    ['', '1.2.3', '>=1.2.3'],
  ],
  'crates.io': [
    ['0.3', '0.3.7', '0.3.7'],
    ['=0.3.5', '0.3.7', '=0.3.7'],
    ['>=0.2, <0.3', '0.3.7', '>=0.3.7, <0.4'],
  ],
  Go: [
    ['v0.3.6', '0.3.7', 'v0.3.7'],
    ['v2.7.1+incompatible', 'v2.8.0', 'v2.8.0+incompatible'],
    ['1.22.3', '1.22.4', '1.22.4'],
  ],
  Maven: [
    ['2.9.1', '2.9.10.7', '2.9.10.7'],
    ['[2.9.1]', '2.9.10', '[2.9.10]'],
    ['[1.0,2.0)', '1.5', '[1.5,2.0)'],
    ['(,2.0]', '2.1', '[2.1,3)'],
  ],
  NuGet: [
    ['12.0.1', '13.0.1', '13.0.1'],
    ['[12.0.1,14.0)', '13.0.1', '[13.0.1,14.0)'],
  ],
};

describe('versions', () => {
  for (const [ecosystem, line] of Object.entries(ASCENDING)) {
    it(`are ordered by the rules of ${ecosystem}`, () => {
      const ranked = line
        .split(' ')
        .flatMap((equals, rank) => equals.split('=').map((version) => ({ version, rank })));
      for (const [a, b] of ranked.flatMap((a) => ranked.map((b) => [a, b]))) {
        const pair = `${a.version} and ${b.version}`;
        assert.equal(compareVersions(ecosystem, a.version, b.version), Math.sign(a.rank - b.rank), pair);
        assert.equal(
          versionKey(ecosystem, a.version) === versionKey(ecosystem, b.version),
          a.rank === b.rank,
          pair,
        );
      }
    });
  }

  for (const [ecosystem, cases] of Object.entries(RAISED)) {
    it(`are upgraded in ${ecosystem} requirements, with the operator kept`, () => {
      for (const [requirement, version, expected] of cases) {
        assert.equal(upgradeRequirement(ecosystem, requirement, version), expected, requirement);
      }
    });
  }

  it('are upgraded so that npm allows the fix and nothing below it', () => {
    const version = fc.tuple(fc.nat(3), fc.nat(3), fc.nat(3)).map((parts) => parts.join('.'));
    const range = fc
      .tuple(fc.constantFrom('A', '^A', '~A', '>=A <B', '> A', '<=B', 'A - B', '^A || ~B'), version, version)
      .map(([shape, a, b]) => shape.replace('A', a).replace('B', b));
    const property = fc.property(range, version, (requirement, fix) => {
      fc.pre(semver.lt(lowestAllowedVersion('npm', requirement) ?? '0.0.0', fix));
      assert.equal(semver.minVersion(upgradeRequirement('npm', requirement, fix)).version, fix);
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });

  const lowestFix = (ecosystem, installed, lists) =>
    targetVersion({
      ecosystem,
      installed,
      wanted: lists.map((fixes) => fromFixes(ecosystem, usableFixes(ecosystem, installed, fixes))),
    });

  it('give the lowest fix for all findings', () => {
    assert.equal(lowestFix('npm', '4.17.4', [['4.17.21'], ['4.17.5'], []]), '4.17.21');
    assert.equal(lowestFix('npm', '6.7.0', [['6.10.3', '6.5.3', '6.7.3']]), '6.7.3');
    assert.equal(
      lowestFix('npm', '5.9.0', [
        ['5.13.20', '6.11.3', '7.3.3'],
        ['6.13.6', '7.8.4'],
      ]),
      '6.13.6',
    );
    assert.equal(
      lowestFix('npm', '1.0.0', [['0.9.0'], ['0123456789012345678901234567890123456789', '"; x']]),
      undefined,
    );
  });

  it('skip a version that fixes one finding and has another again', () => {
    assert.equal(lowestFix('Maven', '2.10', [['2.12.2', '2.16.0'], ['2.14.0']]), '2.16.0');
  });

  it('call an upgrade major when it may break', () => {
    assert.equal(isMajorUpgrade('Go', 'v0.35.0', '0.37.0'), false);
    const steps = [
      ['1.9.0', '2.0.0'],
      ['0.19.0', '0.21.1'],
      ['1.2.0', '1.9.0'],
      ['v0.3.6', '0.3.7'],
    ];
    assert.deepEqual(
      steps.map(([from, to]) => isMajorUpgrade('npm', from, to)),
      [true, true, false, false],
    );
  });
});
