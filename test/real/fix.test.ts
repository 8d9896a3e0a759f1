import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { runCli } from '../support/cli';
import { debianMavenHome, dependencies, dependency, install, mavenTrees } from '../support/maven';
import { modules, PACKAGING_POM, parent, pom, properties } from '../support/maven';
import { packageManager } from '../support/packageManagers';
import { realMirror, sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const keyOf = (row) => `${row.vendor_issue_id} ${row.affected_package}`;

/** Where each manager has its overrides, and what keeps it from downloading packages. */
const MANAGERS = {
  npm: { overriding: (overrides) => ({ overrides }), install: ['npm', 'install'], lockOnly: [] },
  pnpm: {
    overriding: (overrides) => ({ pnpm: { overrides } }),
    install: ['pnpm', 'install'],
    lockOnly: ['--lockfile-only'],
  },
  'Yarn 1': { overriding: (resolutions) => ({ resolutions }), install: ['yarn', 'install'], lockOnly: [] },
  'Yarn 4': {
    overriding: (resolutions) => ({ resolutions }),
    install: ['yarn', 'install'],
    lockOnly: ['--mode=update-lockfile'],
  },
} as const;

describe('cve-lens fix, with the real package managers', () => {
  let options;

  before(async () => {
    options = { home: tempFolder(), mirror: (await realMirror()).url };
    const from = ['--from', sharedPath('data', 'advisories'), '--ecosystem', 'npm', '--ecosystem', 'Maven'];
    assert.equal((await runCli(['sync', '--advisories', ...from], options)).status, 0);
  });

  /** Writes the plan and runs its commands. Then none of what it clears may be left, and nothing new with a fix. */
  async function fixAndCheck(cwd: string, run, level: string, env = {}) {
    const cli = async (...args) => (await runCli([...args, '--json'], { ...options, cwd, env })).json();
    const before = new Set((await cli('check')).map(keyOf));
    const steps = await cli('fix', '--level', level, '--write');
    const commands = new Map(
      steps
        .filter(({ command }) => command)
        .map((step) => [[path.dirname(step.file), step.command].join(), step]),
    );
    for (const { file, command } of commands.values()) {
      await run(path.dirname(path.join(cwd, file)), command);
    }
    const cleared = new Set(steps.flatMap(({ clears }) => clears));
    const wrong = (await cli('check')).filter(
      (row) => cleared.has(row.vendor_issue_id) || (row.has_fix && !before.has(keyOf(row))),
    );
    assert.deepEqual(wrong.map(keyOf), []);
    return Object.fromEntries(steps.map(({ name, action }) => [name, action]));
  }

  for (const [name, { overriding, install: installCommand, lockOnly }] of Object.entries(MANAGERS)) {
    /** Locks the manifests, with `follow-redirects` at an old version that its parent's range allows. */
    async function locked(root, others = {}) {
      const start = await packageManager(name);
      const run = (cwd, command) => start(cwd, [...command, ...lockOnly]);
      const cwd = tempFolder({ ...others, 'package.json': json(root) });
      const manifest = path.join(cwd, 'package.json');
      if (name === 'Yarn 4') {
        fs.writeFileSync(path.join(cwd, 'yarn.lock'), '');
        await run(cwd, installCommand);
        await start(cwd, ['yarn', 'set', 'resolution', 'follow-redirects@npm:^1.0.0', 'npm:1.14.0']);
      } else {
        const pins = {
          ...(root.overrides ?? root.resolutions ?? root.pnpm?.overrides),
          'follow-redirects': '1.14.0',
        };
        fs.writeFileSync(manifest, json({ ...root, ...overriding(pins) }));
        await run(cwd, installCommand);
        fs.writeFileSync(manifest, json(root));
        await run(cwd, installCommand);
      }
      return { cwd, run, start };
    }

    it(`${name}: upgrades, refreshes and overrides${name === 'npm' ? '' : ' @slow'}`, async () => {
      const { cwd, run } = await locked({
        dependencies: { express: '4.17.1', 'http-proxy': '1.18.1', jquery: '3.4.1' },
      });
      assert.deepEqual(await fixAndCheck(cwd, run, 'likely'), { jquery: 'upgrade', qs: 'override' });
      const rest = await fixAndCheck(cwd, run, 'unlikely');
      // pnpm's lockfile has no ranges, and nothing is installed here that would tell.
      assert.deepEqual(
        [rest.express, rest['follow-redirects']],
        ['upgrade', name === 'pnpm' ? 'override' : 'refresh'],
      );
    });

    it(`${name}: fixes a workspace's members, and a version that an override pins @slow`, async () => {
      const member = (own, more) => json({ name: own, version: '1.0.0', dependencies: more });
      const { cwd, run, start } = await locked(
        {
          private: true,
          workspaces: ['apps/*'],
          dependencies: { jquery: '3.4.1' },
          ...overriding({ jquery: '3.4.1' }),
        },
        {
          'apps/a/package.json': member('a', {
            qs: '6.7.0',
            'body-parser': '1.19.0',
            lodash: name === 'pnpm' ? 'catalog:' : '4.17.4',
          }),
          'apps/b/package.json': member('b', { 'http-proxy': '1.18.1', qs: '6.5.2' }),
          ...(name === 'pnpm' && {
            'pnpm-workspace.yaml': 'packages:\n  - apps/*\ncatalog:\n  lodash: 4.17.4\n',
          }),
        },
      );
      if (name === 'pnpm') {
        await start(cwd, installCommand);
      }
      const { jquery, lodash, qs, 'follow-redirects': redirects } = await fixAndCheck(cwd, run, 'unlikely');
      assert.deepEqual(
        [jquery, lodash, qs, redirects],
        ['upgrade', 'upgrade', 'upgrade', name === 'Yarn 1' ? 'override' : 'refresh'],
      );
    });
  }

  it("Maven: its tree has a parent pom's upgraded property, and an override", async () => {
    const [log4j, jackson] = [
      'org.apache.logging.log4j:log4j',
      'com.fasterxml.jackson.core:jackson-databind',
    ];
    const project = tempFolder({
      'pom.xml': pom('org.example:shop:1', PACKAGING_POM, modules('app'), properties({ log4j: '2.14.1' })),
      'app/pom.xml': pom(
        ':app:',
        parent('org.example:shop:1'),
        dependencies(
          ...[`${log4j}-core:\${log4j}`, `${log4j}-api:\${log4j}`, 'org.example:web:1'].map((id) =>
            dependency(id),
          ),
        ),
      ),
    });
    const home = install(debianMavenHome(), {
      [`${log4j}-core:2.14.1`]: [],
      [`${log4j}-api:2.14.1`]: [],
      [`${jackson}:2.9.1`]: [],
      'org.example:web:1': [dependencies(dependency(`${jackson}:2.9.1`))],
    });
    const env = { HOME: home };
    const steps = (await runCli(['fix', '--json'], { ...options, cwd: project, env })).json();
    const [shared, managed] = steps.map(({ to }) => to);
    const planned = [`${log4j}-core:${shared}`, `${log4j}-api:${shared}`, `${jackson}:${managed}`];
    install(home, Object.fromEntries(planned.map((id) => [id, []])));

    const actions = await fixAndCheck(project, () => undefined, 'likely', env);
    assert.deepEqual(actions, { [`${log4j}-core`]: 'upgrade', [jackson]: 'override' });
    const tree = mavenTrees(project, home)('app').map(({ name, version }) => `${name}:${version}`);
    assert.deepEqual(tree.sort(), [...planned, 'org.example:web:1'].sort());
  });
});
