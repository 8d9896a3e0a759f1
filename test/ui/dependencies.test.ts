import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { IDS, startFeedServer } from '../support/feedServer';
import { npmLockfile } from '../support/scans';
import { tempFolder } from '../support/temp';
import { eventually, startWorkbench } from '../support/workbench';

const MANIFEST = '{\n  "dependencies": {\n    "dash": "^1.0.0"\n  }\n}\n';
const OTHERS = {
  'a/package.json': MANIFEST,
  'b/package.json': MANIFEST,
  'requirements.txt': 'web==1.0\n',
  'requirements-dev.txt': 'lint>=1\n',
  'pyproject.toml': '[project]\ndependencies = ["web"]\n',
  'go.mod': 'module example.org/shop\n',
  'Cargo.toml': '[dependencies]\nweb = "1"\n',
  'pom.xml': '<project/>\n',
  'gradle.lockfile': 'org.x:json:1.0=compile\n',
};
const FILES = {
  ...OTHERS,
  'shop/package.json': MANIFEST,
  'shop/package-lock.json': npmLockfile(MANIFEST, { dash: ['1.0.0'] }),
};
const PACKAGE_MANAGERS = ['npm', 'yarn', 'pnpm', 'pip', 'uv', 'poetry', 'go', 'cargo', 'mvn', 'gradle'];

describe('checking dependencies @slow', () => {
  let feeds, workbench, folder, tools;
  const dialog = () => workbench.page.locator('.monaco-dialog-box');

  before(async () => {
    feeds = await startFeedServer();
    feeds.data.matches['npm|dash|1.0.0'] = [IDS.aliasOfExploited];
    feeds.data.advisories[IDS.aliasOfExploited].affected = [
      {
        package: { ecosystem: 'npm', name: 'dash' },
        ranges: [{ type: 'SEMVER', events: [{ fixed: '1.0.5' }] }],
      },
    ];
    folder = tempFolder(FILES);
    // Each stand-in for a package manager leaves a file behind if it is run.
    tools = tempFolder();
    PACKAGE_MANAGERS.forEach((name) =>
      fs.writeFileSync(path.join(tools, name), '#!/bin/sh\n: > "$0.ran"\n', { mode: 0o755 }),
    );
    workbench = await startWorkbench({
      folder,
      env: { PATH: tools + path.delimiter + process.env.PATH },
      settings: {
        'cveLens.feedMirror': feeds.url,
        'npm.fetchOnlinePackageInfo': false,
        'npm.autoDetect': 'off',
        'terminal.integrated.gpuAcceleration': 'off',
      },
    });
  });

  after(() => Promise.all([workbench?.close(), feeds.close()]));

  it('opens ten manifests with no pop-up, no request, no change and no package manager', async () => {
    for (const file of [...Object.keys(OTHERS), 'shop/package.json']) {
      await workbench.openFile(file);
    }
    assert.equal(await workbench.notifications('CVE Lens').count(), 0);
    assert.deepEqual(feeds.requests, []);
    assert.deepEqual(fs.readdirSync(tools).sort(), PACKAGE_MANAGERS.toSorted());
    const onDisk = fs.readdirSync(folder, { recursive: true }).filter((name) => name.includes('.'));
    assert.deepEqual(
      Object.fromEntries(
        onDisk.map((name) => [name.replaceAll('\\', '/'), fs.readFileSync(path.join(folder, name), 'utf8')]),
      ),
      FILES,
    );
  });

  it('sends nothing until the user agrees, and asks only once', async () => {
    await workbench.runCommand('CVE Lens: Check Dependencies');
    await dialog()
      .getByText(/names and versions/)
      .waitFor();
    await dialog().getByRole('button', { name: 'Cancel' }).click();
    await workbench.runCommand('CVE Lens: Check Dependencies');
    await dialog().waitFor();
    assert.deepEqual(feeds.requests, []);
    await dialog().getByRole('button', { name: 'Check' }).click();
    await workbench.lenses().filter({ hasText: '1 CVE · 1 exploited · fixed in 1.0.5' }).waitFor();

    const asked = feeds.asked('querybatch').length;
    await workbench.runCommand('CVE Lens: Check Dependencies');
    await eventually(() => feeds.asked('querybatch').length > asked);
    assert.equal(await dialog().count(), 0);
  });

  it('applies the fix plan after a diff, undoes it, and types the command without running it', async () => {
    const { page } = workbench;
    const onDisk = () => fs.readFileSync(path.join(folder, 'shop/package.json'), 'utf8');
    await workbench.runCommand('CVE Lens: Show Fix Plan');
    await workbench.treeRows('Fix Plan').filter({ hasText: 'checked' }).first().waitFor();
    await page.locator('[role=tree][aria-label="Fix Plan"]:focus').waitFor();
    await workbench.treeRows('Fix Plan').filter({ hasText: 'Upgrade dash to 1.0.5' }).click();
    await workbench.treeRows('Fix Plan').filter({ hasText: 'Apply...' }).click();
    await page.locator('.multiDiffEntry .view-line', { hasText: '^1.0.5' }).waitFor();
    assert.equal(onDisk(), MANIFEST);
    await workbench.pick(/Apply 1 step to 1 file.*not verified/);
    await eventually(() => onDisk() === MANIFEST.replace('1.0.0', '1.0.5'));

    await workbench
      .notifications('run "npm install"')
      .getByRole('button', { name: 'Type in Terminal' })
      .click();
    await page.locator('.terminal-wrapper.active', { hasText: 'npm install' }).waitFor();
    await workbench.openFile('shop/package.json');
    await workbench.clickOn('dependencies');
    await page.keyboard.press('ControlOrMeta+z');
    await eventually(() => onDisk() === MANIFEST);
    assert.deepEqual(fs.readdirSync(tools).sort(), PACKAGE_MANAGERS.toSorted());
  });

  it('upgrades the dependency from its hover, and says what is left to do', async () => {
    const title = 'Upgrade dash from 1.0.0 to 1.0.5';
    const hover = await workbench.hoverOver('"dash"');
    await hover.getByText(title).click();
    await workbench.notifications('run "npm install"').waitFor();
    await hover.getByText(title).waitFor({ state: 'hidden' });
    await workbench.lenses().filter({ hasText: 'upgraded to 1.0.5' }).waitFor();
    assert.deepEqual(fs.readdirSync(tools).sort(), PACKAGE_MANAGERS.toSorted());
  });
});
