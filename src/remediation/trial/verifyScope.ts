import { partition } from 'es-toolkit';
import type { FileChange } from '../../base/fileChange';
import type { RatedFinding } from '../../model/findings';
import type { FixStep, Obstacle } from '../../model/fixPlan';
import type { Progress } from '../../model/intel';
import { findVulnerability } from '../groups';
import type { Installations } from '../installation';
import { stepsWithoutFix } from '../steps';
import type { VulnerabilityFinder } from '../vulnerabilities';
import { Attempts } from './attempts';
import { explainFailure } from './explainFailure';
import { Moves } from './moves';
import type { TrialScope } from './scope';
import { isCleared, Search, type Target } from './search';
import { collectSteps, describeTriedStep, measureStep, type StepContext, type TriedStep } from './triedSteps';
import type { Outcome, Trials } from './trials';
import { findUnneededOverrides } from './unneededOverrides';

/** A step of the plan, with the moves that make it. One that promises nothing has none. */
export interface PlanRow {
  readonly row: FixStep;
  readonly step?: TriedStep;
}

export interface ScopeRequest extends TrialScope {
  readonly trials: Trials;
  readonly installations: Installations;
  readonly find: VulnerabilityFinder;
  readonly onProgress?: (progress: Progress) => void;
}

/** Finds the steps for projects that share a scratch copy, and the reason for each finding that stays. */
export async function searchForSteps(request: ScopeRequest): Promise<PlanRow[]> {
  const { trials, targets, tracked, installations, find, onProgress } = request;
  const search = new Search(trials, await trials.baseline(), targets);
  const moves = new Moves(search, installations);
  const attempts = new Attempts(search, moves, find, onProgress);
  await attempts.tryWithinMajor();
  const removals = await findUnneededOverrides(trials, search.moves, search.current);
  await attempts.tryMajor();

  const found = collectSteps(search, tracked);
  const all = found.map(({ step }) => step);
  const rows = found.flatMap(({ step, outcome }): PlanRow[] => {
    const row = describeTriedStep(step, all, outcome, { baseline: search.baseline, moves, tracked });
    return row ? [{ row, step }] : [];
  });
  for (const target of targets) {
    const obstacles = new Map<RatedFinding, Obstacle>();
    const [own] = moves.findHolders(target, undefined).own;
    for (const { finding } of search.listOpen(target)) {
      const vulnerability = findVulnerability(target.group, finding, find);
      obstacles.set(finding, await explainFailure(trials, target, own, vulnerability));
    }
    rows.push(...listFailed(target, obstacles));
  }
  return [...rows, ...removals];
}

export function listFailed({ group }: Target, obstacles: ReadonlyMap<RatedFinding, Obstacle>): PlanRow[] {
  return group.packages
    .flatMap(({ name, findings }) => stepsWithoutFix(name, findings, obstacles))
    .map((row) => ({ row: { ...row, verified: false } }));
}

/** Tries the chosen steps together. Their rows then say what that trial saw, and `changes` are its files. */
export async function tryChosenSteps(
  request: ScopeRequest,
  rows: readonly PlanRow[],
  isChosen: (row: FixStep) => boolean,
): Promise<{ rows: PlanRow[]; included: string[]; changes: readonly FileChange[] }> {
  const { trials, targets, tracked, installations } = request;
  const [chosen, others] = partition(rows, ({ row, step }) => step !== undefined && isChosen(row));
  const baseline = await trials.baseline();
  const context = {
    baseline,
    tracked,
    moves: new Moves(new Search(trials, baseline, targets), installations),
  };
  const steps = await withoutSuperseded(
    trials,
    chosen.flatMap(({ step }) => step ?? []),
    context,
  );
  const outcome = await trials.run(steps.flatMap(({ moves }) => moves));
  const seen = steps.map((step) => {
    const { action, source, name } = step.main;
    if ('code' in outcome) {
      return { step };
    }
    if (action !== 'remove-override') {
      return { step, row: describeTriedStep(step, steps, outcome, context) };
    }
    // An override may be needless only after a step that was not chosen.
    const row = chosen.find((each) => each.step?.key === step.key)?.row;
    return outcome.state(source).isClean(name) && row
      ? { step, row: { ...row, introduces: measureStep(step, steps, baseline, outcome).introduces } }
      : { step };
  });
  const failed = seen.filter(({ row }) => !row).map(({ step }) => step);
  if (failed.length === 0 && !('code' in outcome)) {
    const kept = seen.flatMap(({ row, step }) => (row ? { row, step } : []));
    return { rows: [...kept, ...others], included: steps.map(({ key }) => key), changes: outcome.changes };
  }
  // A step that does nothing without a dropped one is left out, and the rest is tried again.
  const obstacle: Obstacle = 'code' in outcome ? outcome : { code: 'not-together' };
  const ids = new Set(failed.flatMap(({ findingIds }) => findingIds));
  const obstacles = new Map(
    tracked.filter(({ finding }) => ids.has(finding.id)).map(({ finding }) => [finding, obstacle]),
  );
  const rest = rows.filter(({ step }) => !failed.some(({ key }) => key === step?.key));
  return tryChosenSteps(
    request,
    [...rest, ...targets.flatMap((target) => listFailed(target, obstacles))],
    isChosen,
  );
}

/** A major upgrade takes over the smaller steps for its package and for those below it, if it clears as much. */
async function withoutSuperseded(
  trials: Trials,
  steps: readonly TriedStep[],
  { baseline, tracked }: StepContext,
): Promise<TriedStep[]> {
  const findMajor = ({ main, isMajor }: TriedStep): TriedStep | undefined => {
    const state = baseline.state(main.source);
    const names = state.namesLeadingTo(main.name, main.from);
    return isMajor || main.action === 'remove-override'
      ? undefined
      : steps.find(
          (each) =>
            each.isMajor && each.main.source === main.source && names.has(state.nameKey(each.main.name)),
        );
  };
  const clearsAll = (outcome: Outcome, { findingIds }: TriedStep): boolean =>
    tracked.every((each) => !findingIds.includes(each.finding.id) || isCleared(baseline, outcome, each));
  const covered = steps.filter(findMajor);
  const without =
    covered.length > 0 &&
    (await trials.run(steps.filter((each) => !covered.includes(each)).flatMap(({ moves }) => moves)));
  const dropped = covered.filter(
    (each) =>
      each.main.name === findMajor(each)?.main.name ||
      (without && !('code' in without) && clearsAll(without, each)),
  );
  return steps
    .filter((each) => !dropped.includes(each))
    .map((step) => {
      const taken = dropped.filter((each) => findMajor(each) === step);
      return { ...step, findingIds: [...step.findingIds, ...taken.flatMap(({ findingIds }) => findingIds)] };
    });
}
