import assert from 'node:assert/strict';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { runCli } from '../../support/cli';
import { IDS, startFeedServer } from '../../support/feedServer';
import { gitRepository } from '../../support/git';
import { packageLock } from '../../support/reports';
import { tempFolder } from '../../support/temp';

describe('cve-lens affected, for many repositories', () => {
  const ID = IDS.likely;
  let feeds;
  before(async () => {
    feeds = await startFeedServer();
    const ranges = [{ type: 'SEMVER', events: [{ introduced: '0' }, { fixed: '1.0.1' }] }];
    feeds.data.advisories[ID] = { affected: [{ package: { ecosystem: 'npm', name: 'widget' }, ranges }] };
  });
  after(() => feeds.close());

  const affected = (cwd: string, ...args: string[]) =>
    runCli(['affected', ...args], { cwd, mirror: feeds.url });
  const through = JSON.stringify({
    lockfileVersion: 3,
    packages: {
      '': { devDependencies: { web: '^1.0.0' } },
      'node_modules/web': { version: '1.0.0', dev: true, dependencies: { widget: '1.0.0' } },
      'node_modules/widget': { version: '1.0.0', dev: true },
    },
  });
  const files = {
    'hit/package-lock.json': through,
    'fixed/package-lock.json': packageLock({ widget: '1.0.1' }),
    'other/package-lock.json': packageLock({ left: '1.0.0' }),
    'cut/package-lock.json': '{"lockfileVersion": 3, "pack',
    'rules/package-lock.json': packageLock({ left: '1.0.0' }),
    'rules/.cve-lens.json': '{"failOnn": "likely"}',
  };
  const names = ['hit', 'fixed', 'other', 'cut', 'rules', 'gone'];

  it('answers for each, and takes an id after the paths', async () => {
    const { status, json } = await affected(tempFolder(files), '--json', '--in', ...names, ID);
    assert.equal(status, 1);
    assert.deepEqual(
      json().map(({ project, status, version, path, dev }) => [project, status, version, path, dev]),
      [
        ['hit', 'affected', '1.0.0', ['web', 'widget'], true],
        ['fixed', 'not-affected', '1.0.1', json()[1].path, false],
        ['other', 'not-used', null, [], null],
        ...['cut', 'rules', 'gone'].map((name) => [name, 'unknown', null, [], null]),
      ],
    );
  });

  it('prints one table, also as Markdown and CSV', async () => {
    const cwd = tempFolder(files);
    const [table, markdown, csv] = await Promise.all(
      ['table', 'markdown', 'csv'].map((format) => affected(cwd, ID, '--format', format, '--in', ...names)),
    );
    assert.match(
      table.stdout,
      /^hit +CVE\S+ +Affected +widget +1\.0\.0 +1\.0\.1 +web > widget +development/m,
    );
    assert.match(markdown.stdout, /^\| cut \| .* \| Unknown \| .*not valid JSON/m);
    assert.deepEqual(
      parse(csv.stdout, { columns: true }).map(({ project, status }) => `${project} ${status}`),
      [
        'hit Affected',
        'cut Unknown',
        'rules Unknown',
        'gone Unknown',
        'fixed Not affected',
        'other Not used',
      ],
    );
  });

  it('makes as many requests for 50 as for one', async () => {
    const all = Array.from({ length: 50 }, (_, at) => `r${at}`);
    const cwd = tempFolder(Object.fromEntries(all.map((name) => [`${name}/package-lock.json`, through])));
    const requestsFor = async (places: string[]) => {
      const before = feeds.requests.length;
      assert.equal((await affected(cwd, ID, '--json', '--in', ...places)).json().length, places.length);
      return feeds.requests.length - before;
    };
    assert.equal(await requestsFor(all), await requestsFor(['r0']));
  });

  it('blames the commit that last brought the version in, through a move and a new layout', async () => {
    const repository = gitRepository();
    const lock = (versions) => packageLock({ left: '2.0.0', right: '2.0.0', ...versions });
    repository.commit('2021-01-01', { 'a/package-lock.json': lock({ widget: '1.0.0' }) });
    repository.commit('2021-02-01', { 'a/package-lock.json': lock({ widget: '1.0.1' }) });
    repository.commit('2021-03-01', { 'a/package-lock.json': lock({ widget: '1.0.0' }) });
    const commit = repository.git('rev-parse', 'HEAD');
    const later = lock({ widget: '1.0.0', same: '1.0.0' });
    repository.commit('2021-04-01', { 'a/package-lock.json': later });
    repository.commit('2021-05-01', { 'a/package-lock.json': null, 'b/package-lock.json': later });
    repository.commit('2021-06-01', { 'b/package-lock.json': JSON.stringify(JSON.parse(later), null, 7) });
    const since = async (cwd: string) => (await affected(cwd, ID, '--blame', '--json')).json()[0].since;
    assert.deepEqual(await since(repository.folder), { commit, date: '2021-03-01' });

    const shallow = path.join(tempFolder(), 'clone');
    repository.git('clone', '--no-local', '--depth=1', '.', shallow);
    assert.equal(await since(shallow), null);
  });
});
