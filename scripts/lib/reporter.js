const fs = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's spec reporter, which also leaves its counts in a file for scripts/test.js. */
module.exports = class CountingReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => fs.writeFileSync(process.env.TEST_COUNTS_FILE, JSON.stringify(runner.stats)));
  }
};
