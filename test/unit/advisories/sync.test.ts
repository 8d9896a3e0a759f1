import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { deleteAdvisories, syncAdvisories } from '../../../src/advisories/sync/sync';
import { readDatabase } from '../../../src/advisories/database/database';
import { advisoryFolder, advisoryZip, osvFiles, osvRecord } from '../../support/advisories';
import { CLI, runCli, spawnCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { eventually } from '../../support/eventually';
import { startFeedServer } from '../../support/feedServer';
import { tempFolder } from '../../support/temp';

const record = (id, day, more = {}) =>
  osvRecord(id, 'npm', 'dash', 'introduced 0, fixed 2.0.0', {
    modified: `2025-01-0${day}T00:00:00.123456Z`,
    ...more,
  });
const PYPI = [osvRecord('P-1', 'PyPI', 'Web_App', 'introduced 0')];

/** Moves the totals at a zip's end into Zip64's records, as a zip of over 65,535 files must. */
function asZip64(zip) {
  const [body, end] = [zip.subarray(0, -22), Buffer.from(zip.subarray(-22))];
  const records = Buffer.alloc(76);
  records.write('PK\x06\x06');
  records.write('PK\x06\x07', 56);
  const [entries, size, start] = [end.readUInt16LE(10), end.readUInt32LE(12), end.readUInt32LE(16)];
  const fields = { 4: 44, 24: entries, 32: entries, 40: size, 48: start, 64: body.length, 72: 1 };
  Object.entries(fields).forEach(([at, value]) => records.writeUInt32LE(value, Number(at)));
  return Buffer.concat([body, records, end.fill(0xff, 8, 20)]);
}

describe('the advisory database', () => {
  let feeds, engine, served;
  const ids = (ecosystem = 'npm', name = 'dash') =>
    readDatabase(engine.home, ecosystem, (database) =>
      database
        .ofPackage([name])
        .map(({ id }) => id)
        .sort(),
    );
  const folder = () => path.join(engine.home, 'advisories');
  const files = () => fs.readdirSync(folder()).sort();
  const importZips = (zips) => syncAdvisories(engine, Object.keys(zips), { from: advisoryFolder(zips) });

  /** Returns the names of the files that it fetched. */
  async function download() {
    feeds.requests.length = 0;
    await syncAdvisories(engine, ['npm']);
    return feeds
      .asked()
      .map((url) => path.posix.basename(url))
      .sort();
  }

  before(async () => {
    feeds = await startFeedServer();
    engine = testEngine({ feedMirror: feeds.url });
  });

  beforeEach(async () => {
    served = { npm: [record('A', 1), record('B', 3)], PyPI: PYPI };
    feeds.intercept = osvFiles(served);
    engine.retryFailures();
    await deleteAdvisories(engine.home);
    assert.deepEqual(await download(), ['all.zip']);
  });

  after(() => Promise.all([engine.close(), feeds.close()]));

  it('fetches only what has changed, even under an earlier date', async () => {
    assert.deepEqual(await download(), ['modified_id.csv']);
    served.npm = [record('A', 4, { withdrawn: '2025-01-04T00:00:00Z' }), record('B', 3), record('C', 2)];
    assert.deepEqual(await download(), ['A.json', 'C.json', 'modified_id.csv']);
    assert.deepEqual([ids(), files().length], [['B', 'C'], 3]);
  });

  it('fetches a record without a valid date only once', async () => {
    served.npm.push(record('C', 1, { modified: '1-01-01T00:00:00Z' }));
    assert.deepEqual(
      [await download(), await download()],
      [['C.json', 'modified_id.csv'], ['modified_id.csv']],
    );
  });

  it('fetches the whole zip when the list of changes is of no use, or the database is damaged', async () => {
    for (const list of ['', '<html>', '2020-01-01T00:00:00Z,A\n']) {
      feeds.intercept = (url, response) =>
        url.endsWith('.csv') ? response.end(list) : osvFiles(served)(url, response);
      assert.deepEqual(await download(), ['all.zip', 'modified_id.csv'], list);
    }
    feeds.intercept = osvFiles(served);
    fs.truncateSync(path.join(folder(), files().at(-1)), 100);
    await download();
    assert.deepEqual(ids(), ['A', 'B']);
  });

  it('imports a Zip64 file', async () => {
    await importZips({ npm: asZip64(advisoryZip([record('C', 1), record('D', 1)])) });
    assert.deepEqual(ids(), ['C', 'D']);
  });

  it('imports stored and deflated entries, with a BOM, among other files, and keeps other ecosystems', async () => {
    const json = (id) => JSON.stringify({ ...PYPI[0], id });
    await importZips({
      PyPI: zipSync({
        'P-1.json': [strToU8(`\ufeff${json('P-1')}`), { level: 0 }],
        'sub/P-2.json': strToU8(json('P-2')),
        README: strToU8('text'),
        '__MACOSX/._P-1.json': strToU8('binary'),
      }),
    });
    assert.deepEqual(
      [ids('PyPI', 'web-app'), ids()],
      [
        ['P-1', 'P-2'],
        ['A', 'B'],
      ],
    );
  });

  const flipped = (level) =>
    advisoryZip([record('C', 5)], { level }).map((byte, at) => (at === 44 ? byte ^ 1 : byte));
  const BAD_ZIPS = {
    'is cut off': [() => advisoryZip([record('C', 5)]).slice(0, -30), /cut off, damaged/],
    'has a changed byte': [() => flipped(6), /cut off, damaged/],
    'has a changed byte in a stored entry': [() => flipped(0), /cut off, damaged/],
    'is empty': [() => zipSync({}), /no advisories for npm/],
    'is of another ecosystem': [() => advisoryZip(PYPI), /no advisories for npm/],
    'has a bad record': [
      () => advisoryZip([record('C', 5), record('D', 5, { affected: 1 })]),
      /D.json is not an OSV record/,
    ],
    'has a huge entry': [
      () => zipSync({ 'C.json': [new Uint8Array(2 ** 24 + 1), { level: 1 }] }),
      /C.json is over the limit/,
    ],
  };
  for (const [fault, [zip, message]] of Object.entries(BAD_ZIPS)) {
    it(`stays as it was when one zip ${fault}`, async () => {
      const before = files();
      await assert.rejects(importZips({ PyPI: PYPI, npm: zip() }), message);
      assert.deepEqual([ids(), ids('PyPI'), files()], [['A', 'B'], undefined, before]);
    });
  }

  it('stays as it was when cancelled', async () => {
    const [before, controller] = [files(), new AbortController()];
    const onProgress = ({ message }) => message.startsWith('Importing') && controller.abort();
    await assert.rejects(syncAdvisories(engine, ['PyPI'], { signal: controller.signal, onProgress }), {
      name: 'AbortError',
    });
    assert.deepEqual(files(), before);
  });

  it('stays as it was after a kill, and the next download clears up', async () => {
    feeds.intercept = (url, response) =>
      url.includes('/Go/') ? response.write('PK') || true : osvFiles(served)(url, response);
    const child = spawnCli(['sync', '--advisories', '--ecosystem', 'pypi', '--ecosystem', 'go'], {
      home: engine.home,
      mirror: feeds.url,
    });
    await eventually(() => feeds.asked('/Go/').length > 0);
    child.kill('SIGKILL');
    await once(child, 'close');
    assert.deepEqual([ids(), ids('PyPI')], [['A', 'B'], undefined]);
    await download();
    assert.equal(files().length, 3);
  });

  it('stays as it was when the disk takes no more', function () {
    if (process.platform === 'win32') {
      this.skip();
    }
    const [before, from] = [files(), advisoryFolder({ npm: [record('C', 5)] })];
    const command = [process.execPath, CLI, 'sync', '--advisories', '--offline', '--from', from];
    const env = { CVE_LENS_HOME: engine.home };
    const { status, stderr } = spawnSync('/bin/sh', ['-c', 'ulimit -f 40; exec "$@"', 'sh', ...command], {
      env,
    });
    assert.match(String(stderr), /Could not write|is full/);
    assert.deepEqual([status, ids(), files()], [2, ['A', 'B'], before]);
  });

  it("leaves a newer release's database alone", async () => {
    const manifest = path.join(folder(), 'current.json');
    const [before, current] = [files(), fs.readFileSync(manifest)];
    fs.writeFileSync(manifest, '{"version":2}');
    await assert.rejects(download(), /newer CVE Lens/);
    assert.deepEqual(files(), before);
    fs.writeFileSync(manifest, current);
  });

  it('downloads the ecosystems of the project in the current folder', async () => {
    const cwd = tempFolder({ 'api/requirements.txt': 'web-app==1.0\n' });
    const { json, status } = await runCli(['sync', '--advisories', '--json'], {
      cwd,
      home: engine.home,
      mirror: feeds.url,
    });
    assert.deepEqual([status, json().map(({ ecosystem, count }) => [ecosystem, count])], [0, [['PyPI', 1]]]);
  });
});
