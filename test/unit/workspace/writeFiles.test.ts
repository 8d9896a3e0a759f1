import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { reverseChanges } from '../../../src/base/fileChange';
import { retryIfChanged, writeChanges, writeFiles } from '../../../src/workspace/writeFiles';
import { cliProcess, runCli } from '../../support/cli';
import { trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const contents = (folder) =>
  Object.fromEntries(
    fs.readdirSync(folder, { recursive: true }).map((name) => {
      const file = path.join(folder, name);
      return [name.replaceAll('\\', '/'), fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8') : null];
    }),
  );

describe('writing files', () => {
  it('creates, changes and deletes in one step, and undoes that', async () => {
    const folder = tempFolder({ a: 'one', b: 'two' });
    const changes = [
      { file: path.join(folder, 'a'), before: 'one', after: 'ONE' },
      { file: path.join(folder, 'b'), before: 'two', after: null },
      { file: path.join(folder, '.cargo/c'), before: null, after: 'three' },
    ];
    await writeChanges(changes, path.basename);
    assert.deepEqual(contents(folder), { a: 'ONE', '.cargo': null, '.cargo/c': 'three' });
    await writeChanges(reverseChanges(changes), path.basename);
    assert.deepEqual(contents(folder), { a: 'one', b: 'two' });
  });

  it('replaces no file before all are staged, and leaves nothing behind when one fails', async () => {
    const folder = tempFolder({ a: 'one', b: 'two', c: 'three' });
    async function* failing() {
      yield 'half';
      throw new Error('The source failed.');
    }
    const files = { a: 'ONE', b: null, 'new/folder/d': failing(), c: 'THREE' };
    await assert.rejects(
      writeFiles(
        Object.entries(files).map(([name, content]) => ({ file: path.join(folder, name), content })),
        path.basename,
      ),
      /The source failed/,
    );
    assert.deepEqual(contents(folder), { a: 'one', b: 'two', c: 'three' });
  });

  it('keeps the mode, and writes through a link', async function () {
    if (process.platform === 'win32') {
      this.skip();
    }
    const folder = tempFolder({ 'shared/real': 'one' });
    const [real, link] = [path.join(folder, 'shared/real'), path.join(folder, 'link')];
    fs.chmodSync(real, 0o766);
    fs.symlinkSync(real, link);
    await writeChanges([{ file: link, before: 'one', after: 'two' }], path.basename);
    assert.equal(fs.readFileSync(real, 'utf8'), 'two');
    assert.equal(fs.statSync(real).mode & 0o777, 0o766);
    assert.ok(fs.lstatSync(link).isSymbolicLink());
  });

  it('loses no change of writers that run at once', async () => {
    const file = path.join(tempFolder({ list: '' }), 'list');
    const add = (letter) => {
      const before = fs.readFileSync(file, 'utf8');
      return writeChanges([{ file, before, after: before + letter }], path.basename);
    };
    await Promise.all([...'abcdef'].map((letter) => retryIfChanged(() => add(letter))));
    assert.equal([...fs.readFileSync(file, 'utf8')].sort().join(''), 'abcdef');
  });

  it('takes over the lock of a process that was killed', async () => {
    const folder = tempFolder({ a: 'one' });
    const lock = path.join(folder, 'a.cve-lens-lock');
    fs.mkdirSync(lock);
    fs.utimesSync(lock, 0, 0);
    await writeChanges([{ file: path.join(folder, 'a'), before: 'one', after: 'two' }], path.basename);
    assert.deepEqual(contents(folder), { a: 'two' });
  });
});

(process.platform === 'linux' ? describe : describe.skip)('fix --write past a size limit', () => {
  it('keeps the manifest, leaves no other file, and says what happened', async () => {
    const dependencies = { dash: '^1.0.0' };
    const files = {
      'package.json': JSON.stringify({ description: 'Long. '.repeat(100_000), dependencies }, null, 2),
      'package-lock.json': JSON.stringify({
        lockfileVersion: 3,
        packages: { '': { dependencies }, 'node_modules/dash': { version: '1.0.0' } },
      }),
      'trivy.json': trivyReport('package-lock.json', [{ id: 'CVE-2020-1001', name: 'dash', fixed: '2.0.0' }]),
    };
    const options = { cwd: tempFolder(files), home: tempFolder() };
    const words = ['fix', '--write', '--level', 'unlikely', '--offline'];
    const { command, args, ...rest } = cliProcess(words, options);
    const { status, stderr } = spawnSync('prlimit', ['--fsize=500000', command, ...args], rest);
    assert.match(String(stderr), /package\.json: It could not be written \(EFBIG\)\. No file was changed\./);
    assert.equal(status, 2);
    assert.deepEqual(contents(options.cwd), files);
    await runCli(words, options);
    assert.match(contents(options.cwd)['package.json'], /"dash": "\^2\.0\.0"/);
  });
});
