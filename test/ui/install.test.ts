import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findEditor } from '../../scripts/editor/findEditor';
import { installedExtensions } from '../../scripts/editor/vsix';
import { copyOfFixture, readFixture, STORED } from '../compat/release';
import { sidebarView } from '../support/sidebar';
import { startWorkbench } from '../support/workbench';

describe('the installed VSIX, on the data of release 0.1.0', () => {
  let workbench;

  before(async () => {
    workbench = await startWorkbench({
      env: { CVE_LENS_HOME: copyOfFixture('0.1.0', 'home') },
      settings: { 'cveLens.offline': true, ...readFixture('0.1.0', 'editor.json').savedQueries },
    });
  });
  after(() => workbench?.close());

  it('is under 2.5 MB', async () => {
    const { size } = fs.statSync(
      path.join(await installedExtensions(await findEditor()), '..', 'cve-lens.vsix'),
    );
    assert.ok(size < 2_500_000, `${size} bytes`);
  });

  it('activates by itself, with no folder open', async () => {
    await workbench.runCommand('Developer: Show Running Extensions');

    const row = workbench.page.locator('.runtime-extensions-editor .extension', { hasText: 'CVE Lens' });
    await row.getByText(/Activation: \d+ms/).waitFor();
  });

  it("opens the walkthrough's example, which has a hover and needs no saving", async () => {
    await workbench.runCommand('Welcome: Open Walkthrough...');
    await workbench.pick('CVE Lens');
    await workbench.page.getByRole('button', { name: 'Open an Example' }).click();

    assert.match(await (await workbench.hoverOver('CVE-2021-44228')).innerText(), /Exploited/);
    assert.equal(await workbench.page.locator('.tab.dirty').count(), 0);
  });

  it('shows the watch list with its unread alert, and runs the saved query on the offline copy', async () => {
    await workbench.runCommand('View: Show CVE Lens');
    const [watched, queries] = ['Watch List', 'Saved Queries'].map((title) => sidebarView(workbench, title));
    await watched.row(`${STORED.dismissed}Exploited`).waitFor();
    await workbench.page
      .getByRole('treeitem', { name: `Unread: ${STORED.changed}` })
      .getByText('since 2026-08-17')
      .waitFor();
    await queries.expand('Parsers');
    await queries.row(`${STORED.onlyInCopy}Exploited`).waitFor();
  });
});
