import { oldestDay } from '../base/time';
import { isSourceProblem } from '../model/answer';
import type { LocatedFinding } from '../model/findings';
import { EMPTY_INVENTORY, type Inventory } from '../model/inventory';
import { memoizeLast } from '../base/memoizeLast';
import type { Problem, ProblemCode } from '../model/problems';
import { mergeSourceProblems } from '../cve/lookUp/sourceProblems';
import { EntryMatcher } from '../suppressions/entryMatcher';
import type { Review } from '../suppressions/review';
import { withAdvisoryFixes } from './advisoryFixes';
import type { FindingAnswers } from './answers';
import { combineCoverage } from './coverage';
import { mergeFindings } from './merge';
import type { ScanOptions } from './options';
import type { Contribution } from './origins/origin';
import { type RatedList, rateFindings } from './rate';
import type { ScanResult } from './snapshot';
import { withUsage } from './usage';
import { findingRootFinder } from './findingIdentity';
import { markAllowedProblems, markGateFailures } from './policy/gate';
import type { CodeUsage } from '../model/codeUsage';

/** What the pipeline has loaded so far. */
export interface LoadedInputs {
  readonly options: ScanOptions;
  readonly contributions: readonly Contribution[];
  /** Those of the search for files. */
  readonly fileProblems: readonly Problem[];
  readonly review: Review;
  readonly answers: Pick<FindingAnswers, 'all' | 'aliases'>;
  /** By the finding's id. */
  readonly codeUsage: ReadonlyMap<string, CodeUsage>;
}

/** From what the origins report to the result: merge, ignore files, rate. A step runs only if its input changed. */
export class Steps {
  private readonly merge = memoizeLast(
    (
      base: string | undefined,
      locations: ScanOptions['locations'],
      aliases: FindingAnswers['aliases'],
      ...contributions: Contribution[]
    ) =>
      mergeFindings(
        contributions.flatMap(({ findings }) => findings),
        { base, findRoot: findingRootFinder(locations), aliasesOf: (id) => aliases.get(id) },
      ),
  );

  private readonly annotate = memoizeLast(
    (merged: readonly LocatedFinding[], inventory: Inventory, review: Review, options: ScanOptions) =>
      applyIgnoreFiles(
        withUsage(merged, inventory, { findsOutdated: !options.isPlainList }),
        review,
        options,
      ),
  );

  private readonly rate = memoizeLast(
    (
      findings: readonly LocatedFinding[],
      answers: FindingAnswers['all'],
      inventory: Inventory,
      options: ScanOptions,
      codeUsage: LoadedInputs['codeUsage'],
    ): RatedList => {
      const rated = rateFindings(
        findings
          .map((finding) => withAdvisoryFixes(finding, answers))
          .map((finding) =>
            codeUsage.has(finding.id) ? { ...finding, codeUsage: codeUsage.get(finding.id) } : finding,
          ),
        (id) => answers.get(id),
        options.scoring,
      );
      return { ...rated, findings: markGateFailures(rated.findings, answers, inventory, options) };
    },
  );

  private readonly judgeEntries = memoizeLast(
    (findings: readonly LocatedFinding[], { entries }: Review, options: ScanOptions) => {
      const matcher = new EntryMatcher(entries, options.roots, options.policies);
      const objections = matcher.objections(entries.length > 0 ? findings : []);
      const problems: Problem[] = [
        ...[...objections].map(([{ file, line, id, occurrence }, objection]): Problem => ({
          ...{ code: 'entry-not-counted', severity: 'note' },
          ...{ file, line, id, occurrence, objection },
        })),
        ...matcher.unmatched(findings).map(({ problem }) => problem),
      ];
      return { entries: matcher.reviewed(objections), problems };
    },
  );

  unrated({ options, contributions, review, answers }: LoadedInputs): readonly LocatedFinding[] {
    const merged = this.merge(options.base, options.locations, answers.aliases, ...contributions);
    return this.annotate(merged, inventoryIn(contributions), review, options);
  }

  result(loaded: LoadedInputs): ScanResult {
    const { options, contributions, fileProblems, review, answers } = loaded;
    const inventory = inventoryIn(contributions);
    const unrated = this.unrated(loaded);
    const rated = this.rate(unrated, answers.all, inventory, options, loaded.codeUsage);
    const { coverage, problems } = combineCoverage(contributions, fileProblems, inventory, options);
    const judged = this.judgeEntries(unrated, review, options);
    const all = [
      ...(options.policyProblems ?? []),
      ...markAllowedProblems(problems, options.policies),
      ...reviewProblems(review, rated),
      ...judged.problems,
      ...rated.problems,
    ];
    return {
      ...rated,
      asOf: oldestDay([rated.asOf, ...contributions.map(({ asOf }) => asOf)]),
      inventory,
      coverage,
      suppressions: judged.entries,
      problems: [
        ...all.filter((each) => !isSourceProblem(each)),
        ...mergeSourceProblems(all.filter(isSourceProblem)),
      ],
    };
  }
}

export function applyIgnoreFiles(
  findings: readonly LocatedFinding[],
  { entries }: Review,
  { roots, policies }: Pick<ScanOptions, 'roots' | 'policies'>,
): readonly LocatedFinding[] {
  if (entries.length === 0) {
    return findings;
  }
  const matcher = new EntryMatcher(entries, roots, policies);
  return findings.map((finding) => {
    const suppressed = matcher.suppressionOf(finding) ?? null;
    return suppressed === finding.suppressed ? finding : { ...finding, suppressed };
  });
}

function inventoryIn(contributions: readonly Contribution[]): Inventory {
  return contributions.find(({ inventory }) => inventory)?.inventory ?? EMPTY_INVENTORY;
}

/** What an ignore file says and we don't apply. The list then differs from what its author expects. */
const NOT_APPLIED: readonly ProblemCode[] = [
  'invalid-entry-date',
  'rules-without-id',
  'setting-not-applied',
  'unknown-entry-key',
];

/** An entry that could not be reviewed matters here only if it may be hiding a finding. */
function reviewProblems({ problems }: Review, { findings }: RatedList): Problem[] {
  const hidesAny = findings.some(({ suppressed }) => suppressed !== null);
  return problems.filter(
    (problem) =>
      NOT_APPLIED.includes(problem.code) ||
      (problem.severity === 'error' && (hidesAny || problem.file !== undefined)),
  );
}
