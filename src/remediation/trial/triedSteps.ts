import path from 'node:path';
import { uniqBy } from 'es-toolkit';
import { isAllowedBy, toPin } from '../../ecosystems/managers';
import { compareVersions, isMajorUpgrade } from '../../ecosystems/versions';
import type { RatedFinding } from '../../model/findings';
import type { FixStep } from '../../model/fixPlan';
import { buildCommands } from '../commands';
import { commonFix } from '../commonFix';
import { pinPlace } from '../remedy';
import { emptyStep, toPlanned } from '../steps';
import type { Moves } from './moves';
import { findMoved, isCleared, type Round, type Search, type Tracked } from './search';
import type { Move, Outcome } from './trials';

/** Moves that the user takes or drops together. It is plain data, so that a plan can be tried again. */
export interface TriedStep {
  readonly key: string;
  /** The one that the step is named after. */
  readonly main: Move;
  readonly moves: readonly Move[];
  /** The ids of the findings that it was seen to clear. */
  readonly findingIds: readonly string[];
  readonly isMajor: boolean;
}

/**
 * Joins the moves that worked into steps, each with the trial that first had it.
 * @param tracked All findings of the projects, as a step also clears some that it is not for.
 */
export function collectSteps(
  search: Search,
  tracked: readonly Tracked[],
): { step: TriedStep; outcome: Outcome }[] {
  const { baseline } = search;
  const steps = new Map<string, { step: TriedStep; outcome: Outcome }>();
  for (const round of search.rounds) {
    const { candidates, before, after, allowsMajor } = round;
    const mains = findMainMoves(search, round);
    const cleared = tracked.filter(
      (each) => isCleared(baseline, after, each) && !isCleared(baseline, before, each),
    );
    const owners = new Map(
      cleared.map(({ finding, source }) => {
        const own = candidates.filter(({ target }) => target.wanted.some((each) => each.finding === finding));
        const state = before.state(source);
        const names = state.namesLeadingTo(finding.packageName ?? '');
        const above = [...mains.keys()].filter(
          (move) => move.source === source && names.has(state.nameKey(move.name)),
        );
        const moves =
          [own.flatMap((each) => each.moves), above, [...mains.keys()].slice(0, 1)].find(
            ({ length }) => length,
          ) ?? [];
        return [finding.id, new Set(moves.map((move) => mains.get(move)))];
      }),
    );
    for (const [move, main] of mains) {
      const isMajor =
        allowsMajor &&
        findMoved(baseline, after, main).some(({ ecosystem, version }) =>
          isMajorUpgrade(ecosystem, main.from ?? '', version ?? ''),
        );
      // Projects that share a version share its step.
      const place =
        main.edits.length > 0 && main.action === 'upgrade' && !steps.has(stepKey(main, main.source, isMajor))
          ? main.edits[0]?.file
          : main.source;
      const key = stepKey(main, place ?? main.source, isMajor);
      const earlier = steps.get(key)?.step;
      const ids = [...owners].flatMap(([id, own]) => (own.has(main) ? id : []));
      const step = {
        key,
        main: main.edits.length > 0 || !earlier ? main : earlier.main,
        moves: uniqBy([...(earlier?.moves ?? []), move], (each) => JSON.stringify(each)),
        findingIds: [...new Set([...(earlier?.findingIds ?? []), ...ids])],
        isMajor,
      };
      steps.set(key, { step, outcome: after });
    }
  }
  return [...steps.values()];
}

function stepKey({ name, from }: Move, place: string, isMajor: boolean): string {
  return [isMajor ? 'major' : 'tried', place, name, from].join('\n');
}

/** For each move of a round, the one whose step it belongs to. An update that needs its parent's goes with that. */
function findMainMoves({ baseline, trials }: Search, { candidates, before, after }: Round): Map<Move, Move> {
  const all = candidates.flatMap(({ moves }) => moves);
  const changed = all.filter(
    (move) =>
      move.edits.length > 0 || after.state(move.source).hasChanged(before.state(move.source), move.name),
  );
  const standsAlone = (move: Move): boolean => {
    const state = before.state(move.source);
    const manager = trials.sources.get(move.source)?.manager;
    const [moved] = findMoved(baseline, after, move);
    const edges = state.copies(move.name, move.from).flatMap((node) => state.graph.edgesTo(node));
    const allows = (range: string | undefined): boolean =>
      Boolean(
        manager &&
        moved?.version &&
        range &&
        isAllowedBy(manager, range, { ecosystem: moved.ecosystem, to: moved.version }),
      );
    return (
      move.edits.length > 0 || edges.some(({ from }) => !from) || edges.every(({ range }) => allows(range))
    );
  };
  const findAbove = (move: Move): Move[] => {
    const state = before.state(move.source);
    const names = state.namesLeadingTo(move.name, move.from);
    return changed.filter(
      (each) => each.source === move.source && each.name !== move.name && names.has(state.nameKey(each.name)),
    );
  };
  const mains = new Set(changed.filter((move) => standsAlone(move) || findAbove(move).length === 0));
  return new Map(
    candidates.flatMap(({ moves }) =>
      moves.map((move) => {
        const near = [
          move,
          ...findAbove(move).filter((each) => moves.includes(each)),
          ...findAbove(move),
          ...moves,
        ];
        return [move, near.find((each) => mains.has(each)) ?? move] as const;
      }),
    ),
  );
}

