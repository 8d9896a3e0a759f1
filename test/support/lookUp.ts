import { retry, type Workbench } from './workbench';

/** Chooses an id in Look Up CVE. It tries again if a webview that is still taking the focus closes the picker. */
export async function pickId(workbench: Workbench, id: string) {
  await retry(async () => {
    await workbench.runCommand('CVE Lens: Look Up CVE');
    await workbench.page.getByPlaceholder(/Type an id/).fill(id, { timeout: 5000 });
    await workbench.quickPickRows(id).first().click({ timeout: 5000 });
  }, 60_000);
}
