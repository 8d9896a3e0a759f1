import assert from 'node:assert/strict';
import fc from 'fast-check';
import { rulesOut } from '../../../src/ecosystems/requirements';
import { findEcosystem } from '../../../src/ecosystems';
import { inventoryOf } from '../../support/inventoryOf';

const json = JSON.stringify;

// Each is a project that asks for a range of "web", and has it locked at a version.
const PROJECTS = {
  npm: (range, version) => ({
    'package.json': json({ dependencies: { web: range } }),
    'package-lock.json': json({
      packages: { '': { dependencies: { web: '*' } }, 'node_modules/web': { version } },
    }),
  }),
  Cargo: (range, version) => ({
    'Cargo.toml': `[dependencies]\nweb = "${range}"`,
    'Cargo.lock': `[[package]]\nname = "web"\nversion = "${version}"\nsource = "registry+x"`,
  }),
  uv: (range, version) => ({
    'pyproject.toml': `[project]\ndependencies = ["Web${range}"]`,
    'uv.lock': `[[package]]\nname = "web"\nversion = "${version}"`,
  }),
  Poetry: (range, version) => ({
    'pyproject.toml': `[tool.poetry.dependencies]\nweb = "${range}"`,
    'poetry.lock': `[[package]]\nname = "web"\nversion = "${version}"`,
  }),
  Bundler: (range, version) => ({
    Gemfile: `gem "web", "${range}"`,
    'Gemfile.lock': `GEM\n  specs:\n    web (${version})`,
  }),
  Composer: (range, version) => ({
    'composer.json': json({ require: { 'a/web': range } }),
    'composer.lock': json({ packages: [{ name: 'a/web', version }] }),
  }),
  Gradle: (range, version) => ({
    'build.gradle': `dependencies { api 'a:web:${range}' }`,
    'gradle.lockfile': `a:web:${version}=runtimeClasspath`,
  }),
  'a catalog of Bun': (range, version) => ({
    'package.json': json({ workspaces: { catalog: { web: range } }, dependencies: { web: 'catalog:' } }),
    'bun.lock': json({ lockfileVersion: 1, packages: { web: [`web@${version}`] } }),
  }),
  Mix: (range, version) => ({
    'mix.exs': `def deps, do: [{:web, "${range}"}]`,
    'mix.lock': `%{"web": {:hex, :web, "${version}"}}`,
  }),
  Pub: (range, version) => ({
    'pubspec.yaml': `name: a\ndependencies:\n  web: ${range}`,
    'pubspec.lock': `packages:\n  web: {version: "${version}"}\nsdks: {}`,
  }),
  Swift: (range, version) => ({
    'Package.swift': `Package(dependencies: [.package(url: "https://example.org/web", ${range})])`,
    'Package.resolved': json({ pins: [{ location: 'https://example.org/web', state: { version } }] }),
  }),
  NuGet: (range, version, requested = `[${version}, )`) => ({
    'App.csproj': `<Project><ItemGroup><PackageReference Include="web" Version="${range}" /></ItemGroup></Project>`,
    'packages.lock.json': json({ dependencies: { net8: { Web: { requested, resolved: version } } } }),
  }),
};

/** A range, the locked versions that it allows or may allow, and those that it rules out. */
const CASES: [keyof typeof PROJECTS, string, string[], string[]][] = [
  ['npm', '1.2.3', ['1.2.3'], ['1.2.2', '1.2.4']],
  ['npm', '^1.2.3 || 3.x', ['1.9.0', '3.1.0', '2.0.0-rc.1'], ['1.2.2', '2.0.0']],
  ['npm', 'latest', ['1.0.0'], []],
  ['Cargo', '0.3', ['0.3.9'], ['0.2.0', '0.4.0']],
  ['Cargo', '>= 1.2, < 1.5', ['1.4.0'], ['1.5.0']],
  ['uv', '==2.1', ['2.1.0', '2.1+cpu'], ['2.1.1']],
  ['uv', '>=2.1,<3', ['2.1', '2.9.1.post1'], ['2.0', '3']],
  ['Poetry', '^2023.3', ['2023.4', '2023.07.22'], ['2024.1']],
  ['Poetry', '~1.2', ['1.2.9'], ['1.3.0']],
  ['Bundler', '~> 7.1", ">= 7.1.3', ['7.2.0', '7.1.3.4'], ['7.1.2', '7.0.8.4', '8.0.0']],
  ['Composer', '~1.2|^3.0', ['v1.9.0', '3.1', '3.0.0.1', 'dev-main'], ['v2.0.0']],
  ['Composer', '1.0.x-dev as 2.0', ['1.0.0'], []],
  ['Gradle', '2.17.1', ['2.17.1', '2.20'], ['2.14.1']],
  ['Gradle', '2.+', ['2.1'], []],
  ['npm', '^2.0.0-rc.1', ['2.0.0-rc.2', '2.0.0', '2.3.0'], ['1.9.0', '3.0.0']],
  ['a catalog of Bun', '^1.2.0', ['1.3.0'], ['2.0.0']],
  ['Mix', '~> 0.9 or >= 1.2.0 and < 2.0.0', ['0.9.1', '1.3.0'], ['1.1.0', '2.0.0']],
  ['Pub', '^0.12.0+2', ['0.12.0+4', '0.12.2'], ['0.11.3+1', '0.13.0']],
  ['Swift', 'exact: "1.2.0"', ['1.2.0'], ['1.1.0', '1.3.0']],
  ['Swift', 'from: "0.2.0"', ['0.2.0', '0.9.0'], ['0.1.0', '1.0.0']],
  ['Swift', '.upToNextMinor(from: "1.2.0")', ['1.2.9'], ['1.3.0']],
  ['Swift', '"1.2.0"..."3.0.0"', ['3.0.0'], ['3.0.1']],
  ['NuGet', '12.0.1', ['12.0.1.0'], ['12.0.0', '13.0.1']],
];

