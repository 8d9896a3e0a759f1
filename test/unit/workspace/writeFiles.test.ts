import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { reverseChanges } from '../../../src/base/fileChange';
import { retryIfChanged, writeChanges, writeFiles } from '../../../src/workspace/writeFiles';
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
