import { describeCoverage, describeUncheckedPackages, hasCheckedAnything } from '../../core/coverage';
import { isCounted } from '../../core/findings';
import { isFailure } from '../../core/problems';
import { parseFindingQuery } from '../../core/query/parse';
import { count } from '../../core/wording';
import { applyGate } from '../../intel/findings/gate';
import type { PipelineOptions } from '../../intel/findings/options';
import { matchingFindings } from '../../intel/findings/search';
import { withEngine } from '../engine';
import { exitStatusOf } from '../exitStatus';
import { printJson, warn, warnOfProblem } from '../output';
import { printFindingsJson, printFindingsTable } from './lists';
import type { ListOptions } from './options';
import { openProject } from './project';
import { toSarif } from './sarif';
import { summaryOf } from './summary';

/** Runs `check` or `findings`. */
export async function listFindings(
  paths: readonly string[],
  options: ListOptions,
  overrides: Partial<PipelineOptions> = {},
): Promise<void> {
  const { failOn, allowUnchecked, query = '' } = options;
  // A typing error in the query is reported before anything is sent.
  parseFindingQuery(query);
  const list = await withEngine(options, (engine) =>
    matchingFindings(openProject(engine, paths, options, overrides), query),
  );
  const { failing, problems } = applyGate(list, failOn);
  const outcome = { problems, needsAction: failing.length > 0, isGate: failOn !== undefined, allowUnchecked };
  process.exitCode = exitStatusOf(outcome);

  problems.forEach(warnOfProblem);
  if (!hasCheckedAnything(list.coverage)) {
    return;
  }
  if (failing.length > 0) {
    warn(
      `--fail-on ${failOn}: ${count(failing.length, 'finding is', 'findings are')} at that verdict or above.`,
    );
  }
  const counted = list.findings.filter(isCounted);
  const isComplete = !problems.some((problem) => isFailure(problem) && !(allowUnchecked && problem.isUnread));
  if (options.sarif) {
    await printJson(toSarif(counted, isComplete));
  } else {
    await (options.json ? printFindingsJson(counted, !overrides.isPlainList) : printFindingsTable(counted));
  }
  list.coverage.uncheckedPackages
    .filter(({ cause }) => cause === 'no-version' || cause === 'not-from-registry')
    .forEach((group) => warn(`Not checked. ${describeUncheckedPackages(group)}`));
  warn(describeCoverage(list.coverage));
  warn(summaryOf(list));
}
