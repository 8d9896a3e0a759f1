import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describeProblem, isFailure } from '../../../src/core/problems';
import { applyGate } from '../../../src/intel/findings/gate';
import { runCli, spawnCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';
import { sendJson, startHostedService, TOKEN } from '../../support/hostedService';
import { openPipeline } from '../../support/pipeline';
import { packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const GATES = [['check'], ['findings', '--osv', '--fail-on', 'likely']];

const reportOf = (id: string) => ({ 'trivy.json': trivyReport('image', [{ id }]) });
const PASSING = { ...reportOf(IDS.unlikely), 'package-lock.json': packageLock() };

const UNREAD_FILES = {
  'mix.lock': '%{}',
  'ios/Podfile.lock': 'PODS:',
  'cargo-audit.json': '{"vulnerabilities": {"found": true, "list": []}}',
  'trivy-next.json': '{"SchemaVersion": 3, "Results": []}',
  'grype.json': '{"matches": [',
  'web/yarn.lock': '',
};

const catalog = (ids: string[], more = {}) => ({
  count: ids.length,
  vulnerabilities: ids.map((cveID) => ({ cveID, dateAdded: '2026-08-01' })),
  ...more,
});

describe('a gate that has not checked everything', () => {
  let feeds;
  beforeEach(async () => (feeds = await startFeedServer()));
  afterEach(() => feeds.close());

  const answerWith = (part, status, body) => {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    feeds.intercept = (url, response) => url.includes(part) && response.writeHead(status).end(text);
  };

  async function assertBoth(status: number, causes: RegExp[], options, ...args: string[]) {
    const runs = GATES.map((gate) => runCli([...gate, ...args], { mirror: feeds.url, ...options }));
    for (const run of await Promise.all(runs)) {
      assert.equal(run.status, status, run.stderr);
      causes.forEach((cause) => assert.match(run.stdout + run.stderr, cause));
    }
  }

  it('names each unread file, and passes only with --allow-unchecked', async () => {
    const cwd = tempFolder({ ...PASSING, ...UNREAD_FILES });
    const links = process.platform === 'win32' ? [] : ['osv.json', 'Cargo.lock', 'pubspec.lock'];
    links.forEach((name) => fs.symlinkSync('gone', path.join(cwd, name)));
    const names = [...Object.keys(UNREAD_FILES), ...links].map((name) => new RegExp(`${name}(:\\d+)?: `));
    await assertBoth(2, names, { cwd });
    await assertBoth(0, names, { cwd }, '--allow-unchecked');
  });

  it('reports no problem for files that only have the name of a report', async () => {
    const cwd = tempFolder({
      ...PASSING,
      'locales/de/audit.json': '{"error": "Fehler"}',
      'locales/fr/audit.json': '{"error": {"code": "Code", "message": "Erreur"}}',
      'tsconfig.audit.json': '{ /* For the audit tool. */ "compilerOptions": {}, }',
      'config/snyk.json': '{"org": "acme"}',
      'docs/requirements.txt': 'The system must start within ten seconds.\nIt needs no network.\n',
    });
    await assertBoth(0, [/1 Unlikely/], { cwd });
  });

  for (const [fault, id, reply, cause] of [
    ['EPSS sends no data', IDS.likely, ['first.org', 200, { status: 'OK', data: [] }], /EPSS .*no scores/],
    ["a proxy answers OSV's address", IDS.aliasOfExploited, ['osv.dev', 404, '<html>'], /OSV .*HTML/],
    [
      'KEV is short',
      IDS.exploited,
      ['known_exploited', 200, catalog([IDS.likely], { count: 2 })],
      /1 of its 2/,
    ],
  ] as const) {
    it(`fails while ${fault}, also with --allow-unchecked, and keeps nothing of that reply`, async () => {
      const options = { cwd: tempFolder(reportOf(id)), home: tempFolder() };
      answerWith(...reply);
      await assertBoth(2, [cause], options, '--allow-unchecked');
      feeds.intercept = undefined;
      await assertBoth(1, [], options);
    });
  }

  it('fails when the service lacks a CVE', async () => {
    const service = await startHostedService();
    service.answer = (_, response) => sendJson(response, { error: { code: 'not_found' } }, 404);
    const env = { CVE_LENS_URL: service.url, CVE_LENS_TOKEN: TOKEN };
    const cwd = tempFolder(reportOf(IDS.exploited));
    await assertBoth(2, [/no record of CVE-2021-44228/], { cwd, env }).finally(service.close);
  });

  it('does not pass on its expired copy after a wrong known-exploited list', async () => {
    const engine = testEngine({ feedMirror: feeds.url, lookUp: { fresh: true } });
    const gate = async (id) => {
      const list = await openPipeline(engine, [tempFolder(reportOf(id))]).settled();
      const { failing, problems } = applyGate(list, 'exploited');
      return [failing.length, problems.filter(isFailure).map(describeProblem).join('\n')] as const;
    };
    try {
      assert.deepEqual(await gate(IDS.unlikely), [0, '']);
      answerWith('known_exploited', 200, catalog([IDS.likely], { count: 2 }));
      engine.refresh();
      assert.match((await gate(IDS.unlikely))[1], /1 of its 2 entries/);
      assert.deepEqual(await gate(IDS.exploited), [1, '']);
    } finally {
      await engine.close();
    }
  });

  it('writes no SARIF when it could read nothing, as an empty run would close open alerts', async () => {
    const { status, stdout } = await runCli(['check', '--sarif'], { cwd: tempFolder(UNREAD_FILES) });
    assert.deepEqual([status, stdout], [2, '']);
  });

  it('keeps its exit status when both outputs are closed', async () => {
    const statusOf = async (files) => {
      const child = spawnCli(['check'], { cwd: tempFolder(files), mirror: feeds.url });
      child.stdout.destroy();
      child.stderr.destroy();
      return (await once(child, 'close'))[0];
    };
    const projects = [reportOf(IDS.likely), { ...PASSING, ...UNREAD_FILES }];
    assert.deepEqual(await Promise.all(projects.map(statusOf)), [1, 2]);
  });
});