export interface StepContext {
  readonly baseline: Outcome;
  readonly moves: Moves;
  readonly tracked: readonly Tracked[];
}

/**
 * The step as a trial saw it. Undefined if it cleared nothing there.
 * @param together All steps of that trial.
 */
export function describeTriedStep(
  step: TriedStep,
  together: readonly TriedStep[],
  outcome: Outcome,
  { baseline, moves, tracked }: StepContext,
): FixStep | undefined {
  const { key, main, findingIds, isMajor } = step;
  const cleared = tracked
    .filter((each) => findingIds.includes(each.finding.id) && isCleared(baseline, outcome, each))
    .map(({ finding }) => finding);
  const to = findMoved(baseline, outcome, main)[0]?.version ?? null;
  const upgrade = moves.toMovable(main.source, main.name, main.from, to ?? main.from);
  const clears = toPlanned(cleared);
  const worst = cleared.find(({ id }) => id === clears[0]?.findingId);
  if (!upgrade || !worst) {
    return undefined;
  }
  const { manager, ecosystem, name, from, declarations, entries, owner, parents } = upgrade;
  const isOwn = ({ packageName }: RatedFinding): boolean =>
    baseline.state(main.source).nameKey(packageName ?? '') === baseline.state(main.source).nameKey(name);
  const left = tracked.filter(
    (each) =>
      each.source === main.source &&
      isOwn(each.finding) &&
      each.finding.version === worst.version &&
      !isCleared(baseline, outcome, each),
  );
  const lowest = cleared.every(isOwn) ? commonFix(cleared) : undefined;
  const edits = uniqBy(
    step.moves.toReversed().flatMap((move) => move.edits),
    (edit) => JSON.stringify(edit),
  );
  const pin = main.action === 'upgrade' ? declarations.flatMap((each) => toPin(each) ?? [])[0] : undefined;
  const place = pinPlace(upgrade, pin, main.edits[0]?.file);
  const updated = step.moves
    .flatMap((move) => move.updates)
    .filter((update) => outcome.state(main.source).hasChanged(baseline.state(main.source), update.name));
  const alongside = updated.flatMap((each) => moves.toMovable(main.source, each.name, each.version) ?? []);
  const command = (folder: string): ReturnType<typeof manager.install> => {
    const own = edits.length > 0 && updated.length <= 1 ? undefined : manager.refresh?.(upgrade);
    const others = updated.flatMap(
      (each) =>
        manager.refresh?.({
          ...upgrade,
          name: each.name,
          from: each.version,
          to:
            findMoved(baseline, outcome, { ...main, name: each.name, from: each.version })[0]?.version ??
            each.version,
        })?.packages ?? [],
    );
    return own
      ? { ...own, packages: [...new Set([...own.packages, ...others])] }
      : manager.install(upgrade, folder);
  };
  return {
    ...emptyStep('', name, worst),
    key,
    action: main.action,
    targets: [...new Set(cleared.flatMap(({ packageName }) => packageName ?? []))],
    from,
    to,
    fixedIn: lowest && to && compareVersions(ecosystem, lowest, to) < 0 ? lowest : null,
    isMajor,
    ...place,
    edits,
    ...buildCommands(upgrade, path.dirname(place.file), command),
    clears,
    remaining: toPlanned(isOwn(worst) ? left.map(({ finding }) => finding) : []),
    path: entries[0] ? owner.graph.usageOf(entries[0]).path : [],
    pinnedBy:
      main.action === 'override'
        ? [...new Set(parents.map((each) => [each.name, each.version].filter(Boolean).join(' ')))]
        : [],
    notes: [...new Set([upgrade, ...alongside].flatMap((each) => manager.listNotes?.(each, false) ?? []))],
    verified: true,
    ...measureStep(step, together, baseline, outcome),
  };
}

/** What a step changes and adds. A change below no step's packages is counted once, and such a finding is shown for all. */
export function measureStep(
  step: TriedStep,
  together: readonly TriedStep[],
  baseline: Outcome,
  outcome: Outcome,
): Pick<FixStep, 'changed' | 'introduces'> {
  const parts = [...new Set(step.moves.map(({ source }) => source))].map((source) => {
    const [first, state] = [baseline.state(source), outcome.state(source)];
    const rivals = together.filter(({ moves }) => moves.some((move) => move.source === source));
    const isOwn = (name: string, otherwise: readonly TriedStep[]): boolean => {
      const names = new Set([...first.namesLeadingTo(name), ...state.namesLeadingTo(name)]);
      const named = rivals.filter(({ moves }) =>
        moves.some((move) => state.nameKey(move.name) === state.nameKey(name)),
      );
      const above = rivals.filter(({ moves }) => moves.some((move) => names.has(state.nameKey(move.name))));
      return ([named, above].find(({ length }) => length > 0) ?? otherwise).some(
        ({ key }) => key === step.key,
      );
    };
    return {
      changed: state.listChanged(first).filter((name) => isOwn(name, rivals.slice(0, 1))),
      introduced: state.findIntroduced(first).filter(({ packageName }) => isOwn(packageName ?? '', rivals)),
    };
  });
  return {
    changed: new Set(parts.flatMap(({ changed }) => changed)).size,
    introduces: toPlanned(parts.flatMap(({ introduced }) => introduced)).map((each) => ({
      ...each,
      isSuppressible: false,
    })),
  };
}
