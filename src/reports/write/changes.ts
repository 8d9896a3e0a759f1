import type { NewSuppression } from '../../model/comparison';
import { displayId, type RatedFinding } from '../../model/findings';
import { describeProblemAt } from '../../model/problems';
import { type FindingsReport, findingPlace } from './report';

/** What a change does to its own gate, a line for each: edits to the policy, and new suppressions. Every format starts with it. */
export function listChangesToReview({
  list,
  comparison,
  policyChanges = [],
  showPath,
}: FindingsReport): string[] {
  return [
    ...policyChanges.map((problem) => describeProblemAt(problem, showPath)),
    ...(comparison?.newSuppressions ?? []).map(describeNewSuppression),
    ...list.findings
      .filter(({ id }) => comparison?.added.get(id) === 'in-production')
      .map(describeMoveToProduction),
  ];
}

function describeMoveToProduction(finding: RatedFinding): string {
  return (
    `${displayId(finding)} was suppressed while ${finding.packageName ?? 'its package'} was only for development. ` +
    'It is now in production, so it counts as new. To accept that, give the entry a new reason.'
  );
}

function describeNewSuppression({ finding, reason, expires }: NewSuppression): string {
  const subject = [finding.packageName, finding.version].filter(Boolean).join(' ');
  const place = findingPlace(finding);
  return (
    `Newly suppressed: ${displayId(finding)}${subject && ` in ${subject}`}${place && ` (${place})`}, ` +
    `${expires ? `until ${expires}` : 'with no expiry'}. ${reason ? `Reason: ${reason}` : 'No reason is given.'}`
  );
}
