// Usage: node scripts/bench.js [part of a file name]...
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { runMain, scratchFolder, succeeds } = require('./lib/processes');
const { ROOT, findFiles, prepare } = require('./lib/project');

const SUFFIX = '.bench.ts';
const figure = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });

function toCells({ measure, value, unit = '', target }) {
  const show = (number) => `${typeof number === 'number' ? figure.format(number) : '?'} ${unit}`.trim();
  if (target === undefined) {
    return [measure, show(value), '', ''];
  }
  // A measurement that gave NaN arrives as null, which would compare as 0.
  return [
    measure,
    show(value),
    `at most ${show(target)}`,
    value !== null && value <= target ? 'met' : 'missed',
  ];
}

/** Each bench has a process of its own, so that none inherits another's heap or warm code. */
async function runBench(file) {
  const name = path.basename(file, SUFFIX);
  const rowsFile = path.join(scratchFolder().folder, 'rows.jsonl');
  fs.writeFileSync(rowsFile, '');
  console.error(`Running ${name}`);
  const env = { ...process.env, BENCH_ROWS_FILE: rowsFile };
  const ok = await succeeds(process.execPath, ['--import', 'tsx', file], {
    cwd: ROOT,
    env,
  });
  const lines = fs.readFileSync(rowsFile, 'utf8').split('\n').filter(Boolean);
  const rows = lines.map((line) => [name, ...toCells(JSON.parse(line))]);
  return ok && rows.length > 0 ? rows : [...rows, [name, 'Did not finish: see above', '', '', 'failed']];
}

function printTable(header, rows) {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  for (const row of [header, widths.map((width) => '-'.repeat(width)), ...rows]) {
    console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`);
  }
}

function hardware() {
  const memory = Math.min(os.totalmem(), process.constrainedMemory() || Infinity);
  return [
    os.cpus()[0]?.model.trim() ?? 'Unknown processor',
    `${os.availableParallelism()} cores`,
    `${Math.round(memory / 2 ** 30)} GiB`,
    `${os.type()} ${os.arch()}`,
    `Node.js ${process.versions.node}`,
  ].join(', ');
}

runMain(async (filters) => {
  const files = findFiles('test/bench', SUFFIX, filters);
  if (files.length === 0) {
    throw new Error(`No file in test/bench matches *${filters.join('*, *')}*${SUFFIX}.`);
  }
  await prepare();
  if (!fs.existsSync(path.join(ROOT, '..', 'shared'))) {
    console.error('There is no ../shared beside the checkout, so the benches on real data cannot finish.');
  }
  console.log(hardware());
  const rows = [];
  // Each prints as it ends, so that a run that is stopped keeps its figures.
  for (const file of files) {
    const ofBench = await runBench(file);
    printTable(['Bench', 'Measure', 'Value', 'Target', 'Result'], ofBench);
    rows.push(...ofBench);
  }
  return rows.some((row) => ['missed', 'failed'].includes(row.at(-1))) ? 1 : 0;
});
