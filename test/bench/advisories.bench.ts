import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { bench, percentile, PRINT_PEAK_MEMORY, report, timings } from '../support/bench';
import { runCli } from '../support/cli';
import { realLockfiles, runOsvScanner } from '../support/osvScanner';
import { npmLockfile } from '../support/scans';
import { sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';

/** The plainest fast way: the whole file in memory, its local headers in turn, and no checksum. */
const FLOOR = `
  const zip = require('fs').readFileSync(process.argv[1]);
  let entries = 0;
  for (let at = 0; zip.readUInt32LE(at) === 0x04034b50; entries++) {
    const start = at + 30 + zip.readUInt16LE(at + 26) + zip.readUInt16LE(at + 28);
    at = start + zip.readUInt32LE(at + 18);
    JSON.parse(require('zlib').inflateRawSync(zip.subarray(start, at)).toString());
  }
  console.log(entries);`;

/** Kept between runs, as it takes longer to make than to import. */
function fullSizeAdvisories() {
  const folder = path.join(os.tmpdir(), 'cve-lens-bench-advisories');
  if (!fs.existsSync(folder)) {
    const draft = `${folder}-${process.pid}`;
    execFileSync('python3', [sharedPath('tools', 'make_advisories.py'), draft]);
    fs.renameSync(draft, folder);
  }
  return folder;
}

async function measureImport(from: string, home: string) {
  const zip = path.join(from, 'osv-scanner', 'npm', 'all.zip');
  let entries, output;
  const [floor] = await timings(
    1,
    () => (entries = Number(execFileSync(process.execPath, ['-e', FLOOR, zip]))),
  );
  const [taken] = await timings(1, async () => {
    const nodeFlags = ['-r', path.join(home, 'memory.js')];
    output = await runCli(['sync', '--advisories', '--json', '--ecosystem', 'npm', '--from', from], {
      home,
      nodeFlags,
    });
  });
  const [{ count }, peakKibibytes] = output.json();
  assert.equal(count, entries);
  report(
    { measure: 'Import of npm advisories: unzip and JSON.parse', value: floor, unit: 'ms' },
    { measure: 'Import of npm advisories: time against that', value: taken / floor, unit: 'x', target: 2 },
    {
      measure: 'Import of npm advisories: peak memory',
      value: (peakKibibytes * 1024) / 1e6,
      unit: 'MB',
      target: 300,
    },
  );
}

const check = async (file: string, home: string) =>
  assert.ok((await runCli(['check', '--offline', '--json', file], { home })).stdout);

/** The two take turns, so that a busy moment slows both. */
async function measureAgainstScanner(home: string) {
  for (const { name, file } of realLockfiles()) {
    const [ours, theirs] = [[], []];
    while (ours.length < 5) {
      ours.push(...(await timings(1, () => check(file, home))));
      theirs.push(...(await timings(1, () => runOsvScanner(file))));
    }
    const [taken, scanner] = [percentile(ours, 50), percentile(theirs, 50)];
    report(
      { measure: `check --offline ${name}`, value: taken, unit: 'ms' },
      {
        measure: `check --offline ${name}: against OSV-Scanner`,
        value: taken / scanner,
        unit: 'x',
        target: 1,
      },
    );
  }
}

/** One package in a hundred is a version of jquery with known advisories. */
async function timeWithPackages(amount: number, home: string) {
  const packages = Array.from({ length: amount }, (_, n) => [`package-${n}`, ['1.0.0']]);
  const lockfile = JSON.parse(npmLockfile('{}', Object.fromEntries(packages)));
  for (let n = 0; n < amount; n += 100) {
    lockfile.packages[`node_modules/package-${n}/node_modules/jquery`] = { version: `1.9.${n}` };
  }
  const folder = tempFolder({ 'package-lock.json': JSON.stringify(lockfile, null, 2) });
  return percentile(await timings(3, () => check(folder, home)), 50);
}

bench(async () => {
  const [from, home] = [fullSizeAdvisories(), tempFolder({ 'memory.js': PRINT_PEAK_MEMORY })];
  await measureImport(from, home);
  const others = ['PyPI', 'Go', 'crates.io'].flatMap((name) => ['--ecosystem', name]);
  assert.equal((await runCli(['sync', '--advisories', '--from', from, ...others], { home })).status, 0);

  await measureAgainstScanner(home);
  const [few, many] = [await timeWithPackages(5000, home), await timeWithPackages(50_000, home)];
  report({
    measure: 'check --offline: 50,000 packages against 5,000',
    value: many / few,
    unit: 'x',
    target: 10,
  });
});
