import assert from 'node:assert/strict';
import { parse } from 'csv-parse/sync';
import MarkdownIt from 'markdown-it';
import { groupedBlocks } from '../../../src/cli/findings/grouped';
import { toSarif } from '../../../src/cli/findings/sarif';
import { NO_COVERAGE } from '../../../src/model/coverage';
import { findingsCsv } from '../../../src/reports/write/csv';
import { findingsMarkdown } from '../../../src/reports/write/markdown';
import { problemLines } from '../../../src/reports/write/problemLines';
import type { Problem } from '../../../src/model/problems';
import { buildReport } from '../../../src/engine/findingsReport';
import { readReport } from '../../../src/reports/read';
import { runCli } from '../../support/cli';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';
import { openPipeline } from '../../support/pipeline';
import { packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const LOCK = 'package-lock.json';
const PROJECT = {
  'package.json': '{"dependencies": {"widget": "^1.0.0"}}',
  [LOCK]: packageLock({ calm: '1.0.0', widget: '1.0.0', quiet: '1.0.0' }),
  'trivy.json': trivyReport(LOCK, [
    { id: IDS.unlikely, name: 'calm' },
    { id: IDS.exploited },
    { id: IDS.likely, name: 'quiet' },
  ]),
  '.trivyignore': `# Not reachable\n${IDS.likely}\n${IDS.exploited}\n`,
};

describe('the output formats of findings', () => {
  let feeds, engine;
  before(async () => {
    feeds = await startFeedServer();
    engine = testEngine({ feedMirror: feeds.url });
  });
  after(() => Promise.all([engine.close(), feeds.close()]));

  async function reportOf(files) {
    const base = tempFolder(files);
    const pipeline = openPipeline(engine, [base], { base, roots: [base], dependencies: 'osv' });
    return buildReport(await pipeline.settled(), { plan: { level: 'likely', floor: 'unlikely' } });
  }

  const withNames = (names: string[], target = 'image') => ({
    'trivy.json': trivyReport(
      target,
      names.map((name) => ({ id: IDS.exploited, name })),
    ),
  });

  it('prints `check` like a linter, in color only where that is wanted', async () => {
    const cwd = tempFolder(PROJECT);
    const run = (env, ...args: string[]) => runCli(['check', ...args], { cwd, mirror: feeds.url, env });
    const [plain, colored] = await Promise.all([
      run({ NO_COLOR: '1', FORCE_COLOR: '1' }),
      run({ NO_COLOR: '', FORCE_COLOR: '1' }, '--all'),
    ]);
    assert.equal(plain.status, 1);
    assert.match(
      plain.stdout,
      /^package-lock\.json\n {2}widget 1\.0\.0 {2}upgrade to 1\.0\.1 {2}package-lock\.json:5\n {4}Exploited +CVE-.*A flaw in widget\n\n1 Unlikely finding in 1 package is not listed[^]*3 packages in 2 files checked\.\n\n.*\n {2}cve-lens fix\n$/,
    );
    assert.deepEqual(
      (plain.stdout + plain.stderr).split('\n').filter((line) => line.length > 100),
      [],
    );
    assert.ok(colored.stdout.includes('\x1b[31m') && colored.stdout.includes('calm 1.0.0'));
  });

  it('says what was not checked, and never "No findings" alone then', async () => {
    const cwd = tempFolder({ [LOCK]: packageLock(), 'requirements.txt': 'a\nb\nc\nd\ne>=1\n' });
    const { status, stdout, stderr } = await runCli(['check'], { cwd, mirror: feeds.url });
    assert.equal(status, 2);
    assert.match(
      stdout,
      /^No findings in 1 file, but not everything.*\n.*Not checked: 5 packages and 1 file\.\n/,
    );
    assert.match(stderr, /No exact version: a, b, c and 2 more\. Add a lockfile/);
  });

  it('refuses two formats', async () => {
    const { status, stderr } = await runCli(['findings', '--json', '--format', 'csv']);
    assert.deepEqual([status, stderr], [2, 'error: --json and --format csv cannot be used together\n']);
  });

  it('groups the problems of many files into a few lines', () => {
    const problems = Array.from({ length: 50 }, (_, n): Problem[] => [
      { code: 'lockfile-missing', severity: 'warning', file: `a${n}/package.json`, command: 'npm install' },
      { code: 'versions-not-pinned', severity: 'warning', file: `b${n}`, unpinned: n + 1 },
    ]).flat();
    const lines = problemLines(problems, NO_COVERAGE, (file) => file);
    assert.equal(lines.length, 5);
    assert.match(lines[0], /Run "npm install" in each of these 50 folders: a0, a1, .* and 30 more/);
    assert.equal(lines[4], '47 more problems of this kind: b3, b4, b5 and 44 more.');
  });

  it('fits long and hostile text into 100 columns', async () => {
    const report = await reportOf(withNames(['x'.repeat(280), 'a\x1b[2J\nb']));
    const lines = groupedBlocks(report, {})
      .flat()
      .map((line) => line.replace(/\p{Cc}\[\d+m/gu, ''));
    assert.deepEqual(
      lines.filter((line) => line.length > 100 || /\p{Cc}/u.test(line)),
      [],
    );
    assert.equal(lines.filter((line) => line.includes(IDS.exploited)).length, 2);
  });

  it('writes a Markdown summary with the plan, the suppressions to review, the coverage and the date', async () => {
    assert.match(
      findingsMarkdown(await reportOf(PROJECT)),
      /2 findings.*1 suppressed.*data as of \d{4}[^]*`widget 1\.0\.0`[^]*1\. Upgrade widget from 1\.0\.0 to 1\.0\.1[^]* {4}npm install[^]*need review\n\n- CVE-.*\.trivyignore:3[^]*3 packages in 2 files checked/,
    );
  });

  it("keeps outside text as text in Markdown, and the report under GitHub's limit", async () => {
    const hostile = ['<img src=x>', '`|[a](https://example.org)', 'a\\|![b](c)', '@someone #1'];
    const html = new MarkdownIt({ html: true, linkify: true }).render(
      findingsMarkdown(await reportOf(withNames(hostile))),
    );
    assert.doesNotMatch(html.replace(/<code>.*?<\/code>/g, ''), /<img|<a |@someone|#1/);
    assert.equal(html.match(/<td>/g).length, hostile.length * 7);

    const long = Array.from({ length: 300 }, (_, n) => `${n}${'|*'.repeat(140)}`);
    const markdown = findingsMarkdown(await reportOf(withNames(long, '|'.repeat(500))));
    assert.ok(markdown.length < 65_536);
    assert.match(markdown, /300 findings[^]*And 2\d\d more\.[^]*### Coverage/);
  });

  it('writes CSV in which no cell is a formula', async () => {
    const names = ['=1+1', '+a', '-a', '@scope/a', ' \t=b', 'a,"b"\n=c'];
    const rows: Record<string, string>[] = parse(findingsCsv(await reportOf(withNames(names, '=cmd'))), {
      columns: true,
    });
    assert.deepEqual(rows.map((row) => row.package).sort(), [
      "'+a",
      "'-a",
      "'=1+1",
      "'=b",
      "'@scope/a",
      'a,"b" =c',
    ]);
    assert.deepEqual(
      rows.flatMap(Object.values).filter((cell) => /^\s*[=+@-]/.test(cell)),
      [],
    );
  });

  it('writes SARIF with the verdict as the severity, help, fingerprints and suppressions', async () => {
    const files = { ...PROJECT, 'trivy-image.json': withNames(['a', 'b'])['trivy.json'] };
    const text = JSON.stringify(toSarif(await reportOf(files), true));
    const [{ tool, results }] = JSON.parse(text).runs;
    assert.deepEqual(
      tool.driver.rules.map(({ id, help, properties }) => [
        id,
        help.text.split(' ')[0],
        properties['security-severity'],
      ]),
      [
        [IDS.exploited, 'Exploited', '9.5'],
        [IDS.likely, 'Likely', '8.0'],
        [IDS.unlikely, 'Unlikely', '2.0'],
      ],
    );
    const fingerprints = (all) =>
      new Set(all.map((each) => each.partialFingerprints.primaryLocationLineHash));
    assert.equal(fingerprints(results).size, 5);
    assert.ok(results.every(({ locations }) => locations[0].physicalLocation.region.startLine >= 1));
    assert.deepEqual(
      results.flatMap(({ ruleId, suppressions }) =>
        suppressions.map(({ justification }) => [ruleId, justification]),
      ),
      [[IDS.likely, 'Ignored in .trivyignore, line 2: Not reachable']],
    );

    const moved = JSON.parse(
      JSON.stringify(toSarif(await reportOf({ ...files, [LOCK]: `\n\n${files[LOCK]}` }), true)),
    );
    assert.deepEqual(fingerprints(moved.runs[0].results), fingerprints(results));
    const readBack = readReport(text);
    assert.ok('findings' in readBack);
    assert.deepEqual(
      readBack.findings.map(({ cvss }) => cvss),
      results.map(({ properties }) => properties.cvss),
    );
  });
});
