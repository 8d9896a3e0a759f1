import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { findIds } from '../../src/model/ids';
import { sharedPath, startRealMirror } from '../support/shared';
import { tempFolder } from '../support/temp';
import { retry, startWorkbench } from '../support/workbench';

describe('the installed VSIX on the real data, in Restricted Mode @slow', () => {
  const folder = tempFolder({ 'notes.md': '# Notes\n\nCVE-2025-55182\n' });
  let mirror, workbench;

  before(async () => {
    fs.cpSync(sharedPath('data', 'suppressions', 'trivyignore-moj-log4shell'), folder, { recursive: true });
    fs.cpSync(sharedPath('data', 'lockfiles', 'pnpm-lock.yaml'), path.join(folder, 'pnpm-lock.yaml'));
    mirror = await startRealMirror('--kev', '2025-01-24');
    workbench = await startWorkbench({ folder, trust: false, env: { CVE_LENS_FEED_MIRROR: mirror.url } });
  });

  after(() => Promise.all([workbench?.close(), mirror?.close()]));

  /** Opens a file at the first line that has the id on it. */
  async function openAt(file, id) {
    const line = fs
      .readFileSync(path.join(folder, file), 'utf8')
      .split('\n')
      .findIndex((text) => text.includes(id));
    await workbench.openFile(file);
    await workbench.runCommand('Go to Line/Column...');
    await workbench.typeInQuickPick(`:${line + 1}:${file.endsWith('yaml') ? 9999 : 1}`);
    await workbench.page.keyboard.press('Enter');
  }

  it('hovers and lenses a real ignore file', async () => {
    const file = fs.readdirSync(folder).find((name) => name.includes('trivyignore'));
    await openAt(file, 'CVE-2021-44228');
    await workbench
      .lenses()
      .filter({ hasText: 'Exploited · EPSS v5 >99.9% · CVSS 10.0 Critical' })
      .first()
      .waitFor();
    await retry(async () =>
      assert.match(
        await (await workbench.hoverOver('CVE-2021-44228')).innerText(),
        /Exploited · CVE-2021-44228[^]*JNDI features/,
      ),
    );
  });

  it('says that the one id of a large lockfile is not found', async () => {
    const [{ id }] = findIds(fs.readFileSync(path.join(folder, 'pnpm-lock.yaml'), 'utf8'));
    await openAt('pnpm-lock.yaml', id);
    await workbench.lenses().filter({ hasText: 'Not found' }).waitFor();
  });

  it('shows exactly one notification when a watched CVE joins KEV', async () => {
    await workbench.openFile('notes.md');
    await (await workbench.hoverOver('CVE-2025-55182')).getByText('Watch', { exact: true }).click();
    await retry(async () =>
      assert.match(
        await (await workbench.hoverOver('CVE-2025-55182')).innerText(),
        /Likely[^]*Stop Watching/,
      ),
    );

    await mirror.close();
    mirror = await startRealMirror('--port', new URL(mirror.url).port, '--kev', '2026-08-07');
    await workbench.runCommand('CVE Lens: Refresh');
    await workbench.notifications('CVE-2025-55182: known exploited since').waitFor();
    await workbench.lenses().filter({ hasText: 'Exploited' }).waitFor();
    assert.equal(await workbench.notifications(/CVE-/).count(), 1);
  });
});
