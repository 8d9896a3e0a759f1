import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DAY, formatDay } from '../../src/base/time';
import { eventually, retry } from '../support/eventually';
import { IDS, startFeedServer } from '../support/feedServer';
import { gitRepository } from '../support/git';
import { grypeReport, packageLock, trivyReport } from '../support/reports';
import { sidebarView } from '../support/sidebar';
import { startWorkbench } from '../support/workbench';

const LOCKFILE = 'package-lock.json';
const GHSA = 'GHSA-5555-6666-7777';
const GRYPE_RULES = 'ignore: []\n';

describe('suppressions in the window @slow', () => {
  let feeds, workbench, folder;

  before(async () => {
    feeds = await startFeedServer();
    const repository = gitRepository();
    repository.commit('2018-05-10', {
      'old/.trivyignore': `${IDS.unlikely}\n${IDS.exploited}\n`,
      [LOCKFILE]: packageLock({ widget: '1.0.0', gadget: '1.0.0' }),
      'trivy.json': trivyReport(LOCKFILE, [
        { id: GHSA, aliases: [IDS.likely] },
        { id: IDS.exploitAvailable, name: 'gadget' },
      ]),
      'grype.json': grypeReport(LOCKFILE, [{ id: IDS.likely }]),
      '.grype.yaml': GRYPE_RULES,
    });
    repository.git('config', 'user.name', 'Security team');
    folder = repository.folder;
    workbench = await startWorkbench({
      folder,
      trust: false,
      settings: { 'cveLens.feedMirror': feeds.url },
    });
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
    await workbench.page
      .locator('.view-line', { hasText: `exp:${formatDay(Date.now() + 30 * DAY)}` })
      .waitFor();
  });

  describe('Suppress', () => {
    const at = (name) => path.join(folder, name);
    const read = (name) => (fs.existsSync(at(name)) ? fs.readFileSync(at(name), 'utf8') : null);
    const expectFiles = (trivy, grype) =>
      retry(() => assert.deepEqual([read('.trivyignore'), read('.grype.yaml')], [trivy, grype]));
    let findings;
    const expectSuppressed = (amount) =>
      amount > 0
        ? findings.row(`Suppressed${amount}`).waitFor()
        : findings.row('Suppressed').waitFor({ state: 'hidden' });

    before(async () => {
      findings = sidebarView(workbench, 'Findings');
      await workbench.runCommand('File: Revert File');
      await workbench.runCommand('View: Show CVE Lens');
    });

    /** Keeps every file ticked. */
    async function decide(decision) {
      await workbench.pick(decision);
      await workbench.quickPickRows('.grype.yaml').waitFor();
      await workbench.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    }

    async function pressInHover(name) {
      await workbench.openFile(LOCKFILE);
      await retry(async () =>
        (await workbench.hoverOver('widget')).getByRole('link', { name }).click({ timeout: 2000 }),
      );
    }

    it('changes no file while one is broken or has unsaved edits', async () => {
      fs.writeFileSync(at('.grype.yaml'), 'ignore: [\n');
      await pressInHover(/^Suppress/);
      await decide('Risk accepted');
      await workbench.notifications(/\.grype\.yaml: .*not valid YAML/).waitFor();
      await expectFiles(null, 'ignore: [\n');

      fs.writeFileSync(at('.grype.yaml'), GRYPE_RULES);
      await workbench.openFile('.grype.yaml');
      await workbench.page.locator('.view-line', { hasText: '[]' }).click();
      await workbench.page.keyboard.press('ControlOrMeta+End');
      await workbench.page.keyboard.type('# Mine');
      await workbench.page.locator('.tab.dirty').waitFor();
      await pressInHover(/^Suppress/);
      await decide('Risk accepted');
      await workbench.notifications(/\.grype\.yaml: It has unsaved changes/).waitFor();
      await expectFiles(null, GRYPE_RULES);
      await workbench.openFile('.grype.yaml');
      await workbench.clickOn('Mine');
      await workbench.runCommand('File: Revert File');
      await workbench.runCommand('Notifications: Clear All Notifications');
    });

    it('writes the file of each scanner, and one undo takes that back on disk', async () => {
      await pressInHover(/^Suppress/);
      await decide('Risk accepted');
      await workbench.answer('Why is it safe', 'Tests only');
      await workbench.answer('Expiry', '2999-01-01');
      await expectSuppressed(1);
      assert.equal(
        read('.trivyignore'),
        `# Tests only\n${GHSA} exp:2999-01-01 # reviewed:${formatDay(Date.now())}\n`,
      );
      assert.match(read('.grype.yaml'), new RegExp(`${IDS.likely}[^]*widget[^]*Tests only`));

      await workbench.page.keyboard.press('ControlOrMeta+z');
      await expectFiles(null, GRYPE_RULES);
      await expectSuppressed(0);
    });

    it('renews an expired entry, keeps what another program wrote meanwhile, and Unsuppress restores every byte', async () => {
      await workbench.runCommand('Notifications: Clear All Notifications');
      const expired = `# Old reason\r\n${GHSA} exp:2020-01-01`;
      const rules = `ignore: # Ours\n  - vulnerability: ${IDS.unlikely}\n`;
      fs.writeFileSync(at('.trivyignore'), expired);
      await pressInHover(/^Suppress/);
      await decide('The vulnerable code never runs');
      await workbench.answer('Why is it safe', 'Tests only');
      fs.writeFileSync(at('.grype.yaml'), rules);
      await workbench.answer('Expiry', '2999-01-01');
      await workbench.notifications('Renewed 1 entry, and kept the earlier reason').waitFor();
      await expectSuppressed(1);
      assert.match(
        read('.trivyignore'),
        /^# Old reason\s+# Tests only\s+GHSA\S+ exp:2999-01-01 # reviewed:\S+\s*$/,
      );
      assert.ok(read('.grype.yaml').startsWith(rules) && read('openvex.json'));

      await pressInHover('Unsuppress');
      await expectFiles(expired, rules);
      await expectSuppressed(0);
      assert.equal(read('openvex.json'), null);
      fs.rmSync(at('.trivyignore'));
      fs.writeFileSync(at('.grype.yaml'), GRYPE_RULES);
    });

    it('takes one reason for several rows, and Unsuppress removes the entries of one', async () => {
      await workbench.runCommand('Notifications: Clear All Notifications');
      if ((await findings.rows('gadget').count()) === 0) {
        await findings.expand('Exploit available');
      }
      await findings.row('widget').click({ modifiers: ['ControlOrMeta'] });
      await findings.row('gadget').click({ modifiers: ['ControlOrMeta'] });
      await findings.pressOnRow('gadget', 'Suppress');
      await decide('The vulnerable code never runs');
      await workbench.answer('Why is it safe', 'Unused');
      await workbench.answer('Expiry', '');
      await expectSuppressed(2);
      assert.match(JSON.parse(read('openvex.json')).author, /Security team/);
      const products = () =>
        JSON.parse(read('openvex.json')).statements.map((each) => each.products[0].subcomponents[0]['@id']);
      assert.deepEqual(products(), ['pkg:npm/widget@1.0.0', 'pkg:npm/gadget@1.0.0']);

      await pressInHover('Unsuppress');
      await expectSuppressed(1);
      assert.deepEqual(products(), ['pkg:npm/gadget@1.0.0']);
      assert.deepEqual((read('.trivyignore') + read('.grype.yaml')).match(/(CVE|GHSA)-\S+/g), [
        IDS.exploitAvailable,
      ]);

      await workbench.notifications('Removed 3 entries').getByRole('button', { name: 'Undo' }).click();
      await expectSuppressed(2);
      assert.equal(products().length, 2);
    });

    it("warns of an id that the scanner won't apply, and adds the right one with a quick fix", async () => {
      const line = `${IDS.likely} # reviewed:2026-07-02`;
      fs.writeFileSync(at('.trivyignore'), `# Old reason\n${line}\n`);
      await workbench.openFile(at('.trivyignore'));
      await eventually(async () => {
        const hover = await workbench.hoverOver(IDS.likely);
        return (await hover.innerText()).includes(`Trivy reports this as ${GHSA}`);
      });
      await workbench.clickOn(IDS.likely);
      await workbench.page.keyboard.press('ControlOrMeta+.');
      await workbench.page.locator('.action-widget').getByText(`Add ${GHSA}`).waitFor();
      await workbench.page.keyboard.press('Enter');
      await retry(() =>
        assert.equal(
          read('.trivyignore'),
          `# Old reason\n${line}\n\n# Old reason\n${GHSA} # reviewed:2026-07-02\n`,
        ),
      );
      await workbench.page.locator('.squiggly-warning').waitFor({ state: 'hidden' });
    });

    it('counts no entry that breaks the policy, and writes none', async () => {
      await workbench.runCommand('Notifications: Clear All Notifications');
      fs.rmSync(at('openvex.json'));
      fs.writeFileSync(at('.grype.yaml'), GRYPE_RULES);
      fs.writeFileSync(at('.cve-lens.json'), '{ "suppressions": { "maxDays": 30 } }');
      await expectSuppressed(0);
      await eventually(async () => {
        const hover = await workbench.hoverOver(GHSA);
        return (await hover.innerText()).includes('does not count: it has no expiry');
      });
      await pressInHover(/^Suppress/);
      await decide('Risk accepted');
      await workbench.answer('Why is it safe', 'Tests only');
      const input = workbench.page.locator('.quick-input-widget');
      await input.getByText('the policy allows 30 days').waitFor();
      await workbench.page.keyboard.type('31');
      await input.getByText('Give an expiry of').waitFor();
      await input.locator('input[type=text]').fill('30');
      await workbench.page.keyboard.press('Enter');
      await expectSuppressed(1);
    });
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
