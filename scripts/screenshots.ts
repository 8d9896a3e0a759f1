// Usage: npm run screenshots
// Takes the pictures of the current build in a real editor. The README's show the real data in ../shared and
// real npm packages, and the manual's the sample in examples/.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { startServe } from '../test/support/cli';
import { pickId } from '../test/support/lookUp';
import { startRealMirror } from '../test/support/shared';
import { ROOT, tempFolder } from '../test/support/temp';
import { eventually, retry, startWorkbench, type Workbench } from '../test/support/workbench';
import { startSampleFeeds } from './lib/sampleFeeds';

const OUTPUT = path.join(ROOT, 'media', 'screenshots');
const MAX_BYTES = 150_000;
const FEATURED = 'CVE-2021-44228';
/** Its score has moved, so its chart has something to show. */
const CHARTED = 'CVE-2024-3094';

const REAL_ID = 'CVE-2020-11023';
const REAL_PROJECT = {
  'package.json': '{\n  "name": "shop",\n  "private": true\n}\n',
  'src/cart.js': `import $ from 'jquery';

export function showCart(items) {
  // Is this ${REAL_ID}?
  $('#cart').html(items.map((item) => item.markup).join(''));
}
`,
  'src/search.js': "import $ from 'jquery';\n\nexport const box = $('#search');\n",
};

const SETTINGS = {
  'breadcrumbs.enabled': false,
  'cveLens.osv.enabled': true,
  'editor.stickyScroll.enabled': false,
  'javascript.validate.enable': false,
  'remote.autoForwardPorts': false,
  'window.commandCenter': false,
};

/** The window between its title bar and its status bar, from the top down to `height`. `top` moves the upper edge. */
async function capture({ page }: Workbench, name: string, height = Infinity, top?: number) {
  const box = await page.locator('.part.editor').boundingBox();
  const file = path.join(OUTPUT, `${name}.png`);
  const clip = {
    x: 0,
    y: top ?? box.y,
    width: page.viewportSize().width,
    height: Math.min(height, box.height),
  };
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

/** Also folds the view that the pictures don't need. */
async function widenSideBar({ page }: Workbench) {
  const sash = await eventually(() => page.locator('.part.sidebar').boundingBox());
  await page.mouse.move(sash.x + sash.width, sash.height / 2);
  await page.mouse.down();
  await page.mouse.move(480, sash.height / 2);
  await page.mouse.up();
  await page.locator('.pane-header', { hasText: 'Saved Queries' }).click();
}

async function takeHover(workbench: Workbench) {
  await workbench.page.setViewportSize({ width: 1000, height: 800 });
  await workbench.openFile('src/cart.js');
  await workbench.runCommand('View: Close Primary Side Bar');
  await workbench.lenses().filter({ hasText: 'Exploited' }).first().waitFor({ timeout: 60_000 });
  await eventually(async () => {
    const text = await (await workbench.hoverOver(REAL_ID)).innerText();
    return text.includes('Imported in') && !text.includes('Still loading');
  });
  await capture(workbench, 'hover', 330);
}

async function takePictures(workbench: Workbench) {
  const { page } = workbench;
  await page.setViewportSize({ width: 1100, height: 800 });
  await workbench.runCommand('View: Close Primary Side Bar');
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
  await widenSideBar(workbench);
  await workbench.openFile('package.json');
  await workbench.lenses().filter({ hasText: 'exploited' }).first().waitFor();
  await workbench.treeRows('Findings').filter({ hasText: 'checked' }).first().waitFor();
  await page.mouse.move(0, 0);
  await capture(workbench, 'sidebar', 606);

  await workbench.runCommand('CVE Lens: Show Fix Plan');
  await page.locator('.pane-header', { hasText: 'Findings' }).click();
  // A click can miss while the views are still moving.
  await retry(async () => {
    await workbench.treeRows('Fix Plan').filter({ hasText: 'Upgrade' }).first().click();
    await workbench.treeRows('Fix Plan').filter({ hasText: 'Apply...' }).waitFor({ timeout: 5000 });
  });
  await page.mouse.move(0, 0);
  await capture(workbench, 'fix-plan', 500);
}

async function takeVerifiedFix(workbench: Workbench) {
  const { page } = workbench;
  const row = (hasText: string) => workbench.treeRows('Fix Plan').filter({ hasText });
  await page.setViewportSize({ width: 1300, height: 800 });
  await workbench.openFile('package.json');
  await workbench.lenses().filter({ hasText: 'exploited' }).first().waitFor();
  await workbench.runCommand('CVE Lens: Show Fix Plan');
  await widenSideBar(workbench);
  await page.locator('.pane-header', { hasText: 'Findings' }).click();
  await row('Verify...').click();
  await page.locator('.monaco-dialog-box').getByRole('button', { name: 'Run' }).click();
  await row('verified').first().click({ timeout: 120_000 });
  await row('Apply Fix Plan...').click();
  await workbench.quickPickRows('Verified').first().waitFor();
  await page.keyboard.press('Enter');
  await workbench.quickPickRows(/Apply \d+ steps?/).waitFor({ timeout: 60_000 });
  await page.locator('.multiDiffEntry .line-insert').first().waitFor();
  await page.mouse.move(0, 0);
  // The action is in the title bar's place.
  await capture(workbench, 'verified-fix', 640, 0);
}

async function withWorkbench(
  folder: string,
  env: Record<string, string>,
  take: (workbench: Workbench) => Promise<void>,
) {
  const workbench = await startWorkbench({ fullEditor: true, folder, env, settings: SETTINGS });
  await take(workbench).finally(() => workbench.close());
}

async function showRealData() {
  const folder = path.join(tempFolder(), 'shop');
  fs.cpSync(tempFolder(REAL_PROJECT), folder, { recursive: true });
  execSync('npm install --package-lock-only --no-audit express@4.17.1 jquery@3.4.1', { cwd: folder });
  const mirror = await startRealMirror('--advisories');
  await withWorkbench(folder, { CVE_LENS_FEED_MIRROR: mirror.url }, async (workbench) => {
    await takeHover(workbench);
    await takeVerifiedFix(workbench);
  }).finally(() => mirror.close());
}

async function showSample() {
  const folder = path.join(tempFolder(), 'example-project');
  fs.cpSync(path.join(ROOT, 'examples', 'project'), folder, { recursive: true });
  const service = await startServe(['--offline', '--data', path.join(ROOT, 'examples', 'service')]);
  const osv = await startSampleFeeds();
  const env = {
    CVE_LENS_URL: service.url,
    CVE_LENS_TOKEN: service.token,
    CVE_LENS_SAMPLE: '1',
    CVE_LENS_FEED_MIRROR: osv.url,
  };
  await withWorkbench(folder, env, takePictures).finally(() => Promise.all([service.close(), osv.close()]));
}

showRealData()
  .then(showSample)
  .catch((error) => {
    console.error(error);
    process.exitCode = 1;
  });
