import { uniqBy } from 'es-toolkit';
import { compareVersions, isComparable, isUnwantedPrerelease } from '../../ecosystems/versions';
import type { Release } from '../../ecosystems/trialTool';
import type { Obstacle } from '../../model/fixPlan';
import { type Movable, movableKey, type Moves } from './moves';
import { findMoved, type Search, splitOnFailure } from './search';
import type { Trials } from './trials';

export interface NewestRequest {
  readonly root: Movable;
  /** The first version that is too high. */
  readonly below: string | undefined;
}

/** The releases above the installed version, lowest first. Empty if the tool can't list them. */
export async function listLater(
  trials: Trials,
  { source, ecosystem, name, from }: Movable,
): Promise<Release[]> {
  return (await trials.listReleases(source.file, name))
    .filter(
      ({ version }) => isComparable(ecosystem, version) && !isUnwantedPrerelease(ecosystem, from, version),
    )
    .filter(({ version }) => compareVersions(ecosystem, version, from) > 0)
    .sort((a, b) => compareVersions(ecosystem, a.version, b.version));
}

/** Those that the user's rules let be installed now. */
export async function listInstallable(trials: Trials, each: Movable): Promise<string[]> {
  return (await listLater(trials, each)).flatMap(({ version, heldUntil }) => (heldUntil ? [] : version));
}

/**
 * The newest version that each direct dependency can get, by `movableKey`, or why the tool found none. A tool
 * that takes ranges chooses them all in one run, where a list of versions takes a run for each.
 */
export async function findNewest(
  search: Search,
  moves: Moves,
  given: readonly NewestRequest[],
): Promise<Map<string, string | Obstacle>> {
  const { trials, baseline } = search;
  const newest = new Map<string, string | Obstacle>();
  const requests = uniqBy(given, ({ root }) => movableKey(root)).map(({ root, below }) => ({
    root,
    below,
    widened: moves.widen(root, root.from, below),
  }));
  for (const { root, below } of requests.filter(({ widened }) => widened.length === 0)) {
    const versions = await listInstallable(trials, root);
    const version = versions.findLast((each) => !below || compareVersions(root.ecosystem, each, below) < 0);
    if (version !== undefined) {
      newest.set(movableKey(root), version);
    }
  }
  await splitOnFailure(
    requests.filter(({ widened }) => widened.length > 0),
    async (some) => {
      const outcome = await trials.run([...search.moves, ...some.flatMap(({ widened }) => widened)]);
      if ('code' in outcome) {
        await trials.requireWorkingTools();
        if (some.length === 1) {
          some.forEach(({ root }) => newest.set(movableKey(root), outcome));
        }
        return false;
      }
      for (const { root, widened } of some) {
        const state = outcome.state(root.source.file);
        const version = widened
          .flatMap((move) => findMoved(baseline, outcome, move))
          .find((node) => state.isDirect(node))?.version;
        if (version) {
          newest.set(movableKey(root), version);
        }
      }
      return true;
    },
  );
  return newest;
}
