import { indexBy } from '../../base/lists';
import type { FixStep } from '../../model/fixPlan';
import { NO_CHANGE } from '../steps';
import { splitOnFailure } from './search';
import type { TriedStep } from './triedSteps';
import type { Move, Outcome, Trials } from './trials';

export interface Removal {
  readonly step: TriedStep;
  readonly row: FixStep;
}

/**
 * The overrides without which their package has no finding, and no other package has a new one.
 * @param kept The moves of the other steps, whose trial gave `current`.
 */
export async function findUnneededOverrides(
  trials: Trials,
  kept: readonly Move[],
  current: Outcome,
): Promise<Removal[]> {
  const candidates = [...trials.sources].flatMap(([file, source]) =>
    [...indexBy(source.tool.listOverrides?.(source) ?? [], ({ name }) => [name])]
      .filter(([name]) => current.state(file).isClean(name))
      .filter(([name]) => !kept.some((move) => move.name === name && move.action === 'override'))
      .map(([name, overrides]) => {
        const from = current.state(file).copies(name)[0]?.version ?? null;
        const edits = overrides.map(({ removal }) => removal);
        const move: Move = { action: 'remove-override', source: file, name, from, edits, updates: [] };
        return { move, ecosystem: source.source.kind.ecosystem, line: overrides[0]?.line ?? null };
      }),
  );
  const removals: Removal[] = [];
  const attempt = async (some: readonly (typeof candidates)[number][]): Promise<boolean> => {
    const outcome = await trials.run([
      ...kept,
      ...removals.map(({ step }) => step.main),
      ...some.map(({ move }) => move),
    ]);
    if ('code' in outcome) {
      await trials.requireWorkingTools();
      return false;
    }
    const clean = some.filter(({ move }) => outcome.state(move.source).isClean(move.name));
    if (clean.length < some.length) {
      return clean.length === 0 || attempt(clean);
    }
    if (
      [...trials.sources.keys()].some(
        (file) => outcome.state(file).findIntroduced(current.state(file)).length > 0,
      )
    ) {
      return false;
    }
    for (const { move, ecosystem, line } of some) {
      const { source, name, from, edits } = move;
      const key = ['remove-override', source, name].join('\n');
      const state = outcome.state(source);
      const changed = state
        .listChanged(current.state(source))
        .filter((each) => state.namesLeadingTo(each).has(state.nameKey(name)));
      removals.push({
        step: { key, main: move, moves: [move], findingIds: [], isMajor: false },
        row: {
          ...NO_CHANGE,
          key,
          action: 'remove-override',
          ecosystem,
          name,
          targets: [],
          from,
          file: edits[0]?.file ?? null,
          line,
          edits,
          verdict: 'unlikely',
          path: [],
          verified: true,
          changed: changed.length,
        },
      });
    }
    return true;
  };
  await splitOnFailure(candidates, attempt);
  return removals;
}
