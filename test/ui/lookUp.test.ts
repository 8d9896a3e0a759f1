import assert from 'node:assert/strict';
import fs from 'node:fs';
import { IDS, startFeedServer } from '../support/feedServer';
import { pickId, typeInLookUp } from '../support/lookUp';
import { eventually, retry, startWorkbench } from '../support/workbench';

describe('a window with no folder @slow', () => {
  let feeds, workbench;
  const status = () => workbench.page.locator('.statusbar-item', { hasText: 'CVE Lens' });
  const openTab = (id) => workbench.page.locator('.tab.active', { hasText: id }).waitFor();

  before(async () => {
    feeds = await startFeedServer();
    // Without the GPU the terminal's text is in the page.
    const settings = { 'cveLens.feedMirror': feeds.url, 'terminal.integrated.gpuAcceleration': 'off' };
    workbench = await startWorkbench({ settings });
  });

  after(() => Promise.all([workbench?.close(), feeds.close()]));

  it('activates with no database and no connection', async () => {
    await status().waitFor();
    assert.deepEqual(feeds.requests, []);
    assert.deepEqual(fs.existsSync(workbench.home) ? fs.readdirSync(workbench.home) : [], []);
  });

  it('hovers an id typed in an untitled file, and watches it from there', async () => {
    await workbench.runCommand('File: New Untitled Text File');
    await workbench.page.locator('.view-line').first().waitFor();
    await workbench.page.keyboard.insertText(`\n\n${IDS.likely}\n`);
    await workbench.lenses().filter({ hasText: 'Likely · EPSS v5 64% · CVSS 9.8 Critical' }).waitFor();
    await (await workbench.hoverOver(IDS.likely)).getByText('Watch', { exact: true }).click();
    await workbench.runCommand('View: Show CVE Lens');
    await workbench.treeRows('Watch List').filter({ hasText: IDS.likely }).waitFor();
  });

  it('notifies once of a change, and keeps it dismissed after a reload', async () => {
    await eventually(() => feeds.asked('files_exploits').length > 0);
    feeds.data.cves[IDS.likely].kev = '2026-08-01';
    await workbench.runCommand('CVE Lens: Refresh');
    await workbench.notifications(`${IDS.likely}: known exploited since 2026-08-01`).waitFor();
    const unread = workbench.page.getByRole('treeitem', { name: `Unread: ${IDS.likely}` });
    await unread.waitFor();
    assert.equal((await workbench.popUps()).length, 1);

    await workbench.runCommand('CVE Lens: Dismiss All Changes');
    await unread.waitFor({ state: 'hidden' });
    await workbench.reload();
    await workbench.runCommand('CVE Lens: Refresh');
    await workbench.treeRows('Watch List').filter({ hasText: 'Exploited · 64%' }).waitFor();
    await workbench.page.locator('.pane-header', { hasText: /Watch List.*EPSS v5/ }).waitFor();
    assert.deepEqual(await workbench.popUps(), []);
  });

  it('gives the date of a known-exploited CVE, and does not call it unknown', async () => {
    await pickId(workbench, IDS.exploited);
    const part = (await workbench.webview()).getByRole('region', { name: 'Exploitation', exact: true });
    assert.match(await part.innerText(), /in the wild\.\s+On the known-exploited list since 2021-12-10/);
    await workbench.runCommand('View: Close Editor');
  });

  it('says that a duplicate was rejected', async () => {
    await typeInLookUp(workbench, IDS.rejected, /Rejected · .*replaced by/);
    await workbench.page.keyboard.press('Escape');
  });

  it('looks up pasted text worst first, and then offers the choice as recent', async () => {
    await workbench.runCommand('CVE Lens: Look Up CVE');
    await workbench.page.getByPlaceholder(/Type an id/).fill('CVE-2023-12');
    await workbench.quickPickRows('The id is incomplete').waitFor();
    await workbench.typeInQuickPick(`fixes ${IDS.unlikely} and cve-2021-44228.`);
    await retry(async () =>
      assert.match(await workbench.quickPickRows().first().innerText(), /44228\s*Exploited/),
    );
    await workbench.page.keyboard.press('Enter');
    await openTab(IDS.exploited);

    await typeInLookUp(workbench, '', /44228.*recently looked up/);
    await workbench.typeInQuickPick('jndi');
    await workbench.quickPickRows('Search CVEs for "jndi"').waitFor();
    await workbench.quickPickRows(IDS.exploited).waitFor();
    await workbench.page.keyboard.press('Escape');
  });

  it('shows an answer while another id is still loading', async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    feeds.intercept = (url) => url.includes(`api/cve/${IDS.reserved}`) && released;
    await typeInLookUp(workbench, `${IDS.reserved} ${IDS.exploitAvailable}`, 'Exploit available');
    await workbench.quickPickRows(IDS.reserved).locator('.codicon-loading').waitFor();
    release();
    await workbench.quickPickRows('Reserved').waitFor();
    await workbench.page.keyboard.press('Escape');
  });

  it('makes ids links in the terminal', async () => {
    await workbench.runCommand('Terminal: Create New Terminal');
    await workbench.page.locator('.xterm-rows', { hasText: /\S/ }).waitFor();
    const line = workbench.page
      .locator('.xterm-rows > div', { hasText: new RegExp(`^${IDS.unscored}`) })
      .first();
    // A shell that is still starting may drop what is typed.
    const { x, y, height } = await eventually(async () => {
      await workbench.page.locator('.xterm-screen').click();
      await workbench.page.keyboard.type(`\necho ${IDS.unscored}\n`);
      return line.boundingBox({ timeout: 3000 });
    });
    await retry(async () => {
      await workbench.page.mouse.move(0, 0);
      await workbench.page.mouse.move(x + 30, y + height / 2, { steps: 3 });
      await workbench.page.getByText(`Show details of ${IDS.unscored}`).waitFor({ timeout: 3000 });
    });
    await line.click({ position: { x: 30, y: height / 2 }, modifiers: ['ControlOrMeta'], force: true });
    await openTab(IDS.unscored);
  });

  it('shows a failing feed in the status item, with no pop-up', async () => {
    feeds.intercept = (_, response) => response.writeHead(429, { 'retry-after': '600' }).end();
    await workbench.runCommand('CVE Lens: Refresh');
    await status().locator('.codicon-warning').waitFor();
    assert.match(await status().getAttribute('aria-label'), /is limiting requests/);
    assert.deepEqual(await workbench.popUps(), []);
  });
});
