import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DEFAULT_SCORING } from '../../../src/model/models';
import { describeProblem } from '../../../src/model/problems';
import { DAY, formatDay } from '../../../src/base/time';
import { MAX_IGNORE_FILE_BYTES } from '../../../src/suppressions/ignoreFiles';
import { reviewPaths } from '../../../src/suppressions/paths';
import { runCli, startServe } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';
import { countingGit, gitRepository } from '../../support/git';
import { trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';
import { SAMPLES, vex } from './samples';

const on = (id, day) => `${id} # reviewed:${day}`;

describe('the suppression review', () => {
  let feeds;
  beforeEach(async () => (feeds = await startFeedServer()));
  afterEach(() => feeds.close());

  const refuse = (part) =>
    (feeds.intercept = (url, response) => url.includes(part) && response.writeHead(400).end());

  /** Entries in the order of their files and lines. */
  async function review(files, paths = ['.'], scoring = DEFAULT_SCORING) {
    const folder = tempFolder(Array.isArray(files) ? { '.trivyignore': files.join('\n') } : files);
    const engine = testEngine({ feedMirror: feeds.url });
    try {
      const result = await reviewPaths(
        engine,
        paths.map((name) => path.join(folder, name)),
        scoring,
      );
      const entries = result.entries.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
      const statuses = entries.map(({ status, needsReview }) => status + (needsReview ? '!' : ''));
      return {
        ...result,
        entries,
        statuses,
        errors: result.problems.filter(({ severity }) => severity === 'error'),
      };
    } finally {
      await engine.close();
    }
  }

  it('gives each entry the first status that applies', async () => {
    feeds.data.advisories['GHSA-5555-6666-7777'] = { aliases: [IDS.unlikely, IDS.exploited, IDS.likely] };
    const table = [
      [`${IDS.exploited} exp:${formatDay(Date.now())}`, 'expired'],
      [`${IDS.unlikely} exp:${formatDay(Date.now() + 2 * DAY)}`, 'ok'],
      [
        on(IDS.exploited, '2021-12-09'),
        'exploited-since!',
        /^Reviewed on 2021-12-09; known exploited since 2021-12-10$/,
      ],
      [on(IDS.exploited, '2021-12-10'), 'exploited'],
      [IDS.exploited, 'exploited!', /unknown date/],
      [
        on(IDS.likely, '2023-07-01'),
        'rising!',
        /2.1% to 64%, but the model changed in between, from EPSS v3 to EPSS v5/,
      ],
      [on(IDS.likely, '2026-07-02'), 'likely', /then and now/],
      [on(IDS.likely, '2022-01-01'), 'likely'],
      [on(IDS.likely, formatDay(Date.now())), 'likely'],
      [IDS.likely, 'likely'],
      [on('GHSA-5555-6666-7777', '2020-01-01'), 'exploited-since!', /CVE-2021-44228/],
      [on(`DEBIAN-${IDS.exploited}`, '2020-01-01'), 'exploited-since!'],
      [IDS.malicious, 'exploited!', /malicious package/],
      [IDS.withoutCve, 'not-checked'],
      ['ALAS2023-2024-500', 'not-checked'],
      [IDS.notFound, 'not-checked'],
      [IDS.reserved, 'not-checked'],
      [IDS.rejected, 'likely', /was rejected and replaced/],
      [IDS.unscored, 'ok', /no score/],
      [on(IDS.exploitAvailable, '2023-07-01'), 'ok'],
    ];
    const { entries, statuses, problems } = await review(table.map(([line]) => line));
    assert.deepEqual(
      statuses,
      table.map(([, status]) => status),
    );
    table.forEach(([, , words = /./], at) => assert.match(entries[at].message, words));
    assert.deepEqual(problems, []);
    assert.deepEqual(
      feeds.asked('date=').filter((url) => !url.includes(`cve=${IDS.likely}&`)),
      [],
    );
    assert.deepEqual(feeds.asked('ALAS'), []);
  });

  it("gives a rejected CVE its replacement's status, or ok if it has none", async () => {
    feeds.data.cves[IDS.rejected].replacedBy = IDS.exploited;
    feeds.data.cves[IDS.unscored] = { state: 'REJECTED' };
    const { statuses, entries } = await review([on(IDS.rejected, '2020-01-01'), IDS.unscored]);
    assert.deepEqual(statuses, ['exploited-since!', 'ok']);
    assert.match(entries[0].message, /\(CVE-2021-44228; CVE-2023-900006 was rejected and replaced\)/);
  });

  it("takes OpenVEX's aliases and statement dates, never the document's date, and calls a fix ok", async () => {
    const statement = {
      vulnerability: { name: 'GO-2021-0001', aliases: [IDS.exploited] },
      status: 'not_affected',
    };
    const { statuses } = await review({
      'any.json': vex(
        [statement, { ...statement, timestamp: '2020-01-01T00:00:00Z' }, { ...statement, status: 'fixed' }],
        2,
      ),
    });
    assert.deepEqual(statuses, ['exploited!', 'exploited-since!', 'ok']);
  });

  it('warns of a GHSA id whose CVE is exploited, and says "not checked" when OSV is unavailable', async () => {
    assert.deepEqual((await review([IDS.aliasOfExploited])).statuses, ['exploited!']);
    refuse('osv.dev');
    const { entries, errors } = await review([IDS.aliasOfExploited]);
    assert.match(entries[0].message, /not checked: OSV is unavailable/);
    assert.equal(errors.length, 1);
  });

  it('calls nothing ok without the known-exploited list', async () => {
    refuse('known_exploited');
    const { statuses, entries, errors } = await review([IDS.unlikely, IDS.unscored, IDS.exploited]);
    assert.deepEqual(statuses, ['not-checked', 'not-checked', 'likely']);
    assert.match(entries[2].message, /exploitation not checked/);
    assert.equal(errors.length, 1);
  });

  it('calls nothing ok that the chosen model has not scored, and another has', async () => {
    const { statuses, entries } = await review([IDS.likely], ['.'], { ...DEFAULT_SCORING, model: 'epss_v3' });
    assert.deepEqual(statuses, ['not-checked']);
    assert.match(entries[0].message, /no EPSS v3 score/);
  });

  it('gives the age of the last copy when a feed fails', async () => {
    const engine = testEngine({ feedMirror: feeds.url, lookUp: { fresh: true } });
    const paths = [tempFolder({ '.trivyignore': IDS.unlikely })];
    await reviewPaths(engine, paths, DEFAULT_SCORING);
    refuse('known_exploited');
    engine.refresh();
    const { problems } = await reviewPaths(engine, paths, DEFAULT_SCORING).finally(() => engine.close());
    assert.match(describeProblem(problems[0]), /^KEV .* Cached data is shown, from \d{4}-/);
  });

  it('fails when a past score is needed and is unavailable', async () => {
    refuse('date=');
    const { statuses, errors } = await review([on(IDS.likely, '2023-07-01')]);
    assert.deepEqual(statuses, ['likely']);
    assert.match(describeProblem(errors[0]), /Past scores could not be fetched/);
  });

  it('reads every format as Windows saves it', async () => {
    const saved = (encode) =>
      Object.fromEntries(Object.values(SAMPLES).map(([name, text]) => [`my café/${name}`, encode(text)]));
    const meaning = ({ entries }) =>
      entries.map(({ id, line, column, reason, status }) => [id, line, column, reason, status]);
    const clean = await review(saved(String));
    assert.equal(clean.filesRead, Object.keys(SAMPLES).length);
    for (const encoding of ['utf8', 'utf16le']) {
      assert.deepEqual(
        meaning(
          await review(saved((text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, encoding))),
        ),
        meaning(clean),
      );
    }
  });

  it('names each file that it cannot use, and reviews the others', async () => {
    const files = {
      'accepted.txt': IDS.unlikely,
      'notes.txt': 'Nothing',
      'a/.trivyignore': Buffer.from(IDS.likely, 'utf16le'),
      'b/.trivyignore': '\n'.repeat(MAX_IGNORE_FILE_BYTES + 1),
    };
    const { statuses, errors } = await review(files, [...Object.keys(files), 'gone']);
    assert.deepEqual(statuses, ['ok']);
    assert.match(
      errors.map(describeProblem).join(),
      /no such file.*known ignore file.*UTF-16.*limit of 16 MB/,
    );
  });

  describe('on the command line', () => {
    const home = tempFolder();
    const run = (cwd, args = [], env = {}) =>
      runCli(['suppressions', ...args], { cwd, mirror: feeds.url, home, env });

    it('prints the public keys, dated by at most three git processes, and exits 1', async () => {
      const { folder, commit } = gitRepository();
      const text = `${IDS.unlikely} exp:2020-01-01\n# Unused\n${IDS.aliasOfExploited}\n`;
      commit('2018-05-10', { '.trivyignore': text });
      commit('2023-01-01', {
        '.trivyignore': null,
        'app/.trivyignore': text,
        'node_modules/a/.trivyignore': text,
      });
      const git = countingGit();
      const { status, json, stderr } = await run(folder, ['--json'], { ...git.env, GIT_DIR: '/elsewhere' });
      const common = { file: 'app/.trivyignore', scope: [], suppressed_at: '2018-05-10' };
      assert.deepEqual(json(), [
        {
          ...common,
          id: IDS.aliasOfExploited,
          cves: [IDS.exploited],
          line: 3,
          reason: 'Unused',
          expires: null,
          verdict: 'exploited',
          status: 'exploited-since',
          needs_review: true,
          message: `Ignored on 2018-05-10; known exploited since 2021-12-10 (${IDS.exploited})`,
        },
        {
          ...common,
          id: IDS.unlikely,
          cves: [IDS.unlikely],
          line: 1,
          reason: null,
          expires: '2020-01-01',
          verdict: 'unlikely',
          status: 'expired',
          needs_review: false,
          message: 'Expired on 2020-01-01; it suppresses nothing now',
        },
      ]);
      assert.deepEqual([status, stderr, git.count()], [1, '', 3]);
    });

    it('passes what was exploited already, unless --strict', async () => {
      const folder = tempFolder({
        '.trivyignore': `${on(IDS.exploited, '2022-01-01')}\n${IDS.likely} exp:2020-01-01`,
      });
      const [plain, strict] = [await run(folder), await run(folder, ['--strict'])];
      assert.deepEqual([plain.status, strict.status], [0, 1]);
      assert.match(plain.stdout, /exploited +CVE-2021-44228 +\.trivyignore:1 +Reviewed on 2022-01-01/);
      assert.match(plain.stdout, /2 entries in 1 ignore file: none needs review, 1 has expired/);
      assert.match(plain.stdout, /as of 2026-08-16/);
    });

    it('exits 2 for a broken file, with its line, and counts rules with no id', async () => {
      const folder = tempFolder({
        '.trivyignore': IDS.exploited,
        '.snyk': 'ignore:\n  a: [\n}',
        '.grype.yaml': 'ignore:\n- fix-state: unknown',
      });
      const { status, stdout, stderr } = await run(folder);
      assert.equal(status, 2);
      assert.match(stdout, /! +exploited/);
      assert.match(stderr, /\.grype\.yaml: 1 rule with no id[^]*\.snyk:3: Line 3 is not valid YAML/);
    });

    it('exits 2 in a shallow clone, and warns of git being absent', async () => {
      const { folder, commit, git } = gitRepository();
      commit('2018-01-01', { '.trivyignore': IDS.unlikely });
      commit('2019-01-01', {});
      fs.writeFileSync(path.join(folder, '.git/shallow'), `${git('rev-parse', 'HEAD')}\n`);
      const [shallow, absent] = [
        await run(folder, ['--json']),
        await run(folder, ['--json'], { PATH: tempFolder() }),
      ];
      assert.match(shallow.stderr, /1 entry has no date, as this is a shallow clone/);
      assert.match(absent.stderr, /git is not installed/);
      assert.deepEqual(
        [shallow, absent].map(({ status, json }) => [status, json()[0].suppressed_at]),
        [
          [2, null],
          [0, null],
        ],
      );
    });

    it('fails check in a shallow clone only for an entry that a date could fail', async () => {
      const statusWith = async (text) => {
        const { folder, commit, git } = gitRepository();
        const report = trivyReport('image', [{ id: text.split(' ')[0] }]);
        commit('2018-01-01', { '.trivyignore': text, 'trivy.json': report });
        commit('2019-01-01', {});
        fs.writeFileSync(path.join(folder, '.git/shallow'), `${git('rev-parse', 'HEAD')}\n`);
        return (await runCli(['check'], { cwd: folder, mirror: feeds.url, home })).status;
      };
      assert.deepEqual([await statusWith(IDS.unlikely), await statusWith(IDS.likely)], [0, 2]);
    });

    it('exits 2 offline with no data', async () => {
      const { status, json } = await runCli(['suppressions', '--json', '--offline'], {
        cwd: tempFolder({ '.trivyignore': IDS.exploited }),
      });
      assert.deepEqual([status, json()[0].status], [2, 'not-checked']);
    });

    it("takes past scores from a service's history", async () => {
      const point = (score, day) => ({ score, percentile: 0.5, computed_at: `${day}T00:00:00.000Z` });
      const data = tempFolder({
        'cves.jsonl': JSON.stringify({
          identifier: IDS.likely,
          scores: { global: point(0.7, '2026-01-01') },
        }),
        'score_history.jsonl': JSON.stringify({
          identifier: IDS.likely,
          scores: { global: [point(0.7, '2026-01-01'), point(0.4, '2025-01-01'), point(0.03, '2024-01-01')] },
        }),
      });
      const service = await startServe(['--offline', '--data', data]);
      try {
        const folder = tempFolder({
          '.trivyignore': ['2024-06-01', '2025-06-01', '2023-06-01']
            .map((day) => on(IDS.likely, day))
            .join('\n'),
        });
        const { json, status, stderr } = await run(folder, ['--json'], {
          CVE_LENS_URL: service.url,
          CVE_LENS_TOKEN: service.token,
        });
        assert.deepEqual(
          [json().map((entry) => entry.status), status, stderr],
          [['rising', 'likely', 'likely'], 1, ''],
        );
        assert.deepEqual(feeds.asked(), []);
      } finally {
        await service.close();
      }
    });
  });
});
