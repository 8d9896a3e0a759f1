import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { advisoryFolder, osvRecord } from '../../support/advisories';
import { ANY_AGE } from '../../support/age';
import { runCli } from '../../support/cli';
import { inventoryOf } from '../../support/inventoryOf';
import { packageLock } from '../../support/reports';
import { tempFolder } from '../../support/temp';
import { json } from '../ecosystems/sampleTypes';

const PINNED = json({ dependencies: { web: '1.0.0' } });
const WORKSPACE = {
  'package.json': json({ workspaces: ['packages/*'] }),
  'packages/ui/package.json': PINNED,
  'package-lock.json': json({
    packages: { '': {}, 'packages/ui': JSON.parse(PINNED), 'node_modules/web': { version: '1.0.0' } },
  }),
};
const LOCKED = 'org.acme:web:1.0=runtimeClasspath\nempty=\n';
const OUTDATED = { 'app/package.json': PINNED, 'app/package-lock.json': packageLock({ gadget: '1.0.0' }) };
const MIX_LOCK = '%{"web": {:hex, :web, "1.0.0", "0a", [:mix], [{:zip, "~> 1.0", [optional: false]}]}}';
const sbom = (aggregate) =>
  json({
    bomFormat: 'CycloneDX',
    components: [{ purl: 'pkg:npm/web@1.0.0' }],
    compositions: [{ aggregate }],
  });
const swiftUrl = (name) => `https://git.example.org/net/${name}.git`;
const swiftPackage = (list = '', more = '') =>
  `let package = Package(name: "A", dependencies: [${list}])\n${more}`;
const swiftNeed = (name) => `.package(url: "${swiftUrl(name)}", from: "1.0.0")`;
const SWIFT_PINS = json({ pins: [{ location: swiftUrl('web'), state: { version: '1.0.0' } }] });
const XCODE = { 'App.xcodeproj/project.pbxproj': `repositoryURL = "${swiftUrl('web')}";` };
const GEMS = 'GEM\n  specs:\n    web (1.0)\n\nDEPENDENCIES\n  web\n';
const pnpm6 = (ending, section = 'dependencies') =>
  `lockfileVersion: '6.0'\ndependencies:\n  base: {version: 1.0.0}\n${section === 'dependencies' ? '' : `${section}:\n`}  web: {version: 1.0.0}\npackages:\n  /base@1.0.0:\n    dependencies: {web: 1.0.0}\n    dev: false\n  /web@1.0.0:\n    resolution: {integrity: a}\n${ending}`;
const workflow = (...actions) =>
  `jobs:\n  test:\n    steps:\n${actions.map((each) => `      - uses: ${each}\n`).join('')}`;

