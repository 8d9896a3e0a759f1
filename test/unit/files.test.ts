import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findFiles } from '../../src/workspace/findFiles';
import { readText } from '../../src/workspace/readFile';
import { gitRepository } from '../support/git';
import { tempFolder } from '../support/temp';

const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));
const isLock = (file) => file.endsWith('.lock');
const isKept = (file, isInIgnoredFolder) => isLock(file) && !isInIgnoredFolder;

async function namesIn(folder, isWanted, options?, paths = ['.']) {
  const given = paths.map((each) => path.join(folder, each));
  const { files, problems } = await findFiles(given, isWanted, options);
  assert.deepEqual(problems, []);
  return files.map(({ file }) => path.relative(folder, file).replaceAll('\\', '/'));
}

describe('finding files', () => {
  const LONG = 'd'.repeat(150);
  const PROJECT = {
    '.gitignore': 'build/\nlocal*.lock\n/top.lock\n',
    'a/.gitignore': '!build/\n!local2.lock\nown.lock\n',
    ...empty('top.lock', 'x.lock', 'build/x.lock', 'build/é.lock', `build/${LONG}/x.lock`, 'own.lock'),
    ...empty('a/top.lock', 'a/build/x.lock', 'a/local1.lock', 'a/local2.lock', 'a/b/own.lock'),
  };

  for (const setUp of ['--index-version=2', '--index-version=4', '--split-index']) {
    it(`skips the untracked files of the folders that git ignores, with ${setUp}`, async () => {
      const { folder, git, write } = gitRepository();
      write({ ...PROJECT, '.git/info/exclude': '/x.lock\n' });
      git('add', '--force', `build/${LONG}/x.lock`, 'build/é.lock', 'top.lock');
      git('add', '--force', '--intent-to-add', 'a/local1.lock');
      git('update-index', ...setUp.split('='));
      const [all, kept] = [await namesIn(folder, isLock), await namesIn(folder, isKept)];
      assert.equal(all.length, 11);
      assert.deepEqual(
        all.filter((name) => !kept.includes(name)),
        ['build/x.lock'],
      );
    });
  }

  it('reads the index of a linked working tree', async () => {
    const { git, write } = gitRepository();
    write(PROJECT);
    git('add', '--force', '.gitignore', 'build/x.lock');
    git('commit', '--message', 'first');
    const linked = path.join(tempFolder(), 'linked');
    git('worktree', 'add', linked);
    fs.writeFileSync(path.join(linked, 'build/local.lock'), '');
    assert.deepEqual(await namesIn(linked, isKept), ['build/x.lock']);
  });

  it('applies the rules above a folder, but takes every path that is named', async () => {
    const { folder, write } = gitRepository();
    write({ ...PROJECT, ...empty('c/x.lock', 'c/build/x.lock') });
    assert.deepEqual(await namesIn(folder, isKept, {}, ['c']), ['c/x.lock']);
    assert.deepEqual(await namesIn(folder, isKept, { exclude: ['*.lock'] }, ['top.lock']), ['top.lock']);
    assert.equal((await namesIn(folder, isKept, {}, ['build'])).length, 3);
  });

  it('excludes by name, by glob and by path', async () => {
    const folder = tempFolder(empty('a/test/x.lock', 'a/x.lock', 'test/x.lock', 'node_modules/x.lock'));
    const without = (glob) => namesIn(folder, isLock, { exclude: [glob] });
    for (const glob of ['test', 'test/', '**/test/**']) {
      assert.deepEqual(await without(glob), ['a/x.lock'], glob);
    }
    for (const glob of ['a/test', './a/test/**', 'a\\test', path.join(folder, 'a', 'test')]) {
      assert.deepEqual(await without(glob), ['a/x.lock', 'test/x.lock'], glob);
    }
  });

  it('lists a broken link, and names the cause when it is read', async () => {
    const folder = tempFolder();
    const link = path.join(folder, 'x.lock');
    fs.symlinkSync(path.join(folder, 'gone'), link);
    assert.deepEqual(await namesIn(folder, isLock), ['x.lock']);
    await assert.rejects(readText(link, 100), /link to a file that does not exist/);
    assert.deepEqual((await findFiles([link], isLock)).problems, [
      { code: 'broken-link', severity: 'error', file: link, isUnread: true },
    ]);
  });
});
