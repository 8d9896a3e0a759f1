import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeCoverage, describeUncheckedPackages } from '../../../src/model/coverage';
import { describeProblem } from '../../../src/model/problems';
import { MAX_DEPENDENCY_FILE_BYTES } from '../../../src/ecosystems/limits';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';
import { listen } from '../../support/loopback';
import { openPipeline } from '../../support/pipeline';
import { tempFolder } from '../../support/temp';
import { PACKAGE_JSON, SAMPLES } from '../ecosystems/samples';

const ADVISORY = 'GHSA-aaaa-bbbb-cccc';
const NPM_PROJECT = { 'package.json': PACKAGE_JSON, 'package-lock.json': SAMPLES['npm 3'].text };

const affected = (name, type, ...fixes) => ({
  package: { ecosystem: 'npm', name },
  ranges: [{ type, events: fixes.flatMap((fixed) => [{ introduced: '0' }, { fixed }]) }],
});

describe('the OSV check', () => {
  const opened = [];
  const keep = (part) => (opened.push(part), part);
  let feeds;

  beforeEach(async () => {
    feeds = keep(await startFeedServer());
    feeds.data.matches['npm|qs|6.7.0'] = [ADVISORY];
    feeds.data.advisories[ADVISORY] = {
      aliases: [IDS.likely],
      summary: 'A flaw in qs',
      database_specific: { severity: 'MODERATE' },
      affected: [
        affected('qs', 'SEMVER', '6.5.3', '6.7.3'),
        affected('qs', 'GIT', '7a1b'),
        affected('other', 'SEMVER', '9.0.0'),
      ],
    };
  });
  afterEach(() => Promise.all(opened.splice(0).map((part) => part.close())));

  async function checkPaths(engine, paths) {
    const { findings, problems, coverage } = await openPipeline(engine, paths, {
      dependencies: 'osv',
      isPlainList: true,
      skipsVerdicts: true,
    }).settled();
    return {
      coverage,
      findings: findings.map((each) => ({ ...each, id: each.matches[0].id })),
      problems: problems
        .filter(({ file, code }) => file || code === 'osv-answer-old')
        .map((problem) => ({ ...problem, message: describeProblem(problem) })),
    };
  }

  function check(files, engine = keep(testEngine({ feedMirror: feeds.url })), names = Object.keys(files)) {
    const folder = tempFolder(files);
    return checkPaths(
      engine,
      names.map((name) => path.join(folder, name)),
    );
  }

  /** An OSV that records its queries, and answers each with `answer`. */
  async function recordingOsv(answer = () => ({})) {
    const calls = [];
    const server = await listen(async (request, response) => {
      const { queries } = request.method === 'POST' ? await json(request) : {};
      calls.push(...(queries ? [queries] : []));
      response.end(JSON.stringify(queries ? { results: queries.map(answer) } : { id: 'GHSA' }));
    });
    return { calls, engine: keep(testEngine({ feedMirror: keep(server).url })) };
  }

  it('waits longer for a batch than for other requests', async () => {
    feeds.intercept = (url) => url.includes('querybatch') && sleep(1200);
    const engine = keep(testEngine({ feedMirror: feeds.url, timeoutMs: 1000 }));
    assert.equal((await check(NPM_PROJECT, engine)).findings.length, 1);
  });

  it("gives a finding with its line, its CVE and that package's fixes", async () => {
    const { findings, problems, coverage } = await check(NPM_PROJECT);
    assert.deepEqual(
      findings.map(({ id, cveIds, packageName, severity, version, line, fixedVersions, usage }) => [
        id,
        cveIds,
        packageName,
        version,
        line,
        fixedVersions,
        severity,
        usage.path,
      ]),
      [[ADVISORY, [IDS.likely], 'qs', '6.7.0', 5, ['6.7.3'], 'medium', ['web', 'qs']]],
    );
    assert.deepEqual(problems, []);
    assert.equal(describeCoverage(coverage), '4 packages in 2 files checked. Not checked: 1 package.');
    assert.match(describeUncheckedPackages(coverage.uncheckedPackages[0]), /^Not from a registry: fork\./);
  });

  it("sends registry packages only, in OSV's spelling", async () => {
    const { calls, engine } = await recordingOsv();
    const { problems } = await check(
      {
        ...NPM_PROJECT,
        'requirements.txt': SAMPLES.requirements.text,
        'go.mod': 'require example.org/text v0.3.6',
      },
      engine,
    );
    assert.deepEqual(
      calls.flat().map((query) => `${query.package.name} ${query.version}`),
      [
        'web 4.1.0',
        'qs 6.7.0',
        'qs 6.9.0',
        '@acme/util 1.0.2',
        'web-kit 2.0.0',
        'hashed 1.0',
        'last 1.0',
        'example.org/text 0.3.6',
      ],
    );
    assert.doesNotMatch(JSON.stringify(problems), /secret/);
  });

  it("does not send a workspace's member that another asks for by version", async () => {
    const { calls, engine } = await recordingOsv();
    const files = {
      'yarn.lock': 'web@^4:\n  version "4.1.0"\n',
      'package.json': '{"workspaces": ["a", "b"]}',
      'a/package.json': '{"dependencies": {"web": "^4", "ours": "1.0.0"}}',
      'b/package.json': '{"name": "ours"}',
    };
    await check(files, engine);
    assert.deepEqual(
      calls.flat().map((query) => query.package.name),
      ['web'],
    );
  });

  it('follows pages, and splits a long lockfile into calls', async () => {
    const { calls, engine } = await recordingOsv(({ package: { name }, page_token }) =>
      name === 'p700'
        ? { vulns: [{ id: `PYSEC-2024-${page_token ?? 1}` }], next_page_token: page_token ? undefined : '2' }
        : {},
    );
    const pins = Array.from({ length: 1200 }, (_, at) => `p${at}==1`).join('\n');
    const { findings } = await check({ 'requirements.txt': pins }, engine);
    assert.deepEqual(
      findings.map(({ id, line }) => `${id} ${line}`),
      ['PYSEC-2024-1 701', 'PYSEC-2024-2 701'],
    );
    assert.deepEqual(
      calls.map(({ length }) => length),
      [500, 500, 1, 200],
    );
  });

  it('stops at pages that never end', async () => {
    const { engine } = await recordingOsv(() => ({ next_page_token: 'again' }));
    assert.match(
      (await check({ 'requirements.txt': 'a==1' }, engine)).problems[0].message,
      /limit of 50 pages/,
    );
  });

  it('asks nothing on a recheck, and answers offline with the age', async () => {
    const engine = keep(testEngine({ feedMirror: feeds.url }));
    await check(NPM_PROJECT, engine);
    await check(NPM_PROJECT, engine);
    assert.equal(feeds.asked().length, 2);

    const offline = keep(testEngine({ home: engine.home }));
    offline.refresh();
    const { findings, problems } = await check(NPM_PROJECT, offline);
    assert.deepEqual(findings[0].cveIds, [IDS.likely]);
    assert.match(problems.at(-1).message, /^OSV's answer of \d{4}-\d\d-\d\d is shown\. .*offline/);
  });

  const FAILURES = {
    'a refusal': [403, ''],
    'a web page': [200, '<html>'],
    'too few results': [200, '{"results": [{}]}'],
  };
  for (const [title, [status, body]] of Object.entries(FAILURES)) {
    it(`is not clean after ${title}`, async () => {
      feeds.intercept = (_, response) => response.writeHead(status).end(body);
      const { problems, coverage } = await check(NPM_PROJECT);
      assert.deepEqual([coverage.packages, coverage.files], [0, 0]);
      assert.match(
        problems.find(({ severity }) => severity === 'error').message,
        /^4 packages were not checked\. OSV/,
      );
    });
  }

  it('lists an advisory whose details are unavailable, and says so', async () => {
    feeds.intercept = (url, response) => url.includes('/vulns/') && response.writeHead(403).end();
    const { findings, problems } = await check(NPM_PROJECT);
    assert.equal(findings[0].id, ADVISORY);
    assert.match(problems.at(-1).message, /fixes of 1 advisory are unknown/);
  });

  it('leaves out a withdrawn advisory', async () => {
    feeds.data.advisories[ADVISORY].withdrawn = '2024-01-01T00:00:00Z';
    assert.deepEqual((await check(NPM_PROJECT)).findings, []);
  });

  it('calls a manifest of ranges not checked, unless a lockfile is beside it', async () => {
    const { problems, coverage } = await check({ 'package.json': '{"dependencies": {"web": "^4"}}' });
    assert.deepEqual([coverage.packages, coverage.files], [0, 0]);
    assert.deepEqual([problems[0].severity, problems[0].isUnread], ['note', true]);
    assert.match(describeUncheckedPackages(coverage.uncheckedPackages[0]), /^No exact version: web\./);
    assert.equal((await check(NPM_PROJECT, undefined, ['package.json'])).findings.length, 1);
  });

  it("checks a manifest's own pin when the lockfile above it has another version", async () => {
    const { findings } = await check({
      'yarn.lock': 'web@^4:\n  version "4.1.0"\nqs@^6.9:\n  version "6.9.0"\n',
      'demo/package.json': '{"dependencies": {"web": "^4", "qs": "6.7.0"}}',
    });
    assert.deepEqual(
      findings.map(({ file }) => path.basename(file)),
      ['package.json'],
    );
  });

  it('reads UTF-16, and names a file that is broken or too large', async () => {
    const folder = tempFolder({
      'package-lock.json': Buffer.from(`\ufeff${NPM_PROJECT['package-lock.json']}`, 'utf16le'),
      'composer.lock': '{"packages": [',
      'yarn.lock': '',
    });
    fs.truncateSync(path.join(folder, 'yarn.lock'), MAX_DEPENDENCY_FILE_BYTES + 1);
    const files = ['composer.lock', 'yarn.lock', 'package-lock.json'].map((name) => path.join(folder, name));
    const { findings, problems } = await checkPaths(keep(testEngine({ feedMirror: feeds.url })), files);
    assert.equal(findings.length, 1);
    assert.match(problems[0].message, /cut off/);
    assert.match(problems[1].message, /limit of 64 MB/);
  });
});
