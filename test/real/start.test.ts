import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { launchBrowser } from '../../scripts/editor/browser';
import { findEditor } from '../../scripts/editor/findEditor';
import { LOAD_TIMEOUT_MS } from '../../scripts/editor/window';
import { cloneProject } from '../support/clone';
import { eventually, retry, Workbench } from '../support/workbench';

const ID = 'CVE-2023-900008';

describe('npm start @slow', () => {
  let child, closed, browser;
  after(async () => {
    await browser?.close();
    child?.kill();
    await closed;
  });

  it('names --live for a CVE that the sample lacks, and keeps its panel in front after a reload', async function () {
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
    const page = await browser.newPage();
    await page.goto(address, { timeout: LOAD_TIMEOUT_MS });
    await page.locator('input[name=password]').fill(password);
    await page.keyboard.press('Enter');
    const workbench = new Workbench({ page, close: () => page.close() }, undefined);
    const tabs = page.locator('.tabs-container .tab');
    await tabs.filter({ hasText: 'README.md' }).waitFor({ timeout: LOAD_TIMEOUT_MS });

    await workbench.runCommand('CVE Lens: Look Up CVE');
    await page.getByPlaceholder(/Type an id/).fill(ID);
    await workbench.pick(/not in the sample/);
    const showsHint = async () =>
      (await workbench.webview()).getByText('npm start -- --live').first().waitFor();
    await showsHint();

    await workbench.reload();
    await showsHint();
    await retry(async () => assert.deepEqual(await tabs.allInnerTexts(), ['README.md', ID]));
  });
});
