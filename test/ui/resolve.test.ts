import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { IDS, startFeedServer } from '../support/feedServer';
import { npmRegistry } from '../support/registries/npm';
import { readFolder, tempFolder } from '../support/temp';
import { startWorkbench } from '../support/workbench';

const manifest = (name: string) => `{\n  "dependencies": {\n    "${name}": "^1.0.0"\n  }\n}\n`;
const FILES = { 'package.json': manifest('web'), 'notes.md': `Is ${IDS.aliasOfExploited} a problem here?\n` };

describe('resolving with the project’s tool @slow', () => {
  let feeds, registry, workbench, folder;
  const dialog = () => workbench.page.locator('.monaco-dialog-box');
  const lens = (hasText: string) => workbench.lenses().filter({ hasText });
  const row = (hasText: string) => workbench.treeRows('Findings').filter({ hasText });

  async function start(trust: boolean) {
    folder = tempFolder(FILES);
    const { HOME, npm_config_registry } = registry.env;
    workbench = await startWorkbench({
      folder,
      trust,
      env: { npm_config_registry, npm_config_cache: HOME, npm_config_update_notifier: 'false' },
      settings: { 'cveLens.feedMirror': feeds.url, 'cveLens.osv.enabled': true },
    });
    await workbench.openFile('package.json');
    await workbench.runCommand('Focus on Findings View');
    await row('Not checked:').waitFor();
  }

  before(async () => {
    feeds = await startFeedServer();
    feeds.data.matches['npm|dash|1.0.0'] = [IDS.aliasOfExploited];
    feeds.data.advisories[IDS.aliasOfExploited].affected = [
      {
        package: { ecosystem: 'npm', name: 'dash' },
        ranges: [{ type: 'SEMVER', events: [{ introduced: '0' }, { fixed: '1.0.5' }] }],
      },
    ];
    registry = await npmRegistry({ 'dash@1.0.0': {}, 'web@1.0.0': { dependencies: { dash: '^1' } } });
  });
  afterEach(() => workbench?.close());
  after(() => Promise.all([feeds.close(), registry.close()]));

  it('shows the command, runs it only then, and drops the result when the manifest changes', async () => {
    await start(true);
    await lens('Resolve with npm').waitFor();
    await lens('Resolve with npm').getByText('Resolve with npm').click();
    await dialog().getByText('npm install --package-lock-only').waitFor();
    await dialog().getByRole('button', { name: 'Cancel' }).click();
    assert.equal(fs.existsSync(path.join(workbench.home, 'resolved')), false);

    await row('Resolve with npm').click();
    await dialog().getByRole('button', { name: 'Run' }).click();
    await lens('Resolved with npm on').waitFor();
    await row('dash').first().waitFor();
    assert.deepEqual(readFolder(folder), FILES);
    await workbench.openFile('notes.md');
    await (await workbench.hoverOver(IDS.aliasOfExploited)).getByText('Resolved with npm on').waitFor();

    fs.writeFileSync(path.join(folder, 'package.json'), manifest('absent'));
    await row('Resolve with npm').click();
    await dialog().getByRole('button', { name: 'Run' }).click();
    await workbench
      .notifications('npm failed with status 1')
      .getByRole('button', { name: 'Show Output' })
      .click();
    await workbench.page.locator('.part.panel', { hasText: /404/ }).waitFor();
  });

  it('is not offered in Restricted Mode', async () => {
    await start(false);
    await lens('lockfile').waitFor();
    assert.equal(await lens('Resolve with').count(), 0);
    await row('Not checked:').click();
    await row('No exact version').waitFor();
    assert.equal(await row('Resolve with').count(), 0);
  });
});
