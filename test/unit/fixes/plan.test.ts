import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { suppressibleIn } from '../../../src/model/fixPlan';
import { describeNotes } from '../../../src/model/fixWording';
import { oneLine } from '../../../src/base/escape';
import { commandLine } from '../../../src/base/shell';
import { readDependencies } from '../../../src/ecosystems/readers';
import { findEcosystem } from '../../../src/ecosystems';

import { advisoryFolder, osvRecord } from '../../support/advisories';
import { runCli } from '../../support/cli';
import { IDS } from '../../support/feedServer';
import {
  dependencies,
  dependency,
  install,
  managed,
  modules,
  parent,
  pom,
  properties,
} from '../../support/maven';
import { npmLockfile, trivyReport } from '../../support/scans';
import { tempFolder } from '../../support/temp';
import { NPM_LOCKFILES, PACKAGE_JSON, SAMPLES } from '../ecosystems/samples';
import { usePlanner } from './planner';

const samples = (...titles) =>
  Object.fromEntries(titles.map((each) => [SAMPLES[each].file, SAMPLES[each].text]));
const json = (value) => JSON.stringify(value, null, 2);

/** A manifest and its lockfile. `ranges` replaces what `web` allows. */
function npmProject(manifest, locked, ranges = {}) {
  const lockfile = JSON.parse(npmLockfile(json(manifest), locked));
  Object.assign(lockfile.packages['node_modules/web']?.dependencies ?? {}, ranges);
  return { 'package.json': json(manifest), 'package-lock.json': json(lockfile) };
}

