import { setTimeout as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import { dataFolder } from '../../src/platform/storage/dataFolder';
import { readCopyManifest } from '../../src/cve/copy/store/manifest';
import { longestStall } from '../support/bench';
import { activateExtension } from '../support/host';

export async function run(file: string) {
  await activateExtension();
  // The built-in extensions start on the same thread.
  await pause(3000);
  const stall = await longestStall(() =>
    vscode.commands.executeCommand('cveLens.importCopy', vscode.Uri.file(file)),
  );
  return { stall, count: readCopyManifest(dataFolder())?.count };
}
