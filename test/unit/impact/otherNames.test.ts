import assert from 'node:assert/strict';
import { findImpact } from '../../../src/impact/checkAffected';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { mergeFindings } from '../../../src/scan/merge';
import { findAdvisoryName } from '../../../src/scan/onePackage';
import { toOriginFinding } from '../../../src/scan/originFinding';
import { Pipeline } from '../../../src/scan/pipeline';
import { optionsForPaths, scanPorts } from '../../../src/scan/setUp';
import { advisoryFolder, osvRecord } from '../../support/advisories';
import { runCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { startFeedServer } from '../../support/feedServer';
import { packageLock } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const [CVE, OTHER_CVE] = ['CVE-2024-70001', 'CVE-2024-70002'];
const BUNDLER = 'GHSA-bbbb-bbbb-bbbb';
const RECORDS = [
  osvRecord('GO-2024-0001', 'Go', 'a.example/web', 'introduced 0, fixed 1.2.0', { aliases: [CVE] }),
  osvRecord('GHSA-wwww-wwww-wwww', 'npm', 'widget', 'introduced 0, fixed 1.2.0', {
    aliases: [CVE],
    related: [BUNDLER],
  }),
  osvRecord('GHSA-jjjj-jjjj-jjjj', 'Maven', 'a:codec', 'introduced 0, fixed 1.2.0', { aliases: [CVE] }),
  ...['a/http', 'a/framework'].map((name, at) =>
    osvRecord(`GHSA-pppp-pppp-ppp${'pq'[at]}`, 'Packagist', name, 'introduced 0, fixed 1.2.0', {
      aliases: [CVE],
    }),
  ),
  osvRecord(BUNDLER, 'npm', 'bundler', 'introduced 0, fixed 2.0.0', { aliases: [], related: [CVE] }),
];

describe('vulnerable code under another name', () => {
  let feeds;
  before(async () => {
    feeds = await startFeedServer();
    RECORDS.forEach((record) => (feeds.data.advisories[record.id] = record));
    feeds.data.advisories[CVE] = { aliases: RECORDS.slice(0, -1).map(({ id }) => id) };
    feeds.data.matches['Go|a.example/web|undefined'] = [RECORDS[0].id];
  });
  after(() => feeds.close());

  async function answerIn(files, engine = testEngine({ feedMirror: feeds.url })) {
    const options = {
      ...optionsForPaths([tempFolder(files)]),
      scoring: DEFAULT_SCORING,
      skipsVerdicts: true,
    };
    const pipeline = new Pipeline(scanPorts(engine), { ...options, dependencies: 'list' });
    await pipeline.settled();
    const { status, problems } = await findImpact(pipeline.snapshot, CVE);
    await engine.close();
    return [status, problems[0]?.code].join(' ').trim();
  }

  const lock = (versions) => ({ 'package-lock.json': packageLock(versions) });
  const goMod = (target) => ({
    'go.mod': `module shop\ngo 1.22\nrequire a.example/web v1.0.0\nreplace a.example/web => ${target}`,
  });

  const replacing = (name) => ({
    'composer.lock': JSON.stringify({ packages: [{ name, version: '2.0.0', replace: { 'a/http': '*' } }] }),
  });

  for (const [title, files, expected] of [
    ['a Composer package that replaces it', replacing('b/fork'), 'unknown package-copied'],
    ['a fixed replacement that the advisory lists too', replacing('a/framework'), 'not-affected'],
    ['an unrelated package', lock({ gadget: '1.0.0' }), 'not-used'],
    ['a package with a related advisory', lock({ bundler: '1.0.0' }), 'unknown advisory-related'],
    ['a fixed version of it', lock({ bundler: '2.0.0' }), 'not-affected'],
    ['a local replacement', goMod('./web'), 'unknown package-copied'],
    ['a published fork', goMod('b.example/fork v1.0.0'), 'unknown package-copied'],
    [
      'a local package of that name',
      { ...lock({}), 'forks/a/package.json': '{"name":"widget"}' },
      'unknown package-copied',
    ],
    ['a script of that name', { ...lock({}), 'web/widget.min.js': 'a()' }, 'unknown package-copied'],
    ['a jar of that name', { ...lock({}), 'lib/codec-1.0.jar': '' }, 'unknown package-copied'],
  ] as const) {
    it(`answers "${expected}" for ${title}`, async () => assert.equal(await answerIn(files), expected));
  }

  it('finds a related advisory in the local database', async () => {
    const home = tempFolder();
    await runCli(['sync', '--advisories', '--from', advisoryFolder({ npm: [RECORDS[1], RECORDS.at(-1)] })], {
      home,
    });
    const folder = tempFolder(lock({ bundler: '1.0.0' }));
    const { stdout, stderr } = await runCli(['affected', CVE, '--offline', '--in', folder], { home });
    assert.match(stdout + stderr, /GHSA-bbbb-bbbb-bbbb affects bundler 1\.0\.0/);
  });

  it('finds the module of a Go import path, or gives none', async () => {
    const engine = testEngine({ feedMirror: feeds.url });
    const find = (name) =>
      findAdvisoryName(scanPorts(engine), { ecosystem: 'Go', name, version: 'v1.0.0' }, []);
    const found = [
      await find('a.example/web/http2'),
      await find('a.example/zip/flate'),
      await find('a.example/zip'),
    ];
    await engine.close();
    assert.deepEqual(found, ['a.example/web', undefined, 'a.example/zip']);
  });
});

describe('aliases that join two CVEs', () => {
  const merge = (...lists: string[][]) =>
    mergeFindings(
      lists.map((ids) => toOriginFinding({ scanner: 'osv', ids, name: 'web' }, undefined, null, null)),
      { base: undefined, aliasesOf: () => undefined },
    ).map(({ advisoryId, aliases }) => [advisoryId, ...aliases].join(' '));

  it('keeps those apart that were also reported alone', () => {
    assert.deepEqual(merge(['GHSA-a', CVE], ['GHSA-b', OTHER_CVE], ['GO-1', CVE, OTHER_CVE]), [
      `${CVE} GHSA-a GO-1`,
      `${OTHER_CVE} GHSA-b GO-1`,
    ]);
  });

  it('keeps those together that only one advisory has', () => {
    assert.deepEqual(merge(['GHSA-a', CVE, OTHER_CVE]), [`${CVE} GHSA-a ${OTHER_CVE}`]);
  });
});
