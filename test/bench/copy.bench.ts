import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createGunzip } from 'node:zlib';
import { DEFAULT_SCORING } from '../../src/model/models';
import { parseCveQuery } from '../../src/query/parse';
import { formatNumber } from '../../src/model/wording';
import { searchCves } from '../../src/cve/search';
import { bench, percentile, PRINT_PEAK_MEMORY, report, timings } from '../support/bench';
import { runCli } from '../support/cli';
import { testEngine } from '../support/engine';
import { runInExtensionHost } from '../support/extensionHost';
import { sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';
import { measurePicker } from './picker';

const RECORDS = Number(process.env.BENCH_RECORDS ?? 400_000);

const QUERIES = [
  'score:>50',
  'vendor:apache',
  'vendor:microsoft cvss_score:>=9',
  'liblzma',
  'remote code execution',
  '"sql injection"',
  'cwe:79 -wordpress',
  'exp_activity:cisa_kev',
  'published_at:[2020-01-01 2020-03-31] has_exploit:true',
  'buffer overflow score:>1',
];

const FLOOR = `
  const input = require('fs').createReadStream(process.argv[1]).pipe(require('zlib').createGunzip());
  require('readline').createInterface({ input }).on('line', (line) => JSON.parse(line));`;

/** Kept between runs, as it takes longer to make than to import. */
function bulkFile(records: number) {
  const file = path.join(os.tmpdir(), `cve-lens-bench-${records}.jsonl.gz`);
  if (!fs.existsSync(file)) {
    execFileSync('python3', [sharedPath('tools', 'make_bulk.py'), `${file}.part`, String(records)]);
    fs.renameSync(`${file}.part`, file);
  }
  return file;
}

/** Both are whole processes, timed from their start to their end. */
async function measureImport(records: number, isTargeted: boolean) {
  const [file, home] = [bulkFile(records), tempFolder({ 'memory.js': PRINT_PEAK_MEMORY })];
  const unpacked = await fs
    .createReadStream(file)
    .pipe(createGunzip())
    .reduce((sum, chunk) => sum + chunk.length, 0);
  const [floor] = await timings(1, () => execFileSync(process.execPath, ['-e', FLOOR, file]));
  let output;
  const [taken] = await timings(1, async () => {
    output = await runCli(['sync', '--json', '--from', file], {
      home,
      nodeFlags: ['-r', path.join(home, 'memory.js')],
    });
  });
  const [{ count }, peakKibibytes] = output.json();
  assert.equal(count, records);
  const engine = testEngine({ home });
  const name = `Import of ${formatNumber(records)}`;
  const target = (value) => (isTargeted ? value : undefined);
  report(
    { measure: `${name}: floor`, value: floor, unit: 'ms' },
    { measure: `${name}: time`, value: taken, unit: 'ms' },
    { measure: `${name}: time against the floor`, value: taken / floor, unit: 'x', target: target(2) },
    { measure: `${name}: peak memory`, value: (peakKibibytes * 1024) / 1e6, unit: 'MB', target: target(300) },
    {
      measure: `${name}: size against unpacked`,
      value: engine.copy.info().bytes / unpacked,
      unit: 'x',
      target: target(0.35),
    },
  );
  return { file, engine };
}

bench(async () => {
  await (await measureImport(RECORDS / 10, false)).engine.close();
  const { file, engine } = await measureImport(RECORDS, true);

  const [times, rankingTimes] = [[], []];
  const generation = engine.copy.open();
  for (const query of QUERIES) {
    const selection = { query: parseCveQuery(query), scoring: DEFAULT_SCORING, order: 'score', limit: 100 };
    times.push(
      percentile(await timings(5, () => searchCves(engine, query, DEFAULT_SCORING, { blocking: true })), 50),
    );
    rankingTimes.push(percentile(await timings(5, () => generation.select(selection)), 50));
  }
  generation.close();
  await engine.close();
  const [median, slowest] = [percentile(times, 50), Math.max(...times)];
  report(
    { measure: 'Top 100: median of ten queries', value: median, unit: 'ms' },
    {
      measure: 'Top 100: median without reading the records',
      value: percentile(rankingTimes, 50),
      unit: 'ms',
    },
    { measure: 'Top 100: slowest of ten queries', value: slowest, unit: 'ms' },
  );
  await measurePicker(engine.home, QUERIES);

  const { stall, count } = await runInExtensionHost(`${__dirname}/copy.host.ts`, {
    input: file,
    settings: { 'cveLens.offline': true },
  });
  assert.equal(count, RECORDS);
  report({ measure: 'Import: longest extension-host stall', value: stall, unit: 'ms', target: 50 });
});
