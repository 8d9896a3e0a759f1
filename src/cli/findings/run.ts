import { describeComparison } from '../../model/comparison';
import { describeCoverage, hasCheckedAnything } from '../../model/coverage';
import { oneLine } from '../../base/escape';
import { problemLines } from '../../reports/write/problemLines';
import { type FindingsReport, listedFindings, listInScope } from '../../reports/write/report';
import { reportSummary } from '../../reports/write/summary';
import { isFailure } from '../../model/problems';
import { asksUsage, sourcesNeededBy } from '../../query/facts';
import { parseFindingQuery } from '../../query/parse';
import { commandLine } from '../../base/shell';
import { USER_SHELL } from '../../platform/userShell';
import { isAtLeast } from '../../model/verdict';
import { count } from '../../model/wording';
import { applyGate } from '../../scan/gate';
import type { ScanOptions } from '../../scan/options';
import { buildReport, type ReportOptions } from '../../engine/findingsReport';
import { withEngine } from '../engine';
import { chooseExitStatus } from '../exitStatus';
import { displayPath, print, warn, warnWrapped, write } from '../output';
import { wrap } from '../wrap';
import { groupedBlocks, lowestListed } from './grouped';
import { printFindingsTable } from './lists';
import { nextCommand } from './nextCommand';
import type { ListOptions } from './options';
import { scanProject } from './project';
import { formatReport, refuseInputsAsOutputs, writeOutputs } from './formats';
import { type CommandScope, scopeArguments } from '../../base/commandScope';
import type { RatedFinding } from '../../model/findings';
import { DEFAULT_FAIL_ON, type PolicyFile } from '../../model/policy';
import { listChangesToReview } from '../../reports/write/changes';
import { findFindingPolicy } from '../../scan/policy/gate';
import { loadRules } from './rules';

const MAX_SUMMARY_LINES = 3;

/** Runs `check` or `findings`. */
export async function printFindings(
  paths: readonly string[],
  given: ListOptions,
  overrides: Partial<ScanOptions> = {},
): Promise<void> {
  const { options, query, fails, mergeBase, policyChanges } = await loadRules(
    paths,
    given,
    !overrides.isPlainList,
  );
  const { failOn, allowUnchecked, format, policies = [], output = [] } = options;
  refuseInputsAsOutputs(output, paths);
  // A typing error in the query is reported before anything is sent.
  const queries = query === null ? policies.map((policy) => policy.query ?? '') : [query];
  const queried = queries.flatMap((text) => sourcesNeededBy(parseFindingQuery(text)));
  const findsUsage = options.usage === true || asksUsage(parseFindingQuery(query ?? ''));
  const built = await withEngine(options, async (engine) =>
    buildReport(await scanProject(engine, paths, options, { findsUsage, ...overrides }, mergeBase), {
      query,
      since: mergeBase,
      plan: planOptions(options),
    }),
  );
  const report = { ...built, policyChanges };
  const gate = applyGate(listInScope(report), failOn, queried);
  const [failing, problems] = [gate.failing.filter(fails), gate.problems];
  const outcome = { problems, needsAction: failing.length > 0, isGate: failOn !== undefined, allowUnchecked };
  process.exitCode = chooseExitStatus(outcome);

  const scope = { ...given, paths };
  const { list, comparison, showPath } = report;
  const warnings = problemLines(problems, list.coverage, showPath);
  if (failing.length > 0) {
    warnings.push(
      `${describeFailOn(given, failing, policies)}: ${count(failing.length, 'finding is', 'findings are')} at that verdict or above.`,
    );
  }
  const totals = [
    ...(comparison ? [describeComparison(list, comparison)] : []),
    reportSummary(report),
    describeCoverage(list.coverage),
  ];
  const context = {
    isComplete: !problems.some(
      (problem) => isFailure(problem) && !(allowUnchecked && problem.isUnread) && !problem.isAllowed,
    ),
    scope: scopeArguments(scope),
    withDetails: !overrides.isPlainList,
    omitSuppressed: options.omitSuppressed,
  };
  await writeOutputs(report, output, context);
  const reviewLines = listChangesToReview(report);
  if (format === 'grouped') {
    if (reviewLines.length > 0) {
      await print(`${reviewLines.flatMap((line) => wrap(oneLine(line))).join('\n')}\n`);
    }
    await printGrouped(report, options, totals);
    warnings.forEach(warnWrapped);
    await printNextCommand(report, scope);
    return;
  }
  [...reviewLines, ...warnings].forEach(warn);
  if (format === 'table') {
    await printFindingsTable(listedFindings(report));
  } else {
    for (const piece of formatReport(report, format, context) ?? []) {
      await write(piece);
    }
  }
  if (hasCheckedAnything(list.coverage) || format === 'markdown') {
    totals.forEach(warn);
  }
}

/** Where the gate's verdict comes from: "--fail-on likely", or the policy files. */
function describeFailOn(
  { failOn }: ListOptions,
  failing: readonly RatedFinding[],
  policies: readonly PolicyFile[],
): string {
  const sources = failing.map((rated) => {
    const policy = failOn ? undefined : findFindingPolicy(policies, rated);
    return policy?.failOn
      ? `failOn "${policy.failOn}" in ${displayPath(policy.file)}`
      : `--fail-on ${failOn ?? DEFAULT_FAIL_ON}`;
  });
  return [...new Set(sources)].join(', ');
}

function planOptions(options: ListOptions): ReportOptions['plan'] {
  const { format, failOn = 'likely' } = options;
  const level = isAtLeast(failOn, 'likely') ? 'likely' : failOn;
  if (format === 'grouped') {
    return { level, floor: lowestListed(options) };
  }
  const hasMarkdown = [options, ...(options.output ?? [])].some((each) => each.format === 'markdown');
  return hasMarkdown ? { level, floor: level } : undefined;
}

async function printGrouped(
  report: FindingsReport,
  options: ListOptions,
  totals: readonly string[],
): Promise<void> {
  for (const block of groupedBlocks(report, options)) {
    await print(`${block.join('\n')}\n`);
  }
  const wrapped = totals.flatMap((line) => wrap(oneLine(line)));
  await print((wrapped.length > MAX_SUMMARY_LINES ? totals.map(oneLine) : wrapped).join('\n'));
}

async function printNextCommand(report: FindingsReport, scope: CommandScope): Promise<void> {
  const next = nextCommand(report, scope);
  if (next) {
    await print(`\nTo ${next.purpose}, run:\n  ${commandLine(['cve-lens', ...next.words], USER_SHELL)}`);
  }
}
