import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { InventoryReader } from '../../../src/inventory/inventory';
import { withResolutions } from '../../../src/inventory/resolve/apply';
import { runCli, spawnCli } from '../../support/cli';
import { retry } from '../../support/eventually';
import { IDS, startFeedServer } from '../../support/feedServer';
import { writeAll } from '../../support/registries/registry';
import { npmRegistry } from '../../support/registries/npm';
import { readFolder, tempFolder } from '../../support/temp';

const manifest = (dependencies) => JSON.stringify({ name: 'app', dependencies });

describe("a tool's answer", () => {
  it('does not cover the manifest of another tool beside the project', async () => {
    const folder = tempFolder({ 'app.csproj': '<Project />', 'paket.dependencies': 'nuget Example\n' });
    const [manifest, other] = ['app.csproj', 'paket.dependencies'].map((name) => path.join(folder, name));
    const resolution = {
      tool: 'dotnet',
      resolvedAt: 0,
      privateNames: [],
      answer: { manifest, packages: [] },
    };
    const { projects } = await new InventoryReader([folder]).read([manifest, other], (project) =>
      withResolutions(project, [resolution], [folder]),
    );
    const [{ completeness, problems }] = projects;
    assert.deepEqual([projects.length, completeness, problems[0].file], [1, 'unread', other]);
  });
});

// npm comes with Node. The other tools are in test/real.
describe('--resolve', function () {
  this.timeout(120_000);
  let registry, feeds, cwd, home;
  const cli = (args: string[], env = {}) =>
    runCli(args, { cwd, home, mirror: feeds.url, env: { ...registry.env, ...env } });
  const names = async (...flags: string[]) =>
    (await cli(['packages', '--json', ...flags]))
      .json()
      .map(({ name }) => name)
      .sort();

  before(async function () {
    if (process.platform === 'win32') {
      this.skip();
    }
    registry = await npmRegistry({
      'child@1.0.0': {},
      '@acme/inner@1.0.0': {},
      'parent@1.0.0': { dependencies: { child: '^1', '@acme/inner': '^1' } },
    });
  });
  after(() => registry?.close());
  beforeEach(async () => {
    feeds = await startFeedServer();
    [cwd, home] = [tempFolder({ 'package.json': manifest({ parent: '^1' }) }), tempFolder()];
  });
  afterEach(() => feeds.close());

  /** A stand-in for npm, outside the project. */
  function standIn(script: string) {
    const bin = tempFolder();
    fs.writeFileSync(path.join(bin, 'npm'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return { PATH: bin + path.delimiter + registry.env.PATH };
  }

  it('passes the gate with the stored result, until a file that it came from changes or is added', async () => {
    assert.equal((await cli(['check'])).status, 2);
    assert.equal((await cli(['check', '--resolve'])).status, 0);
    const second = await cli(['check'], standIn('exit 1'));
    assert.equal(second.status, 0);
    assert.match(second.stderr, /package\.json: Resolved with npm on \d{4}-\d\d-\d\d\./);

    writeAll(cwd, { 'index.js': '', 'README.md': '' });
    assert.deepEqual(await names(), ['@acme/inner', 'child', 'parent']);
    writeAll(cwd, { '.npmrc': 'legacy-peer-deps=true\n' });
    assert.deepEqual(await names(), ['parent']);
    fs.rmSync(path.join(cwd, '.npmrc'));
    writeAll(cwd, { 'package.json': manifest({ parent: '~1' }) });
    assert.deepEqual(await names(), ['parent']);
  });

  it('uses no result that is past --max-age, damaged or of another version', async () => {
    await cli(['packages', '--resolve']);
    const [[name, text]] = Object.entries(readFolder(path.join(home, 'resolved')));
    const store = (changes) =>
      writeAll(home, { [`resolved/${name}`]: JSON.stringify({ ...JSON.parse(text), ...changes }) });
    store({ resolvedAt: Date.now() - 8 * 86_400_000 });
    assert.equal((await cli(['check'])).status, 2);
    assert.equal((await cli(['check', '--max-age', '9'])).status, 0);
    store({ version: 2 });
    assert.deepEqual(await names(), ['parent']);
    writeAll(home, { [`resolved/${name}`]: text.slice(0, 100) });
    assert.deepEqual(await names(), ['parent']);
  });

  it('keeps a name private after the environment that routed it is gone', async () => {
    await cli(['packages', '--resolve'], {
      'npm_config_@acme:registry': registry.url.replace('127.0.0.1', 'localhost'),
      no_proxy: '127.0.0.1,localhost',
    });
    // The mirror has a finding for each, so a name that was sent shows as one.
    Object.assign(feeds.data.matches, {
      'npm|child|1.0.0': [IDS.aliasOfExploited],
      'npm|@acme/inner|1.0.0': [IDS.aliasOfExploited],
    });
    const rows = (await cli(['check', '--json'])).json();
    assert.deepEqual(
      rows.map((row) => row.affected_package),
      ['child'],
    );
  });

  it("exits with 2 and shows the tool's last lines, whatever is allowed", async () => {
    const { status, stderr } = await cli(
      ['check', '--resolve', '--allow-unchecked'],
      standIn('echo "no network"; exit 7'),
    );
    assert.equal(status, 2);
    assert.match(stderr, / {2}no network\n[^]*npm failed with status 7/);
    const missing = await cli(['packages', '--resolve'], { PATH: '' });
    assert.equal(missing.status, 2);
    assert.match(missing.stderr, /npm is not installed/);
  });

  it('stays incomplete when the tool exits with 0 and leaves a dependency out', async () => {
    const lockfile = JSON.stringify({ lockfileVersion: 3, packages: { '': {} } });
    const { status, stderr } = await cli(
      ['check', '--resolve'],
      standIn(`echo '${lockfile}' > package-lock.json`),
    );
    assert.equal(status, 2);
    assert.match(stderr, /npm could not resolve parent/);
  });

  it('starts no tool without the flag, or for a complete project', async () => {
    const marker = path.join(tempFolder(), 'ran');
    await cli(['check'], standIn(`touch ${marker}`));
    await registry.run(cwd, 'npm', 'install', '--package-lock-only');
    assert.equal((await cli(['check', '--resolve'], standIn(`touch ${marker}`))).status, 0);
    assert.equal(fs.existsSync(marker), false);
  });

  it('ends on Ctrl+C with 2, and removes the copy', async () => {
    const record = path.join(tempFolder(), 'folder');
    const child = spawnCli(['check', '--resolve'], {
      cwd,
      home,
      env: standIn(`pwd > ${record}.new; mv ${record}.new ${record}; sleep 600`),
    });
    const copy = await retry(() => fs.readFileSync(record, 'utf8').trim());
    child.kill('SIGINT');
    assert.deepEqual(await once(child, 'exit'), [2, null]);
    assert.equal(fs.existsSync(copy), false);
  });
});