describe('the fix plan', () => {
  const { started, planIn, planFor } = usePlanner();

  const EDITS = [
    [
      ['pyproject', 'uv'],
      ['web-kit', '2.0.0', '2.0.3'],
      '"Web_Kit[tls]>=2.0.3; python_version',
      'uv lock --upgrade-package=web-kit>=2.0.3',
    ],
    [['pyproject'], ['caret', '2.1.0', '2.4'], 'caret = { version = "^2.4", extras = ["x"] }', 'poetry lock'],
    [['requirements'], ['bare', '1.0', '1.1'], 'bare>=1.1', 'pip install -r requirements-dev.txt'],
    [
      ['Go'],
      ['example.org/new', '1.1.0', '1.1.2'],
      'example.org/old => example.org/new v1.1.2',
      'go mod tidy',
    ],
    [['Cargo.toml', 'Cargo.lock'], ['web', '4.1.0', '4.1.6'], 'web = "4.1.6"', 'cargo update --package=web'],
    [['Maven'], ['org.x:json', '2.9.1', '2.9.10'], '<base>2.9.10</base>', 'mvn verify'],
    [['Pipfile', 'Pipfile.lock'], ['web-kit', '2.0.0', '2.0.3'], 'version = ">=2.0.3"', 'pipenv lock'],
    [
      ['Gemfile', 'Bundler'],
      ['markup', '1.13.0', '1.13.4'],
      `'~> 1.13', ">= 1.13.4",`,
      'bundle update markup',
    ],
    [
      ['composer.json', 'Composer'],
      ['acme/http', 'v6.3.3', '6.5.8'],
      '"^6.5.8"',
      'composer update --with-all-dependencies acme/http',
    ],
    [['pnpm catalogs', 'pnpm 9'], ['web', '4.1.0', '4.2.0'], 'web: ^4.2.0', 'pnpm install'],
    [['workflow'], ['acme/checkout', '4.1.1', '4.2.0'], 'acme/checkout@v4.2.0', undefined],
  ];
  for (const [titles, finding, expected, command] of EDITS) {
    const [manifest, lockfile = manifest] = titles.map((title) => SAMPLES[title].file);
    it(`upgrades ${finding[0]} in ${manifest}`, async () => {
      const { edited, commands } = await planFor(samples(...titles), lockfile, finding);
      assert.deepEqual(Object.keys(edited), [manifest]);
      assert.ok(edited[manifest].includes(expected), edited[manifest]);
      assert.equal(edited[manifest].split('\n').length, SAMPLES[titles[0]].text.split('\n').length);
      assert.doesNotThrow(() => readDependencies(`/shop/${manifest}`, edited[manifest]));
      assert.equal(commands[0]?.toLowerCase().replace('_', '-'), command);
    });
  }

  for (const [title, { file, text }] of Object.entries(NPM_LOCKFILES)) {
    it(`keeps an alias, and leaves the project's own copy of a pinned package alone, with ${title}`, async () => {
      const files = { 'package.json': PACKAGE_JSON, [file]: text };
      const { edited, steps } = await planFor(
        files,
        file,
        ['qs', '6.7.0', '6.8.1'],
        ['@acme/util', '1.0.2', '1.0.5'],
      );
      const { dependencies: declared } = JSON.parse(edited['package.json']);
      assert.deepEqual([declared.old, declared.qs], ['npm:@acme/util@~1.0.5', '6.9.0']);
      const { action, pinnedBy } = steps.find(({ name }) => name === 'qs');
      assert.deepEqual([action, pinnedBy], ['override', ['web 4.1.0']]);
    });
  }

  const WEB = { web: ['4.1.0', 'qs'], qs: ['6.7.0'], dash: ['1.0.0'], calm: ['2.0.0'] };
  const SHOP = { dependencies: { web: '^4.1.0', dash: '~1.0.0', calm: '2.0.0' } };

  it('orders steps by verdict, refreshes what its parent allows, and lists what has no fix', async () => {
    const { lines, commands, steps } = await planFor(
      npmProject(SHOP, WEB, { qs: '^6.7.0' }),
      'package-lock.json',
      ['calm', '2.0.0', '', IDS.exploited],
      ['qs', '6.7.0', '6.7.3'],
      ['dash', '1.0.0', '1.0.5', IDS.exploited],
      ['dash', '1.0.0', '1.0.7', IDS.unlikely],
      ['web', '4.1.0', '4.2.0', IDS.unlikely],
    );
    assert.deepEqual(lines, [
      'Upgrade dash from 1.0.0 to 1.0.7: clears 2, 1 exploited',
      'Refresh qs from 6.7.0 to 6.7.3: clears 1, 1 likely',
      'No fix for calm 2.0.0: 1 finding, 1 exploited',
    ]);
    assert.deepEqual(commands, ['npm install', 'npm update qs']);
    assert.deepEqual(steps[2].clears, []);
    assert.deepEqual(
      steps.map((step) => suppressibleIn(step).length),
      [0, 0, 1],
    );
  });

  it('stays on the installed major version unless a finding at the level needs more', async () => {
    const linesFor = async (id) =>
      (
        await planFor(
          npmProject(SHOP, WEB),
          'package-lock.json',
          ['dash', '1.0.0', '1.0.5', IDS.exploited],
          ['dash', '1.0.0', '2.1.0', id],
        )
      ).lines;
    assert.deepEqual(await linesFor(IDS.unlikely), [
      'Upgrade dash from 1.0.0 to 1.0.5: clears 1, 1 exploited',
    ]);
    assert.deepEqual(await linesFor(IDS.likely), [
      'Upgrade dash from 1.0.0 to 2.1.0 (major version): clears 2, 1 exploited',
    ]);
  });

  it('edits the override that pins a version, and not only the dependency', async () => {
    const overrides = { dash: '~1.0.0', web: { qs: '6.7.0' } };
    const { edited } = await planFor(
      npmProject({ ...SHOP, overrides }, WEB),
      'package-lock.json',
      ['dash', '1.0.0', '1.1.0'],
      ['qs', '6.7.0', '6.7.3'],
    );
    const after = JSON.parse(edited['package.json']);
    assert.deepEqual(
      [after.dependencies.dash, after.overrides],
      ['~1.1.0', { dash: '~1.1.0', web: { qs: '^6.7.3' } }],
    );
  });

  it("writes pnpm's override where the project's version of pnpm reads it", async () => {
    const editedBy = async (packageManager) => {
      const files = {
        ...samples('pnpm 9'),
        'package.json': json({ ...JSON.parse(PACKAGE_JSON), packageManager }),
      };
      return Object.keys((await planFor(files, 'pnpm-lock.yaml', ['qs', '6.7.0', '6.8.1'])).edited).sort();
    };
    assert.deepEqual(await editedBy('pnpm@9.15.0'), ['package.json']);
    assert.deepEqual(await editedBy('pnpm@11.1.0'), ['pnpm-workspace.yaml']);
    assert.deepEqual(await editedBy(undefined), ['package.json', 'pnpm-workspace.yaml']);
  });

  it("keeps a Yarn member's step and mark once its range is past the locked version", async () => {
    const { steps, commands } = await planFor(
      {
        'package.json': json({ workspaces: ['apps/*'] }),
        'apps/a/package.json': json({ dependencies: { qs: '^6.8.1' } }),
        'yarn.lock': 'qs@^6.7.0:\n  version "6.7.0"\n',
      },
      'yarn.lock',
      ['qs', '6.7.0', '6.8.1'],
    );
    assert.deepEqual(
      [steps[0].action, steps[0].notes, commands],
      ['upgrade', ['already-edited'], ['apps/a: yarn --cwd ../.. install']],
    );
  });

  it("makes one step for all users of a parent pom's property", async () => {
    const users = ['core', 'bind', 'annotations'].map((name) => dependency(`org.x:${name}:\${v}`));
    const { steps, edited } = await planFor(
      {
        'pom.xml': pom('org.shop:root:1', modules('app'), properties({ v: '2.9.1' })),
        'app/pom.xml': pom(':app:', parent('org.shop:root:1'), dependencies(...users)),
      },
      'app/pom.xml',
      ['org.x:core', '2.9.1', '2.9.5', IDS.exploited],
      ['org.x:bind', '2.9.1', '2.9.9.1, 2.10.2'],
    );
    assert.deepEqual(
      steps.map(({ to, clears, sharedWith }) => [to, clears.length, sharedWith]),
      [['2.10.2', 2, ['org.x:bind', 'org.x:annotations']]],
    );
    assert.deepEqual(Object.keys(edited), ['pom.xml']);
    assert.match(edited['pom.xml'], /<v>2\.10\.2<\/v>/);
  });

  it('upgrades the Maven parent that is released with an artifact, and overrides nothing', async () => {
    const home = install(tempFolder(), {
      'org.x:kit-web:1.0': [dependencies(dependency('org.x:kit-core:1.0'))],
      'org.x:kit-core:1.0': [],
    });
    const findings = [
      [IDS.likely, 'org.x:kit-web', '1.0', '1.4'],
      [IDS.exploited, 'org.x:kit-core', '1.0', '1.2'],
    ];
    const cwd = tempFolder({
      'pom.xml': pom('g:a:1', dependencies(dependency('org.x:kit-web:1.0'))),
      'trivy.json': trivyReport('pom.xml', 'pom', findings),
    });
    const steps = (
      await runCli(['fix', '--json', '--private', '*'], {
        cwd,
        mirror: started.feeds.url,
        env: { HOME: home, USERPROFILE: home },
      })
    ).json();
    assert.deepEqual(
      steps.map(({ action, name, to, clears }) => `${action} ${name} ${to} ${clears.length}`),
      ['upgrade org.x:kit-web 1.4 2'],
    );
  });

  it('manages a Maven version that no local pom sets, in the layout of the file', async () => {
    const bare = dependency('org.x:core:');
    const text = `<project>\r\n\t<artifactId>a</artifactId> <!-- shop -->\r\n\t<dependencies>${bare}</dependencies>\r\n</project>\r\n`;
    const added = [
      '<dependencyManagement>',
      '\t<dependencies>',
      '\t\t<dependency>',
      '\t\t\t<groupId>org.x</groupId>',
      '\t\t\t<artifactId>core</artifactId>',
      '\t\t\t<version>1.2</version>',
      '\t\t</dependency>',
      '\t</dependencies>',
      '</dependencyManagement>',
    ];
    const editOf = async (given) =>
      (await planFor({ 'pom.xml': given }, 'pom.xml', ['org.x:core', '1.0', '1.2'])).edited['pom.xml'];
    assert.equal(
      await editOf(text),
      text.replace('-->', `-->${added.map((line) => `\r\n\t${line}`).join('')}`),
    );
    for (const section of ['<dependencyManagement/>', managed(), managed(dependency('org.y:z:1'))]) {
      const after = await editOf(pom('g:a:1', section, dependencies(bare)));
      assert.equal(readDependencies('/shop/pom.xml', after).dependencies[0].version, '1.2', after);
    }
  });

  it('edits a Gradle catalog, and constrains a locked transitive package', async () => {
    const { edited, commands } = await planFor(
      {
        'settings.gradle': '',
        'build.gradle': 'dependencies {\n  implementation libs.web\n}\n',
        'gradle/libs.versions.toml':
          '[versions]\nweb = "1.0"\n[libraries]\nweb = { module = "org.x:web", version.ref = "web" }\n',
        'gradle.lockfile': 'org.x:web:1.0=runtimeClasspath\norg.x:json:2.0=runtimeClasspath\n',
      },
      'gradle.lockfile',
      ['org.x:web', '1.0', '1.1'],
      ['org.x:json', '2.0', '2.3'],
    );
    assert.match(edited['gradle/libs.versions.toml'], /web = "1\.1"/);
    assert.match(edited['build.gradle'], /constraints.*"implementation", "org\.x:json:2\.3"/s);
    assert.deepEqual(commands, ['gradle dependencies --write-locks']);
  });

  it('edits central NuGet versions, and references a transitive package', async () => {
    const locked = {
      Web: { type: 'Direct', resolved: '1.0.0' },
      Log: { type: 'Transitive', resolved: '1.0.0', dependencies: { Json: '2.0.0' } },
      Json: { type: 'Transitive', resolved: '2.0.0' },
    };
    const project = (item) => `<Project>\n  <ItemGroup>\n    ${item}\n  </ItemGroup>\n</Project>\n`;
    const { edited } = await planFor(
      {
        'Directory.Packages.props': project('<PackageVersion Include="Web" Version="1.0.0" />'),
        'app/app.csproj': project('<PackageReference Include="Web" />'),
        'app/packages.lock.json': json({ dependencies: { 'net8.0': locked } }),
      },
      'app/packages.lock.json',
      ['Web', '1.0.0', '1.0.4'],
      ['Json', '2.0.0', '2.1.0'],
    );
    assert.deepEqual(edited, {
      'Directory.Packages.props': project(
        '<PackageVersion Include="Web" Version="1.0.4" />\n    <PackageVersion Include="Json" Version="2.1.0" />',
      ),
      'app/app.csproj': project(
        '<PackageReference Include="Web" />\n    <PackageReference Include="Json" />',
      ),
    });
  });

  it("refreshes or overrides a Python package by its parent's range", async () => {
    const planWith = (lockfile, need) =>
      planFor(
        {
          'pyproject.toml': '[project]\nname = "shop"\ndependencies = ["web"]\n',
          [lockfile]: `[[package]]\nname = "web"\nversion = "1.0"\n${need}\n[[package]]\nname = "url"\nversion = "1.26.0"\n`,
        },
        lockfile,
        ['url', '1.26.0', '1.27.1'],
      );
    const poetry = (range) => planWith('poetry.lock', `[package.dependencies]\nurl = "${range}"`);
    assert.deepEqual((await poetry('>=1.21,<3')).commands, ['poetry update url']);
    assert.deepEqual((await poetry('>=1.21,<1.27')).commands, ['poetry add url>=1.27.1,<2']);
    const { edited, steps } = await planWith('pdm.lock', 'dependencies = ["url<1.27"]');
    assert.match(
      edited['pyproject.toml'],
      /\n\[tool\.pdm\.resolution\.overrides\]\nurl = ">=1\.27\.1,<2"\n$/,
    );
    assert.match(describeNotes(steps[0])[0], /^Pinned by web 1\.0\. Upgrading the parent is the cleaner fix/);
  });

  it('reads the ranges of Poetry, Bundler and Composer', async () => {
    const cases = [
      ['PyPI', '^1.2', '1.9', '2.0'],
      ['PyPI', '~=1.2.0 || ==3.*', '3.1', '1.3'],
      ['RubyGems', '~> 2.0, >= 2.2.0', '2.2.8.1', '3.0'],
      ['Packagist', '~1.2|^3.0', '1.9.0', '2.0.0'],
      ['Packagist', '^1.2', 'v1.9', '2.0'],
      ['Packagist', '^1.2', '1.9.0.1', '2.0.0.1'],
      ['Packagist', '^1.2, != 1.4.0', '1.4.1', '1.4.0'],
    ] as const;
    for (const [ecosystem, range, inside, outside] of cases) {
      const [{ satisfies }] = await findEcosystem(ecosystem).managers();
      assert.deepEqual([satisfies(range, inside), satisfies(range, outside)], [true, false], range);
    }
  });

  describe('with advisories', () => {
    const record = (id, events, more?) => osvRecord(id, 'npm', 'dash', events, more);
    const audit = (range) =>
      json({
        auditReportVersion: 2,
        vulnerabilities: {
          dash: {
            name: 'dash',
            via: [{ name: 'dash', url: `https://example.org/${IDS.aliasOfExploited}`, range }],
          },
        },
      });

    it("takes the fix from the advisory when npm audit's range ends in <=, and sends no name without consent", async () => {
      started.feeds.data.advisories[IDS.aliasOfExploited].affected = record(
        '',
        'introduced 0, fixed 1.2.0',
      ).affected;
      const { lines, problems } = await planIn({
        ...npmProject(SHOP, WEB),
        'npm-audit.json': audit('<=1.1.9'),
      });
      assert.deepEqual(lines, ['Upgrade dash from 1.0.0 to 1.2.0: clears 1, 1 exploited']);
      assert.deepEqual(
        problems.map(({ code }) => code),
        ['fix-targets-unchecked'],
      );
      assert.deepEqual(started.feeds.asked('query'), []);
    });

    it('sends no private name', async () => {
      const files = {
        ...npmProject({ dependencies: { dash: '1.0.0' } }, { dash: ['1.0.0'] }),
        'npm-audit.json': audit('<1.2.0'),
      };
      const { steps } = await planIn(files, { dependencies: 'osv', privatePackages: ['da*'] });
      assert.deepEqual([steps.length, started.feeds.asked('query')], [1, []]);
    });

    it('skips a version with an advisory of its own, and writes only with --write, in the same encoding', async () => {
      const from = advisoryFolder({
        npm: [
          record(IDS.aliasOfExploited, 'introduced 0, fixed 1.0.5', { aliases: [IDS.exploited] }),
          record(IDS.withoutCve, 'introduced 1.0.4, fixed 1.0.9'),
        ],
      });
      const files = npmProject(SHOP, WEB);
      const saved = `\ufeff${files['package.json'].replaceAll('\n', '\r\n')}`;
      const options = {
        cwd: tempFolder({ ...files, 'package.json': saved }),
        home: tempFolder(),
        mirror: started.feeds.url,
      };
      const onDisk = () => fs.readFileSync(path.join(options.cwd, 'package.json'), 'utf8');
      await runCli(['sync', '--advisories', '--from', from], options);

      assert.deepEqual((await runCli(['fix', '--json'], options)).json(), [
        {
          action: 'upgrade',
          ecosystem: 'npm',
          name: 'dash',
          from: '1.0.0',
          to: '1.0.9',
          major: false,
          file: 'package.json',
          line: 4,
          command: ['npm', 'install'],
          clears: [IDS.exploited],
          path: ['dash'],
          targets: ['dash'],
          fixed_in: '1.0.5',
          verified: null,
          introduces: [],
          changed: null,
          notes: ['Version 1.0.5 clears these too, but has another known vulnerability.'],
        },
      ]);
      assert.equal(onDisk(), saved);
      const { stdout, status } = await runCli(['fix', '--write'], options);
      assert.match(stdout, /Edited package\.json\.\nNow run:\n {2}npm install\n$/);
      assert.match(stdout, /Version 1\.0\.5 clears these too, but has another known vulnerability/);
      assert.deepEqual([status, onDisk()], [0, saved.replace('~1.0.0', '~1.0.9')]);
    });
  });

  it('says when the manifest of a direct dependency was not read', async () => {
    const { 'package-lock.json': lockfile } = npmProject(SHOP, WEB);
    const { steps } = await planFor({ 'package-lock.json': lockfile }, 'package-lock.json', [
      'calm',
      '2.0.0',
      '2.0.1',
    ]);
    assert.deepEqual(steps[0].notes, ['manifest-unread']);
  });

  it('names the manager that a manifest without a lockfile declares', async () => {
    const files = {
      'package.json': json({ ...SHOP, packageManager: 'pnpm@9.15.0' }),
      'pyproject.toml': '[tool.poetry.dependencies]\ncalm = "2.0.0"\n',
    };
    const { commands } = await planFor(files, Object.keys(files), ['calm', '2.0.0', '2.0.1']);
    assert.deepEqual(commands.sort(), ['pnpm install', 'poetry lock']);
  });

  it('offers to suppress each finding without a fix, in the paths that were given', async () => {
    const findings = [IDS.exploited, IDS.likely].map((id) => [id, 'calm', '2.0.0', '']);
    const cwd = tempFolder({ 'shop/trivy.json': trivyReport('package-lock.json', 'npm', findings) });
    const { stdout } = await runCli(['fix', 'shop'], { cwd, mirror: started.feeds.url });
    assert.deepEqual(
      stdout.match(/ignore .* --package calm/g),
      [IDS.exploited, IDS.likely].map((id) => `ignore ${id} shop --package calm`),
    );
  });

  it('gives no command for a name that would read as an option', async () => {
    const files = npmProject(SHOP, { ...WEB, web: ['4.1.0', '--global'], '--global': ['1.0.0'] });
    assert.deepEqual(
      (await planFor(files, 'package-lock.json', ['--global', '1.0.0', '1.0.1'])).commands,
      [],
    );
  });

  it('quotes any text so that a real shell passes it on unchanged', function () {
    if (process.platform === 'win32') {
      this.skip();
    }
    const words = [
      "a'b",
      '$(echo x)',
      '`echo x`',
      'a b;c',
      '>=1',
      '*',
      '~',
      '',
      ...fc.sample(fc.string(), { seed: 1, numRuns: 200 }),
    ];
    const printed = execFileSync('sh', ['-c', `printf '%s\\n' ${commandLine(words)}`], {
      encoding: 'utf8',
      cwd: tempFolder(),
    });
    assert.deepEqual(printed.split('\n').slice(0, -1), words.map(oneLine));
  });
});
