import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { LOCAL_DISK } from '../../../src/workspace/disk';
import { InventoryReader } from '../../../src/inventory/inventory';
import { inventoryOf, savedAs } from '../../support/inventoryOf';
import {
  bom,
  dependencies,
  dependency,
  install,
  managed,
  modules,
  parent,
  pom,
  properties,
  repositoryIn,
} from '../../support/maven';
import { ARTIFACTS, CASES, sampleBuild } from '../../support/mavenSample';
import { tempFolder } from '../../support/temp';

const needs = (...ids) => dependencies(...ids.map((id) => dependency(id)));

describe('Maven projects', () => {
  let home, sample;
  before(async () => {
    home = install(tempFolder(), ARTIFACTS);
    sample = await inventoryOf(sampleBuild(), home);
  });

  for (const [module, { expected }] of Object.entries(CASES)) {
    it(`follow Maven's rule: ${module}`, () => {
      const found = sample
        .packagesIn(`${module}/pom.xml`)
        .map(
          (each) => `${each.path.join('>').replace(/\w+:/g, '')} ${each.version}${each.dev ? ' dev' : ''}`,
        );
      assert.deepEqual(found.sort(), expected.toSorted());
      const hasInactiveProfile = ['default-profile', 'active-profile'].includes(module);
      assert.deepEqual(
        sample.codes(`${module}/pom.xml`),
        hasInactiveProfile ? ['maven-profiles-inactive'] : [],
      );
      assert.equal(sample.statusOf(`${module}/pom.xml`), hasInactiveProfile ? 'incomplete' : 'read');
    });
  }

  it('place a transitive package on the direct dependency that brings it in', () => {
    const lines = sample.packagesIn('first/pom.xml').map(({ name, line, direct }) => [name, line, direct]);
    assert.deepEqual(lines, [
      ['lib:http', 4, true],
      ['lib:log', 4, false],
      ['lib:json', 4, false],
      ['lib:mail', 5, true],
    ]);
  });

  it('tell where a version is declared, unless that is a published pom', () => {
    assert.equal(sample.declarationOf('inherited/pom.xml', 'lib:json'), 'pom.xml: <properties><json>1');
    assert.equal(
      sample.declarationOf('overridden/pom.xml', 'lib:mail'),
      'overridden/pom.xml: <properties><mail>1',
    );
    assert.match(
      sample.declarationOf('management/pom.xml', 'lib:log'),
      /^management\/pom.xml: .*<version>2$/,
    );
    assert.equal(sample.declarationOf('imports/pom.xml', 'lib:web'), undefined);
  });

  it('name the inactive profiles that have dependencies', () => {
    assert.match(sample.messages('default-profile/pom.xml'), /inactive profiles were not checked: off\./);
  });

  it('give the same result however the files are saved', async () => {
    for (const encoding of ['utf8', 'utf16le'] as const) {
      const saved = await inventoryOf(savedAs(encoding, sampleBuild()), home);
      assert.deepEqual(saved.rows('sibling/pom.xml'), sample.rows('sibling/pom.xml'));
      assert.equal(saved.packages.length, sample.packages.length);
    }
  });

  it('say what the local repository lacks, and still list what is known', async () => {
    const result = await inventoryOf({
      'pom.xml': pom('shop:app:1', parent('lib:starter:1'), needs('lib:web', 'lib:log:2', 'lib:json:[1,2)')),
    });
    assert.deepEqual(result.rows('pom.xml'), ['4 lib:web ?', '5 lib:log 2', '6 lib:json ?']);
    assert.equal(result.statusOf('pom.xml'), 'incomplete');
    assert.match(
      result.messages('pom.xml'),
      /lib:starter:1 and 2 other artifacts\. Run "mvn dependency:resolve"/,
    );
  });

  it('use the local repository that settings.xml names', async () => {
    const settings = `<settings><localRepository>${repositoryIn(home)}</localRepository></settings>`;
    const files = { 'pom.xml': pom('shop:app:1', parent('lib:starter:1')) };
    const result = await inventoryOf(files, tempFolder({ '.m2/settings.xml': settings }));
    assert.deepEqual(result.rows('pom.xml'), ['2 lib:log 2', '2 lib:format 1']);
  });

  it('end cycles of parents and of imports with a message', async () => {
    const result = await inventoryOf({
      'pom.xml': pom('shop:root:1', modules('a', 'b', 'c', 'd', '.')),
      'a/pom.xml': pom('shop:a:1', parent('shop:b:1', '<relativePath>../b</relativePath>')),
      'b/pom.xml': pom('shop:b:1', parent('shop:a:1')),
      'c/pom.xml': pom('shop:c:1', managed(bom('shop:d:1'))),
      'd/pom.xml': pom('shop:d:1', managed(bom('shop:c:1'))),
    });
    for (const module of 'abcd') {
      assert.deepEqual(result.codes(`${module}/pom.xml`), ['maven-cycle']);
    }
  });

  it('leave a property that doubles at each step unresolved', async () => {
    const doubling = Array.from({ length: 60 }, (_, at) => [`p${at}`, `\${p${at + 1}}\${p${at + 1}}`]);
    const values = properties({ ...Object.fromEntries(doubling), p60: '1' });
    const result = await inventoryOf({ 'pom.xml': pom('shop:app:1', values, needs('lib:log:${p0}')) }, home);
    assert.deepEqual(
      [result.rows('pom.xml'), result.codes('pom.xml')],
      [['4 lib:log ?'], ['maven-no-version']],
    );
  });

  it('read nothing outside the workspace and the local repository', async () => {
    const outside = tempFolder({ 'pom.xml': pom('shop:base:1', needs('lib:secret:1')) });
    fs.mkdirSync(path.join(home, '.m2', '1'));
    fs.writeFileSync(path.join(home, '.m2', '1', '..-1.pom'), pom('a:b:1', needs('lib:secret:1')));
    const text = pom(
      'shop:app:1',
      parent('shop:base:1', `<relativePath>${outside}</relativePath>`),
      needs('lib:../..:1', '/:..:1'),
    );
    const result = await inventoryOf({ 'pom.xml': text }, home);
    assert.deepEqual(result.rows('pom.xml'), ['4 lib:../.. 1', '5 /:.. 1']);
    assert.deepEqual(result.codes('pom.xml'), ['maven-missing']);
  });

  it('name a published pom that is damaged', async () => {
    const damaged = install(tempFolder(), { 'lib:log:1': ['<oops>'] });
    const result = await inventoryOf({ 'pom.xml': pom('shop:app:1', needs('lib:log:1')) }, damaged);
    assert.match(result.messages('pom.xml'), /POM of lib:log:1 could not be read\. Line 3 is not valid XML/);
  });

  it('read again only the modules that an edit concerns', async () => {
    const files = sampleBuild();
    const root = tempFolder(files);
    const read = new Set();
    const disk = {
      ...LOCAL_DISK,
      read(file, maxBytes) {
        read.add(path.relative(root, path.dirname(file)));
        return LOCAL_DISK.read(file, maxBytes);
      },
    };
    const reader = new InventoryReader([root], { home, disk });
    const poms = Object.keys(files).flatMap((name) => (name.endsWith('.xml') ? [path.join(root, name)] : []));
    await reader.read(poms);
    const edited = path.join(root, 'inherited', 'pom.xml');
    const inSibling = async (text) => {
      read.clear();
      fs.writeFileSync(edited, text);
      reader.invalidate([edited]);
      const { packages } = await reader.read(poms);
      return packages.filter(({ file }) => file.includes('sibling')).map(({ name }) => name);
    };

    assert.deepEqual(await inSibling(files['inherited/pom.xml'].replace('>json<', '>log<')), ['lib:log']);
    assert.deepEqual([...read].sort(), ['inherited', 'sibling']);
    assert.deepEqual(await inSibling(files['inherited/pom.xml'].replace('inherited', 'renamed')), [
      'shop:inherited',
    ]);
  });

  it("reports the modules that no search finds, and skips an archetype's template", async () => {
    const modules = ['here', 'gone', 'other/app.xml'].map((name) => `<module>${name}</module>`).join('');
    const { problems, messages } = await inventoryOf({
      'pom.xml': `<project><modules>${modules}</modules></project>`,
      'here/pom.xml': '<project/>',
      'here/src/main/resources/archetype-resources/pom.xml': '#set( $a = 1 )\n<project/>',
      'other/app.xml': '<project/>',
    });
    assert.equal(problems.length, 1);
    assert.match(messages('pom.xml'), /modules were not checked.*: gone, other\/app.xml\.$/);
  });
});
