import { isAllowedBy } from '../../ecosystems/managers';
import type { PackageManager } from '../../ecosystems/packageManager';
import type { Obstacle } from '../../model/fixPlan';
import { describeProblem } from '../../model/problems';
import { isAcceptedGap } from '../../model/project';
import type { SourceState } from './state';

/** Exit status 0 proves nothing, so the result must still be the same project, with all its packages known. */
export function findDamage(
  before: SourceState,
  after: SourceState,
  overridden: ReadonlySet<string>,
): Obstacle | undefined {
  const listDirect = ({ graph, project }: SourceState, isTrusted: boolean): Set<string> =>
    new Set([
      ...graph.directEdges.flatMap(({ to, declaration }) => (isTrusted || declaration ? to.name : [])),
      ...(project.completeness === 'complete' && isTrusted ? graph.nodes : []).flatMap(({ name, source }) =>
        source === 'workspace' ? name : [],
      ),
    ]);
  // A lockfile that is out of date lists what the manifests no longer have.
  const wasComplete = before.project.completeness === 'complete';
  const [old, now] = [listDirect(before, wasComplete), listDirect(after, true)];
  const lost = [...old].filter((name) => !now.has(name) && after.copies(name).length === 0);
  if (lost.length > 0) {
    return { code: 'lost-packages', names: lost };
  }
  const { completeness, reason, problems } = after.project;
  if (completeness !== 'complete' && !isAcceptedGap(reason)) {
    const causes = problems.filter(({ isUnread, severity }) => isUnread === true || severity === 'error');
    const output = causes
      .slice(-1)
      .flatMap((each) => [describeProblem(each), ...('lastLines' in each ? each.lastLines : [])]);
    return { code: 'tool-error', output };
  }
  // For some tools, a direct reference is the way to override.
  const added = [...now].filter((name) => wasComplete && !old.has(name) && !overridden.has(name));
  return added.length > 0 ? { code: 'made-direct', names: added } : undefined;
}

/** Some tools only warn of a peer that no longer fits, and an override silences the others. */
export function findPeerConflict(
  before: SourceState,
  after: SourceState,
  manager: PackageManager,
): Obstacle | undefined {
  const listBroken = ({ nodes, graph }: SourceState): Map<string, string> =>
    new Map(
      nodes
        .flatMap((node) => graph.edgesFrom(node).map((edge) => ({ ...edge, from: node })))
        .flatMap(({ from, to: { ecosystem, name, version }, kind, range }) =>
          kind === 'peer' && range && version && !isAllowedBy(manager, range, { ecosystem, to: version })
            ? [
                [
                  `${from.name} ${name}`,
                  `${from.name} needs ${name} ${range}, and would get ${version}.`,
                ] as const,
              ]
            : [],
        ),
    );
  return toPeerConflict(listBroken(before), listBroken(after));
}

/** Only a conflict that the project did not have counts. Each map has the sentence for a conflict's key. */
export function toPeerConflict(
  before: ReadonlyMap<string, string>,
  after: ReadonlyMap<string, string>,
): Obstacle | undefined {
  const output = [...after].flatMap(([key, sentence]) => (before.has(key) ? [] : sentence));
  return output.length > 0 ? { code: 'peer-conflict', output } : undefined;
}
