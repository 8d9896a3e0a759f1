import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { collect } from '../../../src/model/intel';
import { exportCopy } from '../../../src/cve/copy/export';
import { deleteCopy } from '../../../src/cve/copy/remove';
import { syncCopy } from '../../../src/cve/copy/sync';
import { searchCves, streamCves } from '../../../src/cve/search';
import { bulkRecord, bulkRecords, generationFiles, gzippedBulk, jsonLines } from '../../support/bulk';
import { CLI, spawnCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { eventually, retry } from '../../support/eventually';
import { listen } from '../../support/loopback';
import { wireRecord } from '../../support/wire';

describe('replacing the offline copy', () => {
  const old = bulkRecords(100, { description: 'old' });
  const large = bulkRecords(20_000, { description: 'new '.repeat(50) });
  const [oldFile, largeFile] = [gzippedBulk(old), gzippedBulk(large)];
  const engines = [];
  let engine, files;

  const open = (options = {}) => engines[engines.push(testEngine({ home: engine?.home, ...options })) - 1];
  const database = () => path.join(engine.home, 'copy', files[0]);
  async function assertUntouched() {
    const reader = open();
    assert.deepEqual(
      old.map(({ identifier }) => wireRecord(reader.copy.get(identifier))),
      old,
    );
    assert.equal((await searchCves(reader, 'old', DEFAULT_SCORING, { blocking: true })).total, 100);
    await retry(() => assert.deepEqual(generationFiles(engine.home), files));
  }
  async function startImport() {
    const child = spawnCli(['sync', '--from', largeFile], { home: engine.home });
    const closed = once(child, 'close');
    await eventually(() => generationFiles(engine.home).filter((name) => name.endsWith('.db')).length === 2);
    return { child, closed };
  }

  beforeEach(async () => {
    engine = undefined;
    engine = open();
    await syncCopy(engine, { from: oldFile });
    files = generationFiles(engine.home);
  });
  afterEach(() => Promise.all(engines.splice(0).map((each) => each.close())));

  it('survives a cancel', async () => {
    const controller = new AbortController();
    const onProgress = ({ message }) => message.includes('CVEs') && controller.abort();

    await assert.rejects(syncCopy(engine, { from: largeFile, signal: controller.signal, onProgress }), {
      name: 'AbortError',
    });

    assert.deepEqual(generationFiles(engine.home), files);
    await assertUntouched();
  });

  it('survives kill -9, whose leftovers the next reader clears, and whose lock is gone', async () => {
    const { child, closed } = await startImport();
    child.kill('SIGKILL');
    await closed;

    assert.notDeepEqual(generationFiles(engine.home), files);
    await assertUntouched();
    assert.equal((await syncCopy(engine, { from: gzippedBulk([bulkRecord(1)]) })).info.count, 1);
  });

  (process.platform === 'win32' ? it.skip : it)('survives Ctrl+C', async () => {
    const { child, closed } = await startImport();
    child.kill('SIGINT');

    assert.deepEqual([(await closed)[0], generationFiles(engine.home)], [2, files]);
    await assertUntouched();
  });

  (process.platform === 'win32' ? it.skip : it)('survives a disk that takes no more', async () => {
    const command = [
      '-c',
      'ulimit -f 200; exec "$@"',
      'sh',
      process.execPath,
      CLI,
      'sync',
      '--from',
      largeFile,
    ];

    const { status, stderr } = spawnSync('sh', command, {
      env: { CVE_LENS_HOME: engine.home },
      encoding: 'utf8',
    });

    assert.equal(status, 2);
    assert.match(stderr, /^cve-lens: .*disk/m);
    await assertUntouched();
  });

  (fs.existsSync('/dev/full') ? it : it.skip)('names a full disk', async () => {
    await assert.rejects(exportCopy(engine, '/dev/full'), { kind: 'storage', message: /disk .* is full/ });
  });

  it('lets two syncs take turns, while readers keep answering', async () => {
    const reader = open();
    const stream = streamCves(reader, '', DEFAULT_SCORING, { blocking: true });
    await stream.next();
    const { closed } = await startImport();
    const messages = [];

    assert.equal(reader.copy.get(old[0].identifier).description, 'old');
    await syncCopy(engine, {
      from: gzippedBulk([bulkRecord(0, { description: 'last' })]),
      onProgress: ({ message }) => messages.push(message),
    });

    assert.equal((await closed)[0], 0);
    assert.match(messages[0], /Waiting for another sync/);
    assert.equal(reader.copy.get(old[0].identifier).description, 'last');
    assert.deepEqual(
      (await collect(stream)).map(({ description }) => description),
      Array(99).fill('old'),
    );
  });

  it('does nothing when another window has just refreshed it', async () => {
    const { changed } = await syncCopy(engine, { from: largeFile, unlessSyncedAfter: Date.now() - 60_000 });

    assert.equal(changed, false);
    await assertUntouched();
  });

  const damage = {
    'cut short': () => fs.truncateSync(database(), 4096),
    overwritten: () => fs.writeFileSync(database(), fs.readFileSync(database()).fill(7)),
    'changed within a record': () => {
      const bytes = fs.readFileSync(database());
      fs.writeFileSync(database(), bytes.fill(7, 2 * 4096 - 40, 2 * 4096 - 30));
    },
    'without a readable manifest': () =>
      fs.writeFileSync(path.join(engine.home, 'copy', 'current.json'), '{'),
  };
  for (const [name, inflict] of Object.entries(damage)) {
    it(`reports a copy that is ${name}, does without it, and replaces it`, async () => {
      engine.copy.close();
      inflict();

      assert.equal((await searchCves(engine, '', DEFAULT_SCORING, { blocking: true })).scope, 'cache');
      assert.deepEqual([open().copy.info(), engine.copy.get(old[0].identifier)], [undefined, undefined]);
      assert.match(engine.logged.join(), /offline copy is damaged/);
      await syncCopy(engine, { from: oldFile });
      assert.deepEqual([engine.copy.info().count, generationFiles(engine.home).length], [100, 1]);
    });
  }

  it("leaves alone a copy in another version's format", async () => {
    fs.writeFileSync(path.join(engine.home, 'copy', 'current.json'), '{"version":99}');

    assert.equal(engine.copy.info(), undefined);
    assert.match(engine.logged.join(), /another version/);
    await assert.rejects(syncCopy(engine, { from: gzippedBulk([]) }));
    assert.deepEqual(generationFiles(engine.home), files);
  });

  it('deletes it for every window', async () => {
    const other = open();
    assert.ok(other.copy.info());

    assert.equal(await deleteCopy(engine, { onlyFrom: 'https://example.org' }), false);
    assert.equal(await deleteCopy(engine), true);

    assert.deepEqual([other.copy.info(), generationFiles(engine.home)], [undefined, []]);
  });

  describe('from a service', () => {
    const body = gzipSync(jsonLines(bulkRecords(300)));
    let server, send;
    const connect = () =>
      open({ connection: { url: server.url, credentials: { kind: 'token', token: 't' } } });

    before(async () => {
      server = await listen((request, response) =>
        request.url === '/file' ? send(response) : response.writeHead(302, { location: '/file' }).end(),
      );
    });
    after(() => server.close());

    it('downloads the bulk file, and deletes it on signing out', async () => {
      send = (response) => response.end(body);

      const { info } = await syncCopy(connect());

      assert.deepEqual([info.count, info.source, info.asOf], [300, server.url, info.syncedAt]);
      assert.equal(await deleteCopy(engine, { onlyFrom: `${server.url}/` }), true);
    });

    it('survives a download that is cut off', async () => {
      send = (response) => response.write(body.subarray(0, 500), () => response.destroy());

      await assert.rejects(syncCopy(connect()), { kind: 'cut-off' });
      await assertUntouched();
    });
  });
});
