import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { percentile, timings } from '../support/bench';
import { activateExtension, hoverText, openUntitled, retry } from '../support/host';

const HOVERS = 400;

/** Both are asked in turn, so that they share the machine's noise. */
export async function run({ id }) {
  await activateExtension();
  const ours = await openUntitled(id, 'plaintext');
  await retry(async () => assert.match(await hoverText(ours, id), /package-4000.*Imported in/s));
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
