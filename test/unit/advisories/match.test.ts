import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describeProblem } from '../../../src/model/problems';
import { advisoriesFor, advisoriesOfPackage } from '../../../src/advisories/find';
import { matchPackages } from '../../../src/advisories/match';
import { createOsvClient } from '../../../src/advisories/osvClient';
import { syncAdvisories } from '../../../src/advisories/sync/sync';
import { advisoryFolder, inventoryPackage, osvRecord } from '../../support/advisories';
import { testEngine } from '../../support/engine';
import { startFeedServer } from '../../support/feedServer';

const CVE = 'CVE-2024-12345';
const DASH = osvRecord('GHSA-2222-3333-4444', 'npm', 'dash', 'introduced 0, fixed 1.0.5', {
  aliases: [CVE],
  summary: 'Bad dash',
});
const ACME = osvRecord('MAL-1', 'npm', '@acme/ui', 'introduced 0');

describe('matching packages', () => {
  let feeds, engine, sends;
  const engines = [];
  const open = (options) => (engine = engines[engines.push(testEngine(options)) - 1]);
  const goOffline = () => open({ home: engine.home });
  const context = () => ({ home: engine.home, log: engine.log, osv: createOsvClient(engine, () => sends++) });
  const install = (records) => syncAdvisories(engine, ['npm'], { from: advisoryFolder({ npm: records }) });
  const serve = (record, query) => {
    feeds.data.advisories[record.id] = record;
    feeds.data.matches[query] = [record.id];
  };

  async function match(packages, options = {}) {
    const result = await matchPackages(
      context(),
      packages.map((text) => inventoryPackage(text)),
      { askOsv: true, privatePackages: [], ...options },
    );
    return {
      ...result,
      found: result.matches.map((each) => `${each.package.name} ${each.advisory.id} ${each.fixedVersions}`),
      causes: result.notChecked.map((each) => `${each.package.name} ${each.cause}`),
      codes: result.problems.map(({ severity, code }) => `${severity} ${code}`),
    };
  }

  beforeEach(async () => {
    sends = 0;
    feeds = await startFeedServer();
    serve(DASH, 'npm|dash|1.0.0');
    open({ feedMirror: feeds.url });
  });

  afterEach(() => Promise.all([feeds, ...engines.splice(0)].map((each) => each.close())));

  it('asks OSV once, and says beforehand that names are sent', async () => {
    const first = await match(['npm dash 1.0.0', 'npm dash 2.0.0', 'npm other 1.0.0']);
    assert.deepEqual(
      [first.found, first.codes, first.namesSent, sends],
      [[`dash ${DASH.id} 1.0.5`], [], 2, 3],
    );
    const second = await match(['npm dash 1.0.0']);
    assert.deepEqual([second.found, second.namesSent, sends], [first.found, 0, 3]);
  });

  it('sends nothing for an ecosystem that has a database, which also checks private names', async () => {
    await install([DASH, ACME]);
    const result = await match(['npm dash 1.0.0', 'npm dash 1.0.5', 'npm @acme/ui 1.0.0'], {
      privatePackages: ['@acme/*'],
    });
    assert.deepEqual(result.found, [`dash ${DASH.id} 1.0.5`, '@acme/ui MAL-1 ']);
    assert.deepEqual([result.codes, result.databases.length, feeds.requests], [[], 1, []]);
  });

  it('lists a private name as not checked, and never sends it', async () => {
    const result = await match(['npm @acme/ui 1.0.0'], { privatePackages: ['@acme/*'] });
    assert.deepEqual([result.causes, result.codes], [['@acme/ui private'], ['note private-packages']]);
    const options = { askOsv: true, privatePackages: ['@acme/*'] };
    const ofPackage = await advisoriesOfPackage(context(), { ecosystem: 'npm', name: '@acme/ui' }, options);
    assert.deepEqual([ofPackage.notChecked, feeds.requests], [{ cause: 'private' }, []]);
  });

  it('never calls an ecosystem without a database clean', async () => {
    await install([DASH]);
    const withoutConsent = await match(['PyPI web 1.0'], { askOsv: false });
    assert.deepEqual(
      [withoutConsent.causes, withoutConsent.codes],
      [['web no-database'], ['warning no-advisory-database']],
    );
    goOffline();
    const offline = await match(['PyPI web 1.0']);
    assert.deepEqual(
      [offline.codes, offline.namesSent, sends, feeds.requests],
      [['error no-advisory-database'], 0, 0, []],
    );
    assert.match(describeProblem(offline.problems[0]), /not checked.*PyPI.*offline.*sync --advisories/);
  });

  it('uses expired answers offline with their date', async () => {
    await match(['npm dash 1.0.0']);
    await new Promise((resolve) => setTimeout(resolve, 2));
    goOffline().refresh();
    const { found, codes, matches } = await match(['npm dash 1.0.0']);
    assert.deepEqual(
      [found, codes, matches[0].advisory.aliases],
      [[`dash ${DASH.id} 1.0.5`], ['note osv-answer-old'], [CVE]],
    );
  });

  it("keeps a match whose record is unavailable, and caches no proxy's 404", async () => {
    feeds.intercept = (url, response) => url.includes('/vulns/') && response.writeHead(404).end('<html>');
    const blocked = await match(['npm dash 1.0.0']);
    assert.deepEqual(
      [blocked.found, blocked.codes],
      [[`dash ${DASH.id} `], ['error advisory-details-unavailable']],
    );
    feeds.intercept = undefined;
    open({ home: engine.home, feedMirror: feeds.url });
    assert.deepEqual((await match(['npm dash 1.0.0'])).codes, []);
  });

  it('fails when OSV does', async () => {
    feeds.intercept = (_, response) => response.writeHead(403).end();
    const { causes, codes } = await match(['npm dash 1.0.0']);
    assert.deepEqual([causes, codes], [['dash osv-failed'], ['error advisories-unavailable']]);
  });

  it("asks by name alone for an action and for a version that can't be ordered", async () => {
    serve(
      osvRecord('GHSA-a', 'GitHub Actions', 'org/act', 'introduced 0, fixed 46.0.1'),
      'GitHub Actions|org/act|undefined',
    );
    serve(
      osvRecord('GHSA-b', 'Packagist', 'org/lib', 'introduced 1.0.0, fixed 2.0.0'),
      'Packagist|org/lib|undefined',
    );
    const result = await match([
      'GitHub Actions org/act v45',
      'GitHub Actions org/act v47',
      'Packagist org/lib dev-main',
    ]);
    assert.deepEqual(
      [result.found, result.causes, result.codes],
      [['org/act GHSA-a 46.0.1'], ['org/lib version-not-comparable'], ['warning version-not-comparable']],
    );
  });

  it('finds a fix under an ecosystem suffix, and a NuGet name in lower case', async () => {
    serve(
      osvRecord('D-1', 'Packagist:https://example.org/8', 'd/tfa', 'introduced 0, fixed 1.8.0'),
      'Packagist|d/tfa|1.7.0',
    );
    serve(osvRecord('N-1', 'NuGet', 'Some.Json', 'introduced 0, fixed 13.0.1'), 'NuGet|Some.Json|12.0.3');
    const { found, codes } = await match(['Packagist d/tfa 1.7.0', 'NuGet some.json 12.0.3']);
    assert.deepEqual(
      [found, codes],
      [['d/tfa D-1 1.8.0', 'some.json N-1 13.0.1'], ['note nuget-letter-case']],
    );
  });

  it('warns of a database that is over a week old', async () => {
    await install([{ ...DASH, modified: '2024-01-02T00:00:00Z' }]);
    const { problems, codes } = await match(['npm dash 2.0.0']);
    assert.deepEqual(codes, ['warning advisory-database-old']);
    assert.match(describeProblem(problems[0]), /npm is from 2024-01-02/);
  });

  it('reports a damaged database, and does not turn to OSV', async () => {
    await install([DASH]);
    const folder = path.join(engine.home, 'advisories');
    for (const name of fs
      .readdirSync(folder)
      .filter((each) => /\.(db|json)$/.test(each))
      .reverse()) {
      fs.writeFileSync(path.join(folder, name), Buffer.alloc(fs.statSync(path.join(folder, name)).size, 7));
      const { causes, codes } = await match(['npm dash 1.0.0']);
      assert.deepEqual(
        [causes, codes, feeds.requests],
        [['dash database-failed'], ['error advisories-unavailable'], []],
      );
    }
  });

  describe('by id', () => {
    const idsOf = ({ advisories }) => advisories.map(({ id }) => id);

    it("follows the aliases that OSV's 404 names", async () => {
      const body = {
        code: 5,
        message: `Vulnerability not found, but the following aliases were: ${DASH.id}`,
      };
      feeds.intercept = (url, response) =>
        url.endsWith(CVE) && response.writeHead(404).end(JSON.stringify(body));
      const result = await advisoriesFor(context(), CVE);
      assert.deepEqual([idsOf(result), result.isComplete, feeds.asked('querybatch')], [[DASH.id], true, []]);
    });

    it('answers a look-up from the database, by id or alias, without a request', async () => {
      await install([{ ...DASH, id: 'GO-2024-0001', aliases: [DASH.id, CVE] }]);
      for (const id of ['GO-2024-0001', DASH.id]) {
        const { advisory, records } = await engine.lookUpOne(id, { depth: 'aliases' });
        assert.deepEqual([advisory.summary, records.map(({ id }) => id)], ['Bad dash', [CVE]]);
      }
      assert.deepEqual(feeds.asked('osv'), []);
    });

    it('tells none from unavailable', async () => {
      const none = await advisoriesFor(context(), CVE);
      goOffline();
      const unavailable = await advisoriesFor(context(), 'CVE-2024-99999');
      assert.deepEqual([idsOf(none), none.isComplete], [[], true]);
      assert.deepEqual([unavailable.isComplete, unavailable.failure.isOffline], [false, true]);
    });

    it("sends nothing when the databases cover the project's ecosystems", async () => {
      await install([DASH, ACME]);
      assert.deepEqual(
        [idsOf(await advisoriesFor(context(), CVE, ['npm'])), feeds.requests],
        [[DASH.id], []],
      );
      assert.deepEqual(idsOf(await advisoriesFor(context(), CVE, ['npm', 'Go'])), [DASH.id]);
      assert.equal(feeds.requests.length, 1);
    });
  });
});
