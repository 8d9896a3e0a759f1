import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { isDependencyFile } from '../../../src/ecosystems/dependencyFiles';
import { describeProblem } from '../../../src/model/problems';
import { LOCAL_DISK } from '../../../src/workspace/disk';
import { InventoryReader } from '../../../src/inventory/inventory';
import { inventoryOfPaths } from '../../../src/inventory/paths';
import { runCli } from '../../support/cli';
import { tempFolder } from '../../support/temp';
import { NPM_LOCKFILES, PACKAGE_JSON, SAMPLES } from '../ecosystems/samples';

const filesOf = (...titles) =>
  Object.fromEntries(titles.map((title) => [SAMPLES[title].file, SAMPLES[title].text]));
const json = JSON.stringify;

/** A package reads `path version`, then `direct` or `transitive`, `dev` or `prod`, and why it is unchecked. */
function describePackage({ name, version, path: steps, direct, dev, unchecked }) {
  const flag = (value, yes, no) => value !== null && (value ? yes : no);
  return [
    steps.join('>') || name,
    version,
    flag(direct, 'direct', 'transitive'),
    flag(dev, 'dev', 'prod'),
    unchecked,
  ]
    .filter(Boolean)
    .join(' ');
}

async function inventoryAt(folder, below = '') {
  const { packages, files, problems } = await inventoryOfPaths([path.join(folder, below)]);
  const relative = (file) => path.relative(folder, file);
  return {
    packages: packages.map(describePackage),
    files: files.map(({ file, status }) => `${relative(file)} ${status}`),
    problems: problems.map(({ file, severity, code }) => `${relative(file)} ${severity} ${code}`),
    messages: problems.map(describeProblem).join('\n'),
  };
}

const inventoryOf = (files, below?) => inventoryAt(tempFolder(files), below);

