import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';
import { activateExtension, retry, workspaceUri } from '../support/host';

const TIMEOUT_MS = 120_000;

const isMarked = (name: string) => vscode.languages.getDiagnostics(workspaceUri(name)).length > 0;

/** @param others Files whose access time is 0 until they are read. */
export async function run({ others }: { others: string[] }) {
  const countRead = () => others.filter((name) => fs.statSync(workspaceUri(name).fsPath).atimeMs > 0).length;
  await activateExtension();
  await retry(
    () => assert.ok(['config/accepted.xml', 'config/suppressions.xml'].every(isMarked)),
    TIMEOUT_MS,
  );
  const atStart = countRead();
  void vscode.commands.executeCommand('cveLens.reviewSuppressions');
  await retry(() => assert.ok(isMarked('config/other.xml')), TIMEOUT_MS);
  return { atStart, afterReview: countRead() };
}
