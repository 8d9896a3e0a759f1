import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DAY, HOUR } from '../../src/base/time';
import { verifyFixes } from '../../src/remediation/verify';
import { pathToFileURL } from 'node:url';
import { runCli, spawnCli } from '../support/cli';
import { testEngine } from '../support/engine';
import { eventually } from '../support/eventually';
import { IDS, startFeedServer } from '../support/feedServer';
import {
  advisoryId,
  JAVASCRIPT_TOOLS,
  lockedProject,
  prettyJson,
  type TrialProject,
} from '../support/fixTrials';
import { gitRepository } from '../support/git';
import { openPipeline } from '../support/pipeline';
import { inFolder } from '../support/registries/registry';
import { readFolder, tempFolder } from '../support/temp';

const needs = (dependencies) => ({ dependencies });
const FIXED = 'introduced 0, fixed 1.0.1';
const summary = (rows) =>
  rows
    .map(
      ({ action, name, to, targets, verified }) =>
        `${action} ${name} ${to} [${targets.toSorted()}] ${verified}`,
    )
    .sort();

describe('fix --verify and --apply, with the real package managers', () => {
  let feeds;
  let project: Awaited<ReturnType<typeof lockedProject>>;
  const setUp = async (given: Omit<TrialProject, 'mirror'>) =>
    (project = await lockedProject({ ...given, mirror: feeds.url }));

  before(async () => (feeds = await startFeedServer()));
  after(() => feeds.close());
  afterEach(() => project?.registry.close());

  for (const [tool, { lockfile }] of Object.entries(JAVASCRIPT_TOOLS)) {
    it(`${tool}: takes the first change that clears each finding, and its frozen install accepts the result${tool === 'npm' ? '' : ' @slow'}`, async () => {
      const children = ['free', 'held', 'deep', 'forced', 'far', 'stuck'];
      await setUp({
        tool,
        manifest: {
          ...needs({ loose: '^1.0.0', ranged: '^1.0.0', pinned: '1.0.0', own: '1.0.0' }),
          workspaces: ['apps/*'],
        },
        files: {
          'apps/a/package.json': prettyJson({
            name: 'a',
            version: '1.0.0',
            ...needs({ dead: '^1.0.0', old: '^1.0.0' }),
          }),
          ...(tool === 'pnpm' && { 'pnpm-workspace.yaml': 'packages:\n  - apps/*\n' }),
        },
        locked: {
          ...Object.fromEntries([...children, 'own'].map((name) => [`${name}@1.0.0`, {}])),
          'loose@1.0.0': needs({ free: '^1.0.0', stuck: '^1.0.0' }),
          'ranged@1.0.0': needs({ held: '1.0.0' }),
          'pinned@1.0.0': needs({ deep: '1.0.0' }),
          'dead@1.0.0': needs({ forced: '1.0.0' }),
          'old@1.0.0': needs({ far: '^1.0.0' }),
        },
        later: {
          ...Object.fromEntries(['free', 'held', 'deep', 'forced'].map((name) => [`${name}@1.0.1`, {}])),
          'forced@1.0.2': {},
          'own@1.0.1': { withdrawn: true },
          'own@1.0.2': {},
          'own@1.1.0': {},
          'far@2.0.0': {},
          'ranged@1.1.0': needs({ held: '1.0.1' }),
          'pinned@1.1.0': needs({ deep: '1.0.1' }),
          'pinned@1.2.0-beta.1': needs({ deep: '1.0.1' }),
          'old@2.0.0': needs({ far: '^2.0.0' }),
          'old@3.0.0': needs({ far: '^2.0.0' }),
        },
        advisories: [
          ...['free', 'held', 'deep', 'forced', 'own'].map((name) => [name, FIXED]),
          ['far', 'introduced 0, fixed 2.0.0'],
          ['stuck', 'introduced 0'],
        ],
      });
      const before = readFolder(project.cwd);
      const { json, status, stderr } = await project.fix('--apply');
      assert.deepEqual(
        summary(json()),
        [
          'none stuck null [stuck] false',
          'override forced 1.0.2 [forced] true',
          'refresh free 1.0.1 [free] true',
          'upgrade old 2.0.0 [far] true',
          'upgrade own 1.0.2 [own] true',
          'upgrade pinned 1.1.0 [deep] true',
          'upgrade ranged 1.1.0 [held] true',
        ],
        stderr + JSON.stringify(json().map(({ notes }) => notes)),
      );
      const row = (name) => json().find((each) => each.name === name);
      assert.deepEqual(
        [status, row('ranged').changed, row('ranged').clears, row('old').major, row('old').applied],
        [0, 2, [advisoryId(1)], true, false],
      );
      assert.match(stderr, /install the dependencies, and run your tests/);
      assert.deepEqual(JSON.parse(project.read('package.json')).dependencies, {
        loose: '^1.0.0',
        ranged: '^1.0.0',
        pinned: '1.1.0',
        own: '1.0.2',
      });
      const written = Object.entries(readFolder(project.cwd)).flatMap(([file, text]) =>
        before[file] === text ? [] : file,
      );
      assert.deepEqual(
        written.filter((file) => file !== 'pnpm-workspace.yaml').sort(),
        [lockfile, 'package.json'].sort(),
      );
      assert.deepEqual(await project.listFindings(), ['far 1.0.0', 'stuck 1.0.0']);
      assert.deepEqual(
        fs.readdirSync(project.scratch).filter((name) => name.startsWith('cve-lens')),
        [],
      );

      await project.fix('--apply', '--only', 'old');
      assert.deepEqual(await project.listFindings(), ['stuck 1.0.0']);
      const locked = project.read(lockfile);
      await project.installFrozen();
      assert.equal(project.read(lockfile), locked);
    });

    if (tool.startsWith('yarn')) {
      it(`${tool}: rejects a new peer conflict, and not one that the project had @slow`, async () => {
        const peer = (peerDependencies) => ({ manifest: { peerDependencies } });
        await setUp({
          tool,
          manifest: needs({ core: '1.0.0', plugin: '1.0.0', base: '1.0.0', addon: '1.0.0' }),
          locked: {
            'core@1.0.0': {},
            'base@1.0.0': {},
            'plugin@1.0.0': peer({ core: '1.0.0' }),
            'addon@1.0.0': peer({ base: '^2.0.0' }),
          },
          later: { 'core@1.0.1': {}, 'base@1.0.1': {} },
          advisories: [
            ['core', FIXED],
            ['base', FIXED],
          ],
        });
        const rows = (await project.fix('--verify')).json();
        assert.deepEqual(summary(rows), ['none core null [core] false', 'upgrade base 1.0.1 [base] true']);
        assert.match(rows[1].notes[0], /peer dependency.*plugin/);
      });
    }

    it(`${tool}: offers to remove an override that is no longer needed${tool === 'npm' ? '' : ' @slow'}`, async () => {
      const overrides = { free: '^1.0.1', forced: '^1.0.1' };
      const settings = { npm: { overrides }, pnpm: { pnpm: { overrides } } }[tool] ?? {
        resolutions: overrides,
      };
      await setUp({
        tool,
        manifest: { ...needs({ top: '^1.0.0' }), ...settings },
        locked: {
          'free@1.0.1': {},
          'forced@1.0.0': {},
          'forced@1.0.1': {},
          'top@1.0.0': needs({ free: '^1.0.0', forced: '1.0.0' }),
        },
        advisories: [
          ['free', FIXED],
          ['forced', FIXED],
        ],
      });
      const manifest = project.read('package.json');
      assert.deepEqual(summary((await project.fix('--apply')).json()), ['remove-override free null [] true']);
      assert.equal(project.read('package.json'), manifest);
      await project.fix('--apply', '--only', 'free');
      assert.deepEqual(project.read('package.json').match(/free|forced/g), ['forced']);
      assert.deepEqual(await project.listFindings(), []);
      await project.installFrozen();
    });
  }

  const AGE_RULES = {
    npm: { '.npmrc': 'min-release-age=2\n' },
    pnpm: { 'pnpm-workspace.yaml': 'minimumReleaseAge: 2880\n' },
    'yarn 4': { '.yarnrc.yml': 'npmMinimalAgeGate: 2d\n' },
  };
  for (const [tool, files] of Object.entries(AGE_RULES)) {
    it(`${tool}: says until when a release-age rule holds the fix back, and writes no exception`, async function () {
      const published = Date.now() - HOUR;
      await setUp({
        tool,
        manifest: needs({ young: '1.0.0' }),
        files,
        locked: { 'young@1.0.0': {} },
        later: { 'young@1.0.1': { published: new Date(published).toISOString() } },
        advisories: [['young', FIXED]],
      });
      if (tool === 'npm' && !(await project.run('npm config list -l')).includes('min-release-age = null')) {
        this.skip();
      }
      const before = readFolder(project.cwd);
      const [{ notes, verified, clears }] = (await project.fix('--apply')).json();
      assert.deepEqual([verified, clears, readFolder(project.cwd)], [false, [], before]);
      assert.match(
        notes[0],
        new RegExp(
          `1.0.1 back until ${new Date(published + 2 * DAY).toISOString().slice(0, 16).replace('T', ' ')}`,
        ),
      );
    });
  }

  it('updates one parent for all the findings below it, in one run, and changes nothing without --apply', async () => {
    const children = ['a', 'b', 'c'];
    const at = (version) => Object.fromEntries(children.map((name) => [name, version]));
    const releases = (version) => Object.fromEntries(children.map((name) => [`${name}@${version}`, {}]));
    await setUp({
      manifest: needs({ web: '^1.0.0' }),
      locked: { ...releases('1.0.0'), 'web@1.0.0': needs(at('1.0.0')) },
      later: { ...releases('1.0.1'), 'web@1.4.0': needs(at('1.0.1')) },
      advisories: children.map((name) => [name, FIXED]),
    });
    const before = readFolder(project.cwd);
    const rows = (await project.fix('--verify')).json();
    assert.deepEqual(
      [summary(rows), rows[0].changed, rows[0].clears.length],
      [['upgrade web 1.4.0 [a,b,c] true'], 4, 3],
    );
    assert.deepEqual([project.runs().length, readFolder(project.cwd)], [1, before]);
  });

  it('warns of the patch for a package that moves with its parent', async () => {
    await setUp({
      manifest: needs({ top: '^1.0.0' }),
      files: { 'patches/leaf+1.0.0.patch': '' },
      locked: { 'leaf@1.0.0': {}, 'top@1.0.0': needs({ leaf: '1.0.0' }) },
      later: { 'leaf@1.0.1': {}, 'top@1.1.0': needs({ leaf: '1.0.1' }) },
      advisories: [['leaf', FIXED]],
    });
    const [{ name, notes }] = (await project.fix('--verify')).json();
    assert.match(`${name}: ${notes}`, /^top: .*has a patch/);
  });

  it('follows a copy that is merged into another, whose parent has the same name', async () => {
    await setUp({
      manifest: needs({ util: '1.0.0', other: '1.0.0' }),
      locked: {
        'leaf@1.0.0': {},
        'leaf@1.2.0': {},
        'util@1.0.0': needs({ leaf: '1.0.0' }),
        'util@2.0.0': needs({ leaf: '^1.2.0' }),
        'other@1.0.0': needs({ util: '2.0.0' }),
      },
      later: { 'util@1.1.0': needs({ leaf: '~1.0.0' }), 'leaf@1.0.1': {} },
      advisories: [
        ['leaf', FIXED],
        ['leaf', 'introduced 0, fixed 1.2.0'],
      ],
    });
    assert.deepEqual(summary((await project.fix('--verify')).json()), [
      'override leaf 1.2.0 [leaf] true',
      'upgrade util 1.1.0 [leaf] true',
    ]);
  });

  it('rejects a step that adds a finding as bad as the one that it clears, and shows a lesser one', async () => {
    await setUp({
      manifest: needs({ bad: '1.0.0', fair: '1.0.0' }),
      locked: { 'bad@1.0.0': {}, 'fair@1.0.0': {} },
      later: {
        'worse@1.0.0': {},
        'minor@1.0.0': {},
        'bad@1.0.1': needs({ worse: '1.0.0' }),
        'fair@1.0.1': needs({ minor: '1.0.0' }),
      },
      advisories: [
        ['bad', FIXED, IDS.likely],
        ['fair', FIXED, IDS.likely],
        ['worse', 'introduced 0', IDS.exploited],
        ['minor', 'introduced 0', IDS.unlikely],
      ],
    });
    const [fair, bad] = (await project.fix('--apply')).json();
    assert.deepEqual(
      [fair.name, fair.introduces, bad.action, bad.verified],
      ['fair', [IDS.unlikely], 'none', false],
    );
    assert.match(bad.notes[0], new RegExp(`adds ${IDS.exploited}`));
    assert.deepEqual(await project.listFindings(), ['bad 1.0.0', 'minor 1.0.0']);
  });

  it('says why not: a bundled copy, a peer conflict, and a fix that is not published', async () => {
    await setUp({
      manifest: needs({ kit: '^1.0.0', core: '1.0.0', plugin: '1.0.0', lost: '1.0.0' }),
      locked: {
        'inner@1.0.0': {},
        'kit@1.0.0': {
          ...needs({ inner: '^1.0.0' }),
          manifest: { bundleDependencies: ['inner'] },
          files: { 'node_modules/inner/package.json': prettyJson({ name: 'inner', version: '1.0.0' }) },
        },
        'core@1.0.0': {},
        'plugin@1.0.0': { manifest: { peerDependencies: { core: '1.0.0' } } },
        'lost@1.0.0': {},
      },
      later: { 'inner@1.0.1': {}, 'core@1.0.1': {} },
      advisories: ['inner', 'core', 'lost'].map((name) => [name, FIXED]),
    });
    const rows = (await project.fix('--verify')).json();
    const reason = (name) => rows.find((row) => row.name === name).notes[0];
    assert.deepEqual(
      rows.map(({ clears, verified }) => [clears, verified]),
      Array(3).fill([[], false]),
    );
    assert.match(reason('inner'), /bundled in kit/);
    assert.match(reason('core'), /peer dependency/);
    assert.match(reason('lost'), /does not have the fixed version 1\.0\.1/);
  });

  it('finds the version that an advisory does not name, and keeps an open range on its major version', async () => {
    await setUp({
      manifest: needs({ last: '1.0.0', top: '1.0.0', open: '>=1.0.0' }),
      locked: { 'last@1.0.0': {}, 'open@1.0.0': {}, 'leaf@1.0.0': {}, 'top@1.0.0': needs({ leaf: '1.0.0' }) },
      later: { 'last@1.0.1': {}, 'last@1.0.2': {}, 'leaf@1.2.0': {}, 'open@1.0.1': {}, 'open@2.0.0': {} },
      advisories: [
        ['last', 'introduced 0, last_affected 1.0.1'],
        ['leaf', 'introduced 0, last_affected 1.0.1'],
        ['open', FIXED],
      ],
    });
    assert.deepEqual(summary((await project.fix('--apply')).json()), [
      'override leaf 1.2.0 [leaf] true',
      'upgrade last 1.0.2 [last] true',
      'upgrade open 1.0.1 [open] true',
    ]);
    assert.equal(JSON.parse(project.read('package.json')).dependencies.open, '>=1.0.0');
    await project.installFrozen();
  });

  it('tries the steps that the user keeps again, and leaves out the change of a dropped one', async () => {
    await setUp({
      manifest: needs({ kept: '1.0.0', dropped: '1.0.0' }),
      locked: { 'kept@1.0.0': {}, 'dropped@1.0.0': {} },
      later: { 'kept@1.0.1': {}, 'dropped@1.0.1': {} },
      advisories: [
        ['kept', FIXED],
        ['dropped', FIXED],
      ],
    });
    const engine = testEngine({ home: project.options.home, feedMirror: feeds.url });
    try {
      const snapshot = await openPipeline(engine, [project.cwd], { dependencies: 'local' }).settled();
      const options = { level: 'unlikely', env: project.options.env } as const;
      const plan = structuredClone(await verifyFixes(snapshot, options));
      const keys = plan.steps.filter(({ name }) => name === 'kept').map(({ key }) => key);
      const { included, changes, steps } = await verifyFixes(snapshot, { ...options, retry: { plan, keys } });
      const manifest = JSON.parse(changes.find(({ file }) => file.endsWith('package.json')).after);
      assert.deepEqual([plan.included.length, included, steps.length, changes.length], [2, keys, 2, 2]);
      assert.deepEqual(manifest.dependencies, { kept: '1.0.1', dropped: '1.0.0' });
    } finally {
      await engine.close();
    }
  });

  describe('a finding is not cleared while the package may still be there', () => {
    const ADVISORY: TrialProject['advisories'] = [['leaf', 'introduced 0, fixed 1.0.5']];

    /** The only release of `top` that could help is this one. */
    async function assertNotCleared(release: object, tool: TrialProject['tool'] = 'npm') {
      await setUp({
        tool,
        manifest: needs({ top: '^1.0.0' }),
        locked: { 'leaf@1.0.0': {}, 'top@1.0.0': needs({ leaf: '1.0.0' }) },
        later: { 'top@1.1.0': release },
        advisories: ADVISORY,
      });
      const before = readFolder(project.cwd);
      const { json, stderr } = await project.fix('--apply');
      assert.deepEqual(summary(json()), ['none leaf null [leaf] false'], stderr);
      assert.deepEqual(readFolder(project.cwd), before);
    }

    it('as a copy that a new parent brings in', async () => {
      await setUp({
        manifest: needs({ top: '^1.0.0' }),
        locked: { 'leaf@1.0.0': {}, 'top@1.0.0': needs({ leaf: '1.0.0' }) },
        later: {
          'leaf@1.0.1': {},
          'leaf@1.0.5': {},
          'new@1.0.0': needs({ leaf: '1.0.1' }),
          'top@1.1.0': needs({ leaf: '1.0.5', new: '1.0.0' }),
        },
        advisories: ADVISORY,
      });
      assert.deepEqual(summary((await project.fix('--apply')).json()), ['override leaf 1.0.5 [leaf] true']);
      assert.deepEqual(await project.listFindings(), []);
    });

    it('as a copy from git', async () => {
      const fork = gitRepository();
      fork.commit('2020-01-01', { 'package.json': prettyJson({ name: 'leaf', version: '1.0.1' }) });
      await assertNotCleared(needs({ leaf: `git+${pathToFileURL(fork.folder).href}` }));
    });

    it("as a bundled copy, which pnpm's lockfile does not list", async () => {
      const bundling = {
        ...needs({ leaf: '1.0.0' }),
        manifest: { bundleDependencies: ['leaf'] },
        files: { 'node_modules/leaf/package.json': prettyJson({ name: 'leaf', version: '1.0.0' }) },
      };
      await assertNotCleared(bundling, 'pnpm');
    });

    for (const [tool, linker] of [['yarn 1'], ['yarn 4', 'pnp'], ['yarn 4', 'node-modules']] as const) {
      it(`as a bundled copy, if ${tool} loads it${linker ? ` with ${linker}` : ''} @slow`, async () => {
        const code = (name, version) => ({
          'index.js': `console.log('${name} ${version}');`,
          'package.json': prettyJson({ name, version }),
        });
        const plain = (name, version) => ({ files: { 'index.js': code(name, version)['index.js'] } });
        const bundling = (name, version) => ({
          ...needs({ [name]: '^1.0.0' }),
          manifest: { bundleDependencies: [name] },
          files: {
            'index.js': `require('${name}');`,
            ...inFolder(`node_modules/${name}`, code(name, version)),
          },
        });
        await setUp({
          tool,
          manifest: needs({ '@old/kit': '^1.0.0', top: '^1.0.0' }),
          files: linker && { '.yarnrc.yml': `nodeLinker: ${linker}\n` },
          locked: {
            'inner@1.0.0': plain('inner', '1.0.0'),
            'leaf@1.0.0': plain('leaf', '1.0.0'),
            '@old/kit@1.0.0': bundling('inner', '1.0.0'),
            'top@1.0.0': bundling('leaf', '1.0.0'),
          },
          later: {
            'inner@1.0.1': plain('inner', '1.0.1'),
            'leaf@1.0.1': plain('leaf', '1.0.1'),
            'top@1.1.0': bundling('leaf', '1.0.1'),
          },
          advisories: [
            ['inner', FIXED],
            ['leaf', FIXED],
          ],
        });
        const rows = (await project.fix('--apply')).json();
        await project.installFrozen();
        const loaded = await project.run('yarn node -e require("@old/kit");require("top")');
        assert.match(loaded, linker ? /inner 1.0.1\nleaf 1.0.1/ : /inner 1.0.0\nleaf 1.0.1/);
        assert.deepEqual(
          summary(rows),
          linker
            ? ['refresh inner 1.0.1 [inner] true', 'refresh leaf 1.0.1 [leaf] true']
            : [
                'none inner null [inner] false',
                'refresh leaf 1.0.1 [leaf] true',
                'upgrade top 1.1.0 [leaf] true',
              ],
        );
        assert.equal(JSON.stringify(rows).includes('bundled in @old/kit'), !linker);
      });
    }

    it('in a lockfile that was out of date, and agrees with the edited manifest', async () => {
      await setUp({
        manifest: needs({ own: '1.0.1', stuck: '1.0.0' }),
        locked: { 'own@1.0.0': {}, 'own@1.0.1': {}, 'stuck@1.0.0': {} },
        advisories: [
          ['own', FIXED],
          ['stuck', 'introduced 0'],
        ],
      });
      const manifest = prettyJson({ name: 'shop', ...needs({ own: '1.0.0', stuck: '1.0.0' }) });
      fs.writeFileSync(path.join(project.cwd, 'package.json'), manifest);
      assert.deepEqual(summary((await project.fix('--verify', '--resolve')).json()), [
        'none stuck null [stuck] false',
        'upgrade own 1.0.1 [own] true',
      ]);
    });
  });

  it('writes no lockfile with the way from the temporary copy to a local package', async () => {
    const local = tempFolder({ 'package.json': prettyJson({ name: 'local', version: '1.0.0' }) });
    await setUp({
      manifest: needs({ own: '^1.0.0', local: `file:${local}` }),
      locked: { 'own@1.0.0': {} },
      later: { 'own@1.0.1': {} },
      advisories: [['own', FIXED]],
    });
    const before = readFolder(project.cwd);
    const [{ verified, notes }] = (await project.fix('--apply')).json();
    assert.deepEqual([verified, readFolder(project.cwd)], [false, before]);
    assert.match(notes[0], /holds only in the temporary copy/);
  });

  it('keeps the override of a package that was not checked', async () => {
    await setUp({
      manifest: { ...needs({ top: '^1.0.0' }), overrides: { inner: '^1.0.1', open: '^1.0.1' } },
      locked: {
        ...Object.fromEntries(['inner@1.0.0', 'inner@1.0.1', 'open@1.0.1'].map((id) => [id, {}])),
        'top@1.0.0': needs({ inner: '1.0.0', open: '^1.0.0' }),
      },
      advisories: [['inner', FIXED]],
    });
    const withoutDatabase = { ...project.options, home: tempFolder() };
    const { json } = await runCli(['fix', '--verify', '--json', '--private', 'inner'], withoutDatabase);
    assert.deepEqual(summary(json()), ['remove-override open null [] true']);
  });

  it('keeps an override that is needless only after a step that the user drops', async () => {
    await setUp({
      manifest: { ...needs({ top: '1.0.0' }), overrides: { leaf: '^1.0.1' } },
      locked: { 'leaf@1.0.0': {}, 'leaf@1.0.1': {}, 'top@1.0.0': needs({ leaf: '1.0.0' }) },
      later: { 'top@1.0.1': needs({ leaf: '1.0.1' }) },
      advisories: [
        ['top', FIXED],
        ['leaf', FIXED],
      ],
    });
    const engine = testEngine({ home: project.options.home, feedMirror: feeds.url });
    try {
      const snapshot = await openPipeline(engine, [project.cwd], { dependencies: 'local' }).settled();
      const options = { level: 'unlikely', env: project.options.env } as const;
      const plan = await verifyFixes(snapshot, options);
      const keys = plan.steps.filter(({ action }) => action === 'remove-override').map(({ key }) => key);
      const { included, changes } = await verifyFixes(snapshot, { ...options, retry: { plan, keys } });
      assert.deepEqual([keys.length, included, changes], [1, [], []]);
    } finally {
      await engine.close();
    }
  });

  describe('when the trial cannot be made or kept', () => {
    const wrapNpm = (script: string) => {
      const bin = tempFolder({
        npm: `#!/bin/sh\n${script}\nPATH='${project.registry.env.PATH}' exec npm "$@"\n`,
      });
      fs.chmodSync(path.join(bin, 'npm'), 0o755);
      return {
        ...project.options,
        env: { ...project.options.env, PATH: bin + path.delimiter + project.options.env.PATH },
      };
    };
    const APPLY = ['fix', '--level', 'unlikely', '--json', '--apply'];
    let before;

    beforeEach(async () => {
      await setUp({
        manifest: { ...needs({ own: '^1.0.0' }), workspaces: ['app'] },
        files: {
          'app/package.json': prettyJson({ name: 'app', version: '1.0.0', ...needs({ other: '1.0.0' }) }),
        },
        locked: { 'own@1.0.0': {}, 'other@1.0.0': {} },
        later: { 'own@1.0.1': {} },
        advisories: [['own', FIXED]],
      });
      before = readFolder(project.cwd);
    });

    it('gives the unverified plan if the tool is missing', async () => {
      const { json, status } = await runCli(APPLY, {
        ...project.options,
        env: { ...project.options.env, PATH: tempFolder() },
      });
      assert.deepEqual(
        [status, summary(json()), readFolder(project.cwd)],
        [2, ['upgrade own 1.0.1 [own] null'], before],
      );
      assert.match(json()[0].notes.at(-1), /npm is not installed/);
    });

    it("gives the tool's last lines if the registry is unavailable", async () => {
      await project.registry.close();
      const { json, status, stderr } = await project.fix('--apply');
      assert.deepEqual([status, json()[0].verified, readFolder(project.cwd)], [2, false, before]);
      assert.match(stderr, /ECONNREFUSED/);
    });

    it('fails a trial that loses a member of the workspace, although the tool exits with 0', async () => {
      const [{ verified, notes }] = (await runCli(APPLY, wrapNpm('rm -rf app'))).json();
      assert.deepEqual([verified, readFolder(project.cwd)], [false, before]);
      assert.match(notes[0], /dropped .*other/);
    });

    it('writes only manifests and lockfiles, whatever else the tool changes', async () => {
      fs.writeFileSync(path.join(project.cwd, '.npmrc'), 'fund=false\n');
      await runCli(APPLY, wrapNpm('echo min-release-age=0 >>.npmrc'));
      assert.deepEqual([await project.listFindings(), project.read('.npmrc')], [[], 'fund=false\n']);
    });

    it('writes nothing if a manifest was edited during the trial', async () => {
      const { status, stderr } = await runCli(APPLY, wrapNpm(`echo >>'${project.cwd}/app/package.json'`));
      assert.deepEqual([status, project.read('package-lock.json')], [2, before['package-lock.json']]);
      assert.match(stderr, /app\/package\.json: It has changed/);
    });

    it('leaves nothing behind when it is cancelled', async () => {
      const mark = path.join(tempFolder(), 'started');
      const child = spawnCli(APPLY, wrapNpm(`touch '${mark}'; sleep 60`));
      const closed = new Promise((resolve) => child.on('close', resolve));
      await eventually(() => fs.existsSync(mark));
      child.kill('SIGINT');
      assert.deepEqual(
        [await closed, fs.readdirSync(project.scratch), readFolder(project.cwd)],
        [2, [], before],
      );
    });
  });
});
