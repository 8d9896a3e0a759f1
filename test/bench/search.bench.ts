import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { bench, generated, percentile, report } from '../support/bench';
import { runCli } from '../support/cli';
import { sharedPath } from '../support/shared';
import { ROOT, tempFolder } from '../support/temp';
import { addTestExtension } from '../support/testProfile';
import { startWorkbench, type Workbench } from '../support/workbench';

const ROUNDS = 3;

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

/** Lets the editor finish with the empty box, so that its work is not counted. */
const SETTLE_MS = 250;

/** Read as text, because that module loads only inside the editor. */
const TYPING_PAUSE_MS = Number(
  /TYPING_PAUSE_MS = (\d+)/.exec(fs.readFileSync(path.join(ROOT, 'src/editor/search/picker.ts'), 'utf8'))[1],
);

/** Runs in the page. From the next input to the end of the first frame that shows a CVE. */
function startClock() {
  const widget = document.querySelector('.quick-input-widget');
  globalThis.taken = new Promise((resolve) => {
    let start: number;
    widget.addEventListener('input', ({ timeStamp }) => (start = timeStamp), { once: true, capture: true });
    const observer = new MutationObserver(() => {
      if (/CVE-\d/.test(widget.querySelector('.monaco-list-rows').textContent)) {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
      }
    });
    observer.observe(widget, { childList: true, subtree: true });
  });
}

/** Each query goes into an empty box at once, so that the rows of an earlier text are never taken for its own. */
async function timeQueries(workbench: Workbench, command: string, title: string) {
  const { page } = workbench;
  await workbench.runCommand(command);
  await page.locator('.quick-input-title', { hasText: title }).waitFor();
  const times: number[] = [];
  for (const query of QUERIES) {
    await workbench.typeInQuickPick('');
    await workbench
      .quickPickRows(/CVE-\d/)
      .first()
      .waitFor({ state: 'detached' });
    await page.waitForTimeout(SETTLE_MS);
    await page.evaluate(startClock);
    await page.keyboard.insertText(query);
    times.push((await page.evaluate<number>('taken')) - TYPING_PAUSE_MS);
  }
  await page.keyboard.press('Escape');
  return times;
}

bench(async () => {
  const home = tempFolder();
  const file = generated('400000.jsonl.gz', sharedPath('tools', 'make_bulk.py'), '400000');
  assert.equal((await runCli(['sync', '--from', file], { home })).status, 0);
  const workbench = await startWorkbench(
    {
      env: { CVE_LENS_HOME: home, TYPING_PAUSE_MS: `${TYPING_PAUSE_MS}` },
      settings: { 'cveLens.offline': true },
    },
    (profile) => addTestExtension(profile, path.join(__dirname, 'constantPicker')),
  );
  const rounds = [];
  try {
    // In turns, so that a busy moment slows both. The first round warms them up.
    while (rounds.length <= ROUNDS) {
      rounds.push({
        floor: await timeQueries(workbench, 'Tests: Constant Picker', 'Constant'),
        ours: await timeQueries(workbench, 'CVE Lens: Search CVEs', 'Search CVEs'),
      });
    }
  } finally {
    await workbench.close();
  }
  const counted = rounds.slice(1);
  const floor = percentile(
    counted.flatMap((round) => round.floor),
    50,
  );
  const byQuery = QUERIES.map((_, at) =>
    percentile(
      counted.map(({ ours }) => ours[at]),
      50,
    ),
  );
  const median = percentile(byQuery, 50);
  const name = 'Search CVEs, from the pause after a key to its rows';
  report(
    { measure: `${name}: constant items`, value: floor, unit: 'ms' },
    { measure: `${name}: median of the queries`, value: median, unit: 'ms' },
    { measure: `${name}: slowest of the queries`, value: Math.max(...byQuery), unit: 'ms' },
    { measure: `${name}: median against constant items`, value: median / floor, unit: 'x', target: 1.5 },
  );
});
