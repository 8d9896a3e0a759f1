import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { commandLine } from '../../../src/base/shell';
import { runCli } from '../../support/cli';
import { parseLines, runEverydayCommands } from '../../support/everyday';
import { startFeedServer } from '../../support/feedServer';
import { LAUNCHERS, SHELL_WORDS } from '../../support/shellWords';
import { tempFolder } from '../../support/temp';

// The workflow runs this file on Windows and macOS. test/real/windows.test.ts runs the same under Wine.
describe('on this operating system @slow', () => {
  it('runs the everyday commands on CRLF files, in a folder with a space and an accent', async function () {
    this.timeout(180_000);
    const feeds = await startFeedServer();
    const { results, files } = await runEverydayCommands((args, options) =>
      runCli(args, { ...options, mirror: feeds.url }),
    ).finally(() => feeds.close());
    for (const [name, { status, stderr }] of Object.entries(results)) {
      assert.equal(status, /^(check|affected)/.test(name) ? 1 : 0, `${name}: ${stderr}`);
    }
    const places = (name) =>
      parseLines(results[name].stdout).map((row) => [row.verdict, row.affected_file_path]);
    assert.deepEqual(places('check'), [
      ['exploited', 'web app/package-lock.json'],
      ['likely', 'common/base.txt'],
      ['unlikely', 'web app/package-lock.json'],
    ]);
    assert.deepEqual(places('check --exclude'), [['likely', 'common/base.txt']]);
    assert.equal(parseLines(results.search.stdout).length, 3);
    assert.match(files['web app/package.json'], /"dash": "1\.0\.5",\r\n/);
    assert.equal(files['common/base.txt'], '# Shared\r\nsnake==2.0.1\r\n');
    assert.match(files['web app/osv-scanner.toml'], /^# Accepted risks\r\n[^]*reason = "Déjà vu"\r\n/);
    assert.doesNotMatch(Object.values(files).join(''), /(?<!\r)\n/);
  });

  it("quotes a command for the system's shell", () => {
    const line = commandLine(
      ['node', 'print.js', ...SHELL_WORDS],
      process.platform === 'win32' ? 'cmd' : 'posix',
    );
    const printed = execFileSync(line, { shell: true, cwd: tempFolder(LAUNCHERS), encoding: 'utf8' });
    assert.deepEqual(JSON.parse(printed), SHELL_WORDS);
  });
});
