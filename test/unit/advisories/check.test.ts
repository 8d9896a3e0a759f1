import assert from 'node:assert/strict';
import { advisoryFolder, osvRecord } from '../../support/advisories';
import { runCli } from '../../support/cli';
import { startFeedServer } from '../../support/feedServer';
import { tempFolder } from '../../support/temp';

const PROJECT = {
  'package-lock.json': JSON.stringify({
    lockfileVersion: 3,
    packages: {
      '': { dependencies: { dash: '2' }, devDependencies: { tool: '1' } },
      'node_modules/dash': { version: '2.0.0' },
      'node_modules/tool': { version: '1.0.0', dev: true, dependencies: { dash: '1' } },
      'node_modules/tool/node_modules/dash': { version: '1.0.0', dev: true },
    },
  }),
  'api/requirements.txt': 'acme-auth==1.0\nweb==1.0\n',
};

describe('cve-lens check with an advisory database for npm alone', () => {
  let feeds, home, cwd;
  const check = (...args) => runCli(['check', '--json', ...args], { cwd, home, mirror: feeds.url });

  before(async () => {
    [feeds, home, cwd] = [await startFeedServer(), tempFolder(), tempFolder(PROJECT)];
    const npm = [
      osvRecord('GHSA-dddd-dddd-dddd', 'npm', 'dash', 'introduced 0', { modified: '2025-01-02T00:00:00Z' }),
    ];
    await runCli(['sync', '--advisories', '--from', advisoryFolder({ npm })], { home });
  });
  after(() => feeds.close());

  it("gives the database's date and age offline, and fails for the other ecosystem", async () => {
    const { status, stderr, json } = await check('--offline');
    assert.deepEqual(
      json()
        .map(({ version, direct, dev, path }) => [version, direct, dev, path])
        .sort(),
      [
        ['1.0.0', false, true, ['tool', 'dash']],
        ['2.0.0', true, false, ['dash']],
      ],
    );
    assert.match(stderr, /npm is from 2025-01-02, [\d,]+ days old/);
    assert.match(
      stderr,
      /3 packages in 1 file checked against advisories of 2025-01-02, [\d,]+ days old\. Only declared packages are known in 1 project\. Not checked: 2 packages/,
    );
    assert.equal(status, 2);
  });

  it('filters by how a package is used', async () => {
    const queries = ['direct:true', 'direct:false', 'dev:false', 'via:tool'];
    const results = await Promise.all(queries.map((query) => check('--offline', '--query', query)));
    assert.deepEqual(
      results.map(({ json }) =>
        json()
          .map(({ version }) => version)
          .join(),
      ),
      ['2.0.0', '1.0.0', '2.0.0', '1.0.0'],
    );
  });

  it('sends OSV only the public names of the other ecosystem', async () => {
    const sent = [];
    feeds.data.matches = new Proxy({}, { get: (_, query) => void sent.push(query) });
    const { stderr } = await check('--private', 'acme-*');
    assert.deepEqual(sent, ['PyPI|web|1.0']);
    assert.match(stderr, /Not checked: 1 package/);
  });
});
