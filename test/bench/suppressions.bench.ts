import fs from 'node:fs';
import path from 'node:path';
import { DEFAULT_SCORING } from '../../src/model/models';
import { EntryMatcher } from '../../src/suppressions/entryMatcher';
import { reviewPaths } from '../../src/suppressions/paths';
import { bench, percentile, report, timings } from '../support/bench';
import { runCli } from '../support/cli';
import { testEngine } from '../support/engine';
import { countingGit, gitRepository } from '../support/git';
import { sharedPath, startRealMirror } from '../support/shared';
import { tempFolder } from '../support/temp';
import { fromWireFinding } from '../../src/wire/finding';

const COMMITS = 20;
const FINDINGS = 50_000;

/** The largest real ignore file, grown over many commits and then moved. */
function largestFileWithHistory() {
  const text = fs.readFileSync(
    sharedPath('data/suppressions/depcheck-base/dependencycheck-base-suppression.xml'),
    'utf8',
  );
  const rules = text.split('</suppress>').slice(0, -1);
  const repository = gitRepository();
  for (let step = 1; step <= COMMITS; step++) {
    const part = rules.slice(0, Math.ceil((rules.length * step) / COMMITS));
    repository.commit(`2023-06-${String(step).padStart(2, '0')}`, {
      'old.xml': `${part.join('</suppress>')}</suppress></suppressions>`,
    });
  }
  repository.commit('2024-01-01', { 'old.xml': null, 'config/suppressions.xml': text });
  return repository.folder;
}

/** How often one feed was asked the same about an id. */
function repeatsIn(requests) {
  const questions = requests.flatMap(({ path: url }) => {
    const ids = decodeURIComponent(url).match(/CVE-\d+-\d+/g) ?? [];
    return ids.map((id) => decodeURIComponent(url).replace(/(CVE-\d+-\d+,?)+/, id));
  });
  return questions.length - new Set(questions).size;
}

bench(async () => {
  const [cwd, home, git, mirror] = [
    largestFileWithHistory(),
    tempFolder(),
    countingGit(),
    await startRealMirror(),
  ];
  const review = async (env = {}) => {
    const { status, stderr } = await runCli(['suppressions', '--json'], {
      cwd,
      home,
      env,
      mirror: mirror.url,
    });
    if (status === 2) {
      throw new Error(stderr);
    }
  };
  const [cold] = await timings(1, () => review(git.env));
  report({ measure: `Review of 444 ids in ${COMMITS + 1} commits, empty cache`, value: cold, unit: 'ms' });
  report({ measure: 'Git processes for that file', value: git.count(), unit: '', target: 3 });
  report({
    measure: 'Ids asked of a feed twice',
    value: repeatsIn(await mirror.requests()),
    unit: '',
    target: 0,
  });
  report({
    measure: 'The same review, cached, median',
    value: percentile(await timings(3, () => review()), 50),
    unit: 'ms',
  });
  await mirror.close();

  const engine = testEngine({ home });
  const { entries } = await reviewPaths(engine, [cwd], DEFAULT_SCORING);
  await engine.close();
  const findings = Array.from({ length: FINDINGS }, (_, at) => ({
    ...fromWireFinding({
      vendor_issue_id: at % 10 ? `CVE-2025-${10_000 + at}` : entries[(at / 10) % entries.length].id,
      affected_package: `org.example:part-${at % 500}`,
    }),
    ...{
      aliases: [],
      matches: [],
      ecosystem: 'Maven',
      version: '1.0',
      fixedVersions: [],
      file: path.join(cwd, 'pom.xml'),
    },
  }));
  const cover = () => {
    const matcher = new EntryMatcher(entries, [cwd]);
    findings.forEach((finding) => matcher.suppressionOf(finding));
  };
  report({
    measure: 'Covering 50,000 findings, a tenth with a scoped entry, median',
    value: percentile(await timings(5, cover), 50),
    unit: 'ms',
  });
});
