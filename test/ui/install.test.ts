import assert from 'node:assert/strict';
import { startWorkbench } from '../support/workbench';

describe('the installed VSIX', () => {
  let workbench;

  before(async () => {
    workbench = await startWorkbench({ settings: { 'cveLens.offline': true } });
  });
  after(() => workbench?.close());

  it('activates by itself, with no folder open', async () => {
    await workbench.runCommand('Developer: Show Running Extensions');

    const row = workbench.page.locator('.runtime-extensions-editor .extension', { hasText: 'CVE Lens' });
    await row.getByText(/Activation: \d+ms/).waitFor();
  });

  it("opens the walkthrough's example, which has a hover and needs no saving", async () => {
    await workbench.runCommand('Welcome: Open Walkthrough...');
    await workbench.pick('CVE Lens');
    await workbench.page.getByRole('button', { name: 'Open an Example' }).click();

    assert.match(await (await workbench.hoverOver('CVE-2021-44228')).innerText(), /Unknown/);
    assert.equal(await workbench.page.locator('.tab.dirty').count(), 0);
  });
});
