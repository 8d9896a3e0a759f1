import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { DAY, formatDay } from '../../../src/base/time';
import { cliProcess, runCli } from '../../support/cli';
import { packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const IDS = [1, 2, 3, 4, 5, 6].map((serial) => `CVE-2020-100${serial}`);
const FILES = {
  'package-lock.json': packageLock(),
  'trivy.json': trivyReport(
    'package-lock.json',
    IDS.map((id, at) => ({ id, name: at < 2 ? 'widget' : 'gadget' })),
  ),
};

describe('cve-lens ignore', () => {
  function projectOf(files = {}) {
    const [cwd, home] = [tempFolder({ ...FILES, ...files }), tempFolder()];
    const words = (...args) => ['ignore', ...args, '--reason', 'Unused', '--offline'];
    const read = () => fs.readFileSync(path.join(cwd, '.trivyignore'), 'utf8');
    return {
      read,
      write: (name, text) => fs.writeFileSync(path.join(cwd, name), text),
      run: (...args) => runCli([...args, '--offline'], { cwd, home }),
      ids: () =>
        read()
          .match(/^CVE\S+/gm)
          .sort(),
      added: () => fs.readdirSync(cwd).filter((name) => !(name in FILES)),
      ignore: (...args) => runCli(words(...args), { cwd, home }),
      process: (nodeFlags, ...args) => cliProcess(words(...args), { cwd, home, nodeFlags }),
    };
  }

  it('writes several ids in one change, with a path after them', async () => {
    const project = projectOf();
    assert.equal((await project.ignore(IDS[0], IDS[2].toLowerCase(), '.')).status, 0);
    assert.deepEqual(project.ids(), [IDS[0], IDS[2]]);
  });

  it('writes the findings that match a query', async () => {
    const project = projectOf();
    const { status, stderr } = await project.ignore('--query', 'package:widget');
    assert.equal(status, 0, stderr);
    assert.deepEqual(project.ids(), IDS.slice(0, 2));
  });

  it('writes nothing unless all that was asked for can be written', async () => {
    const project = projectOf();
    for (const [words, ...args] of [
      [/No finding matches CVE-2020-9999, SNYK-1,/, IDS[0], 'CVE-2020-9999', 'SNYK-1'],
      [/gone\/here does not exist/, IDS[0], 'gone/here'],
      [/No finding matches the query/, '--query', 'package:other'],
      [/needs data that is unavailable/, '--query=-verdict:exploited'],
      [/either the ids/, IDS[0], '--query', 'package:widget'],
      [/either the ids/],
    ]) {
      const { status, stderr } = await project.ignore(...args);
      assert.match(stderr, words);
      assert.deepEqual([status, project.added()], [2, []]);
    }
  });

  it('loses no entry when six run at once', async () => {
    const project = projectOf();
    const runs = await Promise.all(IDS.map((id) => project.ignore(id)));
    runs.forEach(({ status, stderr }) => assert.equal(status, 0, stderr));
    assert.deepEqual([project.ids(), project.added()], [IDS, ['.trivyignore']]);
  });

  it('renews an expired entry, and says so', async () => {
    const project = projectOf({ '.trivyignore': `# Old reason\n${IDS[0]} exp:2020-01-01\n` });
    const { stdout } = await project.ignore(IDS[0], '--until', '2999-01-01');
    assert.match(
      stdout,
      /renewed CVE-2020-1001, until 2999-01-01; its earlier reason and comments were kept/,
    );
    assert.match(project.read(), /^# Old reason\n# Unused\nCVE-2020-1001 exp:2999-01-01 # reviewed:\S+\n$/);
  });

  it("keeps to the policy's maxDays, and check names each entry that does not", async () => {
    const project = projectOf({ '.cve-lens.json': '{ "suppressions": { "maxDays": 30 } }' });
    for (const until of ['31', 'never']) {
      const { status, stderr } = await project.ignore(IDS[0], '--until', until);
      assert.match(stderr, /The policy allows 30 days/);
      assert.deepEqual([status, project.added()], [2, ['.cve-lens.json']]);
    }
    await project.ignore(IDS[0]);
    assert.ok(project.read().includes(`exp:${formatDay(Date.now() + 30 * DAY)}`));

    project.write('.trivyignore', `${project.read()}\n${IDS.slice(1).join('\n')}\n`);
    const { json, stderr } = await project.run('check', '--json');
    assert.equal(json().length, 5);
    assert.deepEqual(stderr.match(/CVE\S+(?= does not count: it has no expiry)/g).sort(), IDS.slice(1));
    const review = (await project.run('suppressions', '--json')).json();
    assert.deepEqual(review.flatMap(({ id, needs_review }) => (needs_review ? id : [])).sort(), IDS.slice(1));
  });

  it('says that a finding is for development only, and stops counting the entry when it is not', async () => {
    const lockfile = (dev) => {
      const root = { [dev ? 'devDependencies' : 'dependencies']: { widget: '1.0.0' } };
      return JSON.stringify({
        lockfileVersion: 3,
        packages: { '': root, 'node_modules/widget': { version: '1.0.0', dev } },
      });
    };
    const project = projectOf({
      'package-lock.json': lockfile(true),
      'trivy.json': trivyReport('package-lock.json', [{ id: IDS[0] }]),
    });
    const state = async () => {
      const [check, review] = await Promise.all(
        ['check', 'suppressions'].map((name) => project.run(name, '--json')),
      );
      return [
        check.json().length,
        /does not count: it is for development only/.test(check.stderr),
        review.json()[0].needs_review,
      ];
    };
    await project.ignore(IDS[0]);
    assert.match(project.read(), /^# Unused \(development only: widget@1\.0\.0\)$/m);
    assert.deepEqual(await state(), [0, false, false]);
    project.write('package-lock.json', lockfile(false));
    assert.deepEqual(await state(), [1, true, true]);
    await project.ignore(IDS[0]);
    assert.deepEqual(await state(), [0, false, false]);
  });

  describe('when the write is stopped', () => {
    const OLD = `# ${'Long. '.repeat(100_000)}\n`;
    before(function () {
      if (process.platform !== 'linux') {
        this.skip();
      }
    });

    it('keeps the old file past a size limit, and says what happened', () => {
      const project = projectOf({ '.trivyignore': OLD });
      const { command, args, ...options } = project.process([], IDS[0]);
      const { status, stderr } = spawnSync('prlimit', ['--fsize=500000', command, ...args], options);
      assert.match(
        String(stderr),
        /\.trivyignore: It could not be written \(EFBIG\)\. No file was changed\./,
      );
      assert.deepEqual([status, project.read() === OLD, project.added()], [2, true, ['.trivyignore']]);
    });

    for (const signal of ['SIGINT', 'SIGKILL']) {
      it(`keeps the old file after ${signal}`, () => {
        const project = projectOf({ '.trivyignore': OLD });
        const { command, args, ...options } = project.process(
          ['--require', signalWhileWriting(signal)],
          IDS[0],
        );
        assert.equal(spawnSync(command, args, options).signal, signal);
        assert.ok(project.read() === OLD);
        if (signal === 'SIGINT') {
          assert.deepEqual(project.added(), ['.trivyignore']);
        }
      });
    }
  });
});

/** A script that sends its process a signal when half of the ignore file has been written. */
function signalWhileWriting(signal) {
  const script = `
    const { promises } = require('node:fs');
    const { writeFile } = promises;
    promises.writeFile = async (file, content, options) => {
      if (!String(file).includes('.trivyignore')) {
        return writeFile(file, content, options);
      }
      await writeFile(file, content.slice(0, content.length / 2), options);
      process.kill(process.pid, '${signal}');
      await new Promise((resolve) => setTimeout(resolve, 60_000));
    };`;
  return path.join(tempFolder({ 'signal.js': script }), 'signal.js');
}
