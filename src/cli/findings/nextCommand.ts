import type { RatedFinding } from '../../model/findings';
import { type FindingsReport, listedFindings } from '../../reports/write/report';
import { findIds } from '../../model/ids';
import { isAtLeast } from '../../model/verdict';
import { type CommandScope, scopeArguments } from '../../base/commandScope';

/** The arguments of the most useful command to run after `check`, and what it does. */
export function nextCommand(
  report: FindingsReport,
  scope: CommandScope,
): { words: string[]; purpose: string } | undefined {
  const findings = listedFindings(report);
  const given = scopeArguments(scope);
  const [worst] = findings;
  const fixable = findings.find(({ fixedVersion }) => fixedVersion !== null);
  const isUrgent = (rated?: RatedFinding): boolean =>
    isAtLeast(rated?.assessment.verdict ?? 'unlikely', 'likely');
  if (fixable && (isUrgent(fixable) || !isUrgent(worst))) {
    const level = isUrgent(fixable) ? [] : ['--level', fixable.assessment.verdict];
    return { words: ['fix', ...given, ...level], purpose: 'see the upgrade plan' };
  }
  // `show` takes no vendor's id. It and `suppressions` send no package names, so they have no --private.
  const [known] = findIds(worst?.advisoryId ?? '');
  if (known) {
    return {
      words: ['show', known.id, ...scopeArguments({ paths: [], offline: scope.offline })],
      purpose: 'read about the worst finding',
    };
  }
  if (report.suppressions.some(({ needsReview }) => needsReview)) {
    return {
      words: ['suppressions', ...scopeArguments({ ...scope, privatePackages: [] })],
      purpose: 'see the suppressions that need review',
    };
  }
  return report.list.coverage.uncheckedPackages.length > 0
    ? { words: ['packages', ...given], purpose: 'see every package, and why it was not checked' }
    : undefined;
}