/** Each project as `folder completeness reason`. */
const CASES: Record<string, [files: Record<string, string>, projects: string[]]> = {
  'exact versions without a lockfile': [{ 'package.json': PINNED }, ['. declared lockfile-missing']],
  'a manifest of data that names nothing': [{ 'package.json': '{}' }, ['. complete']],
  'a Gradle script in which nothing was found': [
    { 'build.gradle': 'def quote = /"/' },
    ['. declared lockfile-missing'],
  ],
  'a Gemfile in which nothing was found': [{ Gemfile: 'gemspec' }, ['. declared lockfile-missing']],
  'a Gradle root without code, above locked projects': [
    {
      'build.gradle': '',
      'app/build.gradle': '',
      'app/gradle.lockfile': LOCKED,
      'gradle/libs.versions.toml': '[libraries]',
    },
    ['. complete', 'app complete'],
  ],
  'a Gradle root with dependencies that could not be told': [
    { 'build.gradle': 'addAll(project.dependencies)', 'app/gradle.lockfile': LOCKED },
    ['. declared lockfile-missing', 'app complete'],
  ],
  'a Gradle root above a project with no script and no lockfile': [
    { 'build.gradle': '', 'app/gradle.lockfile': LOCKED, 'lib/src/main/java/A.java': '' },
    ['. declared lockfile-missing', 'app complete'],
  ],
  'a fixture with the name of a package that the lockfile lacks': [
    { ...OUTDATED, 'app/fixture/package.json': json({ name: 'web' }) },
    ['app declared lockfile-outdated', 'app/fixture complete'],
  ],
  'a package that Lerna links': [
    { ...OUTDATED, 'lerna.json': '{}', 'web/package.json': json({ name: 'web' }) },
    ['app complete', 'web complete'],
  ],
  'ranges in a requirements file that is also used as constraints': [
    { 'requirements.txt': 'web>=1', 'requirements-dev.txt': '-c requirements.txt\nlint==1' },
    ['. declared versions-not-pinned'],
  ],
  'a Yarn lockfile that lost one of two versions': [
    { 'yarn.lock': 'web@1:\n  version "1.0.0"\n  dependencies:\n    zip "2"\nzip@1:\n  version "1.0.0"' },
    ['. unread lockfile-incomplete'],
  ],
  'a Yarn lockfile that ends at a list of dependencies': [
    { 'yarn.lock': 'web@1:\n  version "1.0.0"\n  dependencies:\n' },
    ['. unread lockfile-cut-off'],
  ],
  'a pnpm lockfile that ends at a list of dependencies': [
    { 'pnpm-lock.yaml': "lockfileVersion: '6.0'\npackages:\n  /web@1.0.0:\n    dependencies:\n" },
    ['. unread lockfile-cut-off'],
  ],
  'a Mix lockfile with an open edge': [{ 'mix.lock': MIX_LOCK }, ['. unread lockfile-incomplete']],
  'a Mix lockfile without a package that is overridden with a folder': [
    { 'mix.lock': MIX_LOCK, 'mix.exs': 'def deps, do: [{:zip, path: "../zip", override: true}]' },
    ['. complete'],
  ],
  'a Go module with no go line and an empty go.sum': [
    { 'go.mod': 'module a\nrequire a.org/web v1.0.0', 'go.sum': '' },
    ['. declared lockfile-missing'],
  ],
  'an SBOM that says that it is incomplete': [
    { 'a/bom.json': sbom('incomplete_first_party_only'), 'b/bom.json': sbom('complete') },
    ['a declared sbom-incomplete', 'b complete'],
  ],
  'a workspace': [WORKSPACE, ['. complete']],
  'a workspace without a lockfile': [
    { 'package.json': WORKSPACE['package.json'], 'packages/ui/package.json': PINNED },
    ['. declared lockfile-missing'],
  ],
  'a new member that the lockfile lacks': [
    { ...WORKSPACE, 'packages/api/package.json': json({ dependencies: { added: '1.0.0' } }) },
    ['. declared lockfile-outdated'],
  ],
  'an old lockfile in a member': [
    { ...WORKSPACE, 'packages/ui/yarn.lock': 'web@^0.1:\n  version "0.1.0"' },
    ['. complete'],
  ],
  'an empty lockfile in a member': [{ ...WORKSPACE, 'packages/ui/yarn.lock': '' }, ['. complete']],
  'a lockfile with an open edge': [
    { 'yarn.lock': 'web@1:\n  version "1.0.0"\n  dependencies:\n    zip "1"' },
    ['. unread lockfile-incomplete'],
  ],
  'a lockfile that cannot be read': [
    { 'package.json': PINNED, 'package-lock.json': '{' },
    ['. unread lockfile-unreadable'],
  ],
  'pins written by hand': [{ 'requirements.txt': 'web==1' }, ['. declared pins-only']],
  'compiled pins of a pyproject.toml': [
    {
      'pyproject.toml': '[project]\ndependencies = ["web"]',
      'requirements.txt': '# autogenerated by uv\nweb==1',
    },
    ['. complete'],
  ],
  'a setup.py beside pins': [
    { 'requirements.txt': 'lint==1', 'setup.py': 'from setuptools import setup' },
    ['. declared pins-only', '. unread dependency-file-unsupported'],
  ],
  'a module named setup.py': [{ 'forms/setup.py': 'def setup(app):\n    pass' }, []],
  'a Go 1.16 module without go.sum': [
    { 'go.mod': 'module a\ngo 1.16\nrequire a.org/web v1.0.0' },
    ['. declared lockfile-missing'],
  ],
  'a pnpm 6 lockfile that ends within its last package': [
    { 'pnpm-lock.yaml': pnpm6('') },
    ['. unread lockfile-cut-off'],
  ],
  'a whole pnpm 6 lockfile': [{ 'pnpm-lock.yaml': pnpm6('    dev: false\n') }, ['. complete']],
  'a pnpm 6 lockfile whose last package is for development too': [
    { 'pnpm-lock.yaml': pnpm6('', 'devDependencies') },
    ['. complete'],
  ],
  'a second copy under an alias that the lockfile lacks': [
    {
      'package.json': json({ dependencies: { web: '^2', old: 'npm:web@1.0.0' } }),
      'package-lock.json': packageLock({ web: '2.0.0' }),
    },
    ['. declared lockfile-outdated'],
  ],
  "a gemspec's dependency that the lockfile lacks": [
    {
      Gemfile: 'gemspec',
      'a.gemspec': 's.add_dependency "web"\ns.add_development_dependency "zip"',
      'Gemfile.lock': GEMS,
    },
    ['. declared lockfile-outdated'],
  ],
  'a gem in a block of one line that the lockfile lacks': [
    { Gemfile: 'group(:test) { gem "web"; gem "zip" }', 'Gemfile.lock': GEMS },
    ['. declared lockfile-outdated'],
  ],
  'Bundler itself, and gems in comments': [
    { Gemfile: 'gem "bundler"\n=begin\ngem "a"\n=end\ngem "web"\n__END__\ngem "b"', 'Gemfile.lock': GEMS },
    ['. complete'],
  ],
  'a package that a Composer project replaces itself': [
    {
      'composer.json': json({ require: { 'a/web': '*' }, replace: { 'a/web': '*' } }),
      'composer.lock': json({ packages: [] }),
    },
    ['. complete'],
  ],
  "the development dependencies of a Composer project's local package": [
    {
      'core/composer.json': json({
        name: 'a/core',
        require: { 'a/web': '*' },
        'require-dev': { 'a/test': '*' },
      }),
      'composer.lock': json({
        packages: [
          { name: 'a/core', dist: { type: 'path' }, require: { 'a/web': '*' } },
          { name: 'a/web', version: '1.0' },
        ],
      }),
    },
    ['. complete'],
  ],
  "extras in a Pipfile's key": [
    {
      Pipfile: '[packages]\n"web[fast]" = "*"',
      'Pipfile.lock': json({ default: { web: { version: '==1' } } }),
    },
    ['. complete'],
  ],
  'the pom that a build has copied': [{ 'target/classes/META-INF/maven/a/b/pom.xml': '<project/>' }, []],
  'an extra that is not locked': [
    { 'pyproject.toml': '[project.optional-dependencies]\nserver = ["web"]', 'pdm.lock': '[metadata]' },
    ['. declared extra-unlocked'],
  ],
  "Flit's own metadata": [
    { 'pyproject.toml': '[tool.flit.metadata]\nrequires = ["web"]' },
    ['. declared lockfile-missing'],
  ],
  'a NuGet lockfile with the name of its project': [
    {
      'App.csproj':
        '<Project><ItemGroup><PackageReference Include="Web" Version="1.0" /></ItemGroup></Project>',
      'packages.App.lock.json': json({ dependencies: { net8: { Web: { resolved: '1.0' } } } }),
    },
    ['. complete'],
  ],
  'a package reference in an MSBuild target': [
    {
      'App.csproj':
        '<Project><Target><ItemGroup><PackageReference Include="Web" /></ItemGroup></Target></Project>',
    },
    ['. declared lockfile-missing'],
  ],
  'only the Flutter SDK, and no lockfile': [
    { 'pubspec.yaml': 'name: a\ndependencies:\n  flutter: {sdk: flutter}' },
    ['. declared lockfile-missing'],
  ],
  'a Mix dependency under a condition, and installed ones': [
    {
      'mix.exs': 'def deps do\n  if gpu?(), do: [{:zip, "~> 1.0"}], else: []\nend',
      'mix.lock': '%{}',
      'deps/web/mix.exs': 'def deps, do: [{:zip, "~> 1.0"}]',
    },
    ['. complete'],
  ],
  'a Swift package without dependencies': [{ 'Package.swift': swiftPackage() }, ['. complete']],
  'a Swift package with a computed dependency': [
    { 'Package.swift': swiftPackage('.package(url: base, from: v)') },
    ['. declared lockfile-missing'],
  ],
  'a Swift dependency under a condition': [
    {
      'Package.swift': swiftPackage(swiftNeed('web'), `if docs { add(${swiftNeed('zip')}) }`),
      'Package.resolved': SWIFT_PINS,
    },
    ['. complete'],
  ],
  'a local Swift package': [
    {
      'Package.swift': swiftPackage('.package(path: "Core")'),
      'Core/Package.swift': swiftPackage(swiftNeed('web')),
      'Package.resolved': SWIFT_PINS,
    },
    ['. complete'],
  ],
  'an Xcode project without its lockfile': [XCODE, ['App.xcodeproj declared lockfile-missing']],
  'an Xcode project with local packages': [
    {
      ...XCODE,
      'App.xcworkspace/xcshareddata/swiftpm/Package.resolved': SWIFT_PINS,
      'Core/Package.swift': swiftPackage(swiftNeed('web')),
      'Other/Package.swift': swiftPackage(swiftNeed('zip')),
    },
    [
      'App.xcodeproj complete',
      'App.xcworkspace/xcshareddata/swiftpm complete',
      'Core complete',
      'Other declared lockfile-missing',
    ],
  ],
  workflows: [
    { '.github/workflows/a.yml': workflow('acme/a@v1'), '.github/workflows/b.yml': workflow('acme/b@v1') },
    ['.github/workflows declared declared-only'],
  ],
};

