import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { InventoryReader } from '../../src/inventory/inventory';
import {
  debianMavenHome,
  dependencies,
  dependency,
  install,
  mavenTrees,
  repositoryIn,
} from '../support/maven';
import { ARTIFACTS, sampleBuild } from '../support/mavenSample';
import { tempFolder } from '../support/temp';

/** The id of each artifact in a repository. Debian has each under its real version and a generic one. */
function publishedIn(home) {
  return fs
    .readdirSync(repositoryIn(home), { recursive: true, encoding: 'utf8' })
    .filter(
      (file) =>
        file.endsWith('.pom') && fs.existsSync(path.join(repositoryIn(home), file.replace(/pom$/, 'jar'))),
    )
    .map((file) => {
      const [, version, artifact, ...group] = file.split(path.sep).reverse();
      return `${group.reverse().join('.')}:${artifact}:${version}`;
    });
}

describe('Maven itself', () => {
  it("lists the same packages, paths and test scopes, for each of its rules and for Debian's poms", async function () {
    this.timeout(180_000);
    const home = debianMavenHome();
    const published = publishedIn(home);
    const real = Object.fromEntries(
      published.map((id, at) => [`real-${at}`, [dependencies(dependency(id))]]),
    );
    const files = sampleBuild(real);
    const project = tempFolder(files);
    const treeOf = mavenTrees(project, install(home, ARTIFACTS));

    const poms = Object.keys(files).filter((file) => file.endsWith('/pom.xml'));
    const { packages } = await new InventoryReader([project], { home }).read(
      poms.map((file) => path.join(project, file)),
    );

    assert.ok(published.length > 100 && packages.length > 1000);
    for (const file of poms) {
      const ours = packages
        .filter((each) => each.file === path.join(project, file))
        .map((each) => `${each.path.join(' > ')} ${each.version} ${each.dev}`);
      const theirs = treeOf(path.dirname(file))
        .filter(({ name }) => !name.startsWith('shop:'))
        .map((each) => `${each.path.join(' > ')} ${each.version} ${each.scope === 'test'}`);
      assert.deepEqual({ [file]: ours.sort() }, { [file]: theirs.sort() });
    }
  });
});
