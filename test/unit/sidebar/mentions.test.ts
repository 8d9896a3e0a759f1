import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { findIds } from '../../../src/model/ids';
import { describeProblem } from '../../../src/model/problems';
import { findLines, findMentions } from '../../../src/cve/mentions/find';
import { MentionIndex } from '../../../src/cve/mentions/mentionIndex';
import { MAX_FILE_BYTES, scanForMentions } from '../../../src/cve/mentions/scan';
import { testEngine } from '../../support/engine';
import { tempFolder } from '../../support/temp';

const ID = 'CVE-2021-44228';
const OTHER = 'GHSA-2222-3333-4444';

const rootOf = (folder, options = {}) => ({ folder, excludes: [], usesGitignore: true, ...options });
const relative = (folder, file) => path.relative(folder, file).replaceAll('\\', '/');
const mentioning = (...names) => Object.fromEntries(names.map((name) => [name, ID]));

async function scanned(folder, options?, limits?) {
  const found = [];
  const problems = await scanForMentions(
    { roots: [rootOf(folder, options)] },
    (each) => found.push(each),
    limits,
  );
  return { found, problems, files: found.map(({ file }) => relative(folder, file)).sort() };
}

describe('ids in a text', () => {
  it('counts lines, not repeats, whatever the line ending and spelling', () => {
    assert.deepEqual(findMentions(`a\r\n\tcve_2021_44228 ${ID}\r${OTHER}\n${ID}`), [
      { id: ID, first: { line: 2, column: 1, length: 14 }, lines: 2 },
      { id: OTHER, first: { line: 3, column: 0, length: 19 }, lines: 1 },
    ]);
  });

  it('previews the part of a long line around the id', () => {
    const lines = findLines(`${'x'.repeat(9000)} ${ID} is fixed\r\n  ${ID}\n${ID}`, ID, 2);
    assert.deepEqual(
      lines.map(({ preview }) => preview),
      [`…${'x'.repeat(15)} ${ID} is fixed`, ID],
    );
  });

  it('places every id on the text that spells it', () => {
    const piece = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom(ID, OTHER, '\n', '\r', '\r\n', ' '),
    );
    const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const text = pieces.join('');
      const lines = text.split(/\r\n?|\n/);
      const mentions = findMentions(text);
      assert.equal(mentions.length, new Set(findIds(text).map(({ id }) => id)).size);
      for (const { id, lines: amount } of mentions) {
        const places = findLines(text, id, Infinity);
        assert.equal(places.length, amount);
        for (const { line, column, length, spelling } of places) {
          assert.equal(lines[line - 1].slice(column, column + length), spelling);
        }
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('the scan of a workspace', () => {
  it('respects nested .gitignore files, unless told not to', async () => {
    const folder = tempFolder({
      '.gitignore': '\ufeff# built\r\n*.log\r\nout/\r\n/top.md\r\n',
      'a/.gitignore': '!kept.log\n!out/\nlocal.md\n',
      ...mentioning('x.log', 'top.md', 'local.md', 'out/x.md', '.git/HEAD'),
      ...mentioning('a/top.md', 'a/kept.log', 'a/x.log', 'a/b/local.md', 'a/out/x.md', 'a/out/x.log'),
    });
    assert.deepEqual((await scanned(folder)).files, ['a/kept.log', 'a/out/x.md', 'a/top.md', 'local.md']);
    assert.equal((await scanned(folder, { usesGitignore: false })).files.length, 10);
  });

  it("respects the editor's exclude globs", async () => {
    const folder = tempFolder(
      mentioning(
        'a/node_modules/x.md',
        '.cache/x.map',
        'dist/x.md',
        'a/dist/x.md',
        'x.js',
        'x.ts',
        'y.js',
        '(old)/x.md',
        'é t/x.md',
      ),
    );
    const globs = ['**/node_modules', '**/*.{map,min}', 'dist/', '(old)/**', '', '[', '!x.ts'];
    const excludes = [...globs.map((glob) => ({ glob })), { glob: '**/*.js', when: '$(basename).ts' }];
    assert.deepEqual((await scanned(folder, { excludes })).files, [
      'a/dist/x.md',
      'x.ts',
      'y.js',
      'é t/x.md',
    ]);
  });

  it('reads UTF-16 and skips binaries', async () => {
    const text = `\ufeff${'é\r\n'.repeat(9000)}${ID}`;
    const folder = tempFolder({
      'utf8.txt': text,
      'le.txt': Buffer.from(text, 'utf16le'),
      'be.txt': Buffer.from(text, 'utf16le').swap16(),
      'program.bin': `\0${ID}`,
    });
    const { files, found } = await scanned(folder);
    assert.deepEqual(files, ['be.txt', 'le.txt', 'utf8.txt']);
    assert.deepEqual(
      found.map(({ mentions }) => mentions[0].first.line),
      [9001, 9001, 9001],
    );
  });

  it('names each limit that it meets', async () => {
    const folder = tempFolder({ 'a.md': `${ID} ${OTHER}`, 'b.md': ID, 'large.log': 'x'.repeat(9000) });
    fs.truncateSync(path.join(folder, 'large.log'), MAX_FILE_BYTES + 1);
    const messageWith = async (limits?) =>
      describeProblem((await scanned(folder, {}, limits)).problems.at(-1));
    assert.match(await messageWith(), /Not scanned.*limit of 50 MB/);
    assert.match(await messageWith({ files: 2, mentions: 9 }), /limit of 2 files/);
    assert.match(await messageWith({ files: 9, mentions: 2 }), /limit of 2 mentions/);
  });

  it('keeps an index of several roots current, scanning only what changed', async () => {
    const folder = tempFolder({
      ...mentioning('one/a.md', 'one/sub/b.md', 'one/sub2/c.md', 'two/d.md'),
      'two/.gitignore': '*.log',
    });
    const at = (name) => path.join(folder, name);
    const roots = ['one', 'two', 'one/sub'].map((name) => rootOf(at(name)));
    const [engine, index] = [testEngine(), new MentionIndex()];
    const filesOf = (id) => [...index.byId.get(id).keys()].map((file) => relative(folder, file)).sort();
    try {
      await index.update(engine, { roots });
      assert.deepEqual(filesOf(ID), ['one/a.md', 'one/sub/b.md', 'one/sub2/c.md', 'two/d.md']);

      fs.rmSync(at('one/sub'), { recursive: true });
      ['one/a.md', 'two/d.md', 'two/e.log'].forEach((name) => fs.writeFileSync(at(name), OTHER));
      assert.equal(await index.update(engine, { roots, only: [at('two/e.log')] }), false);
      assert.equal(await index.update(engine, { roots, only: [at('one/sub'), at('one/a.md')] }), true);
      assert.deepEqual([filesOf(ID), filesOf(OTHER)], [['one/sub2/c.md', 'two/d.md'], ['one/a.md']]);
    } finally {
      await engine.close();
    }
  });
});