describe("a project's completeness", () => {
  for (const [title, [files, expected]] of Object.entries(CASES)) {
    it(`with ${title}`, async () => {
      const { projects, root } = await inventoryOf(files);
      const rows = projects.map(({ folder, completeness, reason }) =>
        [path.relative(root, folder).replaceAll('\\', '/') || '.', completeness, reason]
          .filter(Boolean)
          .join(' '),
      );
      assert.deepEqual(rows, expected);
    });
  }

  it('is listed by `packages --projects`', async () => {
    const cwd = tempFolder({ 'api/package.json': PINNED, 'web/package-lock.json': packageLock() });
    const [rows, table] = await Promise.all([
      runCli(['packages', '--projects', '--json'], { cwd }),
      runCli(['packages', '--projects'], { cwd }),
    ]);
    assert.deepEqual(rows.json(), [
      {
        ecosystem: 'npm',
        folder: 'api',
        files: ['api/package.json'],
        completeness: 'declared',
        reason: 'lockfile-missing',
        command: 'npm install',
      },
      {
        ecosystem: 'npm',
        folder: 'web',
        files: ['web/package-lock.json'],
        completeness: 'complete',
        reason: null,
        command: null,
      },
    ]);
    assert.match(table.stdout, /npm +api +declared +lockfile-missing +npm install/);
  });
});

