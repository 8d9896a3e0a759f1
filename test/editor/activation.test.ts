import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { IDS } from '../support/feedServer';
import { activateExtension, cleanUp, hoverText, openUntitled, retry } from '../support/host';

/** Longer than the delay of the watch list's first check, the last step that activation starts. */
const SETTLE_MS = 4000;

async function traces() {
  const home = process.env.CVE_LENS_HOME;
  const mirror = vscode.workspace.getConfiguration('cveLens').get('feedMirror');
  return {
    files: fs.existsSync(home) ? fs.readdirSync(home) : [],
    requests: await (await fetch(`${mirror}/_requests`)).json(),
  };
}

describe('activation, in a multi-root workspace', () => {
  after(cleanUp);

  it('opens no database and no connection, until an id is looked up', async () => {
    assert.equal((await activateExtension()).isActive, true);
    assert.equal(vscode.workspace.workspaceFolders.length, 2);
    await setTimeout(SETTLE_MS);
    assert.deepEqual(await traces(), { files: [], requests: [] });

    const document = await openUntitled(IDS.exploited);
    await retry(async () => assert.match(await hoverText(document, 'CVE-'), /Exploited/));
    const { files, requests } = await traces();
    assert.ok(files.some((name) => name.endsWith('.db')) && requests.length > 0);
  });
});