const problemsOf = async (files) =>
  (await inventoryOf(files)).problems.map(({ severity, code }) => `${severity} ${code}`);

describe('an outdated lockfile', () => {
  for (const [manager, range, allowed, excluded] of CASES) {
    it(`is told by ${range} in ${manager}`, async () => {
      for (const version of [...allowed, ...excluded]) {
        const expected = allowed.includes(version) ? [] : ['warning lockfile-outdated'];
        assert.deepEqual(await problemsOf(PROJECTS[manager](range, version)), expected, version);
      }
    });
  }

  it("is never assumed from a range that the package manager's library accepts", async () => {
    const numbers = (minLength) =>
      fc.array(fc.nat(2), { minLength, maxLength: 3 }).map((each) => each.join('.'));
    const OPERATORS = { npm: ['', '^', '~', '~>'], PyPI: ['==', '!=', '~='], RubyGems: ['', '!=', '~>'] };
    for (const ecosystem of ['npm', 'PyPI', 'RubyGems'] as const) {
      const [{ satisfies }] = await findEcosystem(ecosystem).managers();
      const operator = fc.constantFrom('<', '<=', '>', '>=', ...OPERATORS[ecosystem]);
      const property = fc.property(
        operator,
        numbers(1),
        numbers(3),
        (sign, bound, version) =>
          !(rulesOut(ecosystem, sign + bound, version) && satisfies(sign + bound, version)),
      );
      fc.assert(property, { seed: 7, numRuns: 1000 });
    }
  });

  it('is reported with its first difference, and the command that updates it', async () => {
    const { messages, statusOf } = await inventoryOf({
      ...PROJECTS.npm('', '1.0.0'),
      'package.json': json({ dependencies: { added: '^1', web: '2.0.0' } }),
    });
    assert.equal(
      messages('package.json'),
      'The lockfile is outdated: it has web 1.0.0, which this file does not allow (and 1 more difference). Run "npm install" to update it.',
    );
    assert.equal(statusOf('package.json'), 'incomplete');
  });

  it('is told by a missing exact version too, whose own dependencies are unknown', async () => {
    const manifest = json({ dependencies: { added: '1.0.0' } });
    assert.deepEqual(await problemsOf({ ...PROJECTS.npm('', '1.0.0'), 'package.json': manifest }), [
      'warning lockfile-outdated',
    ]);
  });

  const CURRENT = {
    'a Yarn resolution': {
      'package.json': json({ dependencies: { web: '^1' }, resolutions: { '**/web': '2.0.0' } }),
      'yarn.lock': 'web@2.0.0, web@^1:\n  version "2.0.0"',
    },
    'a uv override': {
      ...PROJECTS.uv('', '2.0'),
      'pyproject.toml':
        '[project]\ndependencies = ["web<2,>1"]\n[tool.uv]\noverride-dependencies = ["Web==2.0"]',
    },
    'a member that is also in the registry': {
      'package.json': json({ workspaces: ['web'], dependencies: { web: '^2' } }),
      'web/package.json': json({ name: 'web' }),
      'yarn.lock': 'web@^1:\n  version "1.0.0"',
    },
    'Python markers': {
      ...PROJECTS.uv('', '2.0'),
      'pyproject.toml': `[project]\ndependencies = ["web==1; os_name=='nt'", "web==2", "old; python_version<'3'"]`,
    },
    'conditions in a Gemfile': {
      ...PROJECTS.Bundler('', '1.0'),
      Gemfile:
        'if ENV["DB"]\n  group :db do\n    gem "a"\n  end\nend\ngem "b" unless ci\ngem "c", platforms: :jruby',
    },
    'a version that NuGet could not find': PROJECTS.NuGet('12.0.0', '12.0.1', '[12.0.0, )'),
  };
  for (const [title, files] of Object.entries(CURRENT)) {
    it(`is not assumed from ${title}`, async () => assert.deepEqual(await problemsOf(files), []));
  }
});

describe('a declaration that the lockfile leaves out', () => {
  const namesIn = async (files) => (await inventoryOf(files)).packages.map(({ name }) => name);

  it('is no package if the tool saw it, and no platform needs it', async () => {
    const Gemfile = 'gem "seen", platforms: :jruby\ngem "added", platforms: :mri';
    assert.deepEqual(await namesIn({ Gemfile, 'Gemfile.lock': 'GEM\n  specs:\n\nDEPENDENCIES\n  seen' }), [
      'added',
    ]);
    const marker = "python_version < '3'";
    const uv = {
      'pyproject.toml': `[project]\ndependencies = ["Seen; ${marker}", "added; ${marker}"]`,
      'uv.lock': `[[package]]\nname = "app"\nsource = { virtual = "." }\n[package.metadata]\nrequires-dist = [{ name = "seen", marker = "${marker}" }]`,
    };
    assert.deepEqual(await namesIn(uv), ['added']);
  });

  it('is no package if it is a central version that no project uses', async () => {
    const central =
      '<Project><ItemGroup><PackageVersion Include="Unused" Version="1.0" /></ItemGroup></Project>';
    assert.deepEqual(
      await namesIn({ ...PROJECTS.NuGet('1.0', '1.0'), 'Directory.Packages.props': central }),
      ['Web'],
    );
  });
});
