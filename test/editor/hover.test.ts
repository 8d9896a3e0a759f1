import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { CRITICAL } from '../support/feedData';
import { IDS, startFeedServer } from '../support/feedServer';
import {
  changeSetting,
  cleanUp,
  hoverText,
  lenses,
  openFile,
  openUntitled,
  retry,
  writeFile,
} from '../support/host';
import { packageLock } from '../support/reports';

const isScored = ({ path, status }) => path.includes('first.org') && status === 200;

describe('hovers and lenses on ids', () => {
  afterEach(cleanUp);

  const titles = async (document) =>
    (await lenses(document)).map(({ title }) => title.replace(/^\$\(.*?\)\s/, ''));

  it('gives the verdict, the project, one sentence and the actions, in an untitled file', async () => {
    const document = await openUntitled('def test_cve_2021_44228():', 'python');
    await retry(async () => {
      const text = await hoverText(document, 'cve_');
      const [verdict, project, subject, actions, ...rest] = text.split('\n\n');
      assert.match(verdict, /\*\*Exploited\*\* · CVE-2021-44228 · EPSS v5 .*99\.9% · CVSS 10\.0 Critical$/);
      assert.match(project, /this project[^]*\*\*Affected:\*\* Apache Log4j2/);
      assert.equal(subject, 'Log4j looks up JNDI addresses found in log messages.');
      assert.match(actions, /^\[Details\].*\[History\].*\[Watch\].*public feeds, as of 2026-08-16/);
      assert.deepEqual(rest, []);
    });
    assert.doesNotMatch(await hoverText(document, 'def'), /CVE/);
  });

  it('answers for the project with the OSV check off, and follows its lockfile', async () => {
    const [id, lockfile] = ['GHSA-hhhh-hhhh-hhhh', 'impact/package-lock.json'];
    const document = await openUntitled(id);
    const shows = (pattern) => retry(async () => assert.match(await hoverText(document, id), pattern));
    await writeFile(lockfile, packageLock({ 'hover-only': '1.0.0' }));
    await shows(
      /Unknown.*\n\n.*Affects this project:\*\* hover-only 1\.0\.0 in \[.*lock\.json\]\(.*#L4\)\. Fixed in 1\.1\.0/,
    );
    await retry(async () => assert.match((await titles(document))[0], /affects this project/));
    await writeFile(lockfile, packageLock({ 'hover-only': '1.1.0' }));
    await shows(/Not affected:\*\* hover-only 1\.1\.0 is outside/);
    await retry(async () => assert.doesNotMatch((await titles(document))[0], /affects/));
  });

  it('works in any scheme, and in a notebook', async () => {
    const provider = vscode.workspace.registerTextDocumentContentProvider('elsewhere', {
      provideTextDocumentContent: () => IDS.unlikely,
    });
    const cell = new vscode.NotebookCellData(vscode.NotebookCellKind.Code, IDS.unlikely, 'python');
    const notebook = await vscode.workspace.openNotebookDocument(
      'jupyter-notebook',
      new vscode.NotebookData([cell]),
    );
    await vscode.window.showNotebookDocument(notebook);
    for (const document of [
      await vscode.workspace.openTextDocument(vscode.Uri.parse('elsewhere:a')),
      notebook.cellAt(0).document,
    ]) {
      await retry(async () => assert.match(await hoverText(document, 'CVE'), /EPSS v5 0\.36%/));
    }
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    provider.dispose();
  });

  it('puts one lens on each line, worst first, and says when an id is not a vulnerability', async () => {
    const lines = [
      `${IDS.unlikely} ${IDS.aliasOfExploited}`,
      IDS.unscored,
      IDS.rejected,
      IDS.reserved,
      IDS.notFound,
      IDS.withoutCve,
    ];
    const document = await openFile('ids.txt', lines.join('\r\n'));
    await retry(async () =>
      assert.deepEqual(await titles(document), [
        `${IDS.aliasOfExploited} Exploited · EPSS v5 >99.9% · CVSS 10.0 Critical | ${IDS.unlikely} Unlikely`,
        'Unknown · no score · CVSS 5.3 Medium',
        `Likely (replaced by ${IDS.likely}) · EPSS v5 64% · CVSS 9.8 Critical`,
        'Reserved',
        'Not found',
        'Unknown · no CVE',
      ]),
    );
    assert.match((await lenses(document))[0].tooltip, /As of 2026-08-16/);
  });

  it('follows settings without a reload', async () => {
    const document = await openUntitled(IDS.unlikely, 'yaml');
    await changeSetting('cveLens.likelyThreshold', 0.003);
    await retry(async () => assert.match((await titles(document))[0], /^Likely/));
    await changeSetting('cveLens.codeLens.enabled', false, 'yaml');
    assert.deepEqual(await titles(document), []);
    assert.equal((await titles(await openUntitled(IDS.unlikely, 'python'))).length, 1);
  });

  it('finds each id of a large file once, and states its limits', async () => {
    const lensesOf = async (text) =>
      vscode.commands.executeCommand<vscode.CodeLens[]>(
        'vscode.executeCodeLensProvider',
        (await openUntitled(text)).uri,
      );
    await changeSetting('cveLens.offline', true);
    const spread = await lensesOf(`${'x'.repeat(1020)} ${IDS.likely}\n`.repeat(2000));
    assert.deepEqual(
      spread.map(({ range }) => range.start.line),
      [...Array(2000).keys()],
    );
    assert.match(
      (await lensesOf(`${IDS.likely}\n`.repeat(6000))).at(-1).command.title,
      /limit of 5,000 lines/,
    );
    const [crowded] = await lensesOf([...Array(501).keys()].map((n) => `CVE-2023-${700000 + n}`).join(' '));
    assert.match(crowded.command.title, /501 ids on this line/);
  });

  it('shows the date of a known-exploited list that could not be renewed', async () => {
    const feeds = await startFeedServer();
    try {
      const document = await openUntitled(IDS.unlikely);
      await changeSetting('cveLens.feedMirror', feeds.url);
      await retry(async () => assert.match((await titles(document))[0], /^Unlikely.*Medium$/));
      feeds.intercept = (url, response) => url.includes('known_exploited') && response.writeHead(403).end();
      await vscode.commands.executeCommand('cveLens.refresh');
      await retry(async () =>
        assert.match((await titles(document))[0], /^Unlikely.* · KEV as of [\d-]{10}$/),
      );
    } finally {
      await feeds.close();
    }
  });

  it('asks again by itself after an outage', async () => {
    const feeds = await startFeedServer();
    const clocks = [Date, performance].map((clock) => ({ clock, now: clock.now }));
    try {
      feeds.intercept = (url, response) => url.includes('first.org') && response.writeHead(403).end();
      feeds.data.cves['CVE-2023-800001'] = { epss: [0.5, 0.9] };
      await changeSetting('cveLens.feedMirror', feeds.url);
      const document = await openUntitled('CVE-2023-800001');
      await retry(async () => assert.match((await titles(document))[0], /EPSS unavailable/));
      // The redraws that follow the other feeds' replies must be over.
      await sleep(1500);
      feeds.intercept = undefined;
      // A failure is remembered for half a minute.
      clocks.forEach(({ clock, now }) => (clock.now = () => now.call(clock) + 40_000));
      await retry(async () => assert.ok(feeds.requests.some(isScored)), 60_000);
      await retry(async () => assert.match((await titles(document))[0], /^Likely/));
    } finally {
      clocks.forEach(({ clock, now }) => (clock.now = now));
      await feeds.close();
    }
  });

  it("shows a record's markup as text, and names a feed that fails", async () => {
    const feeds = await startFeedServer();
    try {
      const id = 'CVE-2023-910001';
      feeds.data.cves[id] = {
        description: '[run](command:x) <img src=x> $(bug)',
        cvss: [9.8, CRITICAL],
        epss: [0.01, 0.5],
      };
      feeds.intercept = (url, response) => url.includes('first.org') && response.end('<html>');
      await changeSetting('cveLens.feedMirror', feeds.url);
      const document = await openUntitled(id);
      await retry(async () => {
        const text = await hoverText(document, id);
        assert.match(text, /\*\*Unknown[^]*EPSS answered with an HTML page[^]*\[Retry\]/);
        assert.ok(
          text.replaceAll('\u200b', '').includes('\\[run\\](command:x) \\<img src=x\\> \\$(bug)'),
          text,
        );
      });
      feeds.intercept = undefined;
      await vscode.commands.executeCommand('cveLens.refresh');
      await retry(async () => assert.match(await hoverText(document, id), /\*\*Unlikely/));
    } finally {
      await feeds.close();
    }
  });
});
