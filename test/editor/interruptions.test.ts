import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { ChangeApplier } from '../../src/editor/applyChanges';
import { IdLensProvider } from '../../src/editor/lens';
import { watchFiles } from '../../src/editor/watchFiles';
import { afterChanges } from '../../src/editor/workspaceFiles';
import { DEFAULT_SCORING } from '../../src/model/models';
import { osvRecord } from '../support/advisories';
import { testEngine } from '../support/engine';
import { IDS, startFeedServer } from '../support/feedServer';
import {
  changeSetting,
  cleanUp,
  eventually,
  hoverText,
  lenses,
  openFile,
  openUntitled,
  retry,
  writeFile,
} from '../support/host';
import { startHostedService, TOKEN } from '../support/hostedService';
import { packageLock } from '../support/reports';
import { tempFolder } from '../support/temp';

const PYPI_ID = 'GHSA-3333-3333-3333';

/** The editor can miss a folder that is made before its parent is watched. */
async function makeWatchedFolder(name: string) {
  const seen = new Set();
  const watcher = watchFiles('**', ({ fsPath }) => seen.add(fsPath));
  let folder = '';
  for (const part of name.split('/')) {
    folder += `${part}/`;
    await eventually(async () => {
      const { fsPath } = await writeFile(`${folder}probe`, '');
      await sleep(250);
      return seen.has(fsPath);
    });
  }
  watcher.dispose();
}

describe('changes in the middle of other work', () => {
  let feeds;

  beforeEach(async () => {
    feeds = await startFeedServer();
    feeds.data.advisories[PYPI_ID] = osvRecord(PYPI_ID, 'PyPI', 'installed', 'introduced 0, fixed 1.1.0');
    await changeSetting('cveLens.feedMirror', feeds.url);
  });
  afterEach(async () => {
    await cleanUp();
    await feeds.close();
  });

  it('acts on changes while a file is written without a pause', async () => {
    let runs = 0;
    const onChange = afterChanges(() => runs++);
    const writer = setInterval(onChange, 10);
    try {
      await eventually(() => runs > 1);
    } finally {
      clearInterval(writer);
      onChange.cancel();
    }
  });

  it('follows an upgrade in .venv', async () => {
    const metadata = (version) => `Name: installed\nVersion: ${version}\n`;
    const site = 'python/.venv/lib/python3.12/site-packages';
    await makeWatchedFolder(site);
    await writeFile('python/.venv/pyvenv.cfg', 'home = /usr/bin\n');
    const { fsPath } = await writeFile(`${site}/installed-1.0.0.dist-info/METADATA`, metadata('1.0.0'));
    await writeFile('python/requirements.txt', 'installed>=1\n');
    const document = await openUntitled(PYPI_ID);
    await retry(async () => assert.match((await lenses(document))[0].title, /affects this project/));
    fs.rmSync(path.dirname(fsPath), { recursive: true });
    await writeFile(`${site}/installed-1.1.0.dist-info/METADATA`, metadata('1.1.0'));
    await retry(async () => assert.doesNotMatch((await lenses(document))[0].title, /affects/));
    await retry(async () =>
      assert.match(await hoverText(document, PYPI_ID), /Not affected:\*\* installed 1\.1\.0/),
    );
  });

  it('sends no private name of a folder that is added', async () => {
    await writeFile('open/package-lock.json', packageLock({ 'was-open': '1.0.0' }));
    await changeSetting('cveLens.osv.enabled', true);
    await retry(() => assert.match(feeds.sent, /was-open/));
    const folder = tempFolder({
      '.cve-lens.json': '{ "private": ["secret-*"] }',
      'package-lock.json': packageLock({ 'was-added': '1.0.0', 'secret-a': '1.0.0' }),
    });
    const changeFolders = (...change) =>
      new Promise((resolve) => {
        const listener = vscode.workspace.onDidChangeWorkspaceFolders(() => resolve(listener.dispose()));
        assert.ok(vscode.workspace.updateWorkspaceFolders(2, ...change));
      });
    await changeFolders(0, { uri: vscode.Uri.file(folder) });
    try {
      await retry(() => assert.match(feeds.sent, /was-added/));
      assert.doesNotMatch(feeds.sent, /secret/);
    } finally {
      await changeFolders(1);
    }
  });

  it('sends no id of a service to the feeds when signing out interrupts its page', async () => {
    const id = 'CVE-2024-900077';
    const service = await startHostedService();
    service.answer = () => undefined;
    const signOut = async () => {
      delete process.env.CVE_LENS_URL;
      delete process.env.CVE_LENS_TOKEN;
      // The environment is read again when a setting of the service changes.
      await changeSetting('cveLens.service.scope', 'signed-out');
    };
    try {
      Object.assign(process.env, { CVE_LENS_URL: service.url, CVE_LENS_TOKEN: TOKEN });
      await changeSetting('cveLens.service.scope', 'signed-in');
      await vscode.commands.executeCommand('cveLens.revealFindings');
      await eventually(() => service.requests.length > 0);
      await vscode.commands.executeCommand('cveLens.showDetail', id);
      await eventually(() => service.requests.some(({ url }) => url.includes(id)));
      await signOut();
      const document = await openUntitled(IDS.exploited);
      await retry(async () =>
        assert.match(await hoverText(document, IDS.exploited), /this project:[^]*public feeds/),
      );
      assert.deepEqual(feeds.asked(id), []);
    } finally {
      await signOut();
      await service.close();
    }
  });

  it('leaves a lens unresolved when scrolling cancels it', async () => {
    const engine = testEngine({ feedMirror: feeds.url });
    const provider = new IdLensProvider(
      { engine: async () => engine },
      { scoring: DEFAULT_SCORING },
      { allow: () => undefined, last: () => undefined },
    );
    const scrolling = new vscode.CancellationTokenSource();
    try {
      const [lens] = await provider.provideCodeLenses(await openUntitled(IDS.likely), scrolling.token);
      const resolving = provider.resolveCodeLens(lens, scrolling.token);
      scrolling.cancel();
      assert.equal((await resolving).isResolved, false);
    } finally {
      provider.dispose();
      await engine.close();
    }
  });

  it('undoes a change in all its files, but not when some typing is undone', async () => {
    const applier = new ChangeApplier();
    const other = (await writeFile('undo/other.txt', 'old')).fsPath;
    const document = await openFile('undo/shown.txt', 'old\n');
    const file = document.uri.fsPath;
    const textBecomes = (text) => eventually(() => document.getText() === text);
    const run = (command) => vscode.commands.executeCommand(command);
    const otherBecomes = (text) => eventually(() => fs.readFileSync(other, 'utf8') === text);
    try {
      await applier.apply([
        { file, before: 'old\n', after: 'new\n' },
        { file: other, before: 'old', after: 'new' },
      ]);
      await run('workbench.action.files.revert');
      await textBecomes('new\n');
      await run('undo');
      await otherBecomes('old');
      await run('redo');
      await otherBecomes('new');

      // The user takes back only this file, and goes on editing it.
      const type = (range, text) => vscode.window.activeTextEditor.edit((edit) => edit.replace(range, text));
      await type(document.lineAt(0).range, 'old');
      await type(new vscode.Position(1, 0), 'more');
      await run('undo');
      await textBecomes('old\n');
      await sleep(1000);
      assert.deepEqual([document.isDirty, fs.readFileSync(other, 'utf8')], [true, 'new']);
    } finally {
      applier.dispose();
    }
  });
});
