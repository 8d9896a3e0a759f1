// Usage: node scripts/test.js [unit|editor|ui|real] [part of a file name]...
const fs = require('node:fs');
const path = require('node:path');
const { runMain, scratchFolder, succeeds } = require('./lib/processes');
const { ROOT, findFiles, prepare } = require('./lib/project');

const TWO_AT_ONCE = ['--parallel', '--jobs', '2'];

const SUITES = {
  unit: (files) => runMocha(files, ...TWO_AT_ONCE),
  editor: (files) => require('../test/support/editorSuite.ts').runEditorSuite(files),
  ui: (files) => runWithWindows(files, '--timeout', '180000'),
  real: (files) => runWithWindows(files, '--timeout', '300000', ...TWO_AT_ONCE),
};
const DEFAULT_SUITES = ['unit', 'editor', 'ui'];

/** Installing an editor or a browser must not count against a test's timeout. */
async function runWithWindows(files, ...options) {
  await require('./editor/window.ts').prepareWindows();
  return runMocha(files, ...options);
}

async function runMocha(files, ...options) {
  const countsFile = path.join(scratchFolder().folder, 'counts.json');
  const flags = [
    '--reporter',
    require.resolve('./lib/reporter'),
    ...(process.env.CI ? ['--forbid-only'] : []),
  ];
  const ok = await succeeds(
    process.execPath,
    [require.resolve('mocha/bin/mocha.js'), ...flags, ...options, ...files],
    { cwd: ROOT, env: { ...process.env, TEST_COUNTS_FILE: countsFile } },
  );
  const counts = fs.existsSync(countsFile) && JSON.parse(fs.readFileSync(countsFile, 'utf8'));
  if (!counts || (!ok && counts.failures === 0)) {
    throw new Error('mocha crashed.');
  }
  return counts;
}

/** A suite that crashes or runs nothing counts as one failure. */
async function runSuite(name, filters) {
  console.log(`\n== ${name} ==`);
  try {
    const files = findFiles(`test/${name}`, '.test.ts', filters);
    const counts = files.length > 0 && (await SUITES[name](files));
    if (!counts || counts.passes + counts.failures === 0) {
      throw new Error('no test ran.');
    }
    return counts;
  } catch (error) {
    console.error(`The ${name} suite failed: ${error.message}`);
    return { passes: 0, failures: 1, pending: 0 };
  }
}

runMain(async ([suite, ...filters]) => {
  if (suite && !Object.hasOwn(SUITES, suite)) {
    throw new Error(`There is no suite "${suite}". Choose from: ${Object.keys(SUITES).join(', ')}.`);
  }
  await prepare();
  const results = [];
  for (const name of suite ? [suite] : DEFAULT_SUITES) {
    results.push(await runSuite(name, filters));
  }
  const total = (key) => results.reduce((sum, counts) => sum + counts[key], 0);
  if (total('pending') > 0) {
    console.log(`${total('pending')} skipped`);
  }
  console.log(`${total('passes')} passed, ${total('failures')} failed`);
  return total('failures') === 0 ? 0 : 1;
});
