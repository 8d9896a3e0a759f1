import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { IDS } from '../support/feedServer';
import {
  changeSetting,
  cleanUp,
  eventually,
  hoverText,
  openFile,
  retry,
  workspaceUri,
  writeFile,
} from '../support/host';
import { packageLock, trivyReport } from '../support/reports';
import { tempFolder } from '../support/temp';

const reportOn = (id: string) => trivyReport('package-lock.json', [{ id }]);

/** Each mark as `line id`, with lines from 1. */
const marksOn = ({ uri }: vscode.TextDocument) =>
  vscode.languages.getDiagnostics(uri).map(({ range, code }) => `${range.start.line + 1} ${code}`);
const marksBecome = (document: vscode.TextDocument, ...marks: string[]) =>
  retry(() => assert.deepEqual(marksOn(document), marks));

describe('scanner reports in the workspace', () => {
  afterEach(cleanUp);

  it("marks each root's own lockfile, and follows a folder that is deleted", async () => {
    const first = await openFile('roots/package-lock.json', packageLock());
    const second = await openFile(
      'roots/package-lock.json',
      packageLock({ other: '1.0.0', widget: '1.0.0' }),
      1,
    );
    await writeFile('roots/out/trivy.json', reportOn(IDS.exploited));
    await writeFile('roots/trivy.json', reportOn(IDS.likely), 1);
    await marksBecome(first, `4 ${IDS.exploited}`);
    await marksBecome(second, `5 ${IDS.likely}`);

    fs.rmSync(workspaceUri('roots/out').fsPath, { recursive: true });
    await marksBecome(first);
  });

  it('keeps the last good findings of a report that is cut short, marked stale, and recovers', async () => {
    const lockfile = await openFile('cut/package-lock.json', packageLock());
    await writeFile('cut/trivy.json', reportOn(IDS.exploited));
    await marksBecome(lockfile, `4 ${IDS.exploited}`);

    await writeFile('cut/trivy.json', reportOn(IDS.likely).slice(0, 100));
    await retry(async () => assert.match(await hoverText(lockfile, 'widget'), /last good version/));
    assert.deepEqual(marksOn(lockfile), [`4 ${IDS.exploited}`]);

    await writeFile('cut/trivy.json', reportOn(IDS.likely));
    await marksBecome(lockfile, `4 ${IDS.likely}`);
    assert.doesNotMatch(await hoverText(lockfile, 'widget'), /last good version/);
  });

  it('reads the reports that the setting names', async () => {
    const lockfile = await openFile('named/package-lock.json', packageLock());
    await writeFile('named/results.json', reportOn(IDS.exploited));
    const restore = await changeSetting('cveLens.reports', ['./named/results.*']);
    await marksBecome(lockfile, `4 ${IDS.exploited}`);
    await restore();
    await marksBecome(lockfile);
  });

  it('opens a report from outside the workspace, and closes it', async () => {
    const lockfile = await openFile('opened/package-lock.json', packageLock());
    const text = trivyReport('C:\\ci\\opened\\package-lock.json', [{ id: IDS.exploited }]);
    const report = vscode.Uri.file(path.join(tempFolder({ 'download.json': text }), 'download.json'));
    await vscode.commands.executeCommand('cveLens.openReport', report);
    await marksBecome(lockfile, `4 ${IDS.exploited}`);
    await vscode.commands.executeCommand('cveLens.closeReport');
    await marksBecome(lockfile);
  });

  it('rates the findings again when the threshold changes', async () => {
    const lockfile = await openFile('rated/package-lock.json', packageLock());
    await writeFile('rated/trivy.json', reportOn(IDS.unlikely));
    const severity = () => vscode.languages.getDiagnostics(lockfile.uri)[0]?.severity;
    await eventually(() => severity() === vscode.DiagnosticSeverity.Hint);
    await changeSetting('cveLens.likelyThreshold', 0.001);
    await eventually(() => severity() === vscode.DiagnosticSeverity.Warning);
  });
});
