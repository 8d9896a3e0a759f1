import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { DAY, formatDay } from '../../src/base/time';
import { readHistory } from '../../src/suppressions/history';
import { bench, percentile, report, timings } from '../support/bench';
import { runCli } from '../support/cli';
import { runInExtensionHost } from '../support/extensionHost';
import { gitRepository } from '../support/git';
import { tempFolder } from '../support/temp';
import { xml } from '../unit/suppressions/samples';

const ENTRIES_PER_COMMIT = 10;
const START = Date.parse('2020-01-01T12:00:00Z');
const XML_FILES = 10_000;

const idAt = (at: number) => `CVE-2020-${10_000 + at}`;
const rule = (id: string) =>
  `\n  <suppress>\n    <notes>Only the tests use it</notes>\n    <cve>${id}</cve>\n  </suppress>\n`;

const FORMATS = [
  ['trivy', '.trivyignore', (ids) => ids.map((id) => `# Only the tests use it\n${id}\n`).join('')],
  ['dependencyCheck', 'suppressions.xml', (ids) => xml(ids.map(rule).join(''))],
] as const;

/** Each day's commit adds entries. */
function repositoryOf(name: string, write: (ids: string[]) => string, commits: number) {
  const { folder, git } = gitRepository();
  const input = Array.from({ length: commits }, (_, day) => {
    const text = write(Array.from({ length: (day + 1) * ENTRIES_PER_COMMIT }, (__, at) => idAt(at)));
    const committer = `committer Test <test@example.org> ${(START + day * DAY) / 1000} +0000`;
    return `commit refs/heads/main\n${committer}\ndata 0\nM 644 inline ${name}\ndata ${text.length}\n${text}\n`;
  }).join('');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: folder, input });
  git('reset', '--hard');
  git('gc', '--aggressive');
  return folder;
}

async function datingTimes([format, name, write]: (typeof FORMATS)[number], commits: number) {
  const [cwd, home] = [repositoryOf(name, write, commits), tempFolder()];
  const date = () => readHistory(path.join(cwd, name), format);
  const { dates } = await date();
  assert.deepEqual(
    [...dates.values()].map(({ day }) => day),
    Array.from({ length: commits * ENTRIES_PER_COMMIT }, (_, at) =>
      formatDay(START + Math.floor(at / ENTRIES_PER_COMMIT) * DAY),
    ),
  );
  return {
    alone: percentile(await timings(7, date), 50),
    command: percentile(await timings(3, () => runCli(['suppressions', '--offline'], { cwd, home })), 50),
  };
}

bench(async () => {
  for (const format of FORMATS) {
    const [small, large] = [await datingTimes(format, 20), await datingTimes(format, 200)];
    const ratio = { unit: 'x', target: 10 };
    report(
      { measure: `Dating ${format[1]}: 2,000 entries in 200 commits`, value: large.alone, unit: 'ms' },
      { measure: 'The same, against a tenth of each', value: large.alone / small.alone, ...ratio },
      { measure: 'That ratio for the whole command', value: large.command / small.command, ...ratio },
    );
  }

  const others = Array.from({ length: XML_FILES }, (_, at) => `res/${at % 100}/layout-${at}.xml`);
  const folder = tempFolder({
    ...Object.fromEntries(others.map((name) => [name, '<a/>'])),
    'pom.xml': '<project><suppressionFile>config/accepted.xml</suppressionFile></project>',
    'config/accepted.xml': xml(rule(idAt(1))),
    'config/suppressions.xml': xml(rule(idAt(2))),
    'config/other.xml': xml(rule(idAt(3))),
  });
  others.forEach((name) => fs.utimesSync(path.join(folder, name), 0, new Date()));
  const { atStart, afterReview } = await runInExtensionHost(`${__dirname}/ignoreFiles.host.ts`, {
    folder,
    input: { others },
    settings: { 'cveLens.offline': true },
  });
  report(
    { measure: 'Of 10,000 unrelated XML files, read when the workspace opens', value: atStart, target: 0 },
    { measure: 'Read by Review Suppressions', value: afterReview, target: { atLeast: XML_FILES } },
  );
});
