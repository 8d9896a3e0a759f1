import { fstatSync, statSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type { Answer, SourceProblem } from '../../core/answer';
import type { RatedFinding } from '../../core/findings';
import { isFailure, type Problem } from '../../core/problems';
import { worstVerdictFrom } from '../../core/sources';
import { toDay } from '../../core/time';
import { isAtLeast, type Verdict, VERDICT_LABELS, VERDICTS } from '../../core/verdict';
import { count, formatNumber, joinParts } from '../../core/wording';
import type { Engine } from '../../intel/engine';
import { loadFindings } from '../../intel/findings/load';
import { decidingIds, Ratings } from '../../intel/findings/ratings';
import { withEngine } from '../engine';
import { printFindingsJson, printFindingsTable } from '../findings/lists';
import { toSarif } from '../findings/sarif';
import { type SharedOptions, sharedOptions } from '../options';
import { EXIT, printJson, raiseExitStatus, warn, warnOfProblem } from '../output';

interface FindingsOptions {
  readonly osv?: boolean;
  readonly sarif?: boolean;
  readonly failOn?: Verdict;
}

export function addFindings(program: Command): void {
  program
    .command('findings')
    .description('list the findings of scanner reports, worst first')
    .argument('[path...]', 'reports, or folders to search for them', ['.'])
    .option('--osv', 'also check lockfiles against OSV; this sends package names and versions to api.osv.dev')
    .option('--sarif', 'print SARIF, for code scanning')
    .addOption(
      new Option('--fail-on <verdict>', 'exit with 1 on a finding at this verdict or above').choices(
        VERDICTS,
      ),
    )
    .action(async (paths: string[], own: FindingsOptions, command: Command) => {
      const options = { ...sharedOptions(command), ...own };
      if (options.json && options.sarif) {
        command.error('error: --json and --sarif cannot be used together');
      }
      await withEngine(options, (engine) => run(engine, paths, options));
    });
}

async function run(engine: Engine, paths: string[], options: FindingsOptions & SharedOptions): Promise<void> {
  const loaded = await loadFindings(engine, paths, {
    osv: options.osv,
    mayBlock: true,
    skip: isStandardOutput,
  });
  loaded.problems.forEach(reportProblem);
  if (loaded.sourcesRead === 0) {
    const hint = options.osv ? '' : ' Name a scanner report, or check lockfiles with --osv.';
    warn(`No report was read and no lockfile was checked, so this is not a clean result.${hint}`);
    raiseExitStatus(EXIT.failed);
    return;
  }
  const open = loaded.findings.filter(({ suppressed }) => suppressed === null);
  const answers = await engine.lookUp(open.flatMap(decidingIds));
  const ratings = new Ratings();
  await ratings.learn(answers.values(), options);
  const { findings, problems } = await ratings.rate(open, options);

  problems.forEach(reportProblem);
  if (options.failOn) {
    applyGate(options.failOn, findings, problems);
  }
  if (options.sarif) {
    await printJson(toSarif(findings, process.exitCode !== EXIT.failed));
  } else {
    await (options.json ? printFindingsJson(findings) : printFindingsTable(findings));
  }
  warn(summaryOf(findings, loaded.findings.length - open.length, loaded.sourcesRead, [...answers.values()]));
}

/** In `cve-lens findings --sarif > out.sarif`, the shell has made an empty file that looks like a failed scan. */
function isStandardOutput(file: string): boolean {
  const [output, found] = [fstatSync(process.stdout.fd), statSync(file, { throwIfNoEntry: false })];
  return output.isFile() && output.ino === found?.ino && output.dev === found.dev;
}

function reportProblem(problem: Problem): void {
  warnOfProblem(problem);
  raiseExitStatus(problem.severity === 'error' ? EXIT.failed : EXIT.fine);
}

function applyGate(
  floor: Verdict,
  findings: readonly RatedFinding[],
  problems: readonly SourceProblem[],
): void {
  const failing = findings.filter(({ assessment }) => isAtLeast(assessment.verdict, floor));
  if (failing.length > 0) {
    warn(
      `--fail-on ${floor}: ${count(failing.length, 'finding is', 'findings are')} at that verdict or above.`,
    );
    raiseExitStatus(EXIT.attention);
  }
  if (findings.some(({ assessment }) => !assessment.exploitationChecked)) {
    warn(`--fail-on ${floor} cannot pass: exploitation not checked.`);
    raiseExitStatus(EXIT.failed);
  } else if (
    problems.some((each) => isFailure(each) && isAtLeast(worstVerdictFrom(each.source) ?? 'unlikely', floor))
  ) {
    warn(`--fail-on ${floor} cannot pass: a source that it needs could not be had.`);
    raiseExitStatus(EXIT.failed);
  }
}

function summaryOf(
  findings: readonly RatedFinding[],
  suppressed: number,
  files: number,
  answers: Answer[],
): string {
  if (findings.length === 0 && process.exitCode === EXIT.failed) {
    return `No findings in ${count(files, 'file')}, but not everything could be read or checked.`;
  }
  const tallies = VERDICTS.map((verdict) => {
    const matching = findings.filter(({ assessment }) => assessment.verdict === verdict);
    const withoutCve = matching.filter(({ finding }) => !finding.cve_identifiers?.length).length;
    const causes = ` (${formatNumber(withoutCve)} with no CVE, ${formatNumber(matching.length - withoutCve)} with no score or not checked)`;
    return (
      matching.length > 0 &&
      `${formatNumber(matching.length)} ${VERDICT_LABELS[verdict]}${verdict === 'unknown' ? causes : ''}`
    );
  });
  const [oldest] = answers
    .flatMap(({ records }) => records.flatMap(({ cve_lens }) => cve_lens?.as_of ?? []))
    .sort();
  return joinParts(
    `${findings.length > 0 ? count(findings.length, 'finding') : 'No findings'} in ${count(files, 'file')}`,
    ...tallies,
    suppressed > 0 && `${formatNumber(suppressed)} suppressed and not counted`,
    oldest && `data as of ${toDay(oldest) ?? 'an unknown day'}`,
  );
}
