import { type Comparison, type NewSuppression, onlyAdded } from '../../model/comparison';
import { isCounted, type RatedFinding } from '../../model/findings';
import type { FindingsList } from '../../model/findingsList';
import type { FixPlan } from '../../model/fixPlan';
import type { ReviewedSuppression } from '../../model/suppressions';
import type { Problem } from '../../model/problems';

/** What every output format is written from. */
export interface FindingsReport {
  /** The findings that match the query, old and new. */
  readonly list: FindingsList;
  /** Empty if there is none. */
  readonly query: string;
  readonly comparison?: Comparison;
  /** With a comparison: how the policy files differ from those that judge the change. */
  readonly policyChanges?: readonly Problem[];
  /** For the listed findings. Only the formats that show it need one. */
  readonly plan?: FixPlan;
  readonly suppressions: readonly ReviewedSuppression[];
  /** Turns an absolute path into the one that is shown. */
  readonly showPath: (file: string) => string;
}

type Scope = Pick<FindingsReport, 'list' | 'comparison'>;

/** The list that a gate checks: with a comparison, only what is new. */
export function listInScope({ list, comparison }: Scope): FindingsList {
  return comparison ? onlyAdded(list, comparison) : list;
}

/** Worst first. */
export function listedFindings(report: Scope): RatedFinding[] {
  return listInScope(report).findings.filter(isCounted);
}

/** For a format that has only rows: the findings that a change suppresses come first, each with its decision. */
export function listRows(report: Scope): { finding: RatedFinding; suppression?: NewSuppression }[] {
  return [
    ...(report.comparison?.newSuppressions ?? []).map((suppression) => ({
      finding: suppression.finding,
      suppression,
    })),
    ...listedFindings(report).map((finding) => ({ finding })),
  ];
}

/** "package-lock.json:12". Empty if the scanner named no file. */
export function findingPlace({ displayPath, assetName, line }: RatedFinding): string {
  const path = displayPath ?? assetName ?? '';
  return path && line ? `${path}:${line}` : path;
}
