import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { longestStall, percentile, timings } from '../support/bench';
import { activateExtension, hoverText, lenses, openUntitled, retry, workspaceUri } from '../support/host';

const HOVERS = 400;

/** Both are asked in turn, so that they share the machine's noise. */
export async function hoverTimes(id) {
  const ours = await openUntitled(id, 'plaintext');
  await retry(async () => assert.doesNotMatch(await hoverText(ours, id), /Still loading/));
  const constant = new vscode.Hover(await hoverText(ours, id));
  const bare = await openUntitled('no id here', 'ini');
  const provider = vscode.languages.registerHoverProvider('ini', { provideHover: () => constant });
  const times = { ours: [], bare: [] };
  const position = new vscode.Position(0, 2);
  for (let n = 0; n < HOVERS * 2; n++) {
    for (const [name, { uri }] of Object.entries({ ours, bare })) {
      times[name].push(
        ...(await timings(1, () =>
          vscode.commands.executeCommand('vscode.executeHoverProvider', uri, position),
        )),
      );
    }
  }
  provider.dispose();
  // The first half is the warm-up.
  return { ours: percentile(times.ours.slice(HOVERS), 95), bare: percentile(times.bare.slice(HOVERS), 95) };
}

async function typingStall(file, expectLenses) {
  const { document } = await vscode.window.showTextDocument(workspaceUri(file));
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  await pause(3000);
  const stall = await longestStall(async () => {
    for (const [index, text] of [...'# a typed remark\n'].entries()) {
      await vscode.commands.executeCommand('type', { text });
      // Now and then long enough for lenses to be asked for.
      await pause(index % 4 === 3 ? 1200 : 80);
    }
    await pause(2000);
  });
  assert.ok(document.lineAt(0).text.startsWith('# a typed remark'));
  assert.ok(!expectLenses || (await lenses(document)).length > 0);
  await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  return stall;
}

export async function run({ id, manyIds, mirror }) {
  await activateExtension();
  const hover = await hoverTimes(id);
  await fetch(`${mirror}/start-counting`);
  assert.equal((await lenses(await openUntitled(manyIds.join('\n')))).length, manyIds.length);
  await fetch(`${mirror}/stop-counting`);
  return {
    hover,
    large: await typingStall('large/pnpm-lock.yaml', false),
    long: await typingStall('long/pnpm-lock.yaml', true),
  };
}
