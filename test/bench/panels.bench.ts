import { bench, report } from '../support/bench';
import { startServe } from '../support/cli';
import { pickId } from '../support/lookUp';
import { PANEL_IDS, panelDataFolder } from '../support/panelData';
import { startWorkbench } from '../support/workbench';

/** Runs in the webview: notes the longest gap between two turns of its event loop. */
const WATCH_STALLS = `{
  let last = performance.now();
  setInterval(() => {
    globalThis.stall = Math.max(globalThis.stall ?? 0, performance.now() - last);
    last = performance.now();
  }, 1);
}`;

bench(async () => {
  const serve = await startServe(['--offline', '--data', panelDataFolder()]);
  const workbench = await startWorkbench({
    env: { CVE_LENS_URL: serve.url, CVE_LENS_TOKEN: serve.token },
    settings: { 'cveLens.feedMirror': 'http://127.0.0.1:1' },
  });
  try {
    await pickId(workbench, PANEL_IDS.huge);
    const panel = await workbench.webview();
    await panel.getByText(/500 more of 5,992/).waitFor();
    await panel.evaluate(WATCH_STALLS);
    for (const [measure, tab, drawn] of [
      ['History of 2,000 entries', 'History', /500 more of 1,970/],
      ['Details of a 690 KB record', 'Details', /500 more of 5,992/],
    ] as const) {
      await panel.evaluate('stall = 0');
      await panel.getByRole('button', { name: tab }).click();
      await panel.getByText(drawn).waitFor();
      await panel.getByRole('progressbar').waitFor({ state: 'detached' });
      const value = await panel.evaluate<number>('stall');
      report({ measure: `${measure}, longest stall of the panel`, value, unit: 'ms' });
    }
  } finally {
    await Promise.all([workbench.close(), serve.close()]);
  }
});
