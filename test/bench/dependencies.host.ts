import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import { longestStall } from '../support/bench';
import { activateExtension, eventually, retry, workspaceUri } from '../support/host';

export async function run() {
  await activateExtension();
  const uri = workspaceUri('package-lock.json');
  const firstError = () =>
    vscode.languages
      .getDiagnostics(uri)
      .find(({ source, severity }) => source === 'CVE Lens' && severity === 0)?.range.start.line;
  await eventually(() => firstError() !== undefined, 180_000);
  await vscode.window.showTextDocument(uri);
  await pause(15_000);
  const before = firstError();
  const keys = [...'\n  \n  \n  \n  '];
  const stall = await longestStall(async () => {
    for (const [index, text] of keys.entries()) {
      await vscode.commands.executeCommand('type', { text });
      // Now and then long enough for the marks to be drawn again.
      await pause(index % 3 === 2 ? 1200 : 80);
    }
  });
  await retry(() => assert.equal(firstError(), before + 4));
  await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  return stall;
}
