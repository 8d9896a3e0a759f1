import assert from 'node:assert/strict';
import { once } from 'node:events';
import { runCli, spawnCli } from '../../support/cli';
import { IDS, startFeedServer } from '../../support/feedServer';
import { tempFolder } from '../../support/temp';

describe('cve-lens show', () => {
  const home = tempFolder();
  let feeds;
  const show = (...args) => runCli(['show', ...args], { mirror: feeds.url, home });

  before(async () => (feeds = await startFeedServer()));
  after(() => feeds.close());

  it('works from three processes at once on a new data folder', async () => {
    const runs = await Promise.all([
      show(IDS.exploited),
      show(IDS.exploited.toLowerCase()),
      show(IDS.aliasOfExploited),
    ]);
    for (const { stdout, stderr, status } of runs) {
      assert.deepEqual({ stderr, status }, { stderr: '', status: 0 });
      assert.match(stdout, /Exploited · CVSS 10\.0 Critical/);
      assert.match(stdout, /known exploited since 2021-12-10 .* 5 Metasploit modules/);
    }
  });

  it('prints a record for each id, and exits 2 for one that is unknown or malformed', async () => {
    const { json, stderr, status } = await show(
      '--json',
      `${IDS.rejected},`,
      IDS.reserved,
      IDS.notFound,
      'CVE-12',
    );
    assert.deepEqual(
      json().map(({ cve_lens }) => cve_lens.state),
      ['rejected', 'reserved', 'not-found'],
    );
    assert.match(stderr, /"CVE-12" is not a CVE id[^]*was not found/);
    assert.equal(status, 2);
  });

  it('has the same exit status when its output is closed', async () => {
    const statuses = [IDS.notFound, IDS.likely].map(async (id) => {
      const child = spawnCli(['show', id, IDS.withoutCve], { mirror: feeds.url, home });
      child.stdout.destroy();
      child.stderr.destroy();
      return (await once(child, 'close'))[0];
    });
    assert.deepEqual(await Promise.all(statuses), [2, 0]);
  });

  it('takes the threshold, and keeps escape sequences out of the terminal', async () => {
    feeds.data.cves[IDS.unlikely].description = 'Clear\u001b[2J the screen';
    const { stdout } = await show(IDS.unlikely, '--likely-threshold', '0.003');
    assert.match(stdout, /Likely[^]*0\.36% \(57th percentile\)[^]*Clear\[2J the screen/);
  });

  it('names the cause and exits 2 when no feed can be reached', async () => {
    const { json, stderr, status } = await runCli(['show', '--json', IDS.exploited]);
    assert.equal(json()[0].has_exploitation_activity, null);
    assert.ok(json()[0].cve_lens.missing.includes('kev'));
    assert.match(stderr, /could not be reached/);
    assert.equal(status, 2);
  });
});
