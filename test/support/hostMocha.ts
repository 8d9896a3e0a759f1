import Mocha from 'mocha';
import { activateExtension } from './host';

/** Runs, inside the extension host, the tests that `loadTests` defines, and gives the outcome of each. */
export async function runMocha(loadTests: () => void) {
  const mocha = new Mocha({ timeout: 60_000, color: false, forbidOnly: Boolean(process.env.CI) });
  Mocha.reporters.Base.consoleLog = console.log;
  // Sets `describe` and `it`, as mocha does before each file that it loads itself.
  mocha.suite.emit('pre-require', globalThis, undefined, mocha);
  await activateExtension();
  loadTests();
  return new Promise((resolve) => {
    const outcomes = [];
    const runner = mocha.run(() => resolve(outcomes));
    for (const outcome of ['pass', 'fail', 'pending']) {
      runner.on(outcome, () => outcomes.push({ outcome }));
    }
  });
}
