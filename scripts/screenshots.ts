// Usage: npm run screenshots
// Takes the README's pictures: the current build in a real editor, on the sample in examples/.
import fs from 'node:fs';
import path from 'node:path';
import { startServe } from '../test/support/cli';
import { pickId } from '../test/support/lookUp';
import { ROOT, tempFolder } from '../test/support/temp';
import { eventually, startWorkbench, type Workbench } from '../test/support/workbench';
import { startSampleFeeds } from './lib/sampleFeeds';
import { startSampleRegistry } from './lib/sampleRegistry';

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
  const sash = await page.locator('.part.sidebar').boundingBox();
  await page.mouse.move(sash.x + sash.width, sash.height / 2);
  await page.mouse.down();
  await page.mouse.move(480, sash.height / 2);
  await page.mouse.up();
  await page.locator('.pane-header', { hasText: 'Saved Queries' }).click();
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
  await widenSideBar(workbench);
  await workbench.openFile('package.json');
  await workbench.lenses().filter({ hasText: 'exploited' }).first().waitFor();
  await workbench.treeRows('Findings').filter({ hasText: 'checked' }).waitFor();
  await page.mouse.move(0, 0);
  await capture(workbench, 'sidebar');

  await workbench.runCommand('CVE Lens: Show Fix Plan');
  await page.locator('.pane-header', { hasText: 'Findings' }).click();
  await workbench.treeRows('Fix Plan').filter({ hasText: 'Upgrade' }).first().click();
  await workbench.treeRows('Fix Plan').filter({ hasText: 'Apply...' }).waitFor();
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

/** @param files Those of the sample to open. All by default. */
async function withSample(
  env: Record<string, string>,
  take: (workbench: Workbench) => Promise<void>,
  files = ['.'],
) {
  const folder = path.join(tempFolder(), 'example-project');
  for (const file of files) {
    fs.cpSync(path.join(ROOT, 'examples', 'project', file), path.join(folder, file), { recursive: true });
  }
  const workbench = await startWorkbench({ fullEditor: true, folder, env, settings: SETTINGS });
  await take(workbench).finally(() => workbench.close());
}

async function main() {
  const service = await startServe(['--offline', '--data', path.join(ROOT, 'examples', 'service')]);
  const [osv, registry] = [await startSampleFeeds(), await startSampleRegistry(tempFolder())];
  try {
    const env = {
      CVE_LENS_URL: service.url,
      CVE_LENS_TOKEN: service.token,
      CVE_LENS_SAMPLE: '1',
      CVE_LENS_FEED_MIRROR: osv.url,
      ...registry.env,
    };
    await withSample(env, takePictures);
    // Only the npm project has a registry here.
    await withSample(env, takeVerifiedFix, ['package.json', 'package-lock.json']);
  } finally {
    await Promise.all([service.close(), osv.close(), registry.close()]);
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
