import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { bench, generated, medians, report } from '../support/bench';
import { CLI, cliProcess, runCli } from '../support/cli';
import { realLockfiles, runOsvScanner } from '../support/osvScanner';
import { sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';

const BYTECODE = path.join(path.dirname(CLI), 'cli-chunks', 'check.cache');

bench(async () => {
  const home = tempFolder();
  const from = generated('advisories', sharedPath('tools', 'make_advisories.py'));
  const ecosystems = ['npm', 'PyPI', 'Go', 'crates.io'].flatMap((name) => ['--ecosystem', name]);
  assert.equal((await runCli(['sync', '--advisories', '--from', from, ...ecosystems], { home })).status, 0);

  for (const { name, file } of realLockfiles()) {
    const { command, args, env } = cliProcess(['check', '--offline', '--json', file], { home });
    const check = () => assert.notEqual(spawnSync(command, args, { env }).stdout.length, 0);
    const [first, later, scanner, node] = await medians(
      7,
      () => (fs.rmSync(BYTECODE, { force: true }), check()),
      check,
      () => runOsvScanner(file),
      () => spawnSync(command, ['-e', '0'], { env }),
    );
    const measure = `\`check --offline\` on ${path.basename(name)}`;
    // Half of OSV-Scanner's time, unless that is less than 2.5 times Node's start.
    const target = Math.max(0.5, (2.5 * node) / scanner);
    report(
      { measure, value: later, unit: 'ms' },
      { measure: `${measure}, against OSV-Scanner`, value: later / scanner, unit: 'x', target },
      { measure: `${measure}, against \`node -e 0\``, value: later / node, unit: 'x' },
      { measure: `${measure}, first run after installing`, value: first, unit: 'ms' },
    );
  }
});
