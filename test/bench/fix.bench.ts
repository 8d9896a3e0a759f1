import fs from 'node:fs';
import { bench, percentile, report, timings } from '../support/bench';
import { runCli } from '../support/cli';
import { sharedPath, startRealMirror } from '../support/shared';
import { tempFolder } from '../support/temp';

const RUNS = 5;

bench(async () => {
  const mirror = await startRealMirror('--advisories');
  const cwd = tempFolder();
  fs.cpSync(sharedPath('data', 'lockfiles'), cwd, { recursive: true });
  const from = ['sync', '--advisories', '--from', sharedPath('data', 'advisories')];
  for (const [source, setUp] of [
    ["OSV's API, cached", []],
    ['the local database', [from]],
  ] as const) {
    const options = { cwd, home: tempFolder(), mirror: mirror.url };
    const run = async (...args) => {
      const { stdout, stderr } = await runCli([...args, '--json'], options);
      if (!stdout) {
        throw new Error(`${args.join(' ')} printed nothing: ${stderr}`);
      }
    };
    const fix = () => run('fix', '--level', 'unlikely');
    for (const args of setUp) {
      await run(...args);
    }
    await fix();
    const ratios = [];
    while (ratios.length < RUNS) {
      const [[check], [plan]] = [await timings(1, () => run('check')), await timings(1, fix)];
      ratios.push(plan / check);
    }
    report({
      measure: `\`fix\` for all findings of five real lockfiles, against \`check\`, with ${source}`,
      value: percentile(ratios, 50),
      unit: 'x',
      target: 2.5,
    });
  }
});
