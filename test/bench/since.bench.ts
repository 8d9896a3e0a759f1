import assert from 'node:assert/strict';
import fs from 'node:fs';
import { bench, medians, report, timings } from '../support/bench';
import { runCli } from '../support/cli';
import { gitRepository } from '../support/git';
import { packageLock } from '../support/reports';
import { sharedPath, startRealMirror } from '../support/shared';
import { tempFolder } from '../support/temp';

const LOCKFILES = ['pnpm-lock.yaml', 'go/go.mod', 'pdm/pdm.lock', 'poetry/poetry.lock', 'rust/Cargo.lock'];
const COPIES = 4;

/** Every project has the same vulnerable packages, which is the worst case for telling them apart. */
async function timeProjects(amount: number, isMoved: boolean, options: object) {
  const versions = { lodash: '4.17.4', jquery: '1.12.4', handlebars: '4.0.0', ms: '2.1.3' };
  const projects = (parent: string, text: string | null) =>
    Object.fromEntries(
      Array.from({ length: amount }, (_, n) => [`${parent}/app-${n}/package-lock.json`, text]),
    );
  const { folder, git, commit } = gitRepository();
  commit('2024-01-01', projects('old', packageLock(versions)));
  git('checkout', '-b', 'feature');
  commit('2024-02-01', {
    ...projects('old', null),
    ...projects(isMoved ? 'new' : 'old', `${packageLock(versions)}\n`),
  });
  const [taken] = await timings(1, async () => {
    const { stdout, stderr } = await runCli(['check', '--since', 'main'], { ...options, cwd: folder });
    assert.match(stdout, /0 new, 0 fixed\. [\d,]+ older findings remain/, stderr);
  });
  return taken;
}

bench(async () => {
  const mirror = await startRealMirror();
  const files = Array.from({ length: COPIES }, (_, copy) =>
    LOCKFILES.map((name) => [
      `service-${copy}/${name}`,
      fs.readFileSync(sharedPath('data', 'lockfiles', name), 'utf8'),
    ]),
  ).flat();
  const repository = gitRepository();
  repository.commit('2024-01-01', { ...Object.fromEntries(files), '.trivyignore': 'CVE-2023-45288\n' });
  repository.git('checkout', '-b', 'feature');
  // The slowest case: every file has changed, so each is read from git.
  repository.commit('2024-02-01', {
    ...Object.fromEntries(files.map(([name, text]) => [name, `${text}\n`])),
    '.trivyignore': 'CVE-2023-39325\n',
  });

  const options = { cwd: repository.folder, home: tempFolder(), mirror: mirror.url };
  const synced = await runCli(['sync', '--advisories', '--from', sharedPath('data', 'advisories')], options);
  assert.equal(synced.status, 0, synced.stderr);
  const check = async (expected: RegExp, ...args: string[]) => {
    const { stdout, stderr } = await runCli(['check', ...args], options);
    assert.match(stdout, expected, stderr);
  };
  const [plain, since] = await medians(
    3,
    () => check(/^[\d,]+ findings in 20 files/m),
    () => check(/older findings remain/, '--since', 'main'),
  );
  report(
    { measure: 'check on 20 real lockfiles', value: plain, unit: 'ms' },
    {
      measure: 'check --since, with all 20 changed, to a plain check',
      value: since / plain,
      unit: 'x',
      target: 2.5,
    },
  );
  for (const isMoved of [false, true]) {
    const [few, many] = [await timeProjects(80, isMoved, options), await timeProjects(800, isMoved, options)];
    const measure = `check --since on 800 ${isMoved ? 'moved' : 'changed'} lockfiles`;
    report(
      { measure, value: many, unit: 'ms' },
      { measure: `${measure}, to 80`, value: many / few, unit: 'x', target: 12 },
    );
  }
  await mirror.close();
});
