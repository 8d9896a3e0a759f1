import { LensError } from '../base/errors';
import { findOldAdvisories } from '../model/coverage';
import { describeProblemAt, type Problem } from '../model/problems';
import { applyGate } from '../scan/gate';
import { onlyAdded, withoutOutdatedSuppressions } from '../model/comparison';
import { findingTitle } from '../model/findingTitle';
import { isCounted, type RatedFinding } from '../model/findings';
import type { FindingsList } from '../model/findingsList';
import type { FindingsReport } from '../reports/write/report';
import type { FixPlan } from '../model/fixPlan';
import { isAtLeast, type Verdict } from '../model/verdict';
import { showPathFrom } from '../workspace/paths';
import type { Snapshot } from '../scan/snapshot';
import { findingsCsv } from '../reports/write/csv';
import { findingsMarkdown } from '../reports/write/markdown';
import { selectFindings } from '../scan/policy/select';
import type { MergeBaseFiles } from '../scan/since/mergeBaseFiles';

export interface ReportOptions {
  /** Null stands for the queries of the policy files. */
  readonly query?: string | null;
  /** The ref to compare with, or the files at its merge base. */
  readonly since?: string | MergeBaseFiles;
  /** Narrows the list further, as the Findings view's filter does. */
  readonly filter?: { readonly text: string; readonly findingIds: ReadonlySet<string> };
  /** Without it, the report has no fix plan. */
  readonly plan?: {
    readonly level: Verdict;
    /** Packages get a step for findings at this verdict or above, even if that is below the level. */
    readonly floor: Verdict;
  };
}

/** Gathers what the output formats show. Fails with a `LensError` for a bad query or ref. */
export async function buildReport(snapshot: Snapshot, options: ReportOptions): Promise<FindingsReport> {
  const { query = '', since, filter, plan } = options;
  const comparison =
    since === undefined
      ? undefined
      : await (await import('../scan/since/compare')).compareSince(snapshot, since, query);
  const selected = await selectFindings(snapshot, query);
  const matches = comparison ? withoutOutdatedSuppressions(selected, comparison) : selected;
  const policyQueries = new Set(snapshot.options.policies?.flatMap((policy) => policy.query ?? []));
  const list = filter
    ? {
        ...matches,
        findings: matches.findings.filter((finding) => filter.findingIds.has(finding.id)),
      }
    : matches;
  return {
    list,
    query: [(query ?? [...policyQueries].join('; ')).trim(), filter?.text].filter(Boolean).join(' '),
    comparison,
    plan: plan && (await planFor(snapshot, comparison ? onlyAdded(list, comparison) : list, plan)),
    suppressions: snapshot.suppressions,
    showPath: showPathFrom(snapshot.options.base),
  };
}

export type FindingsExportFormat = 'markdown' | 'csv';

/** The text that `check --format` prints. Fails with a `LensError` if it could not say what it lacks. */
export async function exportFindings(
  snapshot: Snapshot,
  format: FindingsExportFormat,
  options: ReportOptions,
): Promise<string> {
  if (format === 'markdown') {
    return findingsMarkdown(
      await buildReport(snapshot, { ...options, plan: { level: 'likely', floor: 'likely' } }),
    );
  }
  const report = await buildReport(snapshot, options);
  requireWholeList(report, snapshot.inputs.serviceProblems);
  return findingsCsv(report);
}

/** A table has no place to say what it lacks, so a short one would read as the whole result. */
function requireWholeList({ list, showPath }: FindingsReport, serviceProblems: readonly Problem[]): void {
  const [gap] = [
    ...serviceProblems,
    ...applyGate(list, undefined).problems.filter(
      (problem) => problem.severity === 'error' || findOldAdvisories([problem])?.isTooOld,
    ),
  ];
  if (gap) {
    throw new LensError(
      'bad-input',
      `Nothing was exported, as findings may be missing. ${describeProblemAt(gap, showPath)} A Markdown export says what it lacks.`,
    );
  }
}

/** A package's step depends on all of its findings, listed or not. */
async function planFor(
  snapshot: Snapshot,
  { findings }: FindingsList,
  { level, floor }: NonNullable<ReportOptions['plan']>,
): Promise<FixPlan | undefined> {
  const keyOf = (rated: RatedFinding): string => `${rated.file}\n${findingTitle(rated)}`;
  const wanted = new Set(
    findings.filter((rated) => isCounted(rated) && isAtLeast(rated.assessment.verdict, floor)).map(keyOf),
  );
  if (wanted.size === 0) {
    return undefined;
  }
  const ofPackages = snapshot.findings.filter((rated) => wanted.has(keyOf(rated)));
  const { planFixes } = await import('../remediation/plan');
  return planFixes(snapshot, { level, includesLower: true, findings: ofPackages });
}
