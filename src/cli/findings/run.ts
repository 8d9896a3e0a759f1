import { describeComparison } from '../../model/comparison';
import { describeCoverage, hasCheckedAnything } from '../../model/coverage';
import { oneLine } from '../../base/escape';
import { findingsCsv } from '../../reports/write/csv';
import { findingsMarkdown } from '../../reports/write/markdown';
import { problemLines } from '../../reports/write/problemLines';
import { type FindingsReport, listedFindings, listInScope } from '../../reports/write/report';
import { reportSummary } from '../../reports/write/summary';
import { isFailure } from '../../model/problems';
import { sourcesNeededBy } from '../../query/facts';
import { parseFindingQuery } from '../../query/parse';
import { commandLine } from '../../base/shell';
import { isAtLeast } from '../../model/verdict';
import { count } from '../../model/wording';
import { applyGate } from '../../scan/gate';
import type { ScanOptions } from '../../scan/options';
import { buildReport, type ReportOptions } from '../../engine/findingsReport';
import { withEngine } from '../engine';
import { chooseExitStatus } from '../exitStatus';
import { print, printJson, USER_SHELL, warn, warnWrapped, write } from '../output';
import { wrap } from '../wrap';
import { groupedBlocks, lowestListed } from './grouped';
import { printFindingsJson, printFindingsTable } from './lists';
import { nextCommand } from './nextCommand';
import type { ListOptions } from './options';
import { scanProject } from './project';
import { toSarif } from './sarif';
import { type CommandScope, scopeArguments } from '../suggest';

/** Runs `check` or `findings`. */
export async function printFindings(
  paths: readonly string[],
  options: ListOptions,
  overrides: Partial<ScanOptions> = {},
): Promise<void> {
  const { failOn, allowUnchecked, format, since, query = '' } = options;
  // A typing error in the query is reported before anything is sent.
  const queried = sourcesNeededBy(parseFindingQuery(query));
  const report = await withEngine(options, async (engine) =>
    buildReport(await scanProject(engine, paths, options, overrides), {
      query,
      since,
      plan: planOptions(options),
    }),
  );
  const { failing, problems } = applyGate(listInScope(report), failOn, queried);
  const outcome = { problems, needsAction: failing.length > 0, isGate: failOn !== undefined, allowUnchecked };
  process.exitCode = chooseExitStatus(outcome);

  const scope = { ...options, paths };
  const { list, comparison, showPath } = report;
  const warnings = problemLines(problems, list.coverage, showPath);
  if (failing.length > 0) {
    warnings.push(
      `--fail-on ${failOn}: ${count(failing.length, 'finding is', 'findings are')} at that verdict or above.`,
    );
  }
  const totals = [
    ...(comparison ? [describeComparison(list, comparison)] : []),
    reportSummary(report),
    describeCoverage(list.coverage),
  ];
  if (format === 'grouped') {
    await printGrouped(report, options, totals);
    warnings.forEach(warnWrapped);
    await printNextCommand(report, scope);
    return;
  }
  warnings.forEach(warn);
  // An empty list in a format for programs would read as clean.
  if (hasCheckedAnything(list.coverage) || format === 'markdown') {
    const isComplete = !problems.some(
      (problem) => isFailure(problem) && !(allowUnchecked && problem.isUnread),
    );
    const printers = {
      table: () => printFindingsTable(listedFindings(report)),
      json: () => printFindingsJson(listedFindings(report), !overrides.isPlainList),
      sarif: () => printJson(toSarif(report, isComplete, scopeArguments(scope))),
      markdown: () => write(findingsMarkdown(report, scopeArguments(scope))),
      csv: () => write(findingsCsv(report)),
    };
    await printers[format]();
    totals.forEach(warn);
  }
}

function planOptions(options: ListOptions): ReportOptions['plan'] {
  const { format, failOn = 'likely' } = options;
  const level = isAtLeast(failOn, 'likely') ? 'likely' : failOn;
  if (format === 'grouped') {
    return { level, floor: lowestListed(options) };
  }
  return format === 'markdown' ? { level, floor: level } : undefined;
}

async function printGrouped(
  report: FindingsReport,
  options: ListOptions,
  totals: readonly string[],
): Promise<void> {
  for (const block of groupedBlocks(report, options)) {
    await print(`${block.join('\n')}\n`);
  }
  await print(totals.flatMap((line) => wrap(oneLine(line))).join('\n'));
}

async function printNextCommand(report: FindingsReport, scope: CommandScope): Promise<void> {
  const next = nextCommand(report, scope);
  if (next) {
    await print(`\nTo ${next.purpose}, run:\n  ${commandLine(['cve-lens', ...next.words], USER_SHELL)}`);
  }
}
