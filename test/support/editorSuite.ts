import fs from 'node:fs';
import path from 'node:path';
import { scratchFolder } from '../../scripts/lib/processes';
import { osvRecord } from './advisories';
import { runInExtensionHost } from './extensionHost';
import { IDS, startFeedServer } from './feedServer';

/** Runs test files in one start of the editor, on a workspace of two empty roots, and gives the outcomes. */
export async function runEditorSuite(files: string[]) {
  const { folder, remove } = scratchFolder();
  const folders = ['first', 'second'].map((name) => path.join(folder, name));
  folders.forEach((root) => fs.mkdirSync(root));

  // It needs an extension that nothing has used yet.
  const isActivation = (file: string) => Number(file.endsWith('activation.test.ts'));
  const ordered = files.toSorted((a, b) => isActivation(b) - isActivation(a));

  const load = (file: string) => `require(${JSON.stringify(file)})`;
  const runner = load(path.join(__dirname, 'hostMocha.ts'));
  const entry = path.join(folder, 'suite.js');
  fs.writeFileSync(
    entry,
    `exports.run = () => ${runner}.runMocha(() => { ${ordered.map(load).join('; ')} });`,
  );

  const feeds = await startFeedServer();
  feeds.data.advisories['GHSA-pppp-pppp-pppp'] = { aliases: [IDS.likely] };
  feeds.data.matches['npm|parity-only|1.0.0'] = ['GHSA-pppp-pppp-pppp'];
  feeds.data.advisories['GHSA-hhhh-hhhh-hhhh'] = osvRecord(
    'GHSA-hhhh-hhhh-hhhh',
    'npm',
    'hover-only',
    'introduced 0, fixed 1.1.0',
  );
  try {
    // A setting, which a test can change, and not the variable, which would win over it.
    return await runInExtensionHost(entry, { folders, settings: { 'cveLens.feedMirror': feeds.url } });
  } finally {
    await feeds.close();
    remove();
  }
}
