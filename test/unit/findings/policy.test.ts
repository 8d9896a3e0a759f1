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
import { ageDataFolder } from '../../support/age';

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
    ['{\n"query": "ecosystem:cargo"}', 2, /Unknown ecosystem "cargo".*crates.io/],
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

  it('lets a change repair one that is not JSON', async () => {
    const { folder, commit, write } = repositoryWith({}, { 'package-lock.json': packageLock() });
    commit('2026-01-02', { [POLICY]: '{"failOn": ' });
    write({ [POLICY]: '{}' });
    assert.equal((await check(folder, '--since', 'main')).status, 0);
  });

  it('names a change that adds a package and calls it private, and passes it', async () => {
    const { folder, write } = repositoryWith({}, { 'package-lock.json': packageLock({ ms: '1.0.0' }) });
    write({
      [POLICY]: '{"private": ["acme-*"]}',
      'package-lock.json': packageLock({ ms: '1.0.0', 'acme-ui': '1.0.0' }),
    });
    const { status, stdout, stderr } = await check(folder, '--since', 'main');
    assert.equal(status, 0);
    assert.match(stderr, /edits the policy.*private from unset to \["acme-\*"\]/);
    assert.match(stdout + stderr, /not checked.*private/is);
    assert.doesNotMatch(feeds.sent, /acme/);
  });

  it('is named when it lies below the checked folder', async () => {
    const { folder } = repositoryWith(
      {},
      { ...project('web'), [`web/${POLICY}`]: '{"failOn": "exploited"}' },
    );
    const [above, own] = [await check(folder), await check(folder, 'web')];
    assert.deepEqual([above.status, own.status], [1, 0]);
    assert.match(above.stderr, /web.\.cve-lens\.json: Of this policy, only "private" was applied/);
    assert.doesNotMatch(own.stderr, /Of this policy/);
  });

  it("rules the lockfile above a workspace's member", async () => {
    feeds.data.matches['npm|widget|1.0.0'] = ['GHSA-aaaa-bbbb-cccc'];
    feeds.data.advisories['GHSA-aaaa-bbbb-cccc'] = { aliases: [IDS.unlikely] };
    const [root, member] = [{ workspaces: ['web'] }, { name: 'web', dependencies: { widget: '1.0.0' } }];
    const packages = {
      '': root,
      web: member,
      'node_modules/web': { resolved: 'web', link: true },
      'node_modules/widget': { version: '1.0.0' },
    };
    const { folder } = repositoryWith(
      {},
      {
        'package.json': JSON.stringify(root),
        'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }),
        'web/package.json': JSON.stringify(member),
        [`web/${POLICY}`]: '{"failOn": "unlikely"}',
      },
    );
    assert.equal((await check(folder, 'web')).status, 1);
  });

  it('gives its age limit to every command that gates', async () => {
    const { folder } = repositoryWith({ maxAgeDays: 0.01 }, project('web'));
    const options = { cwd: folder, home: tempFolder(), mirror: feeds.url };
    await runCli(['check'], options);
    for (const command of [['sbom', '--vex'], ['fix']]) {
      ageDataFolder(options.home, 0.02);
      const asked: string[] = [];
      feeds.intercept = (url) => void asked.push(url);
      await runCli(command, options);
      assert.match(asked.join(), /known_exploited/, command[0]);
    }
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

  it('is followed by serve, which reads it for each call', async () => {
    const { folder, write } = repositoryWith(
      { exclude: ['old'] },
      { ...project('web'), ...project('old', IDS.exploited) },
    );
    const { url, token, close } = await startServe(['.'], { cwd: folder, mirror: feeds.url });
    const search = async (query = '') => {
      const reply = await fetch(`${url}/api/findings/search?q=${query}`, {
        headers: { authorization: `Bearer ${token}` },
      });
      const text = await reply.text();
      return reply.ok ? [IDS.likely, IDS.exploited].filter((id) => text.includes(id)) : reply.status;
    };
    try {
      assert.deepEqual([await search(), await search('verdict:likely')], [[IDS.likely], [IDS.likely]]);
      write({ [POLICY]: '{"likelyThreshold": 1}' });
      assert.deepEqual([await search(), await search('verdict:likely')], [[IDS.likely, IDS.exploited], []]);
      write({ [POLICY]: '{' });
      assert.equal(await search(), 503);
      write({ [POLICY]: '{"exclude": ["web"]}' });
      assert.deepEqual(await search(), [IDS.exploited]);
    } finally {
      await close();
    }
  });
});
