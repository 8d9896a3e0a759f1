import { startServe } from '../support/cli';
import { IDS, startFeedServer } from '../support/feedServer';
import { packageLock, trivyReport } from '../support/reports';
import { tempFolder } from '../support/temp';
import { startWorkbench } from '../support/workbench';

describe('reports and a service in Restricted Mode @slow', () => {
  let feeds, service, workbench: Awaited<ReturnType<typeof startWorkbench>>;
  const lens = (hasText: RegExp) => workbench.lenses().filter({ hasText });

  before(async () => {
    feeds = await startFeedServer();
    const served = { 'trivy.json': trivyReport('/srv/app/package-lock.json', [{ id: IDS.exploited }]) };
    service = await startServe([tempFolder(served)], { mirror: feeds.url });
    workbench = await startWorkbench({
      folder: tempFolder({
        'package-lock.json': packageLock(),
        'nightly.json': trivyReport('package-lock.json', [{ id: IDS.likely }, { id: IDS.exploited }]),
        'failed.json': '{"error":{"code":"ENOLOCK"}}',
      }),
      trust: false,
      env: { CVE_LENS_URL: service.url, CVE_LENS_TOKEN: service.token },
      settings: { 'cveLens.feedMirror': feeds.url },
    });
  });
  after(() => Promise.all([workbench?.close(), service?.close(), feeds?.close()]));

  const openFromExplorer = (hasText: string) =>
    workbench.chooseFromMenu(workbench.page.locator('.explorer-item', { hasText }), 'Open Scanner Report');

  it("marks the service's finding once its lockfile is opened", async () => {
    await workbench.openFile('package-lock.json');
    await lens(/1 CVE · 1 exploited/).waitFor();
  });

  it('names the file and the cause when an opened report is a failed scan', async () => {
    await openFromExplorer('failed.json');
    await workbench.notifications('failed.json: The scan failed: ENOLOCK').waitFor();
  });

  it("merges an opened report with the service's findings, and still has it after a reload", async () => {
    await openFromExplorer('nightly.json');
    await lens(/2 CVEs · 1 exploited/).waitFor();
    await workbench.reload();
    await workbench.openFile('package-lock.json');
    await lens(/2 CVEs · 1 exploited/).waitFor();
  });
});
