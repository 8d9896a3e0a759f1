import type { Answer, SourceProblem } from '../../model/answer';
import type { ErrorKind } from '../../base/errors';
import { modelScore, type Scoring } from '../../model/models';
import { isFailure } from '../../model/problems';
import type { CveRecord } from '../../model/records';
import { affectsVerdict, isSourceName, SOURCE_NAMES } from '../../model/sources';
import { isExploited, listStoredData } from '../../model/verdict';

/** Failures that usually have one cause for all the sources that they hit, such as a missing network. */
const SHARED_FAILURES: readonly (ErrorKind | undefined)[] = [
  'offline',
  'unreachable',
  'timed-out',
  'certificate',
  'forbidden',
  'not-this-api',
  'server-error',
];

/**
 * The distinct problems that leave the verdicts of these answers uncertain. A `warning` means that a
 * verdict may be too low, up to `worstVerdictFrom(source)`. A `note` means that an old copy was used.
 */
export function verdictProblems(
  answers: Iterable<Answer>,
  { model, maxAgeDays }: Pick<Scoring, 'model' | 'maxAgeDays'>,
): SourceProblem[] {
  return mergeSourceProblems(
    [...answers].flatMap(({ problems, records, replacements = [], staleSources }) => [
      ...listStoredData(staleSources, maxAgeDays)
        .filter(({ isTooOld }) => isTooOld)
        .map(({ source, ...age }): SourceProblem => ({
          code: 'source-too-old',
          severity: 'warning',
          source,
          age,
        })),
      ...problems.filter(({ source }) => affectsVerdict(source)),
      ...[...records, ...replacements].flatMap((record) => recordProblems(record, model, problems)),
    ]),
  );
}

function recordProblems(record: CveRecord, model: string, known: readonly SourceProblem[]): SourceProblem[] {
  // A service, or an offline copy, may itself have lacked a feed. A verdict can do without the description.
  const leftOut = (record.missingSources ?? [])
    .filter(isSourceName)
    .filter((source) => affectsVerdict(source) && source !== 'cve-list')
    .filter((source) => !known.some((problem) => problem.source === source))
    .map((source): SourceProblem => ({ code: 'source-left-out', severity: 'warning', source }));
  const lacksModel = !isExploited(record) && !modelScore(record, model) && modelScore(record, 'auto');
  return lacksModel
    ? [...leftOut, { code: 'source-lacks-model', severity: 'warning', source: 'epss', model }]
    : leftOut;
}

/** Says each thing once. Sources that failed alike share a problem. Its results can be merged again. */
export function mergeSourceProblems(problems: readonly SourceProblem[]): SourceProblem[] {
  const groups = new Map<string, [SourceProblem, ...SourceProblem[]]>();
  for (const problem of problems.toSorted(mostSeriousFirst)) {
    const key = groupKey(problem);
    const group = groups.get(key);
    if (group) {
      group.push(problem);
    } else {
      groups.set(key, [problem]);
    }
  }
  return [...groups.values()].map((group) => {
    const [first] = group;
    if (first.code === 'source-lacks-cve') {
      return { ...first, ids: [...new Set(group.flatMap((each) => ('ids' in each ? each.ids : [])))] };
    }
    const sources = new Set(group.flatMap(({ source, others = [] }) => [source, ...others]));
    const others = SOURCE_NAMES.filter((source) => sources.has(source) && source !== first.source);
    const [asOf] = group.flatMap((each) => ('asOf' in each ? [each.asOf] : [])).sort();
    return { ...first, ...(others.length > 0 && { others }), ...(asOf && { asOf }) };
  });
}

function mostSeriousFirst(a: SourceProblem, b: SourceProblem): number {
  return (
    Number(isFailure(b)) - Number(isFailure(a)) ||
    SOURCE_NAMES.indexOf(a.source) - SOURCE_NAMES.indexOf(b.source)
  );
}

function groupKey(problem: SourceProblem): string {
  if (problem.code === 'source-too-old') {
    return `${problem.code} ${problem.age.day}`;
  }
  if (!('failure' in problem)) {
    return problem.code;
  }
  const { kind } = problem.failure;
  return `${problem.code} ${kind && SHARED_FAILURES.includes(kind) ? kind : problem.source}`;
}
