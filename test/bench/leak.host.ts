import assert from 'node:assert/strict';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { heapAfterGc, liveObjects } from '../support/heap';
import { activateExtension, eventually, hoverText, lenses, retry, workspaceUri } from '../support/host';
import { ROOT } from '../support/temp';

const PANEL_COMMANDS = ['cveLens.showDetail', 'cveLens.showHistory', 'cveLens.openToSide'];
/** A webview takes far longer to load than the rest of a cycle, so most are closed while they load. */
const LOADED_EVERY = 50;
/** Longer than any debounce of the extension, and than the editor keeps the lenses that a command asked for. */
const SETTLE_MS = 2000;

const execute = vscode.commands.executeCommand;

/** Keeps the newest tab at hand. With `hideClosing`, the extension never hears that a tab has closed. */
function followPanels() {
  const panels = { newest: undefined, ready: undefined, opened: 0, hideClosing: false };
  const create = vscode.window.createWebviewPanel;
  vscode.window.createWebviewPanel = (...args) => {
    const tab = create(...args);
    panels.opened++;
    panels.newest = tab;
    panels.ready = new Promise((resolve) => tab.webview.onDidReceiveMessage(resolve));
    return panels.hideClosing ? Object.defineProperty(tab, 'onDidDispose', { value: () => undefined }) : tab;
  };
  return panels;
}

async function measure() {
  await setTimeout(SETTLE_MS);
  return { heap: await heapAfterGc(), ...(await liveObjects(path.join(ROOT, 'dist'))) };
}

export async function run({ files, warmUp, cycles, planted }) {
  await activateExtension();
  const panels = followPanels();
  await execute('workbench.view.extension.cveLens');
  let closed = 0;
  vscode.workspace.onDidCloseTextDocument(() => closed++);

  async function cycle(n, command = PANEL_COMMANDS[n % PANEL_COMMANDS.length]) {
    const { name, text, id } = files[n % files.length];
    // `showTextDocument` would keep the document open for minutes after its editor has closed.
    const uri = workspaceUri(name);
    await execute('vscode.open', uri, { preview: true, viewColumn: vscode.ViewColumn.One });
    const document = await eventually(
      () => vscode.workspace.textDocuments.find((open) => open.uri.fsPath === uri.fsPath) ?? null,
    );
    await Promise.all([
      retry(async () => assert.match(await hoverText(document, text), /cveLens\./, name)),
      lenses(document),
    ]);
    await execute(command, id);
    if (n % LOADED_EVERY === 0) {
      await panels.ready;
    }
    // The next file takes the place of this one, as a preview.
    panels.newest.dispose();
  }

  async function repeat(times, command = undefined) {
    for (let n = 1; n <= times; n++) {
      await cycle(n, command);
    }
  }

  await repeat(warmUp);
  const before = await measure();
  const start = performance.now();
  await repeat(cycles);
  const seconds = (performance.now() - start) / 1000;
  const after = await measure();

  panels.hideClosing = true;
  await repeat(planted, 'cveLens.openToSide');
  assert.equal(panels.opened, warmUp + cycles + planted);
  assert.ok(closed >= cycles, `Only ${closed} documents were closed.`);
  return { before, after, leaking: await measure(), seconds };
}
