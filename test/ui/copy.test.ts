import assert from 'node:assert/strict';
import { generationFiles } from '../support/bulk';
import { eventually, retry } from '../support/eventually';
import { startFileFeeds } from '../support/nvdFiles';
import { startWorkbench } from '../support/workbench';

describe('the offline copy, in the installed extension @slow', () => {
  let feeds, workbench;

  before(async () => {
    feeds = await startFileFeeds();
    workbench = await startWorkbench({ settings: { 'cveLens.feedMirror': feeds.url } });
  });
  after(async () => {
    await workbench?.close();
    await feeds.close();
  });

  it('cancels a download, downloads, and deletes', async () => {
    feeds.misbehave = (path) => path.endsWith('.json.gz');
    await workbench.runCommand('CVE Lens: Download All CVEs');
    await eventually(() => feeds.asked('.json.gz').length > 0);
    await workbench.notifications('Offline copy:').getByRole('button', { name: 'Cancel' }).click();
    await retry(() => assert.deepEqual(generationFiles(workbench.home), []));

    feeds.misbehave = undefined;
    await workbench.runCommand('CVE Lens: Download All CVEs');
    await workbench.notifications('now has 7 CVEs from the public feeds').waitFor();

    await workbench.runCommand('CVE Lens: Delete Offline Copy');
    await workbench.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Delete' }).click();
    await retry(() => assert.deepEqual(generationFiles(workbench.home), []));
  });
});
