import type { Usage } from '../model/findings';
import type { Dependency } from '../ecosystems/dependency';
import type { FileGraph } from './fileGraph';
import { kindOfFormat } from '../ecosystems/dependencyFiles';
import { MAX_PATH_LENGTH } from '../ecosystems/limits';

/** The locked entries of each dependency of a manifest. */
export type Locked = ReadonlyMap<Dependency, readonly Dependency[]>;

/** Tells how each dependency of a manifest is used. A compiled requirements file has a graph of its own. */
export function usageInManifest(graph: FileGraph): (entry: Dependency) => Usage {
  return graph.lockfile.dependencies.some(({ needs }) => needs) ? usageInLockfile(graph, []) : declaredUsage;
}

function declaredUsage({ name, direct = true, dev, path }: Dependency): Usage {
  return { direct, dev: dev ?? null, path: path ?? (direct ? [name] : []) };
}

/**
 * Tells how each entry of a lockfile is used, after one walk over its graph.
 * @param manifests Those that the lockfile covers.
 */
export function usageInLockfile(
  graph: FileGraph,
  manifests: readonly Locked[],
): (entry: Dependency) => Usage {
  const direct = directEntries(graph, manifests);
  const reached = new Map<Dependency, Omit<Usage, 'direct'>>();
  // Production comes first: a package that both need is not only for development.
  for (const dev of [false, null, true]) {
    const queue = [...direct.keys()].filter((entry) => direct.get(entry) === dev && !reached.has(entry));
    queue.forEach((entry) => reached.set(entry, { dev, path: [entry.name] }));
    // Many entries can share a key, so each is followed once.
    const followed = new Set<string>();
    for (const parent of queue) {
      const above = reached.get(parent)?.path ?? [];
      const hasPath = above.length > 0 && above.length < MAX_PATH_LENGTH;
      const needs = parent.source === 'workspace' ? [] : (parent.needs ?? []);
      for (const need of needs.filter(({ key }) => !followed.has(key) && followed.add(key))) {
        for (const child of graph.findTargets(need).filter((target) => !reached.has(target))) {
          reached.set(child, { dev, path: hasPath ? [...above, child.name] : [] });
          queue.push(child);
        }
      }
    }
  }
  // Pipenv and pip write no edges. There, all that the manifest doesn't name is transitive, unless it is code.
  const { manifest, dependencies } = graph.lockfile;
  const namesAllDirect = manifests.length > 0 && manifest !== undefined && !kindOfFormat(manifest).isProgram;
  const isFlat = namesAllDirect && dependencies.every(({ needs }) => !needs?.length);
  return (entry) => {
    const found = reached.get(entry);
    const isDirect = direct.has(entry) || (entry.direct ?? (found || isFlat ? false : null));
    return {
      direct: isDirect,
      dev: entry.dev ?? found?.dev ?? null,
      path: isDirect ? [entry.name] : (entry.path ?? found?.path ?? []),
    };
  };
}

/** Each direct dependency, and whether it is only for development. */
function directEntries(graph: FileGraph, manifests: readonly Locked[]): Map<Dependency, boolean | null> {
  const { dependencies } = graph.lockfile;
  const direct = new Map<Dependency, boolean | null>();
  const add = (entries: readonly Dependency[], dev: boolean | undefined): void => {
    for (const entry of entries) {
      const known = direct.get(entry) ?? null;
      direct.set(entry, known === false ? false : (dev ?? known ?? entry.dev ?? null));
    }
  };
  graph.ownNeeds.forEach((need) => add(graph.findTargets(need), need.dev));
  add(
    dependencies.filter((entry) => entry.direct),
    undefined,
  );
  for (const [declared, entries] of manifests.flatMap((locked) => [...locked])) {
    add(declaredUsage(declared).direct ? entries : [], declared.dev);
  }
  return direct;
}
