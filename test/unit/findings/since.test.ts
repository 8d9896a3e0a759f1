import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describeComparison } from '../../../src/model/comparison';
import { formatDay } from '../../../src/base/time';
import { compareSince } from '../../../src/scan/since/compare';
import { listBranches } from '../../../src/scan/since/mergeBase';
import { runCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';
import { gitRepository } from '../../support/git';
import { openPipeline } from '../../support/pipeline';
import { packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const LOCK = 'package-lock.json';
const VULNERABLE = [
  ['npm', 'widget', ['1.0.0', '1.0.1'], 'GHSA-aaaa-bbbb-cccc', IDS.likely],
  ['npm', 'gadget', ['1.0.0'], 'GHSA-dddd-ffff-gggg', IDS.exploited],
  ['PyPI', 'gizmo', ['1.0.0'], 'GHSA-hhhh-jjjj-mmmm', IDS.likely],
] as const;

describe('comparing findings with the merge base', () => {
  let feeds, engine;
  before(async () => {
    feeds = await startFeedServer();
    for (const [ecosystem, name, versions, id, cve] of VULNERABLE) {
      versions.forEach((version) => (feeds.data.matches[`${ecosystem}|${name}|${version}`] = [id]));
      const ranges = [{ type: 'ECOSYSTEM', events: [{ introduced: '0' }, { fixed: '1.1.0' }] }];
      feeds.data.advisories[id] = { aliases: [cve], affected: [{ package: { ecosystem, name }, ranges }] };
    }
    engine = testEngine({ feedMirror: feeds.url });
  });
  after(() => Promise.all([engine.close(), feeds.close()]));

  /** A branch with `changes` committed on top of main. */
  function branch(base, changes = {}) {
    const repository = gitRepository();
    repository.commit('2020-01-01', base);
    repository.git('checkout', '-b', 'feature');
    repository.commit('2020-02-01', changes);
    return repository;
  }

  async function compare(place: string | { folder: string }, options = {}) {
    const paths = [typeof place === 'string' ? place : place.folder];
    const pipeline = openPipeline(engine, paths, { dependencies: 'osv', roots: paths, ...options });
    const comparison = await compareSince(await pipeline.settled(), 'main');
    const name = ({ packageName, version }) => `${packageName} ${version}`;
    const added = pipeline.snapshot.findings.flatMap((each) => {
      const why = comparison.added.get(each.id);
      return why ? [`${name(each)} ${why}`] : [];
    });
    return {
      added,
      fixed: comparison.fixed.map(name),
      line: describeComparison(pipeline.snapshot, comparison),
    };
  }

  const expectChange = async (place, added: string[], fixed: string[] = [], options = {}) => {
    const result = await compare(place, options);
    assert.deepEqual([result.added, result.fixed], [added, fixed]);
  };
  const widget = { [LOCK]: packageLock() };

  it('notices a suppression removed from the file that trivy.yaml names, or from that setting', async () => {
    const files = {
      'trivy.yaml': 'ignorefile: policy/ids',
      'policy/ids': `${IDS.likely} reviewed:${formatDay(Date.now())}`,
    };
    for (const file of Object.keys(files)) {
      await expectChange(branch({ ...widget, ...files }, { [file]: '' }), ['widget 1.0.0 unsuppressed']);
    }
  });

  it('counts a finding as new once it matches the query', async () => {
    const dev = { [LOCK]: widget[LOCK].replace('"version"', '"dev": true, "version"') };
    const paths = [branch(dev, widget).folder];
    const pipeline = openPipeline(engine, paths, { dependencies: 'osv', roots: paths });
    const addedFor = async (query) =>
      (await compareSince(await pipeline.settled(), 'main', query)).added.size;
    assert.deepEqual([await addedFor('-dev:true'), await addedFor('package:widget')], [1, 0]);
  });

  it('says when a change adds a package and suppresses its finding', async () => {
    const entry = `${IDS.likely} reviewed:${formatDay(Date.now())}`;
    const { line } = await compare(branch({ [LOCK]: packageLock({}) }, { ...widget, '.trivyignore': entry }));
    assert.match(line, /0 new, 0 fixed, 1 newly suppressed/);
  });

  it('compares with the merge base, not with the tip of the ref, and sees uncommitted changes', async () => {
    const repository = branch(widget);
    repository.git('checkout', 'main');
    repository.commit('2020-03-01', { [LOCK]: packageLock({ gadget: '1.0.0' }) });
    repository.git('checkout', 'feature');
    repository.write({ [LOCK]: packageLock({ gadget: '1.0.0', widget: '1.0.0' }) });
    const { added, line } = await compare(repository);
    assert.deepEqual(
      [added, line],
      [['gadget 1.0.0 added'], 'Since main: 1 new, 0 fixed. 1 older finding remains.'],
    );
  });

  it('tells a fix from an upgrade to a version that is still vulnerable', async () => {
    await expectChange(branch(widget, { [LOCK]: packageLock({ widget: '1.1.0' }) }), [], ['widget 1.0.0']);
    await expectChange(branch(widget, { [LOCK]: packageLock({ widget: '1.0.1' }) }), []);
    await expectChange(
      branch({ [`old/${LOCK}`]: packageLock() }, { [`old/${LOCK}`]: null }),
      [],
      ['widget 1.0.0'],
    );
  });

  it('finds nothing new in a moved file or a change of package manager, but does in a second project', async () => {
    const yarn = '# yarn lockfile v1\n\nwidget@^1.0.0:\n  version "1.0.0"\n';
    await expectChange(branch(widget, { [LOCK]: null, [`wéb app/${LOCK}`]: packageLock() }), []);
    await expectChange(branch(widget, { [LOCK]: null, 'yarn.lock': yarn }), []);
    await expectChange(branch(widget, { [`api/${LOCK}`]: packageLock() }), ['widget 1.0.0 added']);
  });

  it('counts a second vulnerable copy as new, beside an upgraded or a moved one', async () => {
    const both = packageLock({ widget: '1.0.0', 'a/node_modules/widget': '1.0.1' });
    const named = (folder: string, lock: string | null) => ({
      [`${folder}/${LOCK}`]: lock,
      [`${folder}/package.json`]: lock && '{"name": "shop"}',
    });
    await expectChange(branch(widget, { [LOCK]: both }), ['widget 1.0.1 added']);
    await expectChange(branch(named('a', widget[LOCK]), { ...named('a', null), ...named('b', both) }), [
      'widget 1.0.1 added',
    ]);
  });

  it('takes a project in a new folder for a moved one only with evidence', async () => {
    const project = (folder: string, name?: string, packages = {}) => ({
      [`${folder}/${LOCK}`]: packageLock({ widget: '1.0.0', ...packages }),
      [`${folder}/package.json`]: JSON.stringify({ name }),
    });
    const replace = (before, after) =>
      branch(before, { ...Object.fromEntries(Object.keys(before).map((file) => [file, null])), ...after });
    const many = { a: '1.0.0', b: '1.0.0', c: '1.0.0' };
    await expectChange(replace(project('old', 'shop'), project('new', 'shop', { widget: '1.0.1' })), []);
    await expectChange(replace(project('a/web'), project('b/web', undefined, { a: '1.0.0' })), []);
    const twelve = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`p${n}`, '1.0.0']));
    await expectChange(replace(project('old', 'demo', twelve), project('new', 'checkout', twelve)), []);
    for (const [before, after] of [
      [project('old', 'demo'), project('new', 'checkout')],
      [project('old'), project('new', undefined, { a: '1.0.0' })],
      [project('old', 'app'), project('new', 'app', many)],
    ]) {
      await expectChange(replace(before, after), ['widget 1.0.0 added'], ['widget 1.0.0']);
    }
    const twice = replace(project('old', 'shop'), { ...project('a', 'shop'), ...project('b', 'shop') });
    await expectChange(twice, ['widget 1.0.0 added']);
  });

  it('counts a suppressed development tool that moves into production, unless the entry is decided again', async () => {
    const entry = (reason: string) => ({
      'osv-scanner.toml': `[[IgnoredVulns]]\nid = "${IDS.likely}"\nreason = "${reason} reviewed:${formatDay(Date.now())}"\n`,
    });
    const base = {
      [LOCK]: widget[LOCK].replace('"version"', '"dev": true, "version"'),
      ...entry('Tests only'),
    };
    await expectChange(branch(base, widget), ['widget 1.0.0 in-production']);
    const withCopy = packageLock({ widget: '1.0.0', 'a/node_modules/widget': '1.0.1' }).replace(
      '"version"',
      '"dev": true, "version"',
    );
    await expectChange(branch(base, { [LOCK]: withCopy }), ['widget 1.0.1 in-production']);
    assert.match(
      (await compare(branch(base, { ...widget, ...entry('Not reached') }))).line,
      /0 new, 0 fixed, 1 newly suppressed/,
    );
  });

  it('names a suppression that a change extends, and not one that it shortens', async () => {
    const entry = (expiry: string) => ({
      '.trivyignore': `${IDS.likely} ${expiry} reviewed:${formatDay(Date.now())}`,
    });
    const isNamed = async (expiry: string) =>
      (await compare(branch({ ...widget, ...entry('exp:2090-01-01') }, entry(expiry)))).line.includes(
        '1 newly suppressed',
      );
    assert.deepEqual(
      [await isNamed('exp:2091-01-01'), await isNamed(''), await isNamed('exp:2089-01-01')],
      [true, true, false],
    );
  });

  it('reads an old file of any name and encoding', async () => {
    const pins = (text: string) => ({ 'pins.in': Buffer.from(`\ufeff${text}\r\n`, 'utf16le') });
    const base = { 'requirements.txt': '-r pins.in\n' };
    await expectChange(
      branch({ ...base, ...pins('gizmo==1.0.0') }, pins('gizmo==1.1.0')),
      [],
      ['gizmo 1.0.0'],
    );
    await expectChange(branch({ ...base, ...pins('gizmo==1.1.0') }, pins('gizmo==1.0.0')), [
      'gizmo 1.0.0 added',
    ]);
  });

  it('counts a finding whose suppression was removed, even from a file above the path', async () => {
    const base = { [`web/${LOCK}`]: packageLock(), '.trivyignore': `${IDS.likely}\n` };
    const removed = branch(base, { '.trivyignore': null });
    await expectChange(removed, ['widget 1.0.0 unsuppressed']);
    await expectChange(path.join(removed.folder, 'web'), ['widget 1.0.0 unsuppressed'], [], {
      roots: [removed.folder],
    });
  });

  it('does not call a newly suppressed finding fixed, nor one whose entry had expired new', async () => {
    const { line } = await compare(branch(widget, { '.trivyignore': `${IDS.likely}\n` }));
    assert.equal(line, 'Since main: 0 new, 0 fixed, 1 newly suppressed.');
    const expired = { ...widget, '.trivyignore': `${IDS.likely} exp:2020-01-02\n` };
    await expectChange(branch(expired, { '.trivyignore': null }), []);
  });

  it('does not call a finding fixed because it can no longer be checked', async () => {
    const manifest = { 'package.json': '{"dependencies": {"other": "^1.0.0"}}' };
    const report = { 'trivy.json': trivyReport('image', [{ id: IDS.likely }]) };
    await expectChange(branch(widget, { [LOCK]: '{' }), []);
    await expectChange(branch({ ...widget, ...manifest }, { [LOCK]: null }), []);
    await expectChange(branch(report, { 'trivy.json': null }), []);
    await expectChange(branch(report, { 'trivy.json': trivyReport('image', []) }), [], ['widget 1.0.0']);
  });

  it('classifies a report that is not committed by the old lockfile and ignore file', async () => {
    const repository = branch(
      {
        [LOCK]: packageLock({ a: '1.0.0', b: '1.0.0' }),
        '.trivyignore': `${IDS.unlikely}\n`,
        'conan.lock': 'packages: {}',
      },
      { [LOCK]: packageLock({ a: '1.0.0', b: '1.0.0', c: '1.0.0' }), '.trivyignore': null },
    );
    repository.write({
      'trivy.json': trivyReport(LOCK, [
        { id: IDS.likely, name: 'a' },
        { id: IDS.unlikely, name: 'b' },
        { id: IDS.exploited, name: 'c' },
      ]),
      'trivy-conan.json': trivyReport('conan.lock', [{ id: IDS.likely, name: 'd' }]),
      'trivy-image.json': trivyReport('image', [{ id: IDS.likely, name: 'e' }]),
    });
    await expectChange(repository, ['c 1.0.0 added', 'e 1.0.0 unknown', 'b 1.0.0 unsuppressed']);
  });

  it('takes a lockfile that git ignores as old while its manifest is unchanged', async () => {
    const manifest = (range: string) => ({ 'package.json': `{"dependencies": {"widget": "${range}"}}` });
    const repository = branch({ ...manifest('^1.0.0'), ...widget, '.gitignore': LOCK });
    await expectChange(repository, []);
    repository.write(manifest('~1.0.0'));
    await expectChange(repository, ['widget 1.0.0 unknown']);
  });

  it('reads a submodule at its old commit, and a linked file at its old content', async function () {
    if (process.platform === 'win32') {
      this.skip();
    }
    const repository = gitRepository();
    fs.mkdirSync(path.join(repository.folder, 'library'));
    const library = gitRepository(path.join(repository.folder, 'library'));
    library.commit('2020-01-01', widget);
    fs.symlinkSync('pins.in', path.join(repository.folder, 'requirements.txt'));
    repository.commit('2020-01-01', { 'pins.in': 'gizmo==1.1.0\n' });
    library.commit('2020-02-01', { [LOCK]: packageLock({ widget: '1.0.0', gadget: '1.0.0' }) });
    repository.write({ 'pins.in': 'gizmo==1.0.0\n' });
    await expectChange(repository, ['gadget 1.0.0 added', 'gizmo 1.0.0 added']);
  });

  it("offers the remote's default branch first", async () => {
    const repository = branch(widget);
    const clone = tempFolder();
    repository.git('clone', '.', clone);
    assert.deepEqual((await listBranches([clone])).slice(0, 2), ['origin/feature', 'origin/main']);
  });

  describe('cve-lens check --since', () => {
    const check = (cwd: string, ...args: string[]) => runCli(['check', ...args], { cwd, mirror: feeds.url });

    it('fails only on what is new, prints what was fixed, and leaves the working tree alone', async () => {
      const [old, changed] = [branch(widget), branch(widget, { [LOCK]: packageLock({ gadget: '1.0.0' }) })];
      const [passed, failed, json] = await Promise.all([
        check(old.folder, '--since', 'main'),
        check(changed.folder, '--since', 'main'),
        check(changed.folder, '--since', 'main', '--json', '--query', 'package:widget'),
      ]);
      assert.deepEqual([passed.status, failed.status, json.status, json.stdout], [0, 1, 0, '']);
      assert.match(passed.stdout, /1 older finding remains\.\nNo new findings in 1 file/);
      assert.match(
        failed.stdout,
        /gadget 1\.0\.0[^]*\nFixed\n {2}widget 1\.0\.0 {2}CVE-[^]*1 new, 1 fixed\./,
      );
      assert.equal(changed.git('status', '--porcelain'), '');
    });

    it('starts JSON and CSV with the findings that a change suppresses', async () => {
      const { folder } = branch(
        { [LOCK]: packageLock({}) },
        {
          [LOCK]: packageLock({ gadget: '1.0.0', widget: '1.0.0' }),
          '.trivyignore': `# Not reached\n${IDS.likely} exp:2090-01-01 reviewed:${formatDay(Date.now())}`,
        },
      );
      const { stdout } = await check(folder, '--since', 'main', '--json', '--output', 'out.csv');
      const rows = stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      assert.deepEqual(
        rows.map((row) => [row.affected_package, row.suppression]),
        [
          ['widget', { reason: 'Not reached', expires: '2090-01-01' }],
          ['gadget', undefined],
        ],
      );
      assert.match(
        fs.readFileSync(path.join(folder, 'out.csv'), 'utf8'),
        /,suppressed_until,suppression_reason\s+CVE-.*widget.*,2090-01-01,Not reached\s+CVE-.*gadget.*,,\s*$/,
      );
    });

    it('with a query on usage, fails only the change that starts to use the package', async () => {
      const project = { 'package.json': '{"dependencies": {"widget": "1.0.0"}}', ...widget };
      const [unused, used] = ["require('widget-ui');", "import { a } from 'widget';"];
      for (const [before, changes, status] of [
        [used, { 'readme.txt': '' }, 0],
        [used, { 'main.js': "\nimport { b } from 'widget';" }, 0],
        [used, { 'main.js': null, 'src/main.js': used }, 0],
        [unused, { 'main.js': used }, 1],
      ] as const) {
        const { folder } = branch({ ...project, 'main.js': before }, changes);
        const result = await check(folder, '--since', 'main', '--query', 'usage:imported');
        assert.equal(result.status, status, JSON.stringify(changes) + result.stderr);
      }
    });

    it("applies the root's .vex folder to a project below it, then and now", async () => {
      const statement = {
        vulnerability: { name: IDS.likely },
        status: 'not_affected',
        timestamp: new Date(),
      };
      const document = JSON.stringify({
        '@context': 'https://openvex.dev/ns/v0.2.0',
        statements: [statement],
      });
      const { folder, write } = branch(
        { [`web/${LOCK}`]: widget[LOCK], '.vex/shop.json': document },
        { a: '' },
      );
      assert.equal((await check(folder, 'web')).status, 0);
      write({ '.vex/shop.json': null });
      assert.match((await check(folder, 'web', '--since', 'main')).stdout, /suppression removed/);
    });

    it('exits with 2 and the remedy where git cannot tell', async () => {
      const repository = branch(widget, { [LOCK]: packageLock({ widget: '1.1.0' }) });
      const [shallow, partial] = [tempFolder(), tempFolder()];
      const url = pathToFileURL(repository.folder).href;
      repository.git('config', 'uploadpack.allowFilter', 'true');
      repository.git('clone', '--depth=1', url, shallow);
      repository.git('clone', '--filter=blob:none', url, partial);
      const cases: [string, string, RegExp][] = [
        [repository.folder, 'origin/main', /no such branch.*git fetch/],
        [repository.folder, '--all', /no such branch/],
        [repository.folder, '', /no such branch/],
        [shallow, 'origin/main', /shallow clone.*fetch-depth: 0/],
        [partial, 'origin/main', /without --filter/],
        [tempFolder(widget), 'main', /not a git repository/],
      ];
      for (const [cwd, ref, remedy] of cases) {
        const { status, stdout, stderr } = await check(cwd, `--since=${ref}`);
        assert.deepEqual([status, stdout], [2, '']);
        assert.match(stderr, remedy);
      }
    });
  });
});
