import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { IDS, startFeedServer } from '../support/feedServer';
import { lockedProject } from '../support/fixTrials';
import { trivyReport } from '../support/scans';
import { readFolder, tempFolder } from '../support/temp';
import { eventually, startWorkbench } from '../support/workbench';

/** `dash` is pinned, so its fix edits the manifest. That of `qs` changes only the lockfile. */
const PROJECT = {
  manifest: { dependencies: { dash: '1.0.0', web: '^1.0.0' } },
  locked: { 'dash@1.0.0': {}, 'qs@6.7.0': {}, 'web@1.0.0': { dependencies: { qs: '^6' } } },
  later: { 'dash@1.0.5': {}, 'qs@6.7.3': {}, 'qs@6.9.0': {} },
  advisories: [
    ['dash', 'introduced 0, fixed 1.0.5', IDS.exploited],
    ['qs', 'introduced 0, fixed 6.7.3', IDS.likely],
  ],
};

describe('verifying and applying the fix plan @slow', () => {
  let feeds, project, workbench, original, hold;
  const dialog = () => workbench.page.locator('.monaco-dialog-box');
  const row = (hasText: string | RegExp) => workbench.treeRows('Fix Plan').filter({ hasText });
  const lens = (hasText: string) => workbench.lenses().filter({ hasText });
  const files = () => readFolder(project.cwd);
  const locked = (name: string) =>
    JSON.parse(project.read('package-lock.json')).packages[`node_modules/${name}`].version;
  const scratchCopies = () =>
    fs.readdirSync(project.scratch).filter((name) => name.startsWith('cve-lens-run-'));

  async function start(trust: boolean) {
    const { env: own } = project.options;
    const variables = Object.entries(own).map(([name, value]) => `${name}='${value}'`);
    // While the file `hold` exists, npm does not start, so that a trial can be caught running.
    const bin = tempFolder();
    hold = path.join(bin, 'hold');
    const script = `#!/bin/sh\nwhile [ -e '${hold}' ]; do sleep 0.1; done\nexec env -i ${variables.join(' ')} npm "$@"\n`;
    fs.writeFileSync(path.join(bin, 'npm'), script, { mode: 0o755 });
    workbench = await startWorkbench(
      {
        folder: project.cwd,
        trust,
        env: {
          npm_config_registry: own.npm_config_registry,
          TMPDIR: own.TMPDIR,
          PATH: bin + path.delimiter + process.env.PATH,
        },
        settings: { 'cveLens.feedMirror': feeds.url },
      },
      ({ env }) => fs.cpSync(project.options.home, env.CVE_LENS_HOME, { recursive: true }),
    );
    await workbench.openFile('package.json');
    await lens('1 exploited').waitFor();
    await workbench.runCommand('CVE Lens: Show Fix Plan');
    await row('Refresh qs to 6.7.3').waitFor();
  }

  async function run() {
    await row('Verify...').click();
    await dialog().getByRole('button', { name: 'Run' }).click();
  }

  async function verify() {
    await run();
    await row(/qs to 6\.9\.0.*verified/).waitFor({ timeout: 90_000 });
  }

  async function undo(message: string) {
    await workbench.notifications(message).getByRole('button', { name: 'Undo' }).click();
    await eventually(() => files()['package-lock.json'] === original['package-lock.json']);
    await row('Upgrade dash to 1.0.5').waitFor();
    await row('Refresh qs to 6.7.3').waitFor();
    assert.deepEqual(files(), original);
  }

  before(async () => {
    feeds = await startFeedServer();
    project = await lockedProject({ ...PROJECT, mirror: feeds.url });
    const report = trivyReport('package-lock.json', 'npm', [[IDS.exploited, 'dash', '1.0.0', '1.0.5']]);
    fs.writeFileSync(path.join(project.cwd, 'trivy.json'), report);
    original = files();
  });
  after(() => Promise.all([feeds.close(), project?.registry.close()]));

  describe('in a trusted workspace', () => {
    before(() => start(true));
    after(() => workbench?.close());

    it('runs nothing before consent, and leaves nothing behind after a cancel', async () => {
      await row('Verify...').click();
      await dialog().getByText('npm install --package-lock-only').waitFor();
      await dialog().getByRole('button', { name: 'Cancel' }).click();
      assert.deepEqual([project.runs(), scratchCopies()], [[], []]);

      fs.writeFileSync(hold, '');
      await run();
      const progress = workbench.notifications('Verifying with npm: Running npm');
      await progress.waitFor();
      assert.equal(scratchCopies().length, 1);
      await progress.getByRole('button', { name: 'Cancel' }).click();
      await eventually(() => scratchCopies().length === 0);
      fs.rmSync(hold);
      assert.deepEqual([project.runs(), files(), await row('verified').count()], [[], original, 0]);
    });

    it('writes the files of the trial after a review, updates the findings, and undoes it', async () => {
      await verify();
      assert.deepEqual([files(), scratchCopies()], [original, []]);
      const runs = project.runs().length;
      assert.ok(runs > 0);
      await row('Apply Fix Plan...').click();
      const bothTicked = workbench.page.locator('.quick-input-count:visible', { hasText: '2 Selected' });
      await bothTicked.waitFor();
      await workbench.page.keyboard.press('Enter');
      await workbench.quickPickRows('Apply 2 steps').getByLabel('Back to the Steps').click();
      await bothTicked.waitFor();
      await workbench.page.keyboard.press('Enter');
      await workbench.page.locator('.multiDiffEntry .view-line', { hasText: '1.0.5' }).first().waitFor();
      assert.deepEqual(files(), original);
      await workbench.pick('Apply 2 steps to 2 files');

      await workbench.notifications('install the dependencies, and run your tests').waitFor();
      assert.deepEqual([locked('dash'), locked('qs'), project.runs().length], ['1.0.5', '6.9.0', runs]);
      // The report still names the old version.
      await row('Upgrade dash').waitFor({ state: 'hidden' });
      await lens('exploited').waitFor({ state: 'hidden' });
      await undo('Applied 2 steps');
    });

    it('tries the kept steps again when one is dropped', async () => {
      await verify();
      await row('Apply Fix Plan...').click();
      await workbench.quickPickRows('Refresh qs').getByRole('checkbox').click();
      await workbench.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
      await workbench.pick('Apply 1 step to 2 files');
      await workbench.notifications('Upgrade dash').waitFor();
      assert.deepEqual([locked('dash'), locked('qs')], ['1.0.5', '6.7.0']);
      await project.run('npm ci --dry-run');
      await undo('Upgrade dash');
    });

    it('offers the verified change in the hover', async () => {
      await verify();
      const hover = await workbench.hoverOver('"web"');
      await hover.getByText('Refresh qs from 6.7.0 to 6.9.0 (verified)').click();
      await workbench.notifications('Changed package-lock.json').waitFor();
      assert.deepEqual([locked('dash'), locked('qs')], ['1.0.0', '6.9.0']);
      await lens('in its dependencies').waitFor({ state: 'hidden' });
      await undo('Refresh qs');
      await lens('in its dependencies').waitFor();
    });

    it('drops the verified plan when a setting of the tool is added', async () => {
      await verify();
      fs.writeFileSync(path.join(project.cwd, '.npmrc'), 'save-exact=true\n');
      await row('Refresh qs to 6.7.3').waitFor();
      assert.equal(await row('verified').count(), 0);
    });

    it('ends the trial and removes its copy when the window reloads', async () => {
      fs.writeFileSync(hold, '');
      await run();
      await workbench.notifications('Verifying with npm: Running npm').waitFor();
      await workbench.reload();
      await eventually(() => scratchCopies().length === 0);
    });
  });

  describe('in Restricted Mode', () => {
    before(() => start(false));
    after(() => workbench?.close());

    it('offers the plan, but not Verify', async () => {
      await row('Apply Fix Plan...').waitFor();
      assert.equal(await row('Verify...').count(), 0);
    });
  });
});
