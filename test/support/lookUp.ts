import { retry, type Workbench } from './workbench';

/** Types in Look Up CVE until a row shows. It tries again if a webview that takes the focus closes the picker. */
export async function typeInLookUp(workbench: Workbench, text: string, row: string | RegExp) {
  await retry(async () => {
    await workbench.runCommand('CVE Lens: Look Up CVE');
    await workbench.page.getByPlaceholder(/Type an id/).fill(text, { timeout: 5000 });
    await workbench.quickPickRows(row).first().waitFor({ timeout: 5000 });
  }, 60_000);
}

export async function pickId(workbench: Workbench, id: string) {
  await retry(async () => {
    await typeInLookUp(workbench, id, id);
    await workbench.quickPickRows(id).first().click({ timeout: 5000 });
  }, 60_000);
}
