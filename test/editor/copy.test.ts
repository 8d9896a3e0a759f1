import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { DAY } from '../../src/base/time';
import { refreshIfDue } from '../../src/editor/copy/actions';
import { syncCopy } from '../../src/cve/copy/sync';
import { dataFolder } from '../../src/platform/storage/dataFolder';
import { readCopyManifest, removeManifest, writeManifest } from '../../src/cve/copy/store/manifest';
import { bulkRecord, gzippedBulk } from '../support/bulk';
import { testEngine } from '../support/engine';
import { activateExtension, changeSetting, cleanUp, hoverText, openUntitled, retry } from '../support/host';
import { startFileFeeds } from '../support/nvdFiles';

describe('the offline copy', () => {
  const ID = 'CVE-2023-955001';
  const home = dataFolder();
  let feeds;

  beforeEach(async () => {
    await activateExtension();
    feeds = await startFileFeeds();
    feeds.data.cves[ID] = { description: 'Known from the files alone.', epss: [0.5, 0.9] };
    await changeSetting('cveLens.feedMirror', feeds.url);
  });
  afterEach(async () => {
    await removeManifest(home);
    await cleanUp();
    await feeds.close();
  });

  it('answers hovers offline after Download All CVEs', async () => {
    await vscode.commands.executeCommand('cveLens.downloadAll');
    await changeSetting('cveLens.offline', true);

    assert.match(await hoverText(await openUntitled(ID), ID), /Likely[^]*Known from the files alone/);
    assert.deepEqual(feeds.asked(ID), []);
  });

  it("does not refresh a service's copy from the public feeds", async () => {
    const engine = testEngine({ feedMirror: feeds.url });
    await syncCopy(engine, { from: gzippedBulk([bulkRecord(1)]) });
    const source = 'https://intel.example.org';
    await writeManifest(engine.home, { ...readCopyManifest(engine.home), source, syncedAt: 0 });

    await refreshIfDue({ engine: async () => engine }, engine.log).finally(() => engine.close());

    assert.equal(readCopyManifest(engine.home).source, source);
  });

  it('imports a bulk file, and refreshes a copy that is a day old once asked to', async () => {
    await vscode.commands.executeCommand('cveLens.importCopy', vscode.Uri.file(gzippedBulk([bulkRecord(1)])));
    assert.equal(readCopyManifest(home).source, 'file');
    await writeManifest(home, { ...readCopyManifest(home), source: 'feeds', syncedAt: Date.now() - DAY });

    await changeSetting('cveLens.copy.refreshDaily', true);

    await retry(() => assert.equal(readCopyManifest(home).count, 8));
  });
});
