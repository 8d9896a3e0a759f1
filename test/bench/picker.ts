import fs from 'node:fs';
import path from 'node:path';
import { percentile, report } from '../support/bench';
import { ROOT } from '../support/temp';
import { addTestExtension } from '../support/testProfile';
import { startWorkbench, type Workbench } from '../support/workbench';

const ROUNDS = 5;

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
async function timeQueries(workbench: Workbench, command: string, title: string, queries: string[]) {
  const { page } = workbench;
  await workbench.runCommand(command);
  await page.locator('.quick-input-title', { hasText: title }).waitFor();
  const times: number[] = [];
  for (const query of queries) {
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

/** Search CVEs on the offline copy in `home`, against a picker with constant items in the same window. */
export async function measurePicker(home: string, queries: string[]) {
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
        floor: await timeQueries(workbench, 'Tests: Constant Picker', 'Constant', queries),
        ours: await timeQueries(workbench, 'CVE Lens: Search CVEs', 'Search CVEs', queries),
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
  const byQuery = queries.map((_, at) =>
    percentile(
      counted.map(({ ours }) => ours[at]),
      50,
    ),
  );
  const median = percentile(byQuery, 50);
  const name = 'Picker, from the last key to the rows';
  report(
    { measure: `${name}: constant items`, value: floor, unit: 'ms' },
    { measure: `${name}: median of the queries`, value: median, unit: 'ms' },
    { measure: `${name}: slowest of the queries`, value: Math.max(...byQuery), unit: 'ms' },
    { measure: `${name}: median against constant items`, value: median / floor, unit: 'x', target: 1.5 },
  );
}
