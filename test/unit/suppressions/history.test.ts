import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { readHistory } from '../../../src/suppressions/history';
import { gitRepository } from '../../support/git';
import { tempFolder } from '../../support/temp';
import { A, B, C, xml } from './samples';

const NAME = '.trivyignore';

/** Each id's day, or why it has none. */
async function dates(folder, name = NAME, format = 'trivy') {
  const history = await readHistory(path.join(folder, name), format);
  return [A, B, C]
    .map((id) => history.dates.get(id))
    .map((dating) => dating?.day ?? dating?.by ?? history.otherwise);
}

function threeCommits() {
  const repository = gitRepository();
  repository.commit('2018-01-01', { [NAME]: `${A}\n` });
  repository.commit('2019-01-01', { [NAME]: `${A}\n${B}\n` });
  repository.commit('2020-01-01', { [NAME]: `${A}\n${B}\n${C}\n` });
  return repository;
}

function cloneOf({ folder, git }, ...options) {
  const clone = tempFolder();
  git('config', 'uploadpack.allowFilter', 'true');
  git('clone', ...options, pathToFileURL(folder).href, clone);
  return clone;
}

const THREE_DAYS = ['2018-01-01', '2019-01-01', '2020-01-01'];

describe('dating entries by git', () => {
  it('takes the UTC author date of the first commit, and none for what is not committed', async () => {
    const { folder, commit, write } = gitRepository();
    write({ [NAME]: A });
    assert.deepEqual(await dates(folder), ['uncommitted', 'uncommitted', 'uncommitted']);
    commit('2018-01-01T23:30:00-05:00', { [NAME]: `${A}\n${B}\n${C}\n` });
    commit('2019-01-01', { [NAME]: `${A}\n` });
    commit('2020-01-01', { [NAME]: `${B}\r\n  ${A.toLowerCase()}\r\n` });
    write({ [NAME]: `${A}\n${B}\n${C}\n` });
    assert.deepEqual(await dates(folder), ['2018-01-02', '2018-01-02', 'uncommitted']);
  });

  it('takes no date from a commit in the future', async () => {
    const { folder, commit } = gitRepository();
    commit('2099-01-01', { [NAME]: A });
    assert.equal((await dates(folder))[0], 'untraced');
  });

  it('is not misled by a longer id, a comment or a note', async () => {
    const { folder, commit } = gitRepository();
    const rule = (body) =>
      xml(`<suppress><notes>${B}</notes><!-- <cve>${C}</cve> --><cve>${A}0</cve>${body}</suppress>`);
    commit('2018-01-01', { 'a.xml': rule('') });
    commit('2019-01-01', { 'a.xml': rule(`<cve>${A}</cve><broken>`) });
    commit('2020-01-01', { 'a.xml': rule(`<cve>${A}</cve><cve>${B}</cve><cve>${C}</cve>`) });
    assert.deepEqual(await dates(folder, 'a.xml', 'dependencyCheck'), [
      '2019-01-01',
      '2020-01-01',
      '2020-01-01',
    ]);
  });

  it('follows moves, even one that rewrites every line in another format and encoding', async () => {
    const { folder, commit } = threeCommits();
    const [text, last] = [`${A}\n${B}\n${C}\n`, 'my café/[x] *.trivyignore.yaml'];
    commit('2021-01-01', { [NAME]: null, 'a/list': text });
    commit('2022-01-01', { 'a/list': null, [`b/${NAME}`]: text });
    const yaml = `\ufeffvulnerabilities:\r\n${[A, B, C].map((id) => `  - id: ${id}\r\n`).join('')}`;
    commit('2023-01-01', { [`b/${NAME}`]: null, [last]: Buffer.from(yaml, 'utf16le') });
    assert.deepEqual(await dates(folder, last, 'trivyYaml'), THREE_DAYS);
  });

  it('follows an earlier move that kept no line, and one from before the file was gone for a while', async () => {
    const { folder, commit } = gitRepository();
    const text = `${A} # Unused\n`;
    commit('2018-01-01', { [NAME]: `${A}\n` });
    commit('2019-01-01', { [NAME]: null, [`a/${NAME}`]: text });
    commit('2020-01-01', { [`a/${NAME}`]: null, [`b/${NAME}`]: text });
    commit('2021-01-01', { [`b/${NAME}`]: null });
    commit('2022-01-01', { [`b/${NAME}`]: text });
    assert.equal((await dates(folder, `b/${NAME}`))[0], '2018-01-01');
  });

  it('dates a copy by the commit that copied it', async () => {
    const { folder, commit } = threeCommits();
    const text = `${A}\n${B}\n${C}\n`;
    commit('2021-01-01', { [`a/${NAME}`]: text });
    assert.deepEqual(await dates(folder, `a/${NAME}`), Array(3).fill('2021-01-01'));
    commit('2022-01-01', { [`a/${NAME}`]: null, [`b/${NAME}`]: text });
    assert.deepEqual(await dates(folder, `b/${NAME}`), Array(3).fill('2021-01-01'));
  });

  it("dates by a branch's commit, and by a merge only for what the merge adds", async () => {
    const { folder, commit, git } = gitRepository();
    commit('2018-01-01', { [NAME]: `${A}\n` });
    git('checkout', '-b', 'side');
    commit('2019-01-01', { [NAME]: `${A}\n${B}\n` });
    git('checkout', 'main');
    commit('2019-06-01', { other: '' });
    git('merge', '--no-commit', 'side');
    commit('2020-01-01', { [NAME]: `${A}\n${B}\n${C}\n` });
    assert.deepEqual(await dates(folder), THREE_DAYS);
  });

  it('follows a branch that used the old name while the file moved', async () => {
    const { folder, commit, git, at } = gitRepository();
    commit('2018-01-01', { [NAME]: `${A}\n` });
    git('checkout', '-b', 'side');
    commit('2019-01-01', { [NAME]: `${A}\n${B}\n` });
    git('checkout', 'main');
    commit('2018-06-01', { [NAME]: null, [`a/${NAME}`]: `${A}\n` });
    at('2020-01-01', 'merge', '--no-edit', 'side');
    assert.deepEqual(await dates(folder, `a/${NAME}`), ['2018-01-01', '2019-01-01', 'uncommitted']);
  });

  it("gives no date at a shallow clone's boundary, and the right one after it", async () => {
    const repository = threeCommits();
    assert.deepEqual(await dates(cloneOf(repository, '--depth=2')), ['shallow', 'shallow', '2020-01-01']);
    assert.deepEqual(await dates(cloneOf(repository, '--depth=3')), THREE_DAYS);
  });

  it('fetches nothing for a partial clone, and gives no date', async () => {
    const clone = cloneOf(threeCommits(), '--filter=blob:none');
    const packs = () => fs.readdirSync(path.join(clone, '.git/objects/pack'));
    const before = packs();
    assert.deepEqual(await dates(clone), ['partial', 'partial', 'partial']);
    assert.deepEqual(packs(), before);
  });

  it('gives no date outside a repository, or in a broken one', async () => {
    assert.deepEqual(await dates(tempFolder({ [NAME]: A })), ['no-git', 'no-git', 'no-git']);
    const history = await readHistory(
      path.join(tempFolder({ [NAME]: A, '.git': 'gitdir: gone' }), NAME),
      'trivy',
    );
    assert.match(history.problem, /^git said: not a git repository/);
  });

  it("runs no program that the repository's config names, and reads past its other settings", async () => {
    const { folder, git, commit, write } = threeCommits();
    commit('2021-01-01', {
      [NAME]: null,
      [`a/${NAME}`]: `${A}\n${B}\n${C}\n`,
      '.gitattributes': '* diff=x filter=x',
    });
    const signature = 'gpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----';
    write({
      signed: git('cat-file', 'commit', 'HEAD').replace('\n\n', `\n${signature}\n\n`),
      program: `#!/bin/sh\ntouch "${folder}/ran"\n`,
    });
    git('update-ref', 'HEAD', git('hash-object', '-t', 'commit', '-w', 'signed'));
    fs.chmodSync(path.join(folder, 'program'), 0o755);
    for (const key of [
      'core.fsmonitor',
      'core.pager',
      'gpg.program',
      'diff.external',
      'diff.x.textconv',
      'filter.x.smudge',
    ]) {
      git('config', key, path.join(folder, 'program'));
    }
    const settings = {
      'log.showSignature': 'true',
      'log.follow': 'true',
      'log.showRoot': 'false',
      'color.ui': 'always',
      'i18n.logOutputEncoding': 'UTF-16',
    };
    Object.entries(settings).forEach(([key, value]) => git('config', key, value));
    assert.deepEqual(await dates(folder, `a/${NAME}`), THREE_DAYS);
    assert.equal(fs.existsSync(path.join(folder, 'ran')), false);
  });
});
