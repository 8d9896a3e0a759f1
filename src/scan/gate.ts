import { isSourceProblem } from '../model/answer';
import { hasCheckedAnything } from '../model/coverage';
import { isCounted, type RatedFinding } from '../model/findings';
import type { FindingsList } from '../model/findingsList';
import { isFailure, type Problem } from '../model/problems';
import { type SourceName, worstVerdictFrom } from '../model/sources';
import { isAtLeast, type Verdict } from '../model/verdict';

export interface GateResult {
  /** The counted findings at the gate's verdict or above. */
  readonly failing: readonly RatedFinding[];
  /** The list's problems. A source that can't bring a verdict up to the gate's is only a note. */
  readonly problems: readonly Problem[];
}

/**
 * @param floor Without one there is no gate, and only the problems are of interest.
 * @param queried The sources that decided which findings are in the list.
 */
export function applyGate(
  list: FindingsList,
  floor: Verdict | undefined,
  queried: readonly SourceName[] = [],
): GateResult {
  const counted = list.findings.filter(isCounted);
  const failing = floor ? counted.filter(({ assessment }) => isAtLeast(assessment.verdict, floor)) : [];
  const problems = list.problems.map((problem) =>
    floor ? forGate(failing.length === 0 ? escalateExpiredCopy(problem) : problem, floor, queried) : problem,
  );
  if (!hasCheckedAnything(list.coverage)) {
    problems.push({ code: 'nothing-checked', severity: 'error' });
  }
  if (!floor) {
    return { failing, problems };
  }
  if (problems.some((problem) => problem.code === 'source-too-old' && isFailure(problem))) {
    problems.push({ code: 'gate-data-too-old', severity: 'warning', floor });
  } else if (counted.some(({ assessment }) => !assessment.exploitationChecked)) {
    problems.push({ code: 'gate-lacks-exploitation', severity: 'warning', floor });
  } else if (problems.some((problem) => problem.source && isFailure(problem))) {
    problems.push({ code: 'gate-lacks-source', severity: 'warning', floor });
  }
  return { failing, problems };
}

/** After a wrong reply, an expired copy can still fail a gate, but can't show that nothing was added since. */
function escalateExpiredCopy(problem: Problem): Problem {
  return problem.code === 'source-outdated' && problem.failure.kind === 'bad-reply'
    ? { ...problem, severity: 'warning' }
    : problem;
}

function forGate(problem: Problem, floor: Verdict, queried: readonly SourceName[]): Problem {
  const isNeeded = (source: SourceName): boolean => {
    const worst = worstVerdictFrom(source);
    return queried.includes(source) || (worst !== null && isAtLeast(worst, floor));
  };
  const { source, file } = problem;
  const others = isSourceProblem(problem) ? (problem.others ?? []) : [];
  return !source || file !== undefined || [source, ...others].some(isNeeded)
    ? problem
    : { ...problem, severity: 'note' };
}
