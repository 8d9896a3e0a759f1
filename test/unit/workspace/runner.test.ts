import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { withScratchCopy } from '../../../src/workspace/runner/scratchCopy';
import { listToolFiles } from '../../../src/workspace/runner/toolFiles';
import { retry } from '../../support/eventually';
import { ROOT, tempFolder } from '../../support/temp';

const node = (script: string) => ({ program: 'node', args: ['-e', script] });
const emptyProject = () => ({ folder: tempFolder(), files: [] });

/** Starts a child in a process group of its own, as Gradle does, and notes both ids and the folder. */
const neverEnding = (record: string) =>
  node(`const child = child_process.spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { detached: true });
    console.log('started');
    fs.writeFileSync(${JSON.stringify(record)}, JSON.stringify({ pids: [process.pid, child.pid], cwd: process.cwd() }));`);

const readRecord = (record: string) => retry(() => JSON.parse(fs.readFileSync(record, 'utf8')));

function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    // In a container, nothing may collect a process that has ended.
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

async function assertNothingIsLeft(record: string) {
  const { pids, cwd } = await readRecord(record);
  await retry(() => assert.deepEqual(pids.filter(isRunning), []));
  assert.equal(fs.existsSync(cwd), false);
}

describe('the tool runner', function () {
  this.timeout(60_000);

  it('copies the files in their layout, and leaves the originals as they are', async () => {
    const root = tempFolder({
      'app/a.txt': 'a',
      'app/other.md': '',
      'app/sub/b.txt': 'b',
      'settings.ini': 's',
    });
    const folder = path.join(root, 'app');
    const files = await listToolFiles({ folder, files: { below: ['*.txt'], above: ['settings.ini'] } });
    const cwd = await withScratchCopy(files, {}, async (copy) => {
      const script = `fs.writeFileSync('a.txt', fs.readFileSync('sub/b.txt') + fs.readFileSync('../settings.ini'))`;
      await copy.run(node(script));
      assert.deepEqual([await copy.read('a.txt'), await copy.read('other.md')], ['bs', undefined]);
      await copy.write('new.txt', '');
      await copy.reset();
      assert.deepEqual([await copy.read('a.txt'), await copy.read('new.txt')], ['a', undefined]);
      await assert.rejects(copy.write('../../outside.txt', ''), /outside the project/);
      return copy.pathTo('.');
    });
    assert.equal(path.basename(cwd), 'app');
    assert.equal(fs.existsSync(cwd), false);
    assert.equal(fs.readFileSync(path.join(folder, 'a.txt'), 'utf8'), 'a');
  });

  it('follows references to other files and projects, and lists the files that only have to exist', async () => {
    const root = tempFolder({
      'app/build.txt': 'use ../lib\nuse ../VERSION\nuse ..\nuse ../parts/*\nuse missing',
      'app/main.src': 'code',
      'lib/build.txt': 'use ../app',
      'parts/a/build.txt': '',
      'unrelated/build.txt': '',
      VERSION: '1',
    });
    const references = { in: ['build.txt'], pattern: 'use (.+)' };
    const listed = await listToolFiles({
      folder: path.join(root, 'app'),
      files: { below: ['build.txt'], empty: ['*.src'], references },
    });
    const expected = ['VERSION', 'app/build.txt', 'lib/build.txt', 'parts/a/build.txt'];
    assert.deepEqual(
      listed.files,
      expected.map((file) => path.join(root, file)),
    );
    assert.equal(await withScratchCopy(listed, {}, (copy) => copy.read('main.src')), '');
  });

  it('removes our own variables from the environment, and keeps the rest', async () => {
    const env = {
      ...process.env,
      CVE_LENS_TOKEN: 'ours',
      CVE_LENS_CLIENT_SECRET: 'ours',
      NPM_TOKEN: 'theirs',
    };
    const { stdout } = await withScratchCopy(emptyProject(), { env }, (copy) =>
      copy.run(node('console.log(JSON.stringify(process.env))')),
    );
    assert.doesNotMatch(stdout, /CVE_LENS_/);
    assert.equal(JSON.parse(stdout).NPM_TOKEN, 'theirs');
  });

  it('takes no program from the repository for a tool', async () => {
    const script = '#!/bin/sh\necho planted\n';
    const root = tempFolder({ '.git/HEAD': '', 'bin/tool': script, 'bin/tool.cmd': '', 'app/tool': script });
    ['bin/tool', 'app/tool'].forEach((file) => fs.chmodSync(path.join(root, file), 0o755));
    const link = path.join(tempFolder(), 'link');
    fs.symlinkSync(path.join(root, 'bin'), link, 'junction');
    const PATH = ['', '.', path.join(root, 'bin'), link, path.dirname(process.execPath)].join(path.delimiter);
    const project = { folder: path.join(root, 'app'), files: [path.join(root, 'app', 'tool')] };
    await withScratchCopy(project, { env: { ...process.env, PATH } }, async (copy) => {
      await assert.rejects(copy.run({ program: 'tool', args: [] }), { code: 'missing' });
      const { stdout } = await copy.run(node('console.log(process.env.PATH)'));
      assert.equal(stdout.trim(), path.dirname(process.execPath));
    });
  });

  it("gives a failed tool's last lines, with the original's paths and no password", async () => {
    const project = emptyProject();
    const script = `for (let i = 0; i < 100; i++) console.error('line', i);
      console.error('\\x1b[31mhttps://me:secret@example.com/a\\x1b[0m', process.cwd()); process.exitCode = 3`;
    const error = await withScratchCopy(project, {}, (copy) => copy.run(node(script))).catch((each) => each);
    assert.equal(error.summary, 'node failed with status 3.');
    assert.equal(error.lastLines.length, 15);
    assert.equal(error.lastLines.at(-1), `https://***@example.com/a ${project.folder}`);
  });

  it('ends the whole process tree on a cancel', async () => {
    const record = path.join(tempFolder(), 'record');
    const controller = new AbortController();
    const { signal } = controller;
    const run = withScratchCopy(emptyProject(), { signal }, (copy) => copy.run(neverEnding(record)));
    await readRecord(record);
    controller.abort();
    await assert.rejects(run, { name: 'AbortError' });
    await assertNothingIsLeft(record);
  });

  it('ends a tool that takes too long', async () => {
    const run = withScratchCopy(emptyProject(), { timeoutMs: 50 }, (copy) =>
      copy.run(node('setInterval(() => {}, 1000)')),
    );
    await assert.rejects(run, { code: 'timeout' });
  });

  it('leaves nothing behind on Ctrl+C', async function () {
    if (process.platform === 'win32') {
      this.skip();
    }
    const record = path.join(tempFolder(), 'record');
    const script = `require('./src/workspace/runner/scratchCopy').withScratchCopy(
      ${JSON.stringify(emptyProject())}, {}, (copy) => copy.run(${JSON.stringify(neverEnding(record))}))`;
    const child = spawn(process.execPath, ['-r', 'tsx/cjs', '-e', script], { cwd: ROOT });
    await readRecord(record);
    child.kill('SIGINT');
    await once(child, 'exit');
    await assertNothingIsLeft(record);
  });
});
