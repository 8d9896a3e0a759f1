import assert from 'node:assert/strict';
import { advisoryFolder, osvRecord } from '../support/advisories';
import { runCli } from '../support/cli';
import { advisoryId } from '../support/fixTrials';
import { dependencies, dependency, pom, properties } from '../support/maven';
import { pypiRegistry } from '../support/registries/pypi';
import { readFolder, tempFolder } from '../support/temp';
import { releasesFor, TOOL_PROJECTS, type ToolProject } from '../support/toolProjects';

interface Case {
  project: ToolProject;
  /** The requirement for exactly this version. */
  exact(version: string): string;
  lock?: string;
  /** Fails unless the lockfiles agree with the manifests. */
  frozen: string;
  /** The files that a fix changes. */
  changes: string[];
  /** In Go no parent holds a package back. */
  keepsParent?: boolean;
}

const { uv, Poetry, pip, Cargo, Go, Bundler, Composer, Maven, Gradle, dotnet } = TOOL_PROJECTS;

const editing = (project: ToolProject, edit: (text: string) => string, more = {}): ToolProject => ({
  ...project,
  files: (...args) => ({
    ...Object.fromEntries(Object.entries(project.files(...args)).map(([name, text]) => [name, edit(text)])),
    ...more,
  }),
});

const compiled = (program: 'uv' | 'pip-compile', lock: string): Case => ({
  project: {
    ...pip,
    start: (releases) => pypiRegistry(releases, program, 'pip'),
    files: (name, range) => ({ 'requirements/base.in': `${name}${range}\n` }),
  },
  exact: (version) => `==${version}`,
  lock: `${lock} --generate-hashes requirements/base.in -o requirements/base.txt`,
  frozen: 'pip install --dry-run --require-hashes -r requirements/base.txt',
  changes: ['requirements/base.txt'],
});

const python = { exact: (version) => `==${version}` };
const plain = { exact: (version) => version };

const CASES: Record<string, Case> = {
  uv: { ...python, project: uv, lock: 'uv lock', frozen: 'uv sync --locked', changes: ['uv.lock'] },
  Poetry: {
    ...python,
    project: Poetry,
    lock: 'poetry lock',
    frozen: 'poetry check --lock',
    changes: ['poetry.lock'],
  },
  'uv pip compile': compiled('uv', 'uv pip compile'),
  'pip-compile': compiled('pip-compile', 'pip-compile'),
  Cargo: {
    project: Cargo,
    exact: (version) => `=${version}`,
    lock: 'cargo generate-lockfile',
    frozen: 'cargo fetch --locked',
    changes: ['Cargo.lock'],
  },
  Go: {
    project: editing(Go, (text) => text.replace('go 1.16', 'go 1.21')),
    keepsParent: true,
    exact: (version) => `v${version}`,
    lock: 'go mod tidy',
    frozen: 'go mod tidy -diff',
    changes: ['go.mod', 'go.sum'],
  },
  Bundler: {
    project: Bundler,
    exact: (version) => `= ${version}`,
    lock: 'bundle lock',
    frozen: 'env BUNDLE_FROZEN=true bundle install',
    changes: ['Gemfile.lock'],
  },
  Composer: {
    ...plain,
    project: Composer,
    lock: 'composer update --no-install --no-audit',
    frozen: 'composer validate --no-check-all --no-check-publish --check-lock',
    changes: ['composer.lock'],
  },
  Maven: {
    ...plain,
    project: Maven,
    frozen: 'mvn --batch-mode validate',
    changes: ['core/pom.xml', 'web/pom.xml'],
  },
  Gradle: { ...plain, project: Gradle, frozen: 'gradle :core:classes', changes: ['core/build.gradle'] },
  'Gradle, with a lockfile': {
    ...plain,
    project: editing(
      Gradle,
      (text) => text.replace('dependencies {', 'dependencyLocking { lockAllConfigurations() }\n\n$&'),
      { 'core/src/main/java/A.java': 'class A {}\n' },
    ),
    lock: 'gradle :core:dependencies --write-locks',
    frozen: 'gradle :core:compileJava',
    changes: ['core/build.gradle', 'core/gradle.lockfile'],
  },
  dotnet: {
    ...plain,
    project: editing(
      dotnet,
      (text) =>
        text.replace('</PropertyGroup>', '<RestorePackagesWithLockFile>true</RestorePackagesWithLockFile>$&'),
      { '.gitignore': 'obj/\n', 'all.slnx': '<Solution />' },
    ),
    lock: 'dotnet restore app',
    frozen: 'dotnet restore app --locked-mode',
    changes: ['app/packages.lock.json', 'core/core.csproj', 'core/packages.lock.json'],
  },
};

/** Of the tools that write a lockfile, for a project that has none. */
const MANIFESTS = {
  uv: 'pyproject.toml',
  Poetry: 'pyproject.toml',
  Cargo: 'app/Cargo.toml',
  Bundler: 'Gemfile',
  Composer: 'composer.json',
};

