import path from 'node:path';
import { isEqual, memoize } from 'es-toolkit';
import type { Answer } from '../../model/answer';
import { isCounted, type LocatedFinding, type RatedFinding } from '../../model/findings';
import { DEFAULT_FAIL_ON, type PolicyFile, findPolicy } from '../../model/policy';
import type { Problem } from '../../model/problems';
import { isAtLeast, type Verdict } from '../../model/verdict';
import { needsDetails } from '../../query/facts';
import { parseFindingQuery } from '../../query/parse';
import { foldersUpFrom, showPathFrom } from '../../workspace/paths';
import { excludeMatcher } from '../../workspace/walk/globs';
import { filterFindings } from '../filter';
import type { ScanOptions } from '../options';
import { anchorGlobs } from './apply';
import { rateFindings } from '../rate';
import type { Inventory } from '../../model/inventory';

export function findFindingPolicy(
  policies: readonly PolicyFile[],
  { file, reports }: LocatedFinding,
): PolicyFile | undefined {
  return findPolicy(policies, file ?? reports[0]);
}

/** Whether the finding's verdict is at its policy's `failOn` or above. */
export function reachesFailOn(policies: readonly PolicyFile[], rated: RatedFinding): boolean {
  return isAtLeast(rated.assessment.verdict, findFindingPolicy(policies, rated)?.failOn ?? DEFAULT_FAIL_ON);
}

/** The lowest verdict that can fail the gate of one of these. */
export function lowestFailOn(policies: readonly PolicyFile[], hasUnruledPath: boolean): Verdict {
  return [
    ...policies.map(({ failOn }) => failOn ?? DEFAULT_FAIL_ON),
    ...(hasUnruledPath ? [DEFAULT_FAIL_ON] : []),
  ].reduce((lowest, each) => (isAtLeast(each, lowest) ? lowest : each));
}

/** Whether a policy's query reads more of a CVE's record than its verdict does. */
export function queriesDetails({ policies = [] }: ScanOptions): boolean {
  return policies.some(({ query = '' }) => needsDetails(parseFindingQuery(query)));
}

/** Marks the findings on which `check` would fail under a policy file. It does not ask a service. */
export function markGateFailures(
  findings: readonly RatedFinding[],
  answers: ReadonlyMap<string, Answer>,
  inventory: Inventory,
  { policies = [], scoring: shown, gateScoring: scoring = shown, isPlainList }: ScanOptions,
): readonly RatedFinding[] {
  if (policies.length === 0 || isPlainList) {
    return findings;
  }
  const own = findings.filter((rated) => rated.origin === 'project' && isCounted(rated));
  const asInCheck = isEqual(scoring, shown)
    ? own
    : rateFindings(own, (id) => answers.get(id), scoring).findings;
  const gated = asInCheck.filter((rated) => reachesFailOn(policies, rated));
  const failing = new Set(
    policies.flatMap((policy) =>
      filterFindings(
        gated.filter((rated) => findFindingPolicy(policies, rated) === policy),
        parseFindingQuery(policy.query ?? ''),
        { answerFor: (id) => answers.get(id), scoring, inventory },
      ).map(({ id }) => id),
    ),
  );
  return findings.map((rated) => (failing.has(rated.id) ? { ...rated, failsGate: true } : rated));
}

/** Marks the problems of the unread files that a policy's `allowUnchecked` covers. */
export function markAllowedProblems(
  problems: readonly Problem[],
  policies: readonly PolicyFile[] = [],
): Problem[] {
  const allowedBy = memoize((policy: PolicyFile) => {
    const folder = path.dirname(policy.file);
    const matches = excludeMatcher(folder, anchorGlobs(policy, policy.allowUnchecked));
    return (file: string): boolean =>
      foldersUpFrom(file).some(
        (place) => place.length > folder.length && matches(showPathFrom(folder)(place)),
      );
  });
  return problems.map((problem) => {
    const { isUnread, file } = problem;
    const policy = isUnread && file ? findPolicy(policies, file) : undefined;
    return file && policy && allowedBy(policy)(file) ? { ...problem, isAllowed: true } : problem;
  });
}
