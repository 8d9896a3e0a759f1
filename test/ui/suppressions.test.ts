import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DAY, dayOf } from '../../src/core/time';
import { eventually, retry } from '../support/eventually';
import { IDS, startFeedServer } from '../support/feedServer';
import { gitRepository } from '../support/git';
import { startWorkbench } from '../support/workbench';

const REPORT = {
  SchemaVersion: 2,
  ArtifactName: '.',
  ArtifactType: 'filesystem',
  Results: [
    {
      Target: 'requirements.txt',
      Type: 'pip',
      Vulnerabilities: [
        { VulnerabilityID: IDS.likely, PkgName: 'widget', InstalledVersion: '1.0.0', Severity: 'HIGH' },
      ],
    },
  ],
};

describe('suppressions in the window', () => {
  let feeds, workbench, folder;

  before(async () => {
    feeds = await startFeedServer();
    const repository = gitRepository();
    repository.commit('2018-05-10', {
      'old/.trivyignore': `${IDS.unlikely}\n${IDS.exploited}\n`,
      'requirements.txt': 'widget==1.0.0\n',
      'trivy.json': JSON.stringify(REPORT),
    });
    folder = repository.folder;
    workbench = await startWorkbench({ folder, trust: false, settings: { 'cveLens.feedMirror': feeds.url } });
  });

  after(async () => {
    await workbench?.close();
    await feeds?.close();
  });

  it('lists entries worst first, and dates them only once the folder is trusted', async () => {
    await workbench.runCommand('CVE Lens: Review Suppressions');
    await workbench.quickPickRows(IDS.unlikely).waitFor();
    assert.match(await workbench.quickPickRows().first().innerText(), /CVE-2021-44228[^]*unknown date/);
    await workbench.page.keyboard.press('Escape');
    await workbench.runCommand('Workspaces: Manage Workspace Trust');
    await workbench.page
      .locator('.workspace-trust-editor .monaco-button', { hasText: /^Trust/ })
      .first()
      .click();
    await workbench.page.getByText('You trust this folder').waitFor();
    await workbench.runCommand('View: Close Editor');
    await workbench.runCommand('CVE Lens: Review Suppressions');
    await workbench.pick('Ignored on 2018-05-10; known exploited since 2021-12-10');
  });

  it('sets an expiry from the hover', async () => {
    await (await workbench.hoverOver(IDS.exploited)).getByText('Set Expiry').click();
    await workbench.answer('Expiry', '30');
    await workbench.page.locator('.view-line', { hasText: `exp:${dayOf(Date.now() + 30 * DAY)}` }).waitFor();
  });

  it("suppresses a finding in a new file of its scanner's, and undoes that", async () => {
    const file = path.join(folder, '.trivyignore');
    const hoverOnFinding = async (words) => {
      await workbench.openFile('requirements.txt');
      return eventually(async () => {
        const hover = await workbench.hoverOver('widget');
        assert.match(await hover.innerText(), words);
        return hover;
      });
    };
    await (await hoverOnFinding(/Suppress\b/)).getByRole('link', { name: /^Suppress/ }).click();
    await workbench.answer('Why is it safe', 'Tests only');
    await workbench.answer('Expiry', '2999-01-01');
    const entry = `# Tests only\n${IDS.likely} exp:2999-01-01 # reviewed:${dayOf(Date.now())}\n`;
    await retry(() => assert.equal(fs.readFileSync(file, 'utf8'), entry));
    await hoverOnFinding(/Ignored in \.trivyignore, line 2: Tests only/);

    await workbench.page.keyboard.press('Escape');
    await workbench.runCommand('View: Open Previous Recently Used Editor');
    const written = workbench.page.locator('.view-line', { hasText: 'exp:2999' });
    await written.click();
    await workbench.page.keyboard.press('ControlOrMeta+z');
    await written.waitFor({ state: 'hidden' });
  });

  it("says in the review's title how old its data is, and when a file could not be read", async () => {
    const title = workbench.page.locator('.quick-input-title');
    await workbench.runCommand('CVE Lens: Review Suppressions');
    await title.getByText(/ entries in \d files? · as of \d{4}-\d\d-\d\d$/).waitFor();
    fs.writeFileSync(path.join(folder, 'osv-scanner.toml'), '[[IgnoredVulns');
    await retry(async () => {
      await workbench.runCommand('CVE Lens: Review Suppressions');
      await title.getByText(/ files · incomplete · as of /).waitFor({ timeout: 3000 });
    });
  });
});
