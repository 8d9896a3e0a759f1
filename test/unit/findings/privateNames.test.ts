import assert from 'node:assert/strict';
import { osvFiles, osvRecord } from '../../support/advisories';
import { runCli } from '../../support/cli';
import { IDS, startFeedServer } from '../../support/feedServer';
import { packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const locked = (name: string, host: string) =>
  `[[package]]\nname = "${name}"\nversion = "1.0"\nsource = { registry = "https://${host}/simple" }\n`;
const PYTHON = {
  'uv.lock':
    locked('torch', 'packages.acme.example') +
    locked('click', 'registry.example.org') +
    locked('idna', 'registry.example.org'),
};

describe('private names on the command line', () => {
  let feeds;
  beforeEach(async () => (feeds = await startFeedServer()));
  afterEach(() => feeds.close());
  const run = (files, ...args: string[]) => runCli(args, { cwd: tempFolder(files), mirror: feeds.url });

  it('are checked against downloaded advisories, with no name sent', async () => {
    feeds.intercept = osvFiles({
      PyPI: [
        osvRecord('PYSEC-2026-1', 'PyPI', 'torch', 'introduced 0, fixed 2.0', { aliases: [IDS.likely] }),
      ],
    });
    const { status, json } = await run(PYTHON, 'check', '--json');
    assert.deepEqual(
      [status, json().map(({ affected_package }) => affected_package), feeds.sent],
      [1, ['torch'], ''],
    );
  });

  it('exit with 2 if that download fails, and the public ones are still checked', async () => {
    const { status, stderr } = await run(PYTHON, 'check', '--json');
    assert.equal(status, 2);
    assert.match(stderr, /private registry.*could not be downloaded/);
    assert.deepEqual([feeds.sent.includes('click'), feeds.sent.includes('torch')], [true, false]);
  });

  it('of an npm scope are listed as not checked, and no command sends them', async () => {
    const files = {
      '.npmrc': '@acme:registry=https://packages.acme.example',
      'package-lock.json': packageLock({ '@acme/ui': '1.0.0', widget: '1.0.0' }),
      'trivy.json': trivyReport('package-lock.json', [{ id: IDS.likely, name: '@acme/ui' }]),
    };
    const lines = ['check', 'packages --json', 'fix', 'findings --osv', `ignore ${IDS.likely} --reason a`];
    const [check, packages] = await Promise.all(lines.map((line) => run(files, ...line.split(' '))));
    assert.match(check.stderr, /Private: @acme\/ui/);
    assert.deepEqual(
      packages.json().map(({ unchecked }) => unchecked),
      ['private', null],
    );
    assert.deepEqual([feeds.sent.includes('widget'), feeds.sent.includes('acme')], [true, false]);
    assert.deepEqual(feeds.asked('all.zip'), []);
  });

  it('stay held back in every command that is suggested', async () => {
    const files = (fixed: string) => ({
      'package.json': '{"dependencies": {"widget": "1.0.0"}}',
      'package-lock.json': packageLock(),
      'trivy.json': trivyReport('package-lock.json', [{ id: IDS.likely, fixed }]),
    });
    const flags = ['--exclude', 'old', '--private', 'acme'];
    const runs = await Promise.all([
      run(files('1.0.1'), 'check', ...flags),
      run(files('1.0.1'), 'check', '--format', 'markdown', ...flags),
      run(files('1.0.1'), 'check', '--sarif', ...flags),
      run(files(''), 'fix', ...flags),
    ]);
    runs.forEach(({ stdout }) =>
      assert.match(stdout, /cve-lens (fix|ignore) .*--exclude old --private acme/),
    );
    assert.match((await run(files('1.0.1'), 'check', '--offline')).stdout, /cve-lens fix .*--offline/);
  });
});