describe('what a check says it did not cover', () => {
  const home = tempFolder();
  const check = async (cwd) => {
    const { status, stdout, stderr } = await runCli(['check', '--offline', ...ANY_AGE], { cwd, home });
    return { status, text: (stdout + stderr).replace(/\s+/g, ' ') };
  };
  const CLEAN = { 'package-lock.json': packageLock({ gadget: '1.0.0' }) };

  before(async () => {
    const folder = advisoryFolder({
      npm: [osvRecord('GHSA-nnnn-nnnn-nnnn', 'npm', 'other', 'introduced 0')],
      'GitHub Actions': [
        osvRecord('GHSA-aaaa-aaaa-aaaa', 'GitHub Actions', 'acme/flawed', 'introduced 0, fixed 46.0.1'),
      ],
    });
    assert.equal((await runCli(['sync', '--advisories', '--from', folder], { home })).status, 0);
  });

  it('names a floating tag only if the action has an advisory', async () => {
    const quiet = await check(
      tempFolder({ ...CLEAN, '.github/workflows/ci.yml': workflow('acme/sound@v4', 'acme/safe@main') }),
    );
    assert.equal(quiet.status, 0);
    assert.doesNotMatch(quiet.text, /acme|Not checked/);
    assert.match(quiet.text, /Only declared packages are known in 1 project\./);
    const branch = await check(
      tempFolder({ ...CLEAN, '.github/workflows/ci.yml': workflow('acme/flawed@main') }),
    );
    assert.equal(branch.status, 0);
    assert.match(branch.text, /acme\/flawed/);
  });

  it('names each base image once, with a command, and passes', async () => {
    const dockerfile = 'ARG TAG=18\nFROM node:${TAG} AS build\nFROM build\nFROM scratch\n';
    const { status, text } = await check(
      tempFolder({ ...CLEAN, Dockerfile: dockerfile, 'api/Dockerfile': 'FROM node:18' }),
    );
    assert.equal(status, 0);
    assert.equal(text.match(/trivy image [^"]*node:18"/g).length, 1);
    assert.doesNotMatch(text, /scratch|build/);
  });

  it('gives a cause once, with its projects and one command', async () => {
    const outdated = (name) => ({
      [`${name}/package.json`]: json({ dependencies: { [`${name}-kit`]: '^1' } }),
      [`${name}/package-lock.json`]: CLEAN['package-lock.json'],
    });
    const { status, text } = await check(
      tempFolder(Object.assign({}, ...['a', 'b', 'c', 'd'].map(outdated))),
    );
    assert.equal(status, 2);
    assert.match(text, /lockfile is outdated\. Run "npm install" in each of these 4 folders: a, b, c, d\./);
    assert.equal(text.match(/npm install/g).length, 1);
  });

  it("gives a workspace's command for its root", async () => {
    const members = { 'packages/a/package.json': PINNED, 'packages/b/package.json': PINNED };
    const { text } = await check(tempFolder({ 'package.json': WORKSPACE['package.json'], ...members }));
    assert.match(text, /There is no lockfile\. Run "npm install" in the folder "\."\./);
  });

  it('fails for a project whose own folder is named vendor', async () => {
    const { status, text } = await check(tempFolder({ ...CLEAN, 'apps/vendor/package.json': PINNED }));
    assert.equal(status, 2);
    assert.match(text, /apps\/vendor: .*Add it to the paths/);
  });

  it('gives the SBOM of a project the exit status of that project', async () => {
    const checkSbom = async (more) => {
      const { stdout } = await runCli(['sbom'], { cwd: tempFolder({ ...CLEAN, ...more }), home });
      return (await check(tempFolder({ 'bom.json': stdout }))).status;
    };
    assert.equal(await checkSbom({ '.github/workflows/ci.yml': workflow('acme/sound@v4.0.0') }), 0);
    assert.equal(await checkSbom({ 'api/package.json': PINNED }), 2);
  });

  it("names folders that may hold the user's own projects, and not installed code", async () => {
    const cwd = tempFolder({
      ...CLEAN,
      '.git/HEAD': '',
      '.gitignore': 'services/billing/\ndeps/\n',
      '.gitmodules': '[submodule "pay"]\n\tpath = libs/pay\n',
      'apps/vendor/copied/package.json': PINNED,
      'services/billing/.git/HEAD': '',
      'services/billing/package.json': PINNED,
      'deps/cloned/.git/HEAD': '',
      'deps/cloned/package.json': PINNED,
      'php/vendor/autoload.php': '',
      'php/vendor/acme/package.json': PINNED,
    });
    fs.mkdirSync(path.join(cwd, 'libs', 'pay'), { recursive: true });
    const { status, text } = await check(cwd);
    assert.equal(status, 0);
    assert.deepEqual(text.match(/\w+\/\w+(?=: )/g).sort(), ['apps/vendor', 'libs/pay', 'services/billing']);
  });
});
