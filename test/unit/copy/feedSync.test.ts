import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { describeProblem } from '../../../src/model/problems';
import { DAY } from '../../../src/base/time';
import { assess } from '../../../src/model/verdict';
import { verdictText } from '../../../src/model/wording';
import { copyFromOtherSource, syncCopy } from '../../../src/cve/copy/sync';
import { searchCves } from '../../../src/cve/search';
import { readCopyManifest, writeManifest } from '../../../src/cve/copy/store/manifest';
import { bulkRecord, generationFiles, gzippedBulk } from '../../support/bulk';
import { runCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { IDS } from '../../support/feedServer';
import { startFileFeeds } from '../../support/nvdFiles';

describe('syncing from the public feeds @slow', () => {
  let feeds, engine;
  const verdict = (id) => verdictText(assess(engine.copy.get(id), DEFAULT_SCORING));
  const refuse = (part) =>
    (feeds.misbehave = (url, response) => url.includes(part) && response.writeHead(403).end());
  /** Syncs, and gives the names of the NVD files that were downloaded. */
  async function downloads() {
    feeds.requests.length = 0;
    await syncCopy(engine);
    return feeds.asked('.json.gz').map((url) => /(\w+)\.json/.exec(url)[1]);
  }

  beforeEach(async () => {
    feeds = await startFileFeeds();
    engine = testEngine({ feedMirror: feeds.url });
  });
  afterEach(() => Promise.all([engine.close(), feeds.close()]));

  it('joins the feeds, in place of an imported copy, and then answers without asking them', async () => {
    await syncCopy(engine, { from: gzippedBulk([bulkRecord(1)]) });
    const { info, problems } = await syncCopy(engine);
    feeds.requests.length = 0;

    const { records } = await engine.lookUpOne(IDS.exploited);
    const offline = await runCli(['show', '--offline', IDS.likely], { home: engine.home, mirror: feeds.url });

    assert.deepEqual([info.count, info.source, problems, feeds.asked()], [7, 'feeds', [], []]);
    assert.equal(records[0].cwes[0].name, 'Deserialization of Untrusted Data');
    assert.equal(records[0].exploits.modules.length, 5);
    assert.match(offline.stdout, /Likely/);
    assert.deepEqual(
      [IDS.exploited, IDS.likely, IDS.exploitAvailable, IDS.unlikely, IDS.unscored, IDS.rejected].map(
        verdict,
      ),
      ['Exploited', 'Likely', 'Exploit available', 'Unlikely', 'Unknown', 'Rejected'],
    );
  });

  it('then fetches only what has changed, and the changed years after eight days', async () => {
    await syncCopy(engine);
    const files = generationFiles(engine.home);
    assert.deepEqual([await downloads(), generationFiles(engine.home)], [[], files]);

    feeds.data.cves[IDS.likely].description = 'Reworded';
    feeds.modified = [IDS.likely];
    assert.deepEqual(await downloads(), ['modified']);
    assert.equal(engine.copy.get(IDS.likely).description, 'Reworded');
    assert.deepEqual([engine.copy.info().count, verdict(IDS.likely)], [7, 'Likely']);

    delete feeds.data.cves[IDS.unscored];
    await writeManifest(engine.home, { ...readCopyManifest(engine.home), syncedAt: Date.now() - 9 * DAY });
    assert.deepEqual(await downloads(), ['2023', 'modified']);
    assert.deepEqual([engine.copy.info().count, verdict(IDS.exploited)], [6, 'Exploited']);
  });

  it('compares the years when the file of recent changes is empty or was reset', async () => {
    await syncCopy(engine);
    feeds.modifiedAt = new Date(Date.now() + DAY);
    for (const [index, modified] of [[], [], [IDS.unlikely]].entries()) {
      feeds.modified = modified;
      feeds.data.cves[IDS.likely].description = `Reworded ${index}`;

      const { problems } = await syncCopy(engine);

      assert.equal(engine.copy.get(IDS.likely).description, `Reworded ${index}`);
      assert.deepEqual(
        problems.map(({ code }) => code),
        ['sync-nvd-changes-reset'],
      );
    }
  });

  it('asks again when NVD answers 404 for a moment', async () => {
    const failing = new Set(['2021.meta', '2021.json.gz']);
    feeds.misbehave = (url, response) =>
      failing.delete(url.split('-').at(-1)) && response.writeHead(404).end('<html>');

    const { info } = await syncCopy(engine);

    assert.deepEqual([info.count, failing.size], [7, 0]);
  });

  it('says that a sync replaces a copy from another source, and goes on without a terminal', async () => {
    await syncCopy(engine, { from: gzippedBulk([bulkRecord(1)]) });

    const { status, stderr } = await runCli(['sync'], { home: engine.home, mirror: feeds.url });

    assert.deepEqual(
      [status, engine.copy.info().source, copyFromOtherSource(engine)],
      [0, 'feeds', undefined],
    );
    assert.match(stderr, /1 CVE from a bulk file.* A download from the public feeds replaces it/);
  });

  it('applies new scores and lists to old records, with a history for those that were looked at', async () => {
    await syncCopy(engine);
    await engine.lookUpOne(IDS.unlikely);
    feeds.data.cves[IDS.unlikely].kev = '2026-08-17';
    feeds.data.cves[IDS.likely].epss = [0.01, 0.5];
    delete feeds.data.cves[IDS.exploited].kev;

    assert.deepEqual(await downloads(), []);

    assert.deepEqual([IDS.unlikely, IDS.likely, IDS.exploited].map(verdict), [
      'Exploited',
      'Unlikely',
      'Likely',
    ]);
    assert.deepEqual(engine.history.observedIds(), [IDS.unlikely]);
    assert.deepEqual(
      engine.history.changes(IDS.unlikely).map(({ diff }) => Object.keys(diff)),
      [['known_exploited_added_at']],
    );
  });

  it('never reads as not exploited when KEV is unavailable', async () => {
    refuse('known_exploited');

    const { status, stderr } = await runCli(['sync'], { home: engine.home, mirror: feeds.url });

    assert.equal(status, 2);
    assert.match(stderr, /does not include KEV, so exploitation is not checked/);
    assert.equal(verdict(IDS.unlikely), 'Unknown (exploitation not checked)');
    assert.equal((await searchCves(engine, 'verdict:unlikely', DEFAULT_SCORING)).total, 0);
    feeds.misbehave = undefined;
    await syncCopy(engine);
    assert.deepEqual([IDS.unlikely, IDS.exploited].map(verdict), ['Unlikely', 'Exploited']);
  });

  it('keeps the last data of a feed that is down, with its age', async () => {
    const first = await syncCopy(engine);
    feeds.modified = [IDS.likely];
    refuse('epss');

    const { info, problems, changed } = await syncCopy(engine);

    assert.deepEqual([changed, info.asOf, verdict(IDS.likely)], [true, first.info.asOf, 'Likely']);
    assert.match(describeProblem(problems[0]), /EPSS refused .* Its data of .* was used/);
  });

  it('does not trade a whole copy for one without KEV', async () => {
    await syncCopy(engine, { from: gzippedBulk([bulkRecord(1)]) });
    refuse('known_exploited');

    await assert.rejects(syncCopy(engine), /KEV refused .* left as it is/);

    assert.equal(engine.copy.info().source, 'file');
  });

  it('keeps the previous copy when a file of NVD is cut off, altered or a web page', async () => {
    await syncCopy(engine);
    const files = generationFiles(engine.home);
    feeds.modified = [IDS.likely];
    const json = feeds.nvdFile('modified');
    const faults: [(response) => unknown, RegExp][] = [
      [(response) => response.write(gzipSync(json).subarray(0, 50), () => response.destroy()), /cut off/],
      [(response) => response.end(gzipSync(json).subarray(0, 50)), /cut off/],
      [(response) => response.end(gzipSync(json.replace('flaw', 'claw'))), /does not match its checksum/],
      [(response) => response.end('<html>Sign in</html>'), /HTML page/],
    ];
    for (const [fault, message] of faults) {
      feeds.misbehave = (url, response) => url.endsWith('.json.gz') && (fault(response), true);

      await assert.rejects(syncCopy(engine), { name: 'LensError', message });

      assert.deepEqual([generationFiles(engine.home), verdict(IDS.likely)], [files, 'Likely']);
    }
  });

  it('starts over when the copy that it builds on turns out damaged', async () => {
    await syncCopy(engine);
    const file = path.join(engine.home, 'copy', generationFiles(engine.home)[0]);
    fs.writeFileSync(file, fs.readFileSync(file).fill(7, 2 * 4096 - 40, 2 * 4096 - 30));
    feeds.modified = [IDS.likely];

    assert.ok((await downloads()).includes('2021'));
    assert.equal(verdict(IDS.exploited), 'Exploited');
  });

  it('opens no connection when offline', async () => {
    const { status, stderr } = await runCli(['sync', '--offline'], { mirror: feeds.url });

    assert.deepEqual([status, feeds.asked()], [2, []]);
    assert.match(stderr, /offline/);
  });

  it('searches what has been looked up while there is no copy', async () => {
    await engine.lookUp([IDS.unlikely, IDS.exploited, IDS.notFound], { depth: 'summary' });

    const { records, scope } = await searchCves(engine, '', DEFAULT_SCORING);

    assert.deepEqual([scope, records.map(({ id }) => id)], ['cache', [IDS.exploited, IDS.unlikely]]);
  });
});
