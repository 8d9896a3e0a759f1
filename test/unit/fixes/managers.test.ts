import assert from 'node:assert/strict';
import { commandArguments } from '../../../src/model/fixPlan';
import { describeNotes } from '../../../src/model/fixWording';
import { addTomlItem } from '../../../src/syntax/layout/setValue';
import { applyEdits } from '../../../src/syntax/layout/lines';
import { usePlanner } from './planner';

const fixed = (...names) => names.map((name) => [name, '1.0.0', '1.0.5']);
const tomlLock = (packages) =>
  Object.entries(packages)
    .map(([name, more]) => `[[package]]\nname = "${name}"\nversion = "1.0.0"\n${more}\n`)
    .join('');

describe("the fix plan's package managers", () => {
  const { planFor } = usePlanner();
  const PROJECT = '[project]\nname = "shop"\ndependencies = ["web"]\n';

  it('names the group of a direct dependency for PDM, and edits its override', async () => {
    const { commands, edited } = await planFor(
      {
        'pyproject.toml':
          `${PROJECT}[project.optional-dependencies]\nfast = ["speed", "web"]\n[dependency-groups]\nlint = ["tidy"]\n` +
          '[tool.pdm.resolution.overrides]\nURL = "1.0.0"\n',
        'pdm.lock': tomlLock({ web: 'dependencies = ["url"]', url: '', speed: '', tidy: '' }),
      },
      'pdm.lock',
      ...fixed('web', 'url', 'speed', 'tidy'),
    );
    assert.deepEqual(commands.sort(), [
      'pdm update --group=fast speed',
      'pdm update --group=lint tidy',
      'pdm update web url',
    ]);
    assert.ok(edited['pyproject.toml'].endsWith('overrides]\nURL = ">=1.0.5,<2"\n'));
  });

  it("keeps a Poetry tool's dependency in the tool's group", async () => {
    const { commands } = await planFor(
      {
        'pyproject.toml': '[tool.poetry.group.lint.dependencies]\ntidy = "*"\n',
        'poetry.lock': tomlLock({ tidy: '[package.dependencies]\nurl = "1.0.0"', url: '' }),
      },
      'poetry.lock',
      ...fixed('url'),
    );
    assert.deepEqual(commands, ['poetry add --group=lint url>=1.0.5,<2']);
  });

  describe('uv', () => {
    const planWith = (settings, more = {}) =>
      planFor(
        {
          'pyproject.toml': PROJECT + settings,
          'uv.lock': tomlLock({ web: 'dependencies = [{ name = "url" }]', url: '' }),
          ...more,
        },
        'uv.lock',
        ...fixed('url'),
      );
    const installed = (range) => ({
      '.venv/lib/python3.12/site-packages/web-1.0.0.dist-info/METADATA': `Name: web\nRequires-Dist: URL${range}\n`,
    });

    it("reads a parent's range from the virtual environment, and says when it has none", async () => {
      const plans = [
        await planWith(''),
        await planWith('', installed('<2')),
        await planWith('', installed('==1.0.0')),
      ];
      assert.deepEqual(
        plans.map(({ steps: [{ action, notes, pinnedBy }] }) => [action, ...notes, ...pinnedBy]),
        [['refresh', 'range-assumed'], ['refresh'], ['override', 'web 1.0.0']],
      );
      assert.equal(
        plans[2].edited['pyproject.toml'],
        `${PROJECT}\n[tool.uv]\noverride-dependencies = ["url>=1.0.5,<2"]\n`,
      );
    });

    const lists = { 'override-dependencies': '>=1.0.5,<2', 'constraint-dependencies': '==1.0.5' };
    for (const [list, range] of Object.entries(lists)) {
      it(`edits a pin in ${list}`, async () => {
        const settings = `[tool.uv]\n${list} = ["url==1.0.0"]\n`;
        const { edited } = await planWith(settings);
        assert.equal(edited['pyproject.toml'], PROJECT + settings.replace('==1.0.0', range));
      });
    }

    it('adds to the right table, or refuses', () => {
      const add = (text) => applyEdits(text, addTomlItem(text, ['tool', 'uv', 'list'], 'b'));
      assert.equal(add('[tool.uv]\nlist = ["a"]\n'), '[tool.uv]\nlist = ["a", "b"]\n');
      assert.equal(
        add('[tool.uv.sources]\nx = 1\n'),
        '[tool.uv.sources]\nx = 1\n\n[tool.uv]\nlist = ["b"]\n',
      );
      assert.equal(add('[tool.uv]\nx = 1\n[tool.uv.y]\n'), '[tool.uv]\nx = 1\nlist = ["b"]\n[tool.uv.y]\n');
      assert.throws(() => add('[tool]\nuv.x = 1\n'), /TOML/);
    });
  });

  it("edits pip-compile's input too, and never installs a constraints file", async () => {
    const compiled = await planFor(
      {
        'requirements.in': 'web==1.0.0\n',
        'requirements.txt': 'url==1.0.0\n    # via web\nweb==1.0.0\n    # via -r requirements.in\n',
      },
      'requirements.txt',
      ...fixed('web', 'url'),
    );
    assert.equal(compiled.edited['requirements.in'], 'web==1.0.5\n');
    const { pinnedBy, notes } = compiled.steps.find(({ name }) => name === 'url');
    assert.deepEqual([pinnedBy, notes], [[], ['range-assumed']]);

    const files = {
      'requirements.txt': '-c requirements/limits.txt\nweb\n',
      'requirements/limits.txt': 'url==1.0.0\n',
    };
    const { commands } = await planFor(files, 'requirements/limits.txt', ...fixed('url'));
    assert.deepEqual(commands, ['requirements: pip install -r ../requirements.txt']);
  });

  it('updates a pinned gem together with what pins it', async () => {
    const { commands, lines, steps } = await planFor(
      {
        Gemfile: 'gem "suite"\ngem "other"\n',
        'Gemfile.lock':
          'GEM\n  specs:\n    other (1.0.0)\n      url\n    suite (1.0.0)\n      web (= 1.0.0)\n' +
          '    url (1.0.0)\n    web (1.0.0)\n      url (= 1.0.0)\n\nDEPENDENCIES\n  other\n  suite\n',
      },
      'Gemfile.lock',
      ...fixed('url'),
    );
    assert.deepEqual(commands, ['bundle update url web suite']);
    assert.match(lines[0], /^Upgrade url from 1\.0\.0 to 1\.0\.5 with its parent/);
    assert.equal(describeNotes(steps[0])[0], 'Pinned by web 1.0.0.');
  });

  it('never lets one Go step lower the version of another, and keeps the vendor folder in step', async () => {
    const files = {
      'go.mod': 'module shop\ngo 1.22\nrequire x.test/a v1.0.0\nrequire x.test/b v1.0.0 // indirect\n',
    };
    assert.deepEqual((await planFor(files, 'go.mod', ...fixed('x.test/b'))).commands, [
      'go get x.test/b@v1.0.5',
    ]);
    const { commands } = await planFor(files, 'go.mod', ['stdlib', 'v1.22.0', 'v1.22.5']);
    assert.deepEqual(commands, ['go get toolchain@go1.22.5']);
    const both = await planFor(
      { ...files, 'vendor/modules.txt': '' },
      'go.mod',
      ...fixed('x.test/a', 'x.test/b'),
    );
    assert.deepEqual(both.commands, ['go mod edit -require=x.test/b@v1.0.5', 'go mod tidy', 'go mod vendor']);
  });

  it("locks each user of a Gradle catalog's entry", async () => {
    const project = (name) => ({
      [`${name}/build.gradle`]: 'dependencies {\n  implementation libs.web\n}\n',
      [`${name}/gradle.lockfile`]: 'org.x:web:1.0.0=runtimeClasspath\n',
    });
    const { commands } = await planFor(
      {
        'settings.gradle': 'include "a", "b"\n',
        'gradle/libs.versions.toml': '[libraries]\nweb = "org.x:web:1.0.0"\n',
        ...project('a'),
        ...project('b'),
      },
      ['gradle/libs.versions.toml', 'a/gradle.lockfile', 'b/gradle.lockfile'],
      ...fixed('org.x:web'),
    );
    assert.deepEqual(commands, [
      'gradle: gradle --project-dir ../a dependencies --write-locks',
      'b: gradle dependencies --write-locks',
    ]);
  });

  it('forces a Gradle version that no constraint reaches, and adds neither twice', async () => {
    const lockfile =
      'org.x:gen:1.0.0=annotationProcessor\norg.x:json:1.0.0=compileClasspath,testRuntimeClasspath\n';
    const planWith = (script) =>
      planFor(
        { 'build.gradle': script, 'gradle.lockfile': lockfile },
        'gradle.lockfile',
        ...fixed('org.x:gen', 'org.x:json'),
      );
    const script = (await planWith('dependencies {\n  implementation "org.x:web:1"\n}\n')).edited[
      'build.gradle'
    ];
    assert.match(script, /force\("org\.x:gen:1\.0\.5"\)/);
    assert.match(script, /"implementation", "org\.x:json:1\.0\.5"/);
    const { edited, commands } = await planWith(script);
    assert.deepEqual([edited, commands], [{}, ['gradle dependencies --write-locks']]);
  });

  it('fixes a referenced .NET project once, and restores both', async () => {
    const project = (item) => `<Project><ItemGroup>${item}</ItemGroup></Project>`;
    const lockfile = (locked) => JSON.stringify({ dependencies: { 'net8.0': locked } });
    const { steps, edited, commands } = await planFor(
      {
        'app/App.csproj': project('<ProjectReference Include="../lib/Lib.csproj" />'),
        'app/App.sln': '',
        'app/packages.lock.json': lockfile({
          lib: { type: 'Project', dependencies: { Web: '[1.0.0, )' } },
          Web: { type: 'Transitive', resolved: '1.0.0' },
        }),
        'lib/Lib.csproj': project('<PackageReference Include="Web" Version="1.0.0" />'),
        'lib/packages.lock.json': lockfile({ Web: { type: 'Direct', resolved: '1.0.0' } }),
      },
      ['app/packages.lock.json', 'lib/packages.lock.json'],
      ...fixed('Web'),
    );
    assert.deepEqual([steps.length, Object.keys(edited)], [1, ['lib/Lib.csproj']]);
    assert.deepEqual(commands, ['lib: dotnet restore', 'app: dotnet restore App.csproj']);
  });

  it('restores a packages.config through its solution', async () => {
    const files = {
      'Shop.sln': '',
      'web/packages.config': '<packages><package id="Web" version="1.0.0" /></packages>',
    };
    const [{ command, notes }] = (await planFor(files, 'web/packages.config', ...fixed('Web'))).steps;
    assert.deepEqual(
      [commandArguments(command), notes],
      [['nuget', 'restore', '../Shop.sln'], ['reinstall']],
    );
  });
});
