import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { privatePackages } from '../../src/editor/settings';
import { deleteAdvisories } from '../../src/advisories/sync/sync';
import { dataFolder } from '../../src/platform/storage/dataFolder';
import { advisoryFolder, osvFiles, osvRecord } from '../support/advisories';
import { IDS, startFeedServer } from '../support/feedServer';
import {
  activateExtension,
  changeSetting,
  cleanUp,
  hoverText,
  openFile,
  openUntitled,
  retry,
} from '../support/host';

describe('the advisory database', () => {
  const ID = 'PYSEC-2024-9001';
  const PyPI = [osvRecord(ID, 'PyPI', 'web', 'introduced 0, fixed 1.5', { aliases: [IDS.exploited] })];
  let feeds;

  beforeEach(async () => {
    await activateExtension();
    feeds = await startFeedServer();
    feeds.intercept = osvFiles({ PyPI });
    await changeSetting('cveLens.feedMirror', feeds.url);
  });
  afterEach(async () => {
    await deleteAdvisories(dataFolder());
    await vscode.commands.executeCommand('cveLens.refresh');
    await cleanUp();
    await feeds.close();
  });

  it('checks the workspace after Download Advisories, and sends no name', async () => {
    const { uri } = await openFile('advisories/requirements.txt', 'web==1.0\n');
    await vscode.commands.executeCommand('cveLens.downloadAdvisories');

    await retry(() => assert.match(vscode.languages.getDiagnostics(uri)[0].message, /web.*1\.5/));
    assert.deepEqual(feeds.asked('api.osv.dev'), []);
  });

  it("gives an advisory's CVE offline after Import Advisories", async () => {
    await changeSetting('cveLens.offline', true);
    await vscode.commands.executeCommand(
      'cveLens.importAdvisories',
      vscode.Uri.file(advisoryFolder({ PyPI })),
    );

    const hover = await hoverText(await openUntitled(ID), ID);
    assert.ok(hover.replaceAll('\\', '').includes(IDS.exploited), hover);
  });

  it("lets a workspace add to the user's private packages, but not remove any", async () => {
    const settings = vscode.workspace.getConfiguration('cveLens');
    await changeSetting('cveLens.osv.privatePackages', ['@acme/*']);
    await settings.update('osv.privatePackages', ['@team/*'], vscode.ConfigurationTarget.Workspace);
    try {
      assert.deepEqual(privatePackages().sort(), ['@acme/*', '@team/*']);
    } finally {
      await settings.update('osv.privatePackages', undefined, vscode.ConfigurationTarget.Workspace);
    }
  });
});
