import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { IDS, startFeedServer } from '../support/feedServer';
import { gitRepository } from '../support/git';
import { grypeReport, npmAuditReport, packageLock, trivyReport } from '../support/reports';
import { sidebarView } from '../support/sidebar';
import { tempFolder } from '../support/temp';
import { retry, startWorkbench } from '../support/workbench';

describe('the side bar, in a workspace of two roots @slow', () => {
  const flaws = Array.from({ length: 44 }, (_, n) => ({ id: `CVE-2024-9${1000 + n}`, name: `package-${n}` }));
  const lockfile = packageLock(Object.fromEntries(flaws.map(({ name }) => [name, '1.0.0'])));
  let feeds, workbench, folder, findings, mentions;
  const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);
  const cursorAt = (place) => workbench.page.locator('.statusbar-item', { hasText: place }).waitFor();

  before(async () => {
    feeds = await startFeedServer();
    flaws.forEach(({ id }, n) => (feeds.data.cves[id] = { epss: [n < 3 ? 0.5 - n / 10 : 0.001, 0.5] }));
    folder = tempFolder({
      'one/package-lock.json': lockfile,
      'one/.gitignore': '*.json\n',
      'one/notes.md': `${IDS.unlikely}\n\nsee ${IDS.exploited}\nand ${IDS.exploited} again\n`,
      'two/package-lock.json': packageLock({ other: '1.0.0', 'package-0': '1.0.0' }),
      'two/.gitignore': '*.json\n',
      'two/drafts/old.md': IDS.unscored,
    });
    workbench = await startWorkbench({
      folders: ['one', 'two'].map((name) => path.join(folder, name)),
      settings: { 'cveLens.feedMirror': feeds.url, 'search.exclude': { drafts: true } },
    });
    [findings, mentions] = ['Findings', 'In This Workspace'].map((title) => sidebarView(workbench, title));
    await workbench.runCommand('View: Show CVE Lens');
  });

  after(() => Promise.all([workbench?.close(), feeds.close()]));

  it('tells nothing read, a failed scan and a clean report apart', async () => {
    await findings.says('Nothing has been checked yet');
    write('one/trivy.json', '');
    await findings.says(/The findings are unknown.*trivy\.json.*empty/);
    await retry(async () =>
      assert.deepEqual(await findings.labels(), ['trivy.json', 'Retry', 'Not checked: 3 files.']),
    );
    await workbench.page
      .locator('.statusbar')
      .getByLabel(/one\/trivy\.json: .*empty/)
      .first()
      .waitFor();
    write('one/trivy.json', trivyReport('package-lock.json', []));
    await retry(async () =>
      assert.deepEqual(await findings.labels(), ['No findings in what was checked', 'Not checked: 1 file.']),
    );
  });

  it('lists what was not checked, and says "No findings" only when nothing is left', async () => {
    await findings.expand('Not checked');
    await findings.row('The dependency check is off').waitFor();
    await findings.row('Check Dependencies').waitFor();
    write('two/trivy.json', trivyReport('package-lock.json', []));
    await retry(async () => assert.deepEqual(await findings.labels(), ['No findings', '2 reports read.']));
  });

  it('counts what three scanners report once, in the view, the badge and the status item', async () => {
    write('one/trivy.json', trivyReport('package-lock.json', flaws));
    write('one/grype.json', grypeReport('package-lock.json', flaws));
    write('one/audit.json', npmAuditReport(flaws));
    await findings.row(/^Likely3$/).waitFor();
    await findings.row(/^Unlikely41$/).waitFor();
    const row = findings.row('CVE-2024-91000package-0 → 1.0.1 · 50%');
    const [id, view] = await Promise.all([row.locator('.label-name').boundingBox(), row.boundingBox()]);
    assert.ok(id.x + id.width < view.x + view.width - 100, 'the id is whole, with room for the package');
    assert.doesNotMatch(await row.textContent(), /EPSS/);
    await retry(async () => assert.match(await findings.header.textContent(), /44 findings · EPSS v5/));
    await workbench.page.locator('.statusbar-item', { hasText: 'CVE Lens: 44 findings' }).waitFor();
    await workbench.page.getByLabel('3 exploited or likely, of 44 findings').first().waitFor();
  });

  it("opens each finding in its own root's file, and keeps a row open through an update", async () => {
    await findings.expand('package-1 ');
    write('two/trivy.json', trivyReport('package-lock.json', flaws.slice(0, 1)));
    await findings.row(/package-0.*two\/package-lock/).click();
    await cursorAt('Ln 5, Col 1');
    await findings.row(/package-0.*one\/package-lock/).click();
    await cursorAt('Ln 4, Col 1');
    await findings.row(/^CVE-2024-91001Likely/).waitFor();
  });

  it('marks the findings of a report that was cut short as stale', async () => {
    write('two/trivy.json', '{"SchemaVersion": 2, "Resu');
    await findings.row(/^trivy\.json/).waitFor();
    await findings.row(/stale.*package-0/).waitFor();
  });

  it('scans for ids once its view is opened, down to the line', async () => {
    assert.deepEqual(feeds.asked(IDS.unlikely), []);
    await findings.header.click();
    await mentions.header.click();
    await mentions.row(`${IDS.exploited}Exploited`).waitFor();
    assert.deepEqual(await mentions.labels(), [IDS.exploited, IDS.unlikely]);
    await mentions.expand(IDS.exploited);
    await mentions.expand('notes.md');
    await mentions.row('4: and').click();
    await cursorAt('Ln 4, Col 19');
  });

  it('keeps the ids current as files change', async () => {
    write('two/new.md', Buffer.from(`\ufeff${IDS.likely}`, 'utf16le'));
    write('one/.gitignore', '*.json\nnotes.md\n');
    await retry(async () => assert.deepEqual(await mentions.labels(), [IDS.likely]));
    fs.rmSync(path.join(folder, 'two/new.md'));
    await mentions.says('No file mentions');
  });

  it('lists only what the branch adds, follows further edits, and exports that', async () => {
    const { git } = gitRepository(folder);
    write('two/trivy.json', trivyReport('package-lock.json', flaws.slice(0, 1)));
    git('add', '--force', '*.json');
    git('commit', '--message', 'Add the lockfiles');
    await workbench.runCommand('CVE Lens: Show Only New Findings on This Branch');
    await workbench.pick('main');
    await findings.row(/^New since main0 findings$/).waitFor();

    write('two/package-lock.json', packageLock({ other: '1.0.0', fresh: '1.0.0' }));
    write('two/trivy.json', trivyReport('package-lock.json', [{ id: IDS.exploited, name: 'fresh' }]));
    await findings.row(/^New since main1 finding · 1 fixed$/).waitFor();
    const listed = await findings.rows('→').allTextContents();
    assert.match(listed.join('\n'), new RegExp(`^${IDS.exploited}fresh → 1\\.0\\.1.*$`));

    const exported = async (format: string, name: string) => {
      await workbench.runCommand('CVE Lens: Export Findings');
      await workbench.pick(format);
      const input = workbench.page.locator('.quick-input-box input');
      await retry(async () => assert.equal(path.basename(await input.inputValue()), name));
      // The dialog ignores Enter while it lists its folder.
      await retry(async () => {
        await workbench.page.keyboard.press('Enter');
        await input.waitFor({ state: 'hidden', timeout: 2000 });
      });
      await workbench.notifications(`Exported the findings to ${name}`).waitFor();
      return fs.readFileSync(path.join(folder, 'one', name), 'utf8');
    };
    assert.match(
      await exported('Markdown', 'findings.md'),
      /1 new, 1 fixed[^]*`fresh 1\.0\.0`[^]*### Fix plan/,
    );
    // The editor shows at most three pop-ups in 800 ms, and each export has two.
    await workbench.page.waitForTimeout(800);
    assert.match(await exported('CSV', 'findings.csv'), /^\ufeffid,verdict,.*\r\n.*,fresh,1\.0\.0,.*\r\n$/);
  });
});
