import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { launchBrowser } from '../../scripts/editor/browser';
import { findEditor } from '../../scripts/editor/findEditor';
import { LOAD_TIMEOUT_MS } from '../../scripts/editor/window';
import { cloneProject } from '../support/clone';
import { sidebarView } from '../support/sidebar';
import { eventually, retry, Workbench } from '../support/workbench';

const ID = 'CVE-2023-900008';

describe('npm start @slow', () => {
  let child, closed, browser, page, workbench: Workbench;
  const tabs = () => page.locator('.tabs-container .tab');

  before(async function () {
    if ((await findEditor()).kind === 'desktop') {
      this.skip();
    }
    child = spawn(process.execPath, ['scripts/start.js'], {
      cwd: cloneProject(),
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    closed = once(child, 'close');
    let output = '';
    child.stdout.on('data', (text) => (output += text));
    const printed = () => /Address: +(\S+)\s+Password: (\S+)\s/.exec(output);
    const [, address, password] = await eventually(printed, LOAD_TIMEOUT_MS);
    browser = await launchBrowser();
    page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(address, { timeout: LOAD_TIMEOUT_MS });
    await page.locator('input[name=password]').fill(password);
    await page.keyboard.press('Enter');
    workbench = new Workbench({ page, close: () => page.close() }, undefined);
    await tabs().filter({ hasText: 'README.md' }).waitFor({ timeout: LOAD_TIMEOUT_MS });
  });

  after(async () => {
    await browser?.close();
    child?.kill();
    await closed;
  });

  it('names --live for a CVE that the sample lacks, and keeps its panel in front after a reload', async () => {
    await workbench.runCommand('CVE Lens: Look Up CVE');
    await page.getByPlaceholder(/Type an id/).fill(ID);
    await workbench.pick(/not in the sample/);
    const showsHint = async () =>
      (await workbench.webview()).getByText('npm start -- --live').first().waitFor();
    await showsHint();

    await workbench.reload();
    await showsHint();
    await retry(async () => assert.deepEqual(await tabs().allInnerTexts(), ['README.md', ID]));
  });

  it('lets every step of the walkthrough be followed', async () => {
    async function follow(step: string, name: string) {
      await page.locator(`.getting-started-step[data-step-id$="#${step}"] .step-title`).click();
      await page.locator('.getting-started-step.expanded').getByRole('button', { name }).click();
    }
    await workbench.runCommand('Welcome: Open Walkthrough...');
    await workbench.pick('Get Started with CVE Lens');

    await follow('hover', 'Open an Example');
    async function clickExampleTab(button: 'left' | 'middle') {
      // A hover can cover the tab until the mouse leaves it.
      await page.mouse.move(0, 0, { steps: 3 });
      await tabs().filter({ hasText: 'Example ids' }).click({ button });
    }
    for (const id of ['CVE-2021-44228', 'cve_2014_0160', 'GHSA-']) {
      await retry(async () => {
        // The walkthrough takes the focus back when it ticks the step.
        await clickExampleTab('left');
        assert.match(await (await workbench.hoverOver(id)).innerText(), /EPSS.*Details/s);
      }, 120_000);
    }
    await clickExampleTab('middle');

    await follow('dependencies', 'Check Dependencies');
    await page.locator('.monaco-dialog-box').getByRole('button', { name: 'Check Online' }).click();
    await sidebarView(workbench, 'Findings').row('CVE-2021-44228').waitFor();

    await follow('fix', 'Show Fix Plan');
    await sidebarView(workbench, 'Fix Plan').row('log4j-core').waitFor();

    await follow('service', 'Sign In');
    await workbench.notifications('is signed in by its environment').waitFor();

    // Last, as the Escape that closes its list would also leave the walkthrough.
    await follow('suppressions', 'Review Suppressions');
    await workbench
      .quickPickRows(/known exploited since/)
      .first()
      .waitFor();
  });
});
