import {
  type Coverage,
  describeCoverage,
  describeUncheckedPackages,
  hasCheckedAnything,
  isComplete,
} from '../model/coverage';
import type { FindingsList } from '../model/findingsList';
import { isFailure } from '../model/problems';
import { type ToolResult, untrusted } from './reply';
import type { ToolProject } from './tool';

type Covered = Required<
  Pick<ToolResult, 'coverage' | 'isComplete' | 'asOf' | 'problems' | 'members' | 'quoted'>
>;

/** What a list of the project's findings covers, and how to check the rest. */
export function toolCoverage(list: FindingsList, { osvHint }: ToolProject): Covered {
  const { coverage, problems, loading } = list;
  const { uncheckedPackages, skippedFiles } = coverage;
  const needsOsv = skippedFiles > 0 || uncheckedPackages.some(({ cause }) => cause === 'no-advisories');
  return {
    coverage: [describeCoverage(coverage), needsOsv && osvHint].filter(Boolean).join(' '),
    isComplete: isComplete(coverage) && !loading && !hasOnlyPins(coverage),
    asOf: list.asOf,
    problems,
    members: {
      warning: hasCheckedAnything(coverage)
        ? undefined
        : 'No report was read and nothing was checked, so this is not a clean result.',
      unchecked: uncheckedPackages.map((group) => ({
        cause: group.cause,
        total: group.total,
        untrusted: untrusted({ packages: group.examples.map(({ name }) => name) }),
      })),
    },
    // The other causes have a problem that names them.
    quoted: uncheckedPackages
      .filter(({ cause }) => cause === 'no-version' || cause === 'not-from-registry')
      .map((group) => `Not checked. ${describeUncheckedPackages(group)}`),
  };
}

/** Such a project passes a gate, but an assistant must not conclude that a package is absent from it. */
function hasOnlyPins({ incompleteProjects }: Coverage): boolean {
  return incompleteProjects.some(({ reason }) => reason === 'pins-only');
}

/** A count never stands alone while something was not checked. */
export function qualified(summary: string, { coverage, problems }: FindingsList): string {
  if (!hasCheckedAnything(coverage)) {
    return 'Unknown: nothing was checked, so this is not a clean result.';
  }
  return isComplete(coverage) && !hasOnlyPins(coverage) && !problems.some(isFailure)
    ? summary
    : `${summary} There may be more, as not everything was checked.`;
}
