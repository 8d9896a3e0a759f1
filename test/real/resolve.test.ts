import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ToolResults } from '../../src/inventory/resolve/results';
import { advisoryFolder, osvRecord } from '../support/advisories';
import { runCli } from '../support/cli';
import { writeAll } from '../support/registries/registry';
import { readFolder, tempFolder } from '../support/temp';
import { releasesFor, TOOL_PROJECTS, type ToolProject } from '../support/toolProjects';

const ID = 'GHSA-2222-3333-4444';
const TABLE = { 'child@1.0.0': {}, 'parent@1.0.0': { child: '1.0.0' }, 'extra@1.0.0': {} };

describe('--resolve, with the real tools', () => {
  let registry;
  afterEach(() => registry?.close());

  async function setUp(project: ToolProject, files = project.files, more = {}) {
    const { ecosystem, name, range } = project;
    registry = await project.start({ ...releasesFor(project, TABLE), ...more });
    const cwd = tempFolder(files(name('parent'), range('1.0.0'), registry));
    const [home, scratch] = [tempFolder(), tempFolder()];
    const cli = (args: string[], env = registry.env) =>
      runCli([...args, '--offline'], { cwd, home, env: { ...env, TMPDIR: scratch } });
    const from = advisoryFolder({
      [ecosystem]: [osvRecord(ID, ecosystem, name('child'), 'introduced 0, fixed 1.0.1')],
    });
    await cli(['sync', '--advisories', '--from', from, '--ecosystem', ecosystem]);
    const list = async (...flags: string[]) => {
      const { json, stderr } = await cli(['packages', '--json', ...flags]);
      assert.doesNotMatch(stderr, /could not/);
      return [...new Set(json().map((row) => `${row.name} ${row.version}`))].sort();
    };
    return { cwd, cli, list, home, scratch };
  }

  for (const [title, project] of Object.entries(TOOL_PROJECTS)) {
    it(`${title}: finds a transitive package, changes nothing, and keeps the result`, async () => {
      const { cwd, cli, scratch } = await setUp(project);
      const before = readFolder(cwd);
      const first = await cli(['check', '--resolve', '--json']);
      const found = first.json().map((row) => row.affected_package);
      assert.ok(
        found.length > 0 && found.every((each) => each.startsWith(project.name('child'))),
        first.stdout + first.stderr,
      );
      assert.deepEqual(readFolder(cwd), before);
      assert.deepEqual(
        fs.readdirSync(scratch).filter((name) => name.startsWith('cve-lens')),
        [],
      );

      // What Maven downloaded would complete the project too.
      fs.rmSync(path.join(registry.home, '.m2', 'repository'), { recursive: true, force: true });
      const withoutTools = { ...registry.env, PATH: '' };
      const projects = await cli(['packages', '--projects', '--json'], withoutTools);
      assert.deepEqual([...new Set(projects.json().map((row) => row.completeness))], ['complete']);
      const second = await cli(['check', '--all'], withoutTools);
      assert.match(second.stdout, new RegExp(ID));
      assert.match(
        (second.stdout + second.stderr).replace(/\s+/g, ' '),
        new RegExp(`[Rr]esolved with ${project.tool} on \\d{4}-`),
      );
    });
  }

  for (const title of ['npm', 'uv', 'Maven', 'Gradle', 'dotnet'] as const) {
    it(`${title}: names a dependency that is in no registry, and exits with 2`, async () => {
      const project = TOOL_PROJECTS[title];
      const { cli } = await setUp(project, (_, range) =>
        project.files(project.name('absent'), range, registry),
      );
      const { status, stdout, stderr } = await cli(['check', '--resolve']);
      assert.equal(status, 2);
      assert.match((stdout + stderr).replace(/\s+/g, ' '), /could not (be )?resolve/);
      assert.match(stderr, /absent/);
    });
  }

  it('npm: runs no install script, and resolves a workspace and a folder beside it', async () => {
    const marker = path.join(tempFolder(), 'ran');
    const { list } = await setUp(TOOL_PROJECTS.npm, (name, range) => ({
      'app/package.json': JSON.stringify({
        workspaces: ['web'],
        scripts: { preinstall: `touch ${marker}` },
        dependencies: { lib: 'file:../lib' },
      }),
      'app/web/package.json': JSON.stringify({ name: 'web', devDependencies: { [name]: range } }),
      'lib/package.json': JSON.stringify({ name: 'lib', version: '1.0.0' }),
    }));
    assert.deepEqual(await list('--resolve', 'app'), ['child 1.0.0', 'parent 1.0.0']);
    assert.equal(fs.existsSync(marker), false);
  });

  it('Composer: keeps the locked versions when the lockfile is out of date', async () => {
    const project = TOOL_PROJECTS.Composer;
    const { cwd, list } = await setUp(project);
    await registry.run(cwd, 'composer', 'update', '--no-install', '--no-audit');
    registry.publish(releasesFor(project, { 'child@1.0.1': {} }));
    writeAll(cwd, {
      'composer.json': JSON.stringify({ require: { 'example/parent': '^1', 'example/extra': '^1' } }),
    });
    assert.deepEqual(await list('--resolve'), [
      'example/child 1.0.0',
      'example/extra 1.0.0',
      'example/parent 1.0.0',
    ]);
  });

  it('uv: uses no result for a project that has gained a file', async () => {
    const { cwd, cli } = await setUp(TOOL_PROJECTS['uv, for a requirements file']);
    await cli(['packages', '--resolve']);
    fs.writeFileSync(path.join(cwd, 'requirements-dev.txt'), '-r requirements.txt\nother>=1\n');
    const rows = (await cli(['packages', '--projects', '--json'])).json();
    assert.deepEqual(
      rows.map((row) => row.completeness),
      ['declared'],
    );
  });

  it('pip: resolves a project that has only a setup.py', async () => {
    const setup = `import pathlib
def prepare_metadata_for_build_wheel(folder, config_settings=None):
    info = pathlib.Path(folder, "app-1.0.dist-info")
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\\nName: app\\nVersion: 1.0\\nRequires-Dist: parent\\n")
    return info.name
`;
    // The registry has no real setuptools, so this one hands the work to the project's script.
    const backend = `import runpy, types
__legacy__ = types.SimpleNamespace(**runpy.run_path("setup.py"))
`;
    const files = () => ({ 'setup.py': `# setuptools\n${setup}` });
    const { cwd, cli, list } = await setUp(TOOL_PROJECTS.pip, files, {
      'wheel@1.0.0': {},
      'setuptools@80.0.0': { files: { 'setuptools/__init__.py': '', 'setuptools/build_meta.py': backend } },
    });
    assert.deepEqual(await list('--resolve'), await list());
    assert.ok((await list()).includes('child 1.0.0'));
    const before = readFolder(cwd);
    assert.equal((await cli(['fix', '--write', '--level', 'unlikely'])).status, 0);
    assert.deepEqual(readFolder(cwd), before);
  });

  it('Go: a module that is replaced by a fork stays unknown', async () => {
    const { Go } = TOOL_PROJECTS;
    const files = (...args: Parameters<typeof Go.files>) => {
      const own = Go.files(...args);
      return { ...own, 'go.mod': `${own['go.mod']}\nreplace example.com/child => example.com/fork v1.0.0\n` };
    };
    const { cli } = await setUp(Go, files, releasesFor(Go, { 'fork@1.0.0': {} }));
    await cli(['packages', '--resolve']);
    const { stdout, stderr } = await cli(['affected', ID]);
    assert.match(stdout + stderr, /example\.com\/fork/);
  });

  it('Go: lists what is compiled under any build tag, until the source changes', async () => {
    const { name } = TOOL_PROJECTS.Go;
    const files = {
      'windows/lib.go': 'package windows\n',
      'testing/lib.go': 'package testing\n',
      'unused/lib.go': 'package unused\n',
    };
    const { cwd, cli, home } = await setUp(
      TOOL_PROJECTS.Go,
      () => ({
        'go.mod': `module example.com/app\n\ngo 1.21\n\nrequire ${name('parts')} v1.0.0\n`,
        'main_windows.go': `package main\n\nimport _ "${name('parts')}/windows"\n`,
        'main_test.go': `//go:build integration\n\npackage main\n\nimport _ "${name('parts')}/testing"\n`,
      }),
      { [`${name('parts')}@v1.0.0`]: { files } },
    );
    await registry.run(cwd, 'go', 'mod', 'tidy');
    await cli(['packages', '--resolve']);
    const compiled = () =>
      new ToolResults({ home, roots: [cwd] }).findCompiled({ files: [path.join(cwd, 'go.mod')] });
    assert.deepEqual(await compiled(), [`${name('parts')}/testing`, `${name('parts')}/windows`]);
    writeAll(cwd, { 'more.go': 'package main\n' });
    assert.equal(await compiled(), undefined);
  });
});
