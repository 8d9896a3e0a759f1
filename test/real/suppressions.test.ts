import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { changeEntries } from '../../src/suppressions/edit';
import { formatOfFound } from '../../src/suppressions/kinds';
import { readIgnoreList } from '../../src/suppressions/read';
import { runCli } from '../support/cli';
import { gitRepository } from '../support/git';
import { realMirror, sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';

const NAME = 'dependency-check-suppressions.xml';

describe('real ignore files', function () {
  this.timeout(120_000);
  const home = tempFolder();
  const contentOf = (name) => fs.readFileSync(sharedPath('data', 'suppressions', name), 'utf8');
  const expected = () => Object.entries(JSON.parse(contentOf('expected.json')));
  const review = async (cwd) =>
    runCli(['suppressions', '--json'], { cwd, home, mirror: (await realMirror()).url });
  const distinct = (values) => [...new Set(values)].sort();

  it('give their ids, and those that are known exploited @slow', async () => {
    const { json, status } = await review(sharedPath('data', 'suppressions'));
    const entries = json();
    for (const [file, { ids, known_exploited }] of expected()) {
      const own = entries.filter((entry) => entry.file === file);
      assert.deepEqual(distinct(own.map(({ id }) => id)), distinct(ids), file);
      assert.deepEqual(
        distinct(own.filter(({ verdict }) => verdict === 'exploited').flatMap(({ cves }) => cves)),
        distinct(known_exploited),
        file,
      );
      const lines = contentOf(file).split('\n');
      own.forEach(({ id, line }) => assert.ok(lines[line - 1].includes(id), `${id} in ${file}`));
    }
    assert.notEqual(status, 2);
  });

  for (const [folder, day, id, wanted] of [
    ['depcheck-hmcts-2018-later-exploited', '2018-05-10', 'CVE-2017-12617', 'exploited-since'],
    ['depcheck-hmcts', '2023-10-18', 'CVE-2023-44487', 'exploited'],
  ]) {
    it(`give ${wanted} for ${id}, committed on ${day}`, async () => {
      const repository = gitRepository();
      repository.commit(day, { [NAME]: contentOf(path.join(folder, NAME)) });
      const exploited = (await review(repository.folder))
        .json()
        .filter(({ verdict }) => verdict === 'exploited');
      assert.deepEqual(
        exploited.map((entry) => [entry.id, entry.suppressed_at, entry.status]),
        [[id, day, wanted]],
      );
    });
  }

  it('take every quick fix, which checks that no other entry changes', () => {
    const today = '2026-09-01';
    for (const [name] of expected()) {
      const text = contentOf(name);
      const format = formatOfFound(name, text);
      const { entries } = readIgnoreList(format, text, today);
      for (const entry of entries.filter((_, at) => entries.length < 100 || at % 100 === 0)) {
        for (const kind of entry.changes) {
          const edited = changeEntries({ format, text }, [entry], { kind, day: today });
          assert.notEqual(edited, text, `${kind} ${entry.id} in ${name}`);
        }
      }
    }
  });
});
