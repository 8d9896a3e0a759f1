import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { inventoryOf } from '../support/inventoryOf';
import { dependencies, dependency, managed, parent, PACKAGING_POM, pom, properties } from '../support/maven';
import { program } from '../support/programs';
import { tempFolder } from '../support/temp';

const FILES = {
  'pom.xml': pom(
    'shop:root:1',
    PACKAGING_POM,
    properties({ log: '2.14.1' }),
    managed(dependency('lib:log:${log}'), dependency('lib:unused:1')),
    dependencies(dependency('lib:json:1.0')),
  ),
  'app/pom.xml': pom(
    ':app',
    parent('shop:root:1'),
    properties({ log: '2.15.0' }),
    dependencies(dependency('lib:log'), dependency('lib:mock:3', { scope: 'test' })),
  ),
  'gradle.lockfile':
    '# generated\nlib:log:2.14.1=compileClasspath\n???\nlib:mock:3=testRuntimeClasspath\nempty=\n',
  'buildscript-gradle.lockfile': 'lib:plugin:8.3.0-rc1=classpath\nempty=\n',
  'gradle/verification-metadata.xml': `<verification-metadata xmlns="https://schema.gradle.org/dependency-verification"><components>
<component group="lib" name="log" version="2.14.1"><artifact name="log-2.14.1.jar"/></component>
<component version='9+181' name='log' group='lib'/></components></verification-metadata>`,
  'legacy/packages.config':
    '<packages><package id="Web" version="1.0.0.1"/><package id="Lint" version="2.0-beta" developmentDependency="true"/></packages>',
  'modern/packages.lock.json': JSON.stringify({
    version: 1,
    dependencies: {
      'net6.0': {
        Web: { type: 'Direct', resolved: '6.0.0', dependencies: { Json: '1.0.0' } },
        Json: { type: 'Transitive', resolved: '1.0.0' },
      },
      'net8.0': { Web: { type: 'Direct', resolved: '8.0.0' }, Json: { type: 'Direct', resolved: '1.0.0' } },
    },
  }),
};

describe('OSV-Scanner, on Maven, Gradle and .NET files', () => {
  it('lists the same packages', async function () {
    this.timeout(120_000);
    const inventory = await inventoryOf(FILES);
    const { stdout, stderr } = spawnSync(
      program('osv-scanner'),
      ['scan', 'source', '--offline', '--no-resolve', '--all-packages', '--format=json', '--recursive', '.'],
      {
        cwd: inventory.root,
        encoding: 'utf8',
        env: { ...process.env, OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY: tempFolder() },
      },
    );
    assert.ok(stdout, stderr);
    const { results } = JSON.parse(stdout);
    const listOf = (packages) =>
      [...new Set(packages.map(({ name, version }) => `${name} ${version}`))].sort();
    for (const file of Object.keys(FILES)) {
      const theirs = results.find(({ source }) => source.path === path.join(inventory.root, file));
      assert.deepEqual(
        listOf(inventory.packagesIn(file)),
        listOf(theirs.packages.map((each) => each.package)),
      );
    }
  });
});
