// Usage: npx tsx test/compat/record.ts FOLDER, where FOLDER is a built checkout of the release.
// It runs that build, and writes all of the fixture except its inputs, `project` and `service`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { runMain } from '../../scripts/lib/processes';
import { advisoryFolder, osvRecord } from '../support/advisories';
import { runCli } from '../support/cli';
import { startFileFeeds } from '../support/nvdFiles';
import { tempFolder } from '../support/temp';
import { dataFolderContent, publicNames, serviceContent, storedFindings } from './observe';
import { fixtureFolder, hasCheck, STORED } from './release';

const write = (release: string, name: string, value: unknown) =>
  fs.writeFileSync(path.join(fixtureFolder(release), name), `${JSON.stringify(value, null, 1)}\n`);

async function recordStoredData(root: string, release: string) {
  const feeds = await startFileFeeds();
  const { cves } = feeds.data;
  feeds.misbehave = (url, response) => {
    if (url === '/next-day') {
      feeds.data.day = cves[STORED.changed].kev = cves[STORED.dismissed].kev = '2026-08-17';
      cves[STORED.changed].epss = [0.9, 0.99];
      return response.end();
    }
  };
  const { runInExtensionHost } = await import(path.join(root, 'test', 'support', 'extensionHost.ts'));
  const home = tempFolder();
  const editor = await runInExtensionHost(path.join(__dirname, 'record.host.ts'), {
    input: { mirror: feeds.url },
    env: { CVE_LENS_HOME: home },
    settings: { 'cveLens.feedMirror': feeds.url },
  });
  write(release, 'editor.json', editor);

  const run = async (...args: string[]) => {
    const { status, stderr } = await runCli(args, {
      cli: path.join(root, 'dist', 'cli.js'),
      home,
      mirror: feeds.url,
    });
    assert.equal(status, 0, stderr);
  };
  await run('show', STORED.cached, STORED.changed, STORED.dismissed);
  // The copy gets other CVEs than the cache, so that neither can answer for the other. KEV keeps its rows.
  const added = {
    [STORED.onlyInCopy]: { ...cves[STORED.cached], description: 'A flaw in a parser.' },
    'CVE-2022-900101': { description: 'A flaw in a logger.', epss: [0.002, 0.4] },
  };
  Object.values(cves).forEach((cve) => Object.assign(cve, { state: 'RESERVED', epss: undefined }));
  Object.assign(cves, added);
  await run('sync');
  if (hasCheck(release)) {
    const advisory = osvRecord('GHSA-2222-3333-4444', 'npm', 'widget', 'introduced 0, fixed 1.0.1');
    await run('sync', '--advisories', '--from', advisoryFolder({ npm: [advisory] }));
  }
  fs.rmSync(path.join(fixtureFolder(release), 'home'), { recursive: true, force: true });
  fs.cpSync(home, path.join(fixtureFolder(release), 'home'), {
    recursive: true,
    filter: (file) => !file.endsWith('-shm'),
  });
}

runMain(async ([folder]) => {
  const root = path.resolve(folder);
  const release = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8')).version;
  await recordStoredData(root, release);
  write(release, 'names.json', await publicNames(root, release));
  write(release, 'home.json', await dataFolderContent(root, release));
  write(release, 'service.json', await serviceContent(root, release));
  if (hasCheck(release)) {
    write(release, 'findings.json', await storedFindings(root, release));
  }
  return 0;
});
