import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { advisoryFolder, osvRecord } from '../support/advisories';
import { bench, medians, PRINT_PEAK_MEMORY, report, timings } from '../support/bench';
import { runCli } from '../support/cli';
import { npmProject, openUsage } from '../support/codeUsage';
import { testEngine } from '../support/engine';
import { tempFolder } from '../support/temp';

const PACKAGES = Array.from({ length: 40 }, (_, at) => `package-${at}`);
const VULNERABLE = PACKAGES.slice(0, 20);
const BODY = Array.from(
  { length: 77 },
  (_, at) =>
    `// Adds up the prices of group ${at}.\nexport const total${at} = (items) => items.filter((item) => item.group === 'group-${at}').length;\n`,
).join('');

/** Files of 10 KB. Each imports a package, and one in twenty a vulnerable one. */
function project(amount: number) {
  const sources = Array.from({ length: amount }, (_, at) => {
    const name = at % 20 === 0 ? VULNERABLE[(at / 20) % 19] : PACKAGES[20 + (at % 20)];
    return [
      `src/${Math.floor(at / 50)}/${at}.ts`,
      `import { a } from '${name}';\nimport { b } from './b';\n${BODY}`,
    ];
  });
  const folder = tempFolder({ ...npmProject(PACKAGES), ...Object.fromEntries(sources) });
  return { folder, files: sources.map(([name]) => path.join(folder, name)) };
}

bench(async () => {
  const home = tempFolder();
  const records = VULNERABLE.map((name, at) =>
    osvRecord(`TEST-2026-${at}`, 'npm', name, 'introduced 0, fixed 2.0.0'),
  );
  const imported = await runCli(['sync', '--advisories', '--from', advisoryFolder({ npm: records })], {
    home,
  });
  assert.equal(imported.status, 0, imported.stderr);

  const check = (folder: string, flags: string[], nodeFlags?: string[]) =>
    runCli(['check', '--offline', '--json', '--all', ...flags], { cwd: folder, home, nodeFlags });
  const measure = async ({ folder, files }) => {
    const kinds = (await check(folder, ['--usage'])).json().map(({ usage }) => usage);
    assert.deepEqual(kinds, [...Array(19).fill('imported'), 'not-imported']);
    const [withUsage, plain, read] = await medians(
      7,
      () => check(folder, ['--usage']),
      () => check(folder, []),
      () => files.forEach((file) => fs.readFileSync(file, 'utf8')),
    );
    return [withUsage - plain, read];
  };
  const large = project(10_000);
  const [[smallTime], [largeTime, readTime]] = [await measure(project(1000)), await measure(large)];
  const script = path.join(tempFolder({ 'peak.js': PRINT_PEAK_MEMORY }), 'peak.js');
  const peak = (await check(large.folder, ['--usage'], ['-r', script])).json().at(-1) / 1024;
  report(
    { measure: 'What `--usage` adds to `check` on 10,000 files of 100 MB', value: largeTime, unit: 'ms' },
    { measure: 'That time, against reading the files', value: largeTime / readTime, unit: 'x', target: 3 },
    { measure: 'That time, against 1,000 files', value: largeTime / smallTime, unit: 'x', target: 10 },
    { measure: 'Peak memory of that `check --usage`', value: peak, unit: 'MB', target: 300 },
  );

  const engine = testEngine();
  let reads = 0;
  const run = (job, request) => (
    (reads += request ? request.sources.length + request.others.length : 0),
    engine.workers.run(job, request)
  );
  const usage = await openUsage(engine, large.folder, {}, { script: engine.workers.script, run });
  await usage(VULNERABLE[0]);
  reads = 0;
  const [again] = await timings(1, () => usage(VULNERABLE[0], [], ['src/0/0.ts']));
  report(
    { measure: 'Files read again after one of 10,000 is saved', value: reads, target: 1 },
    { measure: 'Usage after that save', value: again, unit: 'ms' },
  );
  await engine.close();
});
