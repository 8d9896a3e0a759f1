import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { commandLine } from '../../src/base/shell';
import { CLI, runCli } from '../support/cli';
import { crlfProject, parseLines, runEverydayCommands } from '../support/everyday';
import { startFeedServer } from '../support/feedServer';
import { npmRegistry } from '../support/registries/npm';
import { writeAll } from '../support/registries/registry';
import { ANY_WORDS, LAUNCHERS, SHELL_WORDS } from '../support/shellWords';
import { tempFolder } from '../support/temp';
import { startWine, windowsPath } from '../support/wine';

/** What differs between any two runs. */
const TIMES_AND_UUIDS = /\d{4}-\d\d-\d\dT[\d:.]+Z|urn:uuid:[\da-f-]{36}/g;

describe('the Windows build of Node, under Wine', () => {
  let wine, feeds;
  const cli = (args, { home = tempFolder(), env = {}, ...options }) =>
    wine.node([windowsPath(CLI), ...args], {
      ...options,
      env: { CVE_LENS_HOME: windowsPath(home), CVE_LENS_FEED_MIRROR: feeds.url, ...env },
    });

  before(async () => ([wine, feeds] = await Promise.all([startWine(), startFeedServer()])));
  after(() => Promise.all([wine?.close(), feeds?.close()]));

  it('gives the results and writes the files that Linux does', async function () {
    this.timeout(600_000);
    const linux = await runEverydayCommands((args, options) =>
      runCli(args, { ...options, mirror: feeds.url }),
    );
    const windows = await runEverydayCommands(cli, windowsPath);
    const comparable = ({ status, stdout }) => ({
      status,
      json: stdout.startsWith('{') && stdout.replace(TIMES_AND_UUIDS, '').split(/(?<=,)|\n/),
    });
    for (const [name, result] of Object.entries(windows.results)) {
      assert.notEqual(result.status, 2, `${name}: ${result.stderr}`);
      assert.deepEqual({ name, ...comparable(result) }, { name, ...comparable(linux.results[name]) });
    }
    assert.deepEqual(windows.files, linux.files);
  });

  describe('starting a program', () => {
    const planted = (cwd) => `@echo planted> "${windowsPath(path.join(cwd, 'planted.txt'))}"\r\n`;
    const isPlantedRun = (cwd) => fs.existsSync(path.join(cwd, 'planted.txt'));
    const POM =
      '<project><groupId>a</groupId><artifactId>b</artifactId><version>1</version><dependencies><dependency>' +
      '<groupId>c</groupId><artifactId>d</artifactId><version>1</version></dependency></dependencies></project>';

    it('resolves a project with the real npm.cmd, not with one of the repository', async () => {
      const registry = await npmRegistry({
        'top@1.0.0': { dependencies: { below: '^2.0.0' } },
        'below@2.0.0': {},
      });
      const cwd = crlfProject({ 'package.json': '{"dependencies": {"top": "^1.0.0"}}\n' });
      writeAll(cwd, { 'npm.cmd': planted(cwd), 'node_modules/.bin/npm.cmd': planted(cwd) });
      const { status, stdout, stderr } = await cli(['packages', '--resolve', '--json'], {
        cwd,
        path: [cwd, path.join(cwd, 'node_modules', '.bin')],
        env: { npm_config_registry: `${registry.url}/`, npm_config_update_notifier: 'false' },
      }).finally(() => registry.close());
      assert.equal(status, 0, stderr);
      assert.deepEqual(
        parseLines(stdout)
          .map(({ name, version }) => `${name}@${version}`)
          .sort(),
        ['below@2.0.0', 'top@1.0.0'],
      );
      assert.equal(isPlantedRun(cwd), false);
    });

    it('gives a .cmd file its arguments, from a folder with a space and an accent', async () => {
      const tools = crlfProject({ 'mvn.cmd': '@echo Got %*\n@exit /b 3\n' });
      const { status, stderr } = await cli(['packages', '--resolve'], {
        cwd: crlfProject({ 'pom.xml': POM }),
        path: [tools],
      });
      assert.equal(status, 2);
      assert.match(stderr, /Got "--batch-mode" "org\.apache\S+:tree"/);
      assert.match(stderr, /mvn failed with status 3/);
    });

    it('calls a tool missing that only the repository has', async () => {
      const cwd = crlfProject({ 'pom.xml': POM });
      writeAll(cwd, { 'mvn.cmd': planted(cwd), 'bin/mvn.bat': planted(cwd) });
      const { status, stderr } = await cli(['packages', '--resolve'], {
        cwd,
        // Windows ignores the letter case of a path.
        path: [cwd, path.join(cwd, 'BIN').replace('shop', 'SHOP')],
      });
      assert.deepEqual([status, isPlantedRun(cwd)], [2, false]);
      assert.match(stderr, /mvn is not installed/);
    });

    it('takes git from PATH, and never from the repository', async () => {
      const [cwd, tools] = [crlfProject({ '.git/HEAD': '', 'requirements.txt': '' }), tempFolder()];
      // Any program shows whether it was started: it fails in another way than one that is missing.
      const anyProgram = fs.readFileSync(wine.systemFile('hostname.exe'));
      writeAll(cwd, { 'git.exe': anyProgram, 'node_modules/.bin/git.exe': anyProgram });
      writeAll(tools, { 'git.exe': anyProgram });
      const since = async (...folders) =>
        (await cli(['check', '--since', 'main'], { cwd, path: folders })).stderr;
      assert.match(await since(cwd, path.join(cwd, 'node_modules', '.bin')), /git is not installed/);
      assert.doesNotMatch(await since(tools), /git is not installed/);
    });
  });

  describe('cmd', () => {
    const typed = async (line: string, cwd = tempFolder(LAUNCHERS)) => {
      const options = { cwd, windowsVerbatimArguments: true };
      const { stdout, stderr } = await wine.run('cmd.exe', ['/d', '/s', '/c', `"${line}"`], options);
      assert.match(stdout, /^\[/, stderr);
      return JSON.parse(stdout);
    };

    it('passes any text to a program', async () => {
      const words = [...SHELL_WORDS, ...ANY_WORDS];
      assert.deepEqual(await typed(commandLine(['node', 'print.js', ...words], 'cmd')), words);
    });

    it("passes it to a project's wrapper script", async () => {
      // Wine expands the variables in a script's arguments a second time.
      const words = SHELL_WORDS.filter((word) => !word.includes('%'));
      assert.deepEqual(await typed(commandLine(['./launch', ...words], 'cmd')), words);
    });

    it('reads what the command line prints for PowerShell, as it cannot tell the two apart', async () => {
      const words = SHELL_WORDS.filter((word) => !/[$`%\u201c]|\\$/.test(word));
      assert.deepEqual(await typed(commandLine(['./launch', ...words], 'powershell')), words);
    });
  });
});
