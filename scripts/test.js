// Usage: node scripts/test.js [--all] [unit|editor|ui|real] [part of a file name]...
// Tests with @slow in their title run only with --all, or when their file is named.
const fs = require('node:fs');
const path = require('node:path');
const { PassThrough } = require('node:stream');
const { finished } = require('node:stream/promises');
const { parseArgs } = require('node:util');
const { runMain, scratchFolder, succeeds } = require('./lib/processes');
const { ROOT, findFiles, prepare } = require('./lib/project');

const TWO_AT_ONCE = ['--parallel', '--jobs', '2'];

const WITHOUT_SLOW = ['--fgrep', '@slow', '--invert'];

/** Each gives the outcomes of its tests. `output` is where a mocha process prints. */
const SUITES = {
  unit: (files, output, flags) => runMocha(files, output, ...flags, ...TWO_AT_ONCE),
  editor: (files) => require('../test/support/editorSuite.ts').runEditorSuite(files),
  ui: (files, output, flags) => runWithWindows(files, output, ...flags, '--timeout', '180000'),
  real: (files, output, flags) =>
    runWithWindows(files, output, ...flags, '--timeout', '600000', ...TWO_AT_ONCE),
};

/** The editor suite prints as it goes, so it comes first. */
const DEFAULT_SUITES = ['editor', 'unit', 'ui'];

/** Installing an editor or a browser must not count against a test's timeout. */
async function runWithWindows(files, output, ...options) {
  await require('./editor/window.ts').prepareWindows();
  return runMocha(files, output, ...options);
}

/**
 * Windows on a desktop would take the focus from each other, so there the runs take turns. They do in CI
 * too, where a window on a busy machine would time out.
 */
async function runAll(items, output, run) {
  // Installs it before two runs need it at once. A failure is reported by the suites.
  const editor =
    items.length > 1 &&
    (await require('./editor/window.ts')
      .installEditor()
      .catch(() => undefined));
  return (editor?.kind === 'code-server' && !process.env.CI ? atOnce : inTurn)(items, output, run);
}

async function inTurn(items, output, run) {
  const results = [];
  for (const item of items) {
    results.push(await run(item, output));
  }
  return results;
}

/** Holds back the output of each run until those before it have ended. */
async function atOnce(items, output, run) {
  const runs = items.map((item) => {
    const buffer = new PassThrough({ highWaterMark: 2 ** 30 });
    const result = run(item, buffer).finally(() => buffer.end());
    // A failure is thrown below, after the output.
    result.catch(() => undefined);
    return { buffer, result };
  });
  for (const { buffer } of runs) {
    await finished(buffer.on('data', (chunk) => output.write(chunk)));
  }
  return Promise.all(runs.map(({ result }) => result));
}

async function runMocha(files, output, ...options) {
  const outcomesFile = path.join(scratchFolder().folder, 'outcomes.json');
  const flags = [
    ...['--reporter', require.resolve('./lib/reporter')],
    ...(process.env.CI ? ['--forbid-only'] : []),
    ...(process.stdout.isTTY ? ['--color'] : []),
  ];
  const ok = await succeeds(
    process.execPath,
    [require.resolve('mocha/bin/mocha.js'), ...flags, ...options, ...files],
    { cwd: ROOT, env: { ...process.env, TEST_OUTCOMES_FILE: outcomesFile }, output },
  );
  const outcomes = fs.existsSync(outcomesFile) && JSON.parse(fs.readFileSync(outcomesFile, 'utf8'));
  if (!outcomes || (!ok && !outcomes.some(isFailure))) {
    throw new Error('mocha crashed.');
  }
  return outcomes;
}

function isFailure({ outcome }) {
  return outcome === 'fail';
}

/** A suite that crashes or runs nothing counts as one failure. */
async function runFiles(name, files, flags, output) {
  try {
    const outcomes = files.length > 0 ? await SUITES[name](files, output, flags) : [];
    if (outcomes.every(({ outcome }) => outcome === 'pending')) {
      throw new Error('no test ran.');
    }
    return outcomes;
  } catch (error) {
    output.write(`The ${name} suite failed: ${error.message}\n`);
    return [{ outcome: 'fail' }];
  }
}

/**
 * Tests wait for real windows and programs, which a shared machine can hold up. So in CI a file with a
 * failure runs once more, as a whole, since its tests build on each other.
 */
async function runSuite(name, filters, flags, output) {
  output.write(`\n== ${name} ==\n`);
  const files = findFiles(`test/${name}`, '.test.ts', filters);
  const outcomes = await runFiles(name, files, flags, output);
  const failed = [...new Set(outcomes.filter(isFailure).flatMap(({ file }) => file ?? files))];
  if (!process.env.CI || failed.length === 0) {
    return outcomes;
  }
  output.write(`\n== ${name}: second run of ${failed.map((file) => path.basename(file)).join(', ')} ==\n`);
  const others = outcomes.filter(({ file }) => file && !failed.includes(file));
  return [...others, ...(await runFiles(name, failed, flags, output))];
}

runMain(async (args) => {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { all: { type: 'boolean' } },
  });
  const [suite, ...filters] = positionals;
  const runsAll = values.all || filters.length > 0;
  if (suite && !Object.hasOwn(SUITES, suite)) {
    throw new Error(`There is no suite "${suite}". Choose from: ${Object.keys(SUITES).join(', ')}.`);
  }
  await prepare();
  const names = suite ? [suite] : DEFAULT_SUITES;
  const flags = runsAll ? [] : WITHOUT_SLOW;
  const results = await runAll(names, process.stdout, (name, to) => runSuite(name, filters, flags, to));
  const total = (wanted) => results.flat().filter(({ outcome }) => outcome === wanted).length;
  if (total('pending') > 0) {
    console.log(`${total('pending')} skipped`);
  }
  if (!runsAll) {
    console.log('The @slow tests were left out. Add --all to run them.');
  }
  console.log(`${total('pass')} passed, ${total('fail')} failed`);
  return total('fail') === 0 ? 0 : 1;
});