describe('fix --apply, with the real tools of the other ecosystems', () => {
  let registry;
  afterEach(() => registry?.close());

  /** The command line, with an advisory for each of these packages that 1.0.1 fixes. */
  async function withAdvisories({ ecosystem, name }: ToolProject, cwd: string, vulnerable: string[]) {
    const options = { cwd, home: tempFolder(), env: registry.env };
    const cli = (...args: string[]) => runCli([...args, '--offline', '--json'], options);
    const records = vulnerable.map((short, at) =>
      osvRecord(advisoryId(at), ecosystem, name(short), 'introduced 0, fixed 1.0.1'),
    );
    await cli(
      'sync',
      '--advisories',
      '--from',
      advisoryFolder({ [ecosystem]: records }),
      '--ecosystem',
      ecosystem,
    );
    return cli;
  }

  /** Locks a project that depends on `parent`, and only then publishes the later releases. */
  async function apply({ project, lock, frozen }: Case, range: string, locked, later, vulnerable: string[]) {
    const { name } = project;
    registry = await project.start(locked);
    const cwd = tempFolder(project.files(name('parent'), range, registry));
    const run = (command: string) => registry.run(cwd, ...command.split(' '));
    await (lock && run(lock));
    registry.publish(later);
    const cli = await withAdvisories(project, cwd, vulnerable);

    const before = readFolder(cwd);
    const { json, stderr } = await cli('fix', '--resolve', '--apply', '--level', 'unlikely');
    const changed = Object.entries(readFolder(cwd)).flatMap(([file, text]) =>
      before[file] === text ? [] : file,
    );
    const log = stderr + JSON.stringify(json());
    assert.deepEqual([...new Set(json().map(({ verified }) => verified))], [true], log);
    assert.deepEqual(
      [...new Set(json().flatMap(({ clears }) => clears))].sort(),
      vulnerable.map((_, at) => advisoryId(at)),
      log,
    );
    await run(frozen);
    const after = await cli('check', '--resolve', '--fail-on', 'unlikely');
    assert.deepEqual([after.json(), after.status], [[], 0], after.stderr);
    const versions = (await cli('packages')).json().map((row) => [row.name, row.version.replace(/^v/, '')]);
    const byName = Object.fromEntries(versions);
    return { changed, version: (short: string) => byName[name(short)], files: readFolder(cwd) };
  }

  for (const [title, given] of Object.entries(CASES)) {
    const { project, exact } = given;
    const parent = (held: string) => ({
      dependencies: {
        [project.name('held')]: exact(held),
        [project.name('free')]: project.range('1.0.0'),
        [project.name('calm')]: project.range('1.0.0'),
      },
    });
    const id = (short: string, version: string) => `${project.name(short)}@${project.version(version)}`;
    const locked = {
      ...releasesFor(project, { 'held@1.0.0': {}, 'free@1.0.0': {}, 'calm@1.0.0': {} }),
      [id('parent', '1.0.0')]: parent('1.0.0'),
    };

    it(`${title}: clears two transitive findings, moves nothing else, and its frozen install accepts the result`, async () => {
      const later = {
        ...releasesFor(project, { 'held@1.0.1': {}, 'free@1.0.1': {}, 'calm@1.0.1': {} }),
        [id('parent', '1.1.0')]: parent('1.0.1'),
      };
      const { changed, version } = await apply(given, project.range('1.0.0'), locked, later, [
        'held',
        'free',
      ]);
      assert.deepEqual(changed, given.changes);
      assert.deepEqual(['held', 'free', 'calm'].map(version), ['1.0.1', '1.0.1', '1.0.0']);
      assert.equal(version('parent'), given.keepsParent ? '1.0.0' : '1.1.0');
    });

    if (title in MANIFESTS) {
      it(`${title}: without a lockfile, upgrades the pinned parent and writes only the manifest`, async () => {
        const later = {
          ...releasesFor(project, { 'held@1.0.1': {} }),
          [id('parent', '1.1.0')]: parent('1.0.1'),
        };
        const unlocked = { ...given, lock: undefined, frozen: given.lock };
        const { changed, version } = await apply(unlocked, exact('1.0.0'), locked, later, ['held']);
        assert.deepEqual([changed, version('parent')], [[MANIFESTS[title]], '1.1.0']);
      });
    }

    // These have no yanked releases.
    if (!['Maven', 'NuGet', 'Packagist'].includes(project.ecosystem)) {
      it(`${title}: upgrades a pinned dependency, and passes over a yanked fix`, async () => {
        const later = {
          [id('parent', '1.0.1')]: { ...parent('1.0.0'), withdrawn: true },
          [id('parent', '1.0.2')]: parent('1.0.0'),
        };
        const { version } = await apply(given, exact('1.0.0'), locked, later, ['parent']);
        assert.equal(version('parent'), '1.0.2');
      });
    }
  }

  for (const title of ['Bundler', 'uv']) {
    it(`${title}: keeps a dependency without a range on its major version`, async () => {
      const { project } = CASES[title];
      const given = { ...CASES[title], project: editing(project, (text) => text.replace(', ""', '')) };
      const later = releasesFor(project, { 'parent@1.0.1': {}, 'parent@2.0.0': {} });
      const { version } = await apply(given, '', releasesFor(project, { 'parent@1.0.0': {} }), later, [
        'parent',
      ]);
      assert.equal(version('parent'), '1.0.1');
    });
  }

  it('Maven: changes only the one artifact if another user of its property lacks the fix', async () => {
    const text = pom(
      'org.example:app:1',
      properties({ v: '1.0.0' }),
      dependencies(dependency('com.example:one:${v}'), dependency('com.example:two:${v}')),
    );
    const given = { ...CASES.Maven, project: { ...Maven, files: () => ({ 'pom.xml': text }) } };
    const locked = releasesFor(Maven, { 'one@1.0.0': {}, 'two@1.0.0': {} });
    const { files } = await apply(given, '', locked, releasesFor(Maven, { 'one@1.0.1': {} }), ['one']);
    assert.equal(files['pom.xml'], text.replace('${v}', '1.0.1'));
  });

  it('uv: offers to remove an override that is no longer needed', async () => {
    const needs = { free: '1.0.0', held: '==1.0.0' };
    registry = await uv.start(
      releasesFor(uv, { 'free@1.0.1': {}, 'held@1.0.0': {}, 'held@1.0.1': {}, 'parent@1.0.0': needs }),
    );
    const manifest = (overrides: string) =>
      `${uv.files('parent', '', registry)['pyproject.toml']}\n[tool.uv]\noverride-dependencies = [${overrides}]\n`;
    const cwd = tempFolder({ 'pyproject.toml': manifest('"free>=1.0.1,<2", "held>=1.0.1,<2"') });
    await registry.run(cwd, 'uv', 'lock');
    const cli = await withAdvisories(uv, cwd, ['free', 'held']);
    const rows = (await cli('fix', '--verify')).json();
    assert.deepEqual(
      rows.map(({ action, name }) => [action, name]),
      [['remove-override', 'free']],
    );
    await cli('fix', '--apply', '--only', 'free');
    assert.equal(readFolder(cwd)['pyproject.toml'], manifest('"held>=1.0.1,<2"'));
    await registry.run(cwd, 'uv', 'sync', '--locked');
  });

  it('pip-compile: writes the path of a local package as it is in the project', async () => {
    const local = {
      // A build backend that needs no package, and writes a file into the project as setuptools-scm does.
      'lib/pyproject.toml':
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
      'lib/version.py': 'VERSION = "1.0"\n',
      'lib/backend.py': [
        'import pathlib',
        'def prepare_metadata_for_build_wheel(folder, config_settings=None):',
        '    info = pathlib.Path(folder, "lib-1.0.dist-info")',
        '    info.mkdir()',
        '    (info / "METADATA").write_text("Metadata-Version: 2.1\\nName: lib\\nVersion: 1.0\\n")',
        '    pathlib.Path("version.py").write_text(f"# {pathlib.Path.cwd()}")',
        '    return info.name',
        '',
      ].join('\n'),
      'requirements.in': 'parent\n./lib\n',
    };
    registry = await pypiRegistry({ 'parent@1.0.0': {} }, 'pip-compile', 'pip');
    const [cwd, home] = [tempFolder(local), tempFolder()];
    const env = { ...registry.env, PIP_FIND_LINKS: '' };
    const cli = (...args: string[]) => runCli([...args, '--offline'], { cwd, home, env });
    await registry.run(cwd, 'pip-compile', 'requirements.in');
    registry.publish({ 'parent@1.0.1': {} });
    const from = advisoryFolder({
      PyPI: [osvRecord('GHSA-2222-3333-4444', 'PyPI', 'parent', 'introduced 0, fixed 1.0.1')],
    });
    await cli('sync', '--advisories', '--from', from, '--ecosystem', 'PyPI');
    const before = readFolder(cwd);
    const { stdout, stderr } = await cli('fix', '--apply', '--level', 'unlikely');
    const upgraded = before['requirements.txt'].replace('parent==1.0.0', 'parent==1.0.1');
    assert.deepEqual(readFolder(cwd), { ...before, 'requirements.txt': upgraded }, stdout + stderr);
  });

  it('pip: promises nothing for a pin that its parent rules out', async () => {
    registry = await pip.start(
      releasesFor(pip, { 'held@1.0.0': {}, 'held@1.0.1': {}, 'parent@1.0.0': { held: '==1.0.0' } }),
    );
    const cwd = tempFolder({ 'requirements.txt': 'parent==1.0.0\nheld==1.0.0\n' });
    const cli = await withAdvisories(pip, cwd, ['held']);
    const rows = (await cli('fix', '--verify', '--level', 'unlikely')).json();
    assert.deepEqual(
      rows.map(({ verified }) => verified),
      [false],
    );
    assert.match(JSON.stringify(rows), /conflict/i);
  });
});
