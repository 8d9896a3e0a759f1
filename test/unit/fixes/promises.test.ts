import assert from 'node:assert/strict';
import { upgradeRequirement } from '../../../src/ecosystems/requirements';
import { describeNotes } from '../../../src/model/fixWording';
import { editManifest } from '../../../src/remediation/changes';
import { advisoryFolder, osvRecord } from '../../support/advisories';
import { runCli } from '../../support/cli';
import { IDS } from '../../support/feedServer';
import { dependencies, dependency, managed, pom, properties } from '../../support/maven';
import { npmLockfile } from '../../support/scans';
import { readFolder, tempFolder } from '../../support/temp';
import { usePlanner } from './planner';

const json = (value) => JSON.stringify(value, null, 2);

/** No parent's range allows a fix. */
function npmProject(manifest, locked) {
  return {
    'package.json': json(manifest),
    'package-lock.json': npmLockfile(json(manifest), locked).replaceAll('"*"', '"~0.0.1"'),
  };
}

describe('what the plan without a tool promises', () => {
  const { started, planFor } = usePlanner();
  const obstacles = ({ steps }) =>
    steps.map(({ name, obstacle }) => `${name} ${obstacle?.code ?? 'promised'}`);

  it('never narrows a range', () => {
    for (const [ecosystem, range, fix, expected] of [
      ['RubyGems', '~> 5.2', '5.6.4', '~> 5.6'],
      ['RubyGems', '~> 5', '5.6.4', '~> 5.6'],
      ['RubyGems', '< 6', '5.6.4', '< 6'],
      ['RubyGems', '< 5.4', '5.6.4', '< 6'],
      ['PyPI', '~=5.2', '5.6.4', '~=5.6,>=5.6.4'],
      ['PyPI', '~=5.6,>=5.6.4', '5.7.1', '~=5.7,>=5.7.1'],
      ['Packagist', '~5.2', '5.6.4', '~5.6,>=5.6.4'],
      ['npm', '~1', '1.4.2', '^1.4.2'],
      ['npm', '0.x', '0.4.2', '>=0.4.2 <1'],
      ['Maven', '1.+', '1.4', '1.+'],
      ['Maven', '[1.6,1.10[', '1.8', '[1.8,1.10['],
      ['NuGet', '1.2.*', '1.4.0', '1.4.*'],
    ]) {
      assert.equal(upgradeRequirement(ecosystem, range, fix), expected, range);
    }
  });

  it('overrides with a range, and not below a parent that another step changes', async () => {
    const files = npmProject(
      { dependencies: { web: '^4.1.0' } },
      { web: ['4.1.0', 'body'], body: ['1.0.0', 'qs'], qs: ['6.7.0'] },
    );
    const qs = ['qs', '6.7.0', '6.7.3'];
    const alone = await planFor(files, 'package-lock.json', qs);
    assert.deepEqual(Object.values(JSON.parse(alone.edited['package.json']).overrides), ['^6.7.3']);
    const both = await planFor(files, 'package-lock.json', qs, ['web', '4.1.0', '4.2.0']);
    assert.deepEqual(obstacles(both), ['web promised', 'qs parent-upgraded']);
    assert.doesNotMatch(both.edited['package.json'], /overrides/);
  });

  it('turns an exact override into a range', async () => {
    const manifest = { dependencies: { web: '^4.1.0' }, overrides: { qs: '6.7.0' } };
    const files = npmProject(manifest, { web: ['4.1.0', 'qs'], qs: ['6.7.0'] });
    const { edited } = await planFor(files, 'package-lock.json', ['qs', '6.7.0', '6.7.3']);
    assert.deepEqual(JSON.parse(edited['package.json']).overrides, { qs: '^6.7.3' });
  });

  it("promises nothing where the manifest's range keeps a parent below the release with the fix", async () => {
    const planWith = (range) =>
      planFor(
        {
          Gemfile: `gem "web", "${range}"\n`,
          'Gemfile.lock': `GEM\n  specs:\n    store (6.0.3)\n    web (6.0.3)\n      store (= 6.0.3)\n\nDEPENDENCIES\n  web (${range})\n`,
        },
        'Gemfile.lock',
        ['store', '6.0.3', '6.1.4'],
      );
    assert.deepEqual(obstacles(await planWith('~> 6.0.3')), ['store parent-pinned']);
    assert.deepEqual(obstacles(await planWith('~> 6.0')), ['store promised']);
  });

  it('takes a pre-release only if one is installed', async () => {
    const planWith = (version) =>
      planFor(npmProject({ dependencies: { ui: version } }, { ui: [version] }), 'package-lock.json', [
        'ui',
        version,
        '3.0.0-rc.2',
      ]);
    assert.deepEqual(obstacles(await planWith('2.7.0')), ['ui pre-release']);
    assert.equal((await planWith('3.0.0-rc.1')).steps[0].to, '3.0.0-rc.2');
  });

  it('warns of a patch that patch-package applies', async () => {
    const files = {
      ...npmProject({ dependencies: { '@a/ui': '1.0.0' } }, { '@a/ui': ['1.0.0'] }),
      'patches/@a+ui+1.0.0.patch': '',
    };
    assert.deepEqual(
      (await planFor(files, 'package-lock.json', ['@a/ui', '1.0.0', '1.0.1'])).steps[0].notes,
      ['patched'],
    );
  });

  it('names the command for a finding on the package manager itself', async () => {
    const files = {
      'package.json': json({ packageManager: 'pnpm@11.0.0' }),
      'pnpm-lock.yaml':
        "---\nlockfileVersion: '9.0'\nimporters:\n  .:\n    packageManagerDependencies:\n      pnpm:\n        specifier: 11.0.0\n        version: 11.0.0\n" +
        "packages:\n  pnpm@11.0.0: {}\nsnapshots:\n  pnpm@11.0.0: {}\n---\nlockfileVersion: '9.0'\nimporters:\n  .: {}\n",
    };
    const { steps, edited } = await planFor(files, 'pnpm-lock.yaml', ['pnpm', '11.0.0', '11.0.4']);
    assert.deepEqual(edited, {});
    assert.match(describeNotes(steps[0])[0], /corepack use pnpm@11\.0\.4/);
  });

  it('knows which Go fixes are under another module path', async () => {
    const modules = {
      'x.test/a': 'v1.4.0',
      'x.test/b/v2': 'v2.0.0',
      'x.test/c': 'v2.0.0+incompatible',
      'gopkg.in/d.v2': 'v2.0.0',
    };
    const text = `module shop\ngo 1.22\n${Object.entries(modules)
      .map((pair) => `require ${pair.join(' ')}\n`)
      .join('')}`;
    const { steps } = await planFor(
      { 'go.mod': text },
      'go.mod',
      ...Object.entries(modules).map((pair) => [...pair, '3.0.1']),
    );
    assert.deepEqual(steps.map(({ to, obstacle }) => to ?? obstacle.newName).sort(), [
      'gopkg.in/d.v3',
      'v3.0.1+incompatible',
      'x.test/a/v3',
      'x.test/b/v3',
    ]);
  });

  it("gives one artifact its own patch, and leaves a BOM's property alone", async () => {
    const bom =
      '<dependency><groupId>org.x</groupId><artifactId>json-bom</artifactId><version>${v}</version><type>pom</type><scope>import</scope></dependency>';
    const text = pom(
      'g:a:1',
      properties({ v: '2.12.7' }),
      managed(bom),
      dependencies(dependency('org.x:json-bind:${v}')),
    );
    const { edited } = await planFor({ 'pom.xml': text }, 'pom.xml', [
      'org.x:json-bind',
      '2.12.7',
      '2.12.7.1',
    ]);
    const at = text.lastIndexOf('${v}');
    assert.equal(edited['pom.xml'], `${text.slice(0, at)}2.12.7.1${text.slice(at + '${v}'.length)}`);
  });

  it("leaves a shared property alone if Maven's lists show that one of its users lacks the version", async () => {
    const text = pom(
      'g:a:1',
      properties({ v: '1.0' }),
      dependencies(dependency('org.x:bind:${v}'), dependency('org.x:notes:${v}')),
    );
    const from = advisoryFolder({
      Maven: [osvRecord(IDS.withoutCve, 'Maven', 'org.x:bind', 'introduced 0, fixed 1.1')],
    });
    const fixWith = async (...versions) => {
      const list = versions.map((each) => `<version>${each}</version>`).join('');
      const user = tempFolder({ '.m2/repository/org/x/notes/maven-metadata-central.xml': list });
      const env = { HOME: user, USERPROFILE: user };
      const options = { cwd: tempFolder({ 'pom.xml': text }), home: tempFolder(), env };
      await runCli(['sync', '--advisories', '--from', from, '--ecosystem', 'Maven'], options);
      await runCli(['fix', '--level', 'unlikely', '--offline', '--write'], options);
      return readFolder(options.cwd)['pom.xml'];
    };
    assert.equal(await fixWith('1.0', '1.2'), text.replace('${v}', '1.1'));
    assert.equal(await fixWith('1.0', '1.1'), text.replace('<v>1.0', '<v>1.1'));
  });

  it("edits the Gradle rule that sets a version, as a constraint can't get past it", async () => {
    const planWith = (script) =>
      planFor(
        {
          'settings.gradle': '',
          'build.gradle': script,
          'gradle.lockfile': 'org.x:text:1.9=runtimeClasspath\norg.x:web:1=runtimeClasspath\n',
        },
        'gradle.lockfile',
        ['org.x:text', '1.9', '1.10'],
      );
    const beside = (line) => `dependencies {\n  implementation 'org.x:web:1'\n  ${line}\n}\n`;
    for (const script of [
      beside("constraints {\n implementation('org.x:text') {\n version { strictly '1.9' }\n }\n }"),
      beside("constraints { implementation 'org.x:text:1.9!!' }"),
      `${beside('')}configurations.all { resolutionStrategy.eachDependency {\n if (it.requested.name == 'text') it.useVersion '1.9'\n} }\n`,
    ]) {
      assert.equal((await planWith(script)).edited['build.gradle'], script.replace('1.9', '1.10'));
    }
    const rejecting = await planWith(
      beside("implementation('org.x:text:1.9') { version { reject '1.10' } }"),
    );
    assert.deepEqual([rejecting.edited, obstacles(rejecting)], [{}, ['org.x:text strict-range']]);
    const enforced = await planWith(beside("implementation enforcedPlatform('org.x:bom:1')"));
    assert.match(enforced.edited['build.gradle'], /force\("org\.x:text:1\.10"\)/);
  });

  it('moves the artifacts of one release together, and no others', async () => {
    const ids = [
      'org.x:log-core',
      'org.x:log-api',
      'org.x:web',
      'org.apache.commons:commons-a',
      'org.apache.commons:commons-b',
    ];
    const text = pom('g:a:1', dependencies(...ids.map((id) => dependency(`${id}:2.1`))));
    const { edited } = await planFor(
      { 'pom.xml': text },
      'pom.xml',
      [ids[0], '2.1', '2.5'],
      [ids[3], '2.1', '2.5'],
    );
    assert.deepEqual(edited['pom.xml'].match(/2\.\d/g), ['2.5', '2.5', '2.1', '2.5', '2.1']);
  });

  it("raises a catalog's strict range with its preferred version", async () => {
    const { edited } = await planFor(
      {
        'settings.gradle': '',
        'build.gradle': 'dependencies {\n  implementation libs.web\n}\n',
        'gradle/libs.versions.toml':
          '[libraries]\nweb = { module = "org.x:web", version = { strictly = "[1.0,1.4[", prefer = "1.2" } }\n',
        'gradle.lockfile': 'org.x:web:1.2=runtimeClasspath\n',
      },
      'gradle.lockfile',
      ['org.x:web', '1.2', '1.4'],
    );
    assert.match(edited['gradle/libs.versions.toml'], /strictly = "\[1\.4,2\)", prefer = "1\.4"/);
  });

  it('says that no fix is released only if the advisory leaves the range open', async () => {
    const listed = osvRecord(IDS.withoutCve, 'PyPI', 'loop', 'introduced 0, fixed 23.9.0');
    listed.affected[0].versions = ['21.12.0', '23.9.0'];
    const records = [
      listed,
      osvRecord('GHSA-2222-3333-5555', 'PyPI', 'last', 'introduced 0, last_affected 1.4'),
      osvRecord('GHSA-2222-3333-6666', 'PyPI', 'open', 'introduced 0'),
    ];
    const options = {
      cwd: tempFolder({ 'requirements.txt': 'loop==21.12.0\nlast==1.0\nopen==1.0\n' }),
      home: tempFolder(),
      mirror: started.feeds.url,
    };
    await runCli(['sync', '--advisories', '--from', advisoryFolder({ PyPI: records })], options);
    const rows = (await runCli(['fix', '--level', 'unlikely', '--json'], options)).json();
    assert.deepEqual(
      rows
        .map(
          ({ name, notes }) => `${name}: ${/fixed after [\d.]+|No fix is released/.exec(notes[0]) ?? notes}`,
        )
        .sort(),
      ['last: fixed after 1.4', 'loop: fixed after 23.9.0', 'open: No fix is released'],
    );
  });

  it('puts a range in quotes where YAML needs them', async () => {
    const catalog = (plain, quoted) => `catalog:\n  plain: ${plain}\n  quoted: "${quoted}"\n`;
    const files = {
      'package.json': json({ dependencies: { plain: 'catalog:', quoted: 'catalog:' } }),
      'pnpm-workspace.yaml': catalog('0.x', '0.x'),
    };
    const findings = ['plain', 'quoted'].map((name) => [name, '0.4.0', '0.4.2']);
    const { edited } = await planFor(files, 'package.json', ...findings);
    assert.equal(edited['pnpm-workspace.yaml'], catalog("'>=0.4.2 <1'", '>=0.4.2 <1'));
  });

  it('removes an override with the tables that it leaves empty', () => {
    const remove = (text, language, ...keys) =>
      editManifest(text, [{ kind: 'remove', file: '', language, keys }]);
    assert.equal(
      remove(json({ name: 'a', pnpm: { overrides: { qs: '1' } } }), 'json', 'pnpm', 'overrides', 'qs'),
      json({ name: 'a' }),
    );
    assert.equal(
      remove('overrides:\n  qs: ^1\n  ms: ^2\n', 'yaml', 'overrides', 'qs'),
      'overrides:\n  ms: ^2\n',
    );
  });
});
