const fs = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's spec reporter, which also leaves the outcome of each test in a file for scripts/test.js. */
module.exports = class RecordingReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const outcomes = [];
    for (const outcome of ['pass', 'fail', 'pending']) {
      runner.on(outcome, ({ file }) => outcomes.push({ file, outcome }));
    }
    runner.once('end', () => fs.writeFileSync(process.env.TEST_OUTCOMES_FILE, JSON.stringify(outcomes)));
  }
};
