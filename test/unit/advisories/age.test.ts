import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DAY } from '../../../src/base/time';
import { NewAdvisories } from '../../../src/scan/newAdvisories';
import { advisoryFolder, osvFiles, osvRecord } from '../../support/advisories';
import { ageDataFolder, daysAgo } from '../../support/age';
import { runCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { startFeedServer } from '../../support/feedServer';
import { openPipeline } from '../../support/pipeline';
import { tempFolder } from '../../support/temp';

const modified = (days) => new Date(Date.now() - days * DAY).toISOString();
const OTHER = osvRecord('PYSEC-2024-1', 'PyPI', 'other', 'introduced 0', { modified: modified(500) });
const MALWARE = osvRecord('MAL-2024-2', 'PyPI', 'web', 'introduced 0');

describe('the age of advisories', () => {
  let feeds, home, cwd, served;
  const cli = (...args) => runCli(args, { cwd, home, mirror: feeds.url });
  const download = async () => assert.equal((await cli('sync', '--advisories')).status, 0);
  const importRecords = (PyPI, ...more) =>
    cli('sync', '--advisories', '--from', advisoryFolder({ PyPI }), ...more);
  const failOsv = (reply) => (feeds.intercept = (url, response) => url.includes('osv') && reply(response));
  const refuse = (response) => response.writeHead(403).end();

  function asReleaseWroteIt() {
    const file = path.join(home, 'advisories', 'current.json');
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/,"isImported":\w+/, ''));
  }

  beforeEach(async () => {
    [feeds, home, cwd] = [
      await startFeedServer(),
      tempFolder(),
      tempFolder({ 'requirements.txt': 'web==1.0\n' }),
    ];
    served = { PyPI: [OTHER] };
    feeds.intercept = osvFiles(served);
  });
  afterEach(() => feeds.close());

  for (const [writer, prepare] of [
    ['this release', () => undefined],
    ['0.2.0', asReleaseWroteIt],
  ]) {
    it(`updates a database that ${writer} downloaded once it is over a day old, and sends no name`, async () => {
      await download();
      prepare();
      served.PyPI.push(MALWARE);
      assert.equal((await cli('check')).status, 0);
      ageDataFolder(home, 1.1);
      const { status, json } = await cli('check', '--json');
      assert.deepEqual([status, json().map((row) => row.vendor_issue_id)], [1, [MALWARE.id]]);
      assert.deepEqual(feeds.asked('api.osv.dev'), []);
    });

    it(`never replaces a database that ${writer} imported, and dates it by its newest record`, async () => {
      await importRecords([OTHER]);
      prepare();
      const { status, stderr } = await cli('check', '--json');
      assert.match(
        stderr,
        new RegExp(`PyPI is from ${daysAgo(500)}, 500 days old.*sync --advisories --from`),
      );
      assert.deepEqual([status, feeds.asked('osv')], [2, []]);
    });
  }

  it('passes on a database that cannot be updated only within the limit', async () => {
    await download();
    failOsv(refuse);
    ageDataFolder(home, 6.9);
    const within = await cli('check', '--json');
    assert.match(within.stderr, /It could not be updated/);
    ageDataFolder(home, 0.2);
    const statuses = [within.status];
    for (const more of [[], ['--offline'], ['--allow-unchecked'], ['--max-age', '8']]) {
      statuses.push((await cli('check', ...more)).status);
    }
    assert.deepEqual(statuses, [0, 2, 2, 2, 0]);
  });

  it('lists the findings of an old database, and fails each command that gates', async () => {
    await importRecords([OTHER, { ...MALWARE, modified: modified(400) }]);
    const check = await cli('check', '--offline', '--json');
    assert.deepEqual([check.status, check.json().length], [2, 1]);
    assert.match(check.stderr, new RegExp(`data as of ${daysAgo(400)}`));

    fs.writeFileSync(path.join(cwd, 'requirements.txt'), `safe==1.0 --hash=sha256:${'0'.repeat(64)}\n`);
    for (const command of [['affected', MALWARE.id], ['fix'], ['findings', '--osv', '--fail-on', 'likely']]) {
      const [old, allowed] = [
        await cli(...command, '--offline'),
        await cli(...command, '--offline', '--max-age', '401'),
      ];
      assert.deepEqual([old.status, allowed.status], [2, 0], command[0]);
    }
    const { stdout } = await cli('affected', MALWARE.id, '--offline');
    assert.match(stdout, /Not used\n.*The advisories are from [\d-]{10}, 400 days old\./);
  });

  const FAILURES = {
    'an outage': refuse,
    'a wrong reply': (response) => response.end('{"results":[]}'),
    'a web page': (response) => response.end('<html>Sign in</html>'),
  };
  for (const [name, reply] of Object.entries(FAILURES)) {
    it(`passes on OSV's cached answer after ${name} only within the limit`, async () => {
      assert.equal((await cli('check')).status, 0);
      failOsv(reply);
      ageDataFolder(home, 3);
      assert.equal((await cli('check')).status, 0);
      ageDataFolder(home, 5);
      const { status, stderr } = await cli('check', '--json');
      assert.match(stderr, new RegExp(`${daysAgo(8)}, 8 days old, which is over the age limit`));
      assert.equal(status, 2);
    });
  }

  it('refuses a database that has lost most of its records, unless --yes is given', async () => {
    served.PyPI = Array.from({ length: 300 }, (_, n) => ({ ...MALWARE, id: `MAL-2024-${n}` }));
    await download();
    served.PyPI = [OTHER];
    for (const { status, stderr } of [await cli('sync', '--advisories'), await importRecords([OTHER])]) {
      assert.match(stderr, /has 1 advisory, and the current one has 300.*--yes/);
      assert.equal(status, 2);
    }
    ageDataFolder(home, 2);
    assert.equal((await cli('check', '--json')).json().length, 300);
    assert.match((await cli('sync', '--advisories', '--yes')).stdout, /PyPI: 1 advisory/);
  });

  it('refuses a limit that is no number of days', async () => {
    const { status, stderr } = await cli('check', '--max-age', '-1');
    assert.deepEqual([status, /number of days/.test(stderr)], [2, true]);
  });

  it('checks an open project again when its data is due, and notices only what is new for its packages', async () => {
    feeds.data.advisories[MALWARE.id] = MALWARE;
    const engine = testEngine({ home, feedMirror: feeds.url });
    const pipeline = openPipeline(engine, [cwd], { dependencies: 'osv' });
    const news = new NewAdvisories();
    async function recheck() {
      pipeline.recheck();
      const snapshot = await pipeline.settled();
      news.observe(snapshot);
      return [snapshot.findings.length, news.take()];
    }
    try {
      assert.deepEqual(await recheck(), [0, []]);
      feeds.data.matches = { 'PyPI|web|1.0': [MALWARE.id], 'PyPI|web|2.0': [MALWARE.id] };
      assert.deepEqual(await recheck(), [0, []]);
      ageDataFolder(home, 1);
      assert.deepEqual(await recheck(), [1, [{ id: MALWARE.id, packageTitle: 'web 1.0' }]]);
      assert.deepEqual(await recheck(), [1, []]);

      const file = path.join(cwd, 'requirements.txt');
      fs.writeFileSync(file, 'web==2.0\n');
      await pipeline.filesChanged([file]);
      assert.deepEqual(await recheck(), [1, []]);
    } finally {
      await engine.close();
    }
  });
});
