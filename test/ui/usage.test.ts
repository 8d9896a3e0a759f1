import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { osvRecord } from '../support/advisories';
import { npmProject } from '../support/codeUsage';
import { IDS, startFeedServer } from '../support/feedServer';
import { tempFolder } from '../support/temp';
import { retry, startWorkbench } from '../support/workbench';

const FEED = `package feed

import "example.com/net/html"

func Read(text string) {
	html.Parse(text)
}
`;

describe('usage in source code, in Restricted Mode @slow', () => {
  let feeds, workbench;

  before(async () => {
    feeds = await startFeedServer();
    const go = osvRecord('GO-2026-9001', 'Go', 'example.com/net', 'introduced 0, fixed 1.2.0', {
      aliases: [IDS.exploited],
    });
    Object.assign(go.affected[0], {
      ecosystem_specific: { imports: [{ path: 'example.com/net/html', symbols: ['Parse'] }] },
    });
    const npm = osvRecord('GHSA-2222-3333-4444', 'npm', 'dash', 'introduced 0, fixed 1.0.5');
    Object.assign(feeds.data.advisories, {
      [go.id]: go,
      [npm.id]: npm,
      [IDS.exploited]: { aliases: [go.id] },
    });
    Object.assign(feeds.data.matches, { 'Go|example.com/net|1.0.0': [go.id], 'npm|dash|1.0.0': [npm.id] });
    workbench = await startWorkbench({
      folder: tempFolder({
        ...npmProject(['dash']),
        'main.js': 'start();\n',
        'go.mod': 'module example.com/feed\n\ngo 1.21\n\nrequire example.com/net v1.0.0\n',
        'feed.go': FEED,
        'notes.md': `${IDS.exploited}\n`,
        'osv-scanner.toml': '',
      }),
      settings: { 'cveLens.feedMirror': feeds.url, 'cveLens.osv.enabled': true },
      trust: false,
    });
    await workbench.runCommand('View: Show CVE Lens');
  });
  after(() => Promise.all([workbench?.close(), feeds?.close()]));

  const hoverWith = (text: string, content: RegExp) =>
    retry(async () => {
      const hover = await workbench.hoverOver(text);
      assert.match(await hover.innerText(), content);
      const height = await hover.locator('.monaco-hover-content').evaluate((element) => element.scrollHeight);
      assert.ok(height <= 250, `It is ${height} pixels high.`);
      return hover;
    });

  it("opens the references view from an id's hover", async () => {
    await workbench.page.locator('.statusbar-item', { hasText: 'Restricted Mode' }).waitFor();
    await workbench.openFile('notes.md');
    const hover = await hoverWith(IDS.exploited, /Calls html\.Parse in feed\.go:6/);
    await hover.getByText('Calls html.Parse').click();
    await workbench.page.locator('.reference-zone-widget .ref-tree', { hasText: 'html.Parse' }).waitFor();
    await workbench.page.keyboard.press('Escape');
  });

  it("marks the call and not the import, with the dependency's hover and quick fix", async () => {
    await workbench.openFile('feed.go');
    await hoverWith('Parse', /Calls html\.Parse\. example\.com\/net[^]*Exploited · example\.com\/net/);
    assert.equal(await workbench.page.locator('.editor-instance .squiggly-error').count(), 1);
    await workbench.clickOn('Parse');
    await workbench.runCommand('Quick Fix...');
    await workbench.page.locator('.action-widget', { hasText: /Upgrade example\.com\/net/ }).waitFor();
    await workbench.page.keyboard.press('Escape');
  });

  it('follows a file that is saved', async () => {
    await workbench.openFile('package.json');
    await hoverWith('dash', /No import found/);
    fs.appendFileSync(path.join(workbench.folder, 'main.js'), 'require("dash");\n');
    await hoverWith('dash', /Imported in main\.js:2/);
  });

  it('groups the findings by it, and shows it on the page', async () => {
    await workbench.runCommand('CVE Lens: Group Findings By...');
    await workbench.pick('Usage');
    await workbench
      .treeRows('Findings')
      .filter({ hasText: /^Imported/ })
      .waitFor();
    await workbench
      .treeRows('Findings')
      .filter({ hasText: /^Called/ })
      .waitFor();
    await workbench.openFile('go.mod');
    await (
      await hoverWith('example.com/net', /Calls html/)
    )
      .getByRole('link', { name: IDS.exploited })
      .last()
      .click();
    await (
      await workbench.webview()
    )
      .getByRole('button', { name: 'Calls html.Parse in feed.go:6' })
      .waitFor();
  });

  it('offers the evidence as the start of a reason', async () => {
    await (await workbench.webview()).getByRole('button', { name: 'Suppress…' }).click();
    await workbench.quickPickRows().first().click();
    await workbench.page.getByPlaceholder('Choose the files to write').waitFor();
    await workbench.page.keyboard.press('Enter');
    assert.equal(
      await workbench.page.getByPlaceholder('Reason').inputValue(),
      'Calls html.Parse in feed.go:6. ',
    );
  });
});
