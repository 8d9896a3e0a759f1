import assert from 'node:assert/strict';
import fs from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { longestStall } from '../support/bench';
import { activateExtension, retry, workspaceUri } from '../support/host';
import { IDS } from '../support/feedData';
import { trivyReport } from '../support/reports';

/** A window that is still starting keeps both cores busy, with or without a report. */
const WINDOW_START_MS = 5000;

export async function run({ large }) {
  await activateExtension();
  const lockfile = workspaceUri('package-lock.json');
  const marks = () => vscode.languages.getDiagnostics(lockfile);
  await fs.copyFile(large, workspaceUri('image.json').fsPath);
  // A malicious package is marked even offline, and its mark shows that the whole list has been drawn.
  await fs.writeFile(
    workspaceUri('project.json').fsPath,
    trivyReport('package-lock.json', [{ id: IDS.malicious }]),
  );
  await setTimeout(WINDOW_START_MS);
  const stall = await longestStall(async () => {
    await vscode.commands.executeCommand('cveLens.openReport', workspaceUri('image.json'));
    await vscode.commands.executeCommand('cveLens.openReport', workspaceUri('project.json'));
    await retry(() => assert.notEqual(marks().length, 0), 120_000);
  });
  return { stall };
}
