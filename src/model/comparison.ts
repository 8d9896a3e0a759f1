import { isCounted, type RatedFinding } from './findings';
import type { FindingsList } from './findingsList';
import type { Problem } from './problems';
import { count, formatNumber } from './wording';

/**
 * - `added`: its package, or a further copy of it, is new, an upgrade brought it, or it did not match the query before.
 * - `unsuppressed`: it was there, and its suppression was removed.
 * - `in-production`: it was suppressed while its package was only for development, which it no longer is.
 * - `unknown`: git can't tell, so it counts as new.
 */
export type WhyNew = 'added' | 'unsuppressed' | 'in-production' | 'unknown';

/** How the findings differ from those at the merge base with another branch. */
export interface Comparison {
  /** As the user gave it. */
  readonly ref: string;
  /** The counted findings that are new, by id. */
  readonly added: ReadonlyMap<string, WhyNew>;
  /** As they were at the merge base, worst first. */
  readonly fixed: readonly RatedFinding[];
  /** The findings that are suppressed now and were not then, or not for as long. Worst first. */
  readonly newSuppressions: readonly NewSuppression[];
  readonly problems: readonly Problem[];
}

export interface NewSuppression {
  readonly finding: RatedFinding;
  readonly reason: string | null;
  /** As `YYYY-MM-DD`. */
  readonly expires: string | null;
}

/** The list in which a suppression that the change has outdated does not count. */
export function withoutOutdatedSuppressions(list: FindingsList, { added }: Comparison): FindingsList {
  return {
    ...list,
    findings: list.findings.map((rated) =>
      added.get(rated.id) === 'in-production' ? { ...rated, suppressed: null } : rated,
    ),
  };
}

/** The list with only its new findings. */
export function onlyAdded(list: FindingsList, comparison: Comparison): FindingsList {
  const { added, problems } = comparison;
  return {
    ...list,
    findings: withoutOutdatedSuppressions(list, comparison).findings.filter((finding) =>
      added.has(finding.id),
    ),
    problems: [...list.problems, ...problems],
  };
}

/** "Since origin/main: 2 new, 3 fixed. 41 older findings remain." */
export function describeComparison(
  { findings }: FindingsList,
  { ref, added, fixed, newSuppressions }: Comparison,
): string {
  const suppressed = new Set(newSuppressions.map(({ finding }) => finding.id));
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
