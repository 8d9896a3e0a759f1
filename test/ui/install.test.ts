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
});
