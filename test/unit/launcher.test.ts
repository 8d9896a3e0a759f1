import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { runCli } from '../support/cli';
import { packageLock } from '../support/reports';
import { ROOT, tempFolder } from '../support/temp';

/** A copy of the command line that has never run. */
function install() {
  const [root, cwd] = [tempFolder(), tempFolder({ 'package-lock.json': packageLock({ widget: '1.0.0' }) })];
  for (const name of ['cli.js', 'cli-chunks/main.js']) {
    fs.cpSync(path.join(ROOT, 'dist', name), path.join(root, name));
  }
  const run = (...args: string[]) => runCli(args, { cli: path.join(root, 'cli.js'), cwd });
  const inChunks = (name = '') => path.join(root, 'cli-chunks', name);
  const listPackages = async () => {
    const { status, stdout } = await run('packages', '--offline');
    assert.deepEqual([status, stdout.includes('widget')], [0, true]);
  };
  return { run, listPackages, inChunks, cache: inChunks('packages.cache') };
}

describe('the bytecode cache of the command line', () => {
  it('is written by the first run of a command, and used by the next', async () => {
    const { listPackages, cache } = install();
    await listPackages();
    fs.utimesSync(cache, 0, 0);
    await listPackages();
    assert.equal(fs.statSync(cache).mtimeMs, 0);
  });

  it('is not written for help or for a mistyped command', async () => {
    const { run, inChunks } = install();
    await Promise.all([run('pakages'), run('packages', '--help')]);
    assert.deepEqual(fs.readdirSync(inChunks()), ['main.js']);
  });

  it('is replaced when it is damaged or cut short', async () => {
    const { listPackages, cache } = install();
    await listPackages();
    for (const damaged of [fs.readFileSync(cache).fill(7, 1000, 50_000), Buffer.alloc(2)]) {
      fs.writeFileSync(cache, damaged);
      await listPackages();
      assert.ok(!fs.readFileSync(cache).equals(damaged));
    }
  });

  it('is not used for another program of the same length', async () => {
    const { run, listPackages, inChunks } = install();
    await listPackages();
    const program = fs.readFileSync(inChunks('main.js'), 'utf8');
    fs.writeFileSync(inChunks('main.js'), program.replaceAll('"cve-lens"', '"new-name"'));
    assert.match((await run('packages', '--help')).stdout, /Usage: new-name/);
  });

  it('is left out when it cannot be written', async () => {
    const { listPackages, cache } = install();
    fs.mkdirSync(cache);
    await listPackages();
  });
});
