import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { contributes } from '../../../package.json';
import { parsePolicy } from '../../../src/scan/policy/parse';
import { POLICY_SCHEMA } from '../../../src/scan/policy/schema';
import { cliProcess, runCli, startServe } from '../../support/cli';
import { IDS, startFeedServer } from '../../support/feedServer';
import { gitRepository } from '../../support/git';
import { connectMcp } from '../../support/mcp';
import { packageLock, trivyReport } from '../../support/reports';
import { ROOT, tempFolder } from '../../support/temp';

const POLICY = '.cve-lens.json';
const project = (folder: string, id = IDS.likely) => ({
  [`${folder}/package-lock.json`]: packageLock(),
  [`${folder}/trivy.json`]: trivyReport('package-lock.json', [{ id }]),
});

describe('the policy file', () => {
  let feeds;
  beforeEach(async () => (feeds = await startFeedServer()));
  afterEach(() => feeds.close());

  const check = (cwd: string, ...args: string[]) =>
    runCli(['check', '--json', ...args], { cwd, mirror: feeds.url });
  function repositoryWith(policy: object, files: object) {
    const repository = gitRepository();
    repository.commit('2026-01-01', { [POLICY]: JSON.stringify(policy), ...files });
    return repository;
  }

  for (const [text, line, message] of [
    ['{\n// A note.\n"failsOn": "likely"}', 3, /"failsOn" is not a known member. Did you mean "failOn"/],
    ['{"suppressions": {\n"maxDay": 9}}', 2, /Did you mean "maxDays"/],
    ['{"maxDays": 9}', 1, /Did you mean "suppressions": \{ "maxDays"/],
    ['{\n"failOn": "high"}', 2, /"failOn" must be one of exploited, likely/],
    ['{\n"likelyThreshold": 10}', 2, /from 0 to 1/],
    ['{\n"private": "@acme/*"}', 2, /"private" must be a list/],
    ['{"suppressions":\n{"requireReason": "yes"}}', 2, /"suppressions.requireReason" must be true or false/],
    ['{"private": ["a"],\n"private": []}', 2, /given twice/],
    ['{\n"query": "(dev:true"}', 2, /Unclosed parenthesis/],
    ['{\n"failOn" "likely"}', 2, /not valid JSON/],
    ['[]', 1, /must be an object/],
    ['', 1, /empty/],
  ]) {
    it(`is refused with its line: ${message.source}`, () =>
      assert.throws(() => parsePolicy(text), { line, message }));
  }

  it('has a JSON schema that describes every member', () => {
    const { properties, additionalProperties } = JSON.parse(
      fs.readFileSync(path.join(ROOT, contributes.jsonValidation[0].url), 'utf8'),
    );
    assert.deepEqual(
      Object.keys(properties).filter((name) => properties[name].description),
      Object.keys(POLICY_SCHEMA.entries),
    );
    assert.equal(additionalProperties, false);
  });

  it('is found above the checked folder, and its globs count from its own', async () => {
    const { folder } = repositoryWith(
      { failOn: 'exploited', exclude: ['apps/*/fixtures'], allowUnchecked: ['examples'] },
      {
        ...project('apps/web'),
        ...project('apps/web/fixtures', IDS.exploited),
        'apps/web/examples/a/package.json': '{"dependencies": {"ms": "^1"}}',
      },
    );
    const { status, json, stderr } = await check(path.join(folder, 'apps/web'));
    assert.deepEqual([status, json().length], [0, 1], stderr);
    assert.match(stderr, /examples\/a\/package.json/);
  });

  it('is not taken from outside the repository', async () => {
    const outer = tempFolder({ [POLICY]: '{"failOn": "exploited"}', ...project('inner') });
    gitRepository(path.join(outer, 'inner'));
    assert.equal((await check(outer, 'inner')).status, 1);
  });

  it('gives the threshold, unless the flag does', async () => {
    const { folder } = repositoryWith({ likelyThreshold: 1 }, project('web'));
    const runs = await Promise.all([check(folder), check(folder, '--likely-threshold', '0.1')]);
    assert.deepEqual(
      runs.map(({ status }) => status),
      [0, 1],
    );
  });

  it('judges each of several repositories by its own', async () => {
    const [strict, loose, narrow] = [
      { failOn: 'unlikely' },
      { failOn: 'exploited' },
      { query: 'package:other' },
    ].map((policy) => repositoryWith(policy, project('web')).folder);
    const { stderr, json } = await check(tempFolder(), strict, loose, narrow);
    assert.equal(json().length, 2);
    assert.match(stderr, /failOn "unlikely" in \S+: 1 finding is/);
  });

  it('stops every command when it is invalid, before anything is sent', async () => {
    const { folder } = repositoryWith({ privat: ['widget'] }, project('web'));
    const commands = [
      'check',
      'fix',
      'packages',
      'suppressions',
      'mcp',
      'serve . --port 0',
      `ignore ${IDS.likely} --reason a`,
    ];
    for (const { status, stderr } of await Promise.all(
      commands.map((line) => runCli(line.split(' '), { cwd: folder, mirror: feeds.url })),
    )) {
      assert.equal(status, 2);
      assert.match(stderr, /\.cve-lens\.json.*Line 1/);
    }
    assert.deepEqual(feeds.asked(), []);
  });

  it('judges a change as the merge base has it, and sends no name that either version calls private', async () => {
    const { folder, write } = repositoryWith(
      { private: ['old-*'] },
      {
        'package-lock.json': packageLock({
          'old-a': '1.0.0',
          'new-a': '1.0.0',
          '@was/a': '1.0.0',
          '@now/a': '1.0.0',
          ms: '1.0.0',
        }),
        '.npmrc': '@was:registry=https://a.example',
      },
    );
    write({
      [POLICY]: '{"private": ["new-*"], "exclude": ["web"]}',
      '.npmrc': '@now:registry=https://a.example',
      ...project('web'),
    });
    const { status, stderr } = await check(folder, '--since', 'main');
    assert.equal(status, 1);
    assert.match(stderr, /edits the policy.*exclude from unset to \["web"\]/);
    assert.match(feeds.sent, /"ms"/);
    assert.doesNotMatch(feeds.sent, /old-|new-|@was|@now/);
  });

  it('lets a change repair it', async () => {
    const { folder, write } = repositoryWith({ failsOn: 'likely' }, project('web'));
    write({ [POLICY]: '{}' });
    const { status, stderr } = await check(folder, '--since', 'main');
    assert.equal(status, 0);
    assert.match(stderr, /policy at the merge base is not valid/);
  });

  it('is followed by the MCP server, which reads it for each call', async () => {
    const { folder, write } = repositoryWith({ query: 'cvss_score:>1' }, project('web', IDS.exploited));
    const server = await connectMcp(
      cliProcess(['mcp', '--private', 'own'], { cwd: folder, mirror: feeds.url }),
    );
    try {
      assert.match((await server.call('list_findings')).text, /fails the gate/);
      assert.deepEqual((await server.call('plan_fixes')).verify_command.slice(-2), ['--private', 'own']);
      write({ [POLICY]: '{"private": ["secret"]}', 'web/.npmrc': '@acme:registry=https://a.example' });
      for (const name of ['secret', '@acme/new']) {
        assert.equal(
          (await server.call('check_package', { ecosystem: 'npm', name, version: '1.0.0' })).status,
          'unknown',
        );
      }
      assert.equal(feeds.sent, '');
    } finally {
      await server.close();
    }
  });

  it('is followed by serve', async () => {
    const { folder } = repositoryWith(
      { exclude: ['old'] },
      { ...project('web'), ...project('old', IDS.exploited) },
    );
    const { url, token, close } = await startServe(['.'], { cwd: folder, mirror: feeds.url });
    const reply = await fetch(`${url}/api/findings/search?q=`, {
      headers: { authorization: `Bearer ${token}` },
    });
    const text = await reply.text().finally(close);
    assert.deepEqual([text.includes(IDS.likely), text.includes(IDS.exploited)], [true, false]);
  });
});
