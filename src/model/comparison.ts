import { isCounted, type RatedFinding } from './findings';
import type { FindingsList } from './findingsList';
import type { Problem } from './problems';
import { count, formatNumber } from './wording';

/**
 * - `added`: its package or version is new, or it did not match the query before.
 * - `unsuppressed`: it was there, and its suppression was removed.
 * - `unknown`: git can't tell, so it counts as new.
 */
export type WhyNew = 'added' | 'unsuppressed' | 'unknown';

/** How the findings differ from those at the merge base with another branch. */
export interface Comparison {
  /** As the user gave it. */
  readonly ref: string;
  /** The counted findings that are new, by id. */
  readonly added: ReadonlyMap<string, WhyNew>;
  /** As they were at the merge base, worst first. */
  readonly fixed: readonly RatedFinding[];
  /** The ids of those that are suppressed now, and were not then. */
  readonly suppressed: ReadonlySet<string>;
  /** Those findings, worst first, with what suppresses each. */
  readonly newSuppressions: readonly NewSuppression[];
  readonly problems: readonly Problem[];
}

export interface NewSuppression {
  readonly finding: RatedFinding;
  readonly reason: string | null;
  /** As `YYYY-MM-DD`. */
  readonly expires: string | null;
}

/** The list with only its new findings. */
export function onlyAdded(list: FindingsList, { added, problems }: Comparison): FindingsList {
  return {
    ...list,
    findings: list.findings.filter((finding) => added.has(finding.id)),
    problems: [...list.problems, ...problems],
  };
}

/** "Since origin/main: 2 new, 3 fixed. 41 older findings remain." */
export function describeComparison(
  { findings }: FindingsList,
  { ref, added, fixed, suppressed }: Comparison,
): string {
  const among = (ids: Pick<ReadonlySet<string>, 'has'>): number =>
    findings.filter((finding) => ids.has(finding.id)).length;
  const older = findings.filter(isCounted).length - among(added);
  const changes = [
    `${formatNumber(among(added))} new`,
    `${formatNumber(fixed.length)} fixed`,
    among(suppressed) > 0 && `${formatNumber(among(suppressed))} newly suppressed`,
  ];
  const rest = older > 0 ? ` ${count(older, 'older finding remains', 'older findings remain')}.` : '';
  return `Since ${ref}: ${changes.filter(Boolean).join(', ')}.${rest}`;
}
