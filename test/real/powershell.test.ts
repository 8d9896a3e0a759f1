import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { commandLine } from '../../src/base/shell';
import { runCli } from '../support/cli';
import { crlfProject, parseLines } from '../support/everyday';
import { IDS, startFeedServer } from '../support/feedServer';
import { program } from '../support/programs';
import { trivyReport } from '../support/scans';
import { ANY_WORDS, LAUNCHERS, SHELL_WORDS } from '../support/shellWords';
import { tempFolder } from '../support/temp';

describe('commands in the real PowerShell', () => {
  /** What each program that these lines start has printed. */
  function typed(lines: string[], cwd = tempFolder(LAUNCHERS)) {
    const home = tempFolder({ 'typed.ps1': lines.join('\n') });
    const env = {
      PATH: process.env.PATH,
      HOME: home,
      LANG: 'C.UTF-8',
      POWERSHELL_TELEMETRY_OPTOUT: '1',
      POWERSHELL_UPDATECHECK: 'Off',
    };
    const args = ['-NoProfile', '-NonInteractive', '-File', path.join(home, 'typed.ps1')];
    return parseLines(execFileSync(program('pwsh'), args, { cwd, env, encoding: 'utf8' }));
  }

  it('passes any text to a program, also through a script such as npm.ps1', () => {
    const words = [...SHELL_WORDS, ...ANY_WORDS];
    const lines = [['node', 'print.js'], ['./script.ps1']].map((start) =>
      commandLine([...start, ...words], 'powershell'),
    );
    assert.deepEqual(typed(lines), [words, words]);
  });

  it('runs the commands that `fix` prints, each in its folder', async () => {
    const flaws = ['a', 'b'].map((name) => [IDS.exploited, `example.com/${name}`, 'v1.0.0', '1.0.1']);
    const cwd = crlfProject({
      'my api/go.mod':
        'module api\n\ngo 1.22\n\nrequire (\n\texample.com/a v1.0.0\n\texample.com/b v1.0.0 // indirect\n)\n',
      'trivy.json': trivyReport('my api/go.mod', 'gomod', flaws),
    });
    fs.writeFileSync(
      path.join(cwd, 'go.js'),
      'console.log(JSON.stringify([process.cwd(), ...process.argv.slice(2)]))',
    );
    const feeds = await startFeedServer();
    const { stdout } = await runCli(['fix'], { cwd, mirror: feeds.url, env: { SHELL: 'pwsh' } }).finally(() =>
      feeds.close(),
    );
    const printed = stdout
      .split(/run:\n/)[1]
      .split('\n')
      .filter((line) => line.startsWith('  '));
    const go = `function go { node '${path.join(cwd, 'go.js')}' $args }`;
    const api = path.join(cwd, 'my api');
    assert.deepEqual(typed([go, ...printed, 'go back'], cwd), [
      [api, 'mod', 'edit', '-require=example.com/b@v1.0.1'],
      [api, 'mod', 'tidy'],
      [cwd, 'back'],
    ]);
  });
});
