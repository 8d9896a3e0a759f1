import assert from 'node:assert/strict';
import fs from 'node:fs';
import { compareVersions } from '../../src/ecosystems/versions';
import { sharedPath } from '../support/shared';

const TABLES = {
  npm: 'semver',
  Go: 'semver',
  'crates.io': 'semver',
  PyPI: 'pypi',
  Maven: 'maven',
  RubyGems: 'rubygems',
  Packagist: 'packagist',
  NuGet: 'nuget',
};

describe('version order', () => {
  for (const [ecosystem, table] of Object.entries(TABLES)) {
    it(`agrees with OSV-SCALIBR's table for ${ecosystem}`, () => {
      const lines = fs
        .readFileSync(sharedPath(`data/versions/${table}.txt`), 'utf8')
        .split('\n')
        .filter((line) => /^\S+ [<=>] \S+$/.test(line));
      const wrong = lines.filter((line) => {
        const [a, sign, b] = line.split(' ');
        const order = '<=>'.indexOf(sign) - 1;
        return compareVersions(ecosystem, a, b) !== order || compareVersions(ecosystem, b, a) !== -order;
      });
      assert.ok(lines.length > 20);
      assert.deepEqual(wrong, []);
    });
  }
});