describe('the inventory', () => {
  describe('tells how each package is used', () => {
    for (const [title, { file, text }] of Object.entries(NPM_LOCKFILES)) {
      it(`with ${title}`, async () => {
        const { packages, problems } = await inventoryOf({ 'package.json': PACKAGE_JSON, [file]: text });
        assert.deepEqual(packages.filter((each) => /^(web|qs)/.test(each)).sort(), [
          'qs 6.9.0 direct prod',
          'web 4.1.0 direct prod',
          'web>qs 6.7.0 transitive prod',
        ]);
        assert.deepEqual(problems, []);
      });
    }

    const CASES = {
      'a package that both production and development need': [
        {
          'package.json': json({ dependencies: { web: '1' }, devDependencies: { lint: '1' } }),
          'yarn.lock': [
            'lint@1:\n  version "1.0.0"\n  dependencies:\n    both "1"\n    rules "1"',
            'web@1:\n  version "1.0.0"\n  dependencies:\n    both "1"',
            'both@1:\n  version "1.0.0"\n  dependencies:\n    web "1"',
            'rules@1:\n  version "1.0.0"',
          ].join('\n'),
        },
        [
          'lint 1.0.0 direct dev',
          'web 1.0.0 direct prod',
          'web>both 1.0.0 transitive prod',
          'lint>rules 1.0.0 transitive dev',
        ],
      ],
      'a lockfile that does not tell': [{ 'yarn.lock': 'web@1:\n  version "1.0.0"' }, ['web 1.0.0']],
      Cargo: [
        {
          ...filesOf('Cargo.lock'),
          'Cargo.toml':
            '[package]\nname="shop"\n[workspace.dependencies]\nunused="1"\n[dependencies]\ntime="0.3"\n[dev-dependencies]\nweb="4"',
        },
        [
          'web>time 0.1.40 transitive dev private',
          'time 0.3.5 direct prod private',
          'web 4.1.0 direct dev private',
        ],
      ],
      PDM: [
        { ...filesOf('PDM'), 'pyproject.toml': '[project]\ndependencies = ["Web_Kit>=2"]' },
        ['web-kit 2.0.0 direct prod', 'web-kit>fork 1.0 transitive prod not-from-registry', 'lint 1.2 dev'],
      ],
      Rye: [
        {
          ...filesOf('Rye'),
          'pyproject.toml': '[tool.rye]\ndev-dependencies = ["lint"]',
          'shop/pyproject.toml': '[project]\nname = "shop"\ndependencies = ["Web_Kit>=2"]',
        },
        ['web-kit>markup 1.1 transitive prod', 'web-kit 2.0.0 direct prod', 'lint 1.2 direct dev'],
      ],
      Pipenv: [
        filesOf('Pipfile', 'Pipfile.lock'),
        ['web-kit 2.0.0 direct prod', 'fork direct prod not-from-registry', 'lint 1.2 direct dev'],
      ],
      'a lockfile without edges': [
        { ...filesOf('Pipfile.lock'), Pipfile: '[packages]\nfork = "*"' },
        ['web-kit 2.0.0 transitive prod', 'fork direct prod not-from-registry', 'lint 1.2 transitive dev'],
      ],
      'pip-compile': [
        {
          'requirements.txt':
            'markup==2.0 \\\n    --hash=sha256:0a\n    # via\n    #   -c pins.txt\n    #   web-kit\nWeb_Kit==2.0\n    # via -r requirements.in\nfrozen==1.0\n',
        },
        ['Web_Kit>markup 2.0 transitive', 'Web_Kit 2.0 direct', 'frozen 1.0'],
      ],
      Bundler: [
        { ...filesOf('Bundler'), Gemfile: "group :test do\n  gem 'markup'\nend\n" },
        ['markup 1.13.0 direct dev', 'markup>racc 1.6.0.rc1 transitive dev'],
      ],
      Composer: [
        {
          'composer.json': json({ require: { 'Acme/Http': '^6' } }),
          'composer.lock': json({
            packages: [
              { name: 'acme/http', version: '6.0.0', require: { 'acme/log-api': '^1' } },
              { name: 'acme/log', version: '1.0.0', provide: { 'acme/log-api': '1.0' } },
            ],
          }),
        },
        ['acme/http 6.0.0 direct prod', 'acme/http>acme/log 1.0.0 transitive prod'],
      ],
      'Go, whose go line is only a minimum': [
        {
          'go.mod': 'module shop\ngo 1.25.0\nrequire (\n a.org/web v1.0.0\n a.org/text v0.3.0 // indirect\n)',
        },
        ['a.org/web v1.0.0 direct', 'a.org/text v0.3.0 transitive'],
      ],
      CycloneDX: [
        filesOf('CycloneDX'),
        ['web 4.1.0 direct', 'web>qs 6.7.0 transitive dev', 'org.x:json 2.9.1'],
      ],
      SPDX: [filesOf('SPDX'), ['web 4.1.0 direct dev', 'open no-version', 'markup 1.13.0']],
      'a pnpm catalog': [
        {
          ...filesOf('pnpm catalogs'),
          'app/package.json': json({ devDependencies: { qs: 'catalog:legacy' } }),
        },
        ['qs 6.7.0 direct dev'],
      ],
    };
    for (const [title, [files, expected]] of Object.entries(CASES)) {
      it(`with ${title}`, async () => assert.deepEqual((await inventoryOf(files)).packages, expected));
    }

    it('with one member of a workspace, from its part of the lockfile above', async () => {
      const files = {
        ...filesOf('Yarn classic'),
        'app/package.json': json({ dependencies: { web: '^4.1.0' } }),
      };
      assert.deepEqual((await inventoryOf(files, 'app')).packages, [
        'web 4.1.0 direct prod',
        'web>qs 6.7.0 transitive prod',
      ]);
    });
  });

  describe('tells a tarball from a package of any registry', () => {
    const TARBALL = 'https://files.example.org/web-1.0.0/web-1.0.0.tgz';
    const npm = (range, resolved, manifest = {}) => ({
      'package.json': json(manifest),
      'package-lock.json': json({
        packages: {
          '': { dependencies: { web: range } },
          'node_modules/web': { version: '1.0.0', resolved },
        },
      }),
    });
    const berry = (resolution) => ({
      'yarn.lock': `__metadata: {version: 8}\n"web@npm:1":\n  version: 1.0.0\n  resolution: "web@${resolution}"`,
    });
    const pnpm = (version, key) => ({
      'pnpm-lock.yaml': `lockfileVersion: '${version}'\npackages:\n  '${key}': {name: web, version: 1.0.0}`,
    });
    const bun = (reference) => ({
      'bun.lock': json({ lockfileVersion: 1, packages: { web: [`web@${reference}`] } }),
    });
    const causesIn = async (projects) => {
      const inventories = await Promise.all(projects.map((files) => inventoryOfPaths([tempFolder(files)])));
      return inventories.map(({ packages }) =>
        packages.map(({ name, unchecked }) => `${name} ${unchecked}`).join(),
      );
    };

    it('where it is a tarball', async () => {
      const projects = [
        npm(TARBALL, TARBALL),
        npm('^1', TARBALL, { overrides: { web: TARBALL } }),
        npm('https://example.org/web/-/web-1.0.0.tgz', 'https://example.org/web/-/web-1.0.0.tgz'),
        { 'package-lock.json': json({ dependencies: { web: { version: TARBALL } } }) },
        { 'yarn.lock': `web@^1, "web@${TARBALL}":\n  version "1.0.0"` },
        berry(TARBALL),
        pnpm('9.0', `web@${TARBALL}`),
        pnpm('6.0', '@files.example.org/web@1.0.0'),
        bun(TARBALL),
      ];
      assert.deepEqual(await causesIn(projects), Array(projects.length).fill('web not-from-registry'));
    });

    it('where it is from a mirror or a private registry', async () => {
      const projects = [
        npm('^1', 'https://example.org/api/npm/all/web/-/web-1.0.0.tgz'),
        npm('^1', 'https://example.org/blobs/0a1b'),
        berry('npm:1.0.0::__archiveUrl=https%3A%2F%2Fexample.org%2Fweb-1.0.0.tgz'),
        pnpm('9.0', 'web@work:1.0.0'),
        pnpm('6.0', 'example.org/web@1.0.0'),
        { 'package.json': json({ dependencies: { web: 'work:1.0.0' } }) },
      ];
      assert.deepEqual(await causesIn(projects), Array(projects.length).fill('web null'));
    });
  });

  describe('says what it could not check', () => {
    it('in a manifest without a lockfile, or with an old one', async () => {
      const manifest = (range) => json({ dependencies: { qs: '6.9.0', other: range } });
      const { problems, messages } = await inventoryOf({
        'old/package.json': manifest('^1'),
        'old/package-lock.json': SAMPLES['npm 3'].text,
        'pins/package.json': manifest('1.0.0'),
        'poetry/pyproject.toml': '[tool.poetry.dependencies]\nweb = "^2"',
        'ranges/requirements.txt': 'web>=2',
      });
      assert.deepEqual(problems.sort(), [
        'old/package.json warning lockfile-outdated',
        'pins/package.json warning lockfile-missing',
        'poetry/pyproject.toml warning lockfile-missing',
        'ranges/requirements.txt warning versions-not-pinned',
      ]);
      assert.match(messages, /Run "poetry lock"/);
    });

    it('in a format that is not read, once for each project', async () => {
      const { files, problems } = await inventoryOf({
        'app/conan.lock': 'packages:',
        'app/conanfile.txt': 'name: app',
        'ios/Podfile': '',
        'tool/requirements.txt': 'web==1',
        'tool/setup.py': '',
      });
      assert.deepEqual(files, [
        'tool/requirements.txt read',
        'app/conan.lock unsupported',
        'ios/Podfile unsupported',
      ]);
      assert.equal(problems[0], 'app/conan.lock warning dependency-file-unsupported');
    });

    it('in a file whose name others share, or that no file beside it covers', async () => {
      const bom = '<bom xmlns="http://cyclonedx.org/schema/bom/1.5"/>';
      const { files } = await inventoryOf({
        'lib/requirements-dev.txt': 'test==1',
        'lib/setup.py': 'from setuptools import setup',
        'conda/environment.yml': 'dependencies:\n- web=1',
        'config/environment.yml': 'debug: true',
        '.github/workflows/environment.yml': 'jobs: {}',
        'maven/bom.xml': '<project/>',
        'alone/bom.xml': bom,
        'both/bom.xml': bom,
        'both/bom.json': '{"bomFormat": "CycloneDX", "components": [{"purl": "pkg:npm/web@1.0.0"}]}',
      });
      assert.deepEqual(
        files.filter((file) => !file.endsWith(' read')),
        ['alone/bom.xml unsupported', 'conda/environment.yml unsupported', 'lib/setup.py unsupported'],
      );
    });

    it('in a Python project whose build sets the dependencies', async () => {
      const dynamic = '[project]\ndynamic = ["dependencies"]\n';
      const { packages, problems } = await inventoryOf({
        'computed/pyproject.toml': dynamic,
        'file/pyproject.toml': `${dynamic}[tool.setuptools.dynamic]\ndependencies.file = ["base.in"]`,
        'file/base.in': 'web==1',
        'setup/pyproject.toml': '[build-system]',
        'setup/setup.cfg': '[options]\ninstall_requires = web',
        'tools/pyproject.toml': '[tool.black]',
        'tools/setup.cfg': '[flake8]',
      });
      assert.deepEqual(packages, ['web 1', 'web direct prod no-version']);
      assert.deepEqual(problems, [
        'computed/pyproject.toml warning dependencies-dynamic',
        'setup/setup.cfg warning lockfile-missing',
      ]);
    });

    it('on a branch that Composer has locked', async () => {
      const { packages } = await inventoryOf(filesOf('Composer'));
      assert.equal(packages.at(-1), 'acme/edge dev-main dev no-version');
    });

    it("among an SBOM's packages", async () => {
      const { files, messages } = await inventoryOf(filesOf('CycloneDX'));
      assert.deepEqual(files, ['shop.cdx.json incomplete']);
      assert.match(messages, /^1 package \(deb\) can't be checked/);
    });

    it('in a dangling link, and on an invalid line', async () => {
      const folder = tempFolder({ 'requirements.txt': 'web==1\nqs=2\n' });
      fs.symlinkSync('gone', path.join(folder, 'yarn.lock'));
      const { packages, problems } = await inventoryAt(folder);
      assert.deepEqual(packages, ['web 1']);
      assert.deepEqual(problems, [
        'yarn.lock error dependency-file-unreadable',
        'requirements.txt error requirements-invalid',
      ]);
    });

    it('behind a link to a folder that is not searched anyway', async () => {
      const folder = tempFolder({
        'shared/requirements.txt': 'web==1',
        'app/.gitignore': 'data/',
        'app/src/a': '',
      });
      const links = {
        lib: '../shared',
        data: '../shared',
        node_modules: '../shared',
        alias: 'src',
        loop: '.',
      };
      Object.entries(links).forEach(([name, to]) => fs.symlinkSync(to, path.join(folder, 'app', name)));
      assert.deepEqual((await inventoryAt(folder, 'app')).problems, ['app/lib note linked-folder']);
      assert.deepEqual((await inventoryAt(folder)).problems, []);
    });

    it('but not in files that only have such a name', async () => {
      const { files, problems } = await inventoryOf({
        'docs/requirements.txt': 'Setup\n=====\n\n- You will need a database.\n',
        'bom.json': json({ parts: ['resistor'] }),
        'action.yml': 'name: not a composite action',
        'pnpm-workspace.yaml': '',
        'chart/requirements.lock': 'dependencies:\n- name: cache\n  version: 1.0.0\n',
      });
      assert.deepEqual([...files, ...problems], []);
    });
  });

  describe('follows includes', () => {
    it('of any name, in any encoding, with constraints that pin a range', async () => {
      const { packages, problems } = await inventoryOf({
        'requirements.txt': '-r "deps/base.in"\nweb>=1\n',
        'deps/base.in': '--constraint=../pins\nqs==2\n',
        pins: Buffer.from('\ufeffweb==1.5\r\nunused<3\r\n', 'utf16le'),
      });
      assert.deepEqual(packages, ['qs 2', 'web 1.5']);
      assert.deepEqual(problems, []);
    });

    it('to the end of a cycle', async () => {
      const { packages, problems } = await inventoryOf({
        'requirements.txt': '-r a.txt',
        'a.txt': '-r requirements.txt\nweb==1',
      });
      assert.deepEqual(packages, ['web 1']);
      assert.deepEqual(problems, ['a.txt warning include-cycle']);
    });

    it('never out of the workspace, by a path or a link', async () => {
      const folder = tempFolder({
        'outside.txt': 'secret==1',
        'app/requirements.txt': '-r ../outside.txt\n-r link/outside.txt',
      });
      fs.symlinkSync(folder, path.join(folder, 'app', 'link'));
      fs.symlinkSync('../outside.txt', path.join(folder, 'app', 'requirements-dev.txt'));
      const { packages, messages } = await inventoryAt(folder, 'app');
      assert.deepEqual(packages, []);
      assert.equal(messages.match(/outside the workspace/g).length, 3);
    });
  });

  it('rereads only what depends on a changed file', async () => {
    const files = {
      'pnpm-workspace.yaml': 'catalog: {qs: 6.7.0}',
      'a/package.json': json({ dependencies: { qs: 'catalog:' } }),
      'b/package.json': json({ dependencies: { web: '^4.1.0' } }),
    };
    const folder = tempFolder(files);
    const paths = Object.keys(files).map((name) => path.join(folder, name));
    const reads = new Set();
    const read = (file, limit) => {
      const text = LOCAL_DISK.read(file, limit);
      return text && (reads.add(path.relative(folder, file)), text);
    };
    const reader = new InventoryReader([folder], { disk: { ...LOCAL_DISK, read } });
    const afterWriting = async (name, text) => {
      fs.writeFileSync(path.join(folder, name), text);
      reads.clear();
      reader.invalidate([path.join(folder, name)]);
      return (await reader.read(paths)).packages.map(({ name, version }) => `${name} ${version}`);
    };
    await reader.read(paths);

    assert.deepEqual(await afterWriting('pnpm-workspace.yaml', 'catalog: {qs: 6.9.0}'), [
      'qs 6.9.0',
      'web null',
    ]);
    assert.deepEqual([...reads], ['pnpm-workspace.yaml', 'a/package.json']);
    assert.deepEqual(await afterWriting('b/yarn.lock', 'web@^4.1.0:\n  version "4.1.0"'), [
      'qs 6.9.0',
      'web 4.1.0',
    ]);
    assert.deepEqual([...reads], ['b/yarn.lock']);
  });

  it('takes only build outputs from what git ignores', () => {
    const ignored = ['obj/project.assets.json', 'dist/package.json', 'build/conan.lock'];
    assert.deepEqual(
      ignored.map((file) => isDependencyFile(file, true)),
      [true, false, false],
    );
  });
});

describe('cve-lens packages', () => {
  const cwd = tempFolder({
    'package.json': json({ devDependencies: { '@acme/ui': '1.0.0', web: '^4' } }),
    'fixtures/go.mod': 'not a module file',
    'shard.lock': '%{}',
  });

  it('prints a row for each package and each unsupported file', async () => {
    const run = await runCli(['packages', '--json', '--exclude', 'fixtures', '--private', '@acme/*'], {
      cwd,
    });
    const row = { ecosystem: 'npm', file: 'package.json', line: 1, direct: true, dev: true };
    const unknown = { name: null, version: null, line: null, direct: null, dev: null };
    assert.deepEqual(run.json(), [
      { ...row, name: '@acme/ui', version: '1.0.0', unchecked: 'private' },
      { ...row, name: 'web', version: null, unchecked: 'no-version' },
      { ...unknown, ecosystem: 'Shards', file: 'shard.lock', unchecked: 'unsupported-file' },
    ]);
    assert.equal(run.status, 0);
  });

  it('exits 2 for a file that it cannot read, and lists the rest', async () => {
    const { status, stdout, stderr } = await runCli(['packages'], { cwd });
    assert.match(stdout, /npm +web +direct, dev +package\.json:1 +no exact version/);
    assert.match(stdout, /2 packages in 1 file\..* 2 files were not read\./);
    assert.match(stderr, /fixtures\/go\.mod: Its dependencies were not checked/);
    assert.equal(status, 2);
  });
});
