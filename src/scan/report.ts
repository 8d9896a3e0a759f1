import { onlyAdded } from '../model/comparison';
import { findingTitle } from '../model/findingTitle';
import { isCounted, type RatedFinding } from '../model/findings';
import type { FindingsList } from '../model/findingsList';
import type { FindingsReport } from '../reports/write/report';
import type { FixPlan } from '../model/fixPlan';
import { isAtLeast, type Verdict } from '../model/verdict';
import { planFixes } from '../remediation/plan';
import { showPathFrom } from '../workspace/paths';
import type { Pipeline } from './pipeline';
import { matchingFindings } from './search';

export interface ReportOptions {
  readonly query?: string;
  /** The ref to compare with. */
  readonly since?: string;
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
export async function buildReport(pipeline: Pipeline, options: ReportOptions): Promise<FindingsReport> {
  const { query = '', since, filter, plan } = options;
  const comparison =
    since === undefined
      ? undefined
      : await (await import('./since/compare')).compareSince(pipeline, since, query);
  const matches = await matchingFindings(pipeline, query);
  const list = filter
    ? {
        ...matches,
        findings: matches.findings.filter((finding) => filter.findingIds.has(finding.id)),
      }
    : matches;
  return {
    list,
    query: [query.trim(), filter?.text].filter(Boolean).join(' '),
    comparison,
    plan: plan && (await planFor(pipeline, comparison ? onlyAdded(list, comparison) : list, plan)),
    suppressions: pipeline.result.suppressions,
    showPath: showPathFrom(pipeline.loaded.options.base),
  };
}

/** A package's step depends on all of its findings, listed or not. */
async function planFor(
  pipeline: Pipeline,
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
  const ofPackages = pipeline.result.findings.filter((rated) => wanted.has(keyOf(rated)));
  return planFixes(pipeline, { level, includesLower: true, findings: ofPackages });
}
