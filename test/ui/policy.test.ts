import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { parsePolicy } from '../../src/scan/policy/parse';
import { IDS, startFeedServer } from '../support/feedServer';
import { gitRepository } from '../support/git';
import { packageLock, trivyReport } from '../support/reports';
import { sidebarView } from '../support/sidebar';
import { tempFolder } from '../support/temp';
import { retry, startWorkbench } from '../support/workbench';

describe('the policy file in the editor @slow', () => {
  const FLAWS = [
    { id: IDS.likely, name: 'tool' },
    { id: IDS.unlikely, name: 'widget' },
  ];
  let feeds, workbench, repository, findings;
  const failing = () =>
    findings
      .rows(/^CVE.*fails the gate/)
      .locator('.label-name')
      .allTextContents();

  before(async () => {
    feeds = await startFeedServer();
    repository = gitRepository();
    repository.commit('2026-01-01', { 'README.md': 'A shop.' });
    repository.git('checkout', '-b', 'change');
    repository.commit('2026-01-02', {
      'package-lock.json': packageLock({ tool: '1.0.0', widget: '1.0.0', '@acme/ui': '1.0.0' }),
      'trivy.json': trivyReport('package-lock.json', FLAWS),
      '.npmrc': '@acme:registry=https://packages.acme.example\n',
    });
    workbench = await startWorkbench({
      folders: [repository.folder],
      settings: { 'cveLens.feedMirror': feeds.url, 'cveLens.osv.enabled': true },
    });
    findings = sidebarView(workbench, 'Findings');
    await workbench.runCommand('View: Show CVE Lens');
  });

  after(() => Promise.all([workbench?.close(), feeds.close()]));

  it('sends no name of a private registry', async () => {
    await findings.row(IDS.likely).waitFor();
    await retry(async () => assert.match(feeds.sent, /widget/));
    assert.doesNotMatch(feeds.sent, /acme/);
    assert.deepEqual(await failing(), []);
  });

  it('creates a valid file, and shows what its gate fails on', async () => {
    await workbench.runCommand('CVE Lens: Create Policy File');
    await workbench.page.locator('.statusbar-item', { hasText: 'JSON with Comments' }).waitFor();
    assert.equal(
      parsePolicy(fs.readFileSync(path.join(repository.folder, '.cve-lens.json'), 'utf8')).failOn,
      'likely',
    );
    await retry(async () => assert.deepEqual(await failing(), [IDS.likely]));
  });

  it('follows an edit', async () => {
    repository.write({
      '.cve-lens.json': '{ "failOn": "unlikely", "query": "package:widget OR verdict:exploited" }',
    });
    await findings.row(/^Unlikely1 · 1 fails the gate/).click();
    await retry(async () => assert.deepEqual(await failing(), [IDS.unlikely]));
    await workbench.openFile('package-lock.json');
    // The lenses move the lines when they arrive.
    await retry(async () =>
      assert.match(await (await workbench.hoverOver('node_modules/widget')).innerText(), /Fails the gate/),
    );
  });

  it('exports the SBOM, with the findings', async () => {
    await workbench.runCommand('CVE Lens: Export SBOM');
    await workbench.pick('CycloneDX with VEX');
    const file = path.join(tempFolder(), 'shop.cdx.json');
    await workbench.saveAs('sbom.cdx.json', file);
    await workbench.notifications('Exported the SBOM to shop.cdx.json').waitFor();
    const { components, vulnerabilities } = JSON.parse(fs.readFileSync(file, 'utf8'));
    assert.ok(components.some(({ purl }) => purl === 'pkg:npm/widget@1.0.0'));
    assert.deepEqual(vulnerabilities.map(({ id }) => id).sort(), FLAWS.map(({ id }) => id).sort());
  });

  it('says that an invalid file cannot be used, and sends no name meanwhile', async () => {
    repository.write({ '.cve-lens.json': '{\n"privat": ["secret-*"] }' });
    await findings.row(/cve-lens\.json.*cannot be used/).waitFor();
    repository.write({
      'package-lock.json': packageLock({
        tool: '1.0.0',
        widget: '1.0.0',
        'secret-a': '1.0.0',
        fresh: '1.0.0',
      }),
    });
    await findings.row(/Not checked: 4 packages/).waitFor();
    repository.write({ '.cve-lens.json': '{ "private": ["secret-*"] }' });
    await retry(async () => assert.match(feeds.sent, /fresh/));
    assert.doesNotMatch(feeds.sent, /secret/);
  });

  it('moves the base of "new on this branch" when the other branch does', async () => {
    await workbench.runCommand('CVE Lens: Show Only New Findings on This Branch');
    await workbench.pick('main');
    await findings.row(/^New since main2 findings/).waitFor();
    repository.git('branch', '--force', 'main', 'change');
    await findings.row(/^New since main0 findings/).waitFor();
  });
});
