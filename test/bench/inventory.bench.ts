import fs from 'node:fs';
import path from 'node:path';
import { LOCAL_DISK } from '../../src/inventory/disk';
import { InventoryReader } from '../../src/inventory/inventory';
import { bench, percentile, report, timings } from '../support/bench';
import { runCli } from '../support/cli';
import { npmLockfile } from '../support/scans';
import { tempFolder } from '../support/temp';

const MANIFEST = '{"dependencies": {"package-0": "^1.0.0"}}';
const LOCKFILE = npmLockfile(
  MANIFEST,
  Object.fromEntries(
    Array.from({ length: 200 }, (_, at) => [
      `package-${at}`,
      ['1.0.0', `package-${at * 2 + 1}`, `package-${at * 2 + 2}`],
    ]),
  ),
);

function monorepo(projects) {
  const files = Array.from({ length: projects }).flatMap((_, at) => [
    [`apps/${at}/package.json`, MANIFEST],
    [`apps/${at}/package-lock.json`, LOCKFILE],
  ]);
  const folder = tempFolder(Object.fromEntries(files));
  return { folder, files: files.map(([name]) => path.join(folder, name)) };
}

async function commandTime({ folder, files }) {
  const list = async () => {
    const { stdout } = await runCli(['packages', '--json'], { cwd: folder });
    if (stdout.split('\n').length - 1 !== files.length * 100) {
      throw new Error('The inventory is incomplete.');
    }
  };
  return percentile(await timings(3, list), 50);
}

bench(async () => {
  const [small, large] = [monorepo(40), monorepo(400)];
  const [smallTime, largeTime] = [await commandTime(small), await commandTime(large)];
  report(
    { measure: '`packages` on 400 lockfiles of 200 packages', value: largeTime, unit: 'ms' },
    {
      measure: '`packages` on 400 lockfiles, against 40',
      value: largeTime / smallTime,
      unit: 'x',
      target: 10,
    },
  );

  let reads = 0;
  const read = (file, limit) => (reads++, LOCAL_DISK.read(file, limit));
  const reader = new InventoryReader([large.folder], { disk: { ...LOCAL_DISK, read } });
  const [first] = await timings(1, () => reader.read(large.files));
  const edited = large.files[1];
  fs.appendFileSync(edited, '\n');
  reads = 0;
  const [again] = await timings(1, () => (reader.invalidate([edited]), reader.read(large.files)));
  report(
    { measure: 'Files read again after an edit to one of 400 lockfiles', value: reads, target: 1 },
    { measure: 'The inventory after that edit, against the first', value: again / first, unit: 'x' },
  );
});
