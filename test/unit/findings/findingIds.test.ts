import assert from 'node:assert/strict';
import path from 'node:path';
import { runCli } from '../../support/cli';
import { gitRepository } from '../../support/git';
import { npmLockfile, trivyReport } from '../../support/scans';
import { tempFolder } from '../../support/temp';

const FILES = {
  'web/package-lock.json': npmLockfile('{}', { widget: ['1.0.0'] }),
  'web/trivy.json': trivyReport('package-lock.json', 'npm', [['CVE-2021-44228', 'widget', '1.0.0']]),
};

/** What release 0.2.0 gives in the folder that holds `web`. */
const RELEASED_ID = '5b533671-aaf5-50e4-9f78-3de3717e3621';

async function findingIds(cwd: string, ...paths: string[]) {
  const { json } = await runCli(['findings', '--offline', '--json', ...paths], { cwd });
  return json().map(({ finding_id }) => finding_id);
}

function repository() {
  const { folder, write } = gitRepository();
  write(FILES);
  return folder;
}

describe('finding_id', () => {
  it("is that of release 0.2.0 in the repository's root, from any folder", async () => {
    const root = repository();
    const runs = await Promise.all([
      findingIds(root),
      findingIds(root, 'web'),
      findingIds(path.join(root, 'web')),
      findingIds(tempFolder(), root),
    ]);
    assert.deepEqual(runs, Array(4).fill([RELEASED_ID]));
  });

  it('counts from the checked folder where there is no repository', async () => {
    const root = tempFolder(FILES);
    assert.deepEqual(await findingIds(path.join(root, 'web'), '..'), [RELEASED_ID]);
  });

  it("counts a submodule's files from the repository that has it", async () => {
    const { folder, write } = gitRepository();
    write({ ...FILES, 'web/.git': 'gitdir: ../.git/modules/web\n' });
    assert.deepEqual(await findingIds(path.join(folder, 'web')), [RELEASED_ID]);
  });

  it('differs for the same finding in two repositories of one scan', async () => {
    const ids = await findingIds(tempFolder(), repository(), repository());
    assert.equal(new Set(ids).size, 2);
    assert.ok(ids.includes(RELEASED_ID));
  });
});
