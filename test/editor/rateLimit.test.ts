import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { CRITICAL } from '../support/feedData';
import { IDS, startFeedServer } from '../support/feedServer';
import { changeSetting, cleanUp, eventually, hoverText, lenses, openUntitled, retry } from '../support/host';
import { isNotification, recordMessages } from '../support/windowMessages';

describe('a file of 444 ids, while a feed answers 429', () => {
  const ids = Array.from({ length: 444 }, (_, n) => `CVE-2022-${810_000 + n}`);
  let feeds, recording;

  before(async () => {
    feeds = await startFeedServer();
    ids.forEach((id) => (feeds.data.cves[id] = { cvss: [9.8, CRITICAL], epss: [0.2, 0.9] }));
    await changeSetting('cveLens.feedMirror', feeds.url);
    recording = recordMessages();
  });
  after(async () => {
    recording.stop();
    await cleanUp();
    await feeds.close();
  });

  it('asks for the visible lines, serves the cache, says so once with no pop-up, and asks for each id once', async () => {
    const known = await openUntitled(IDS.exploited);
    await retry(async () => assert.match(await hoverText(known, 'CVE-'), /Exploited/));

    const refused = [];
    feeds.intercept = (url, response) =>
      url.includes('/cve/CVE-2022-81') &&
      refused.push(url) &&
      response.writeHead(429, { 'retry-after': '1' }).end();
    const document = await openUntitled(ids.join('\n'));
    const tooltip = await eventually(() =>
      recording.messages.find((message) => /Sign In.*Log/.test(message) && /429/.test(message)),
    );
    assert.equal(tooltip.match(/HTTP 429/g).length, 1);
    assert.match(await hoverText(known, 'CVE-'), /Exploited/);
    assert.ok(refused.every((url) => ids.indexOf(url.split('/').at(-1)) < 100));

    feeds.intercept = undefined;
    await retry(async () => {
      const shown = await lenses(document);
      assert.equal(shown.filter(({ title }) => /Likely.*CVSS 9\.8/.test(title)).length, ids.length);
    });
    const answered = feeds.requests.filter(({ path, status }) => status && path.includes('/cve/CVE-2022-81'));
    assert.equal(answered.length, ids.length);
    assert.deepEqual(recording.messages.filter(isNotification), []);

    // A pop-up would have been seen.
    await vscode.commands.executeCommand('cveLens.showDetail', 'not an id');
    await eventually(() => recording.messages.find(isNotification));
  });
});
