// Usage: npm run screenshots
// Takes the README's pictures: the current build in a real editor, on the sample in examples/.
import fs from 'node:fs';
import path from 'node:path';
import { startServe } from '../test/support/cli';
import { pickId } from '../test/support/lookUp';
import { ROOT, tempFolder } from '../test/support/temp';
import { eventually, startWorkbench, type Workbench } from '../test/support/workbench';
import { startSampleFeeds } from './lib/sampleFeeds';

const OUTPUT = path.join(ROOT, 'media', 'screenshots');
const MAX_BYTES = 150_000;
const FEATURED = 'CVE-2021-44228';
/** Its score has moved, so its chart has something to show. */
const CHARTED = 'CVE-2024-3094';

const SETTINGS = {
  'breadcrumbs.enabled': false,
  'cveLens.osv.enabled': true,
  'editor.stickyScroll.enabled': false,
  'javascript.validate.enable': false,
  'remote.autoForwardPorts': false,
  'window.commandCenter': false,
};

/** The window between its title bar and its status bar, from the top down to `height`. */
async function capture({ page }: Workbench, name: string, height = Infinity) {
  const box = await page.locator('.part.editor').boundingBox();
  const file = path.join(OUTPUT, `${name}.png`);
  const clip = { x: 0, y: box.y, width: page.viewportSize().width, height: Math.min(height, box.height) };
  const { length } = await page.screenshot({ path: file, clip, animations: 'disabled' });
  if (length > MAX_BYTES) {
    throw new Error(`${file} has ${length} bytes, which is more than ${MAX_BYTES}.`);
  }
  console.log(path.relative(ROOT, file));
}

async function openDetails(workbench: Workbench, id: string) {
  await pickId(workbench, id);
  const panel = await workbench.webview();
  await panel.getByRole('heading', { name: id }).waitFor();
  await panel.getByRole('progressbar').waitFor({ state: 'detached' });
  await workbench.page.mouse.move(0, 0);
  return panel;
}

async function takePictures(workbench: Workbench) {
  const { page } = workbench;
  // A hover scrolls once it is a quarter of the editor's height.
  await page.setViewportSize({ width: 1100, height: 1400 });
  await workbench.openFile('src/server.js');
  await workbench.runCommand('View: Close Primary Side Bar');
  await workbench.lenses().filter({ hasText: 'Exploited' }).first().waitFor();
  await eventually(async () =>
    /Affects this project/.test(await (await workbench.hoverOver(FEATURED)).innerText()),
  );
  await capture(workbench, 'hover', 500);

  await page.setViewportSize({ width: 1100, height: 800 });
  await workbench.runCommand('View: Close Editor');
  await openDetails(workbench, FEATURED);
  await capture(workbench, 'detail');

  const panel = await openDetails(workbench, CHARTED);
  await panel.getByRole('button', { name: 'History' }).click();
  await panel.locator('canvas').waitFor();
  await panel.getByRole('progressbar').waitFor({ state: 'detached' });
  await page.setViewportSize({ width: 1100, height: 920 });
  await panel.waitForFunction('innerHeight > 800');
  await capture(workbench, 'history', 780);

  await page.setViewportSize({ width: 1100, height: 800 });
  await workbench.runCommand('View: Show CVE Lens');
  const sash = await page.locator('.part.sidebar').boundingBox();
  await page.mouse.move(sash.x + sash.width, sash.height / 2);
  await page.mouse.down();
  await page.mouse.move(480, sash.height / 2);
  await page.mouse.up();
  await page.locator('.pane-header', { hasText: 'Saved Queries' }).click();
  await workbench.openFile('package.json');
  await workbench.lenses().filter({ hasText: 'exploited' }).first().waitFor();
  await workbench.treeRows('Findings').filter({ hasText: 'checked' }).waitFor();
  await page.mouse.move(0, 0);
  await capture(workbench, 'sidebar');

  await workbench.runCommand('CVE Lens: Show Fix Plan');
  await page.locator('.pane-header', { hasText: 'Findings' }).click();
  await workbench.treeRows('Fix Plan').filter({ hasText: 'Upgrade' }).first().click();
  await workbench.treeRows('Fix Plan').filter({ hasText: 'Apply' }).waitFor();
  await page.mouse.move(0, 0);
  await capture(workbench, 'fix-plan', 500);
}

async function main() {
  const folder = path.join(tempFolder(), 'example-project');
  fs.cpSync(path.join(ROOT, 'examples', 'project'), folder, { recursive: true });
  const service = await startServe(['--offline', '--data', path.join(ROOT, 'examples', 'service')]);
  const osv = await startSampleFeeds();
  let workbench: Workbench | undefined;
  try {
    const env = {
      CVE_LENS_URL: service.url,
      CVE_LENS_TOKEN: service.token,
      CVE_LENS_SAMPLE: '1',
      CVE_LENS_FEED_MIRROR: osv.url,
    };
    workbench = await startWorkbench({ fullEditor: true, folder, env, settings: SETTINGS });
    await takePictures(workbench);
  } finally {
    await Promise.all([workbench?.close(), service.close(), osv.close()]);
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
