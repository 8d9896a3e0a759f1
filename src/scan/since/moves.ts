import path from 'node:path';
import { memoize } from 'es-toolkit';
import { indexBy } from '../../base/lists';
import type { Occurrences, Owner } from './occurrences';

/** Two projects with so many packages, all at the same versions, are one, even if its name has changed. */
const MANY_PACKAGES = 10;

/**
 * For each project in a new folder, the one that it was at the merge base. A move needs evidence: the two agree
 * in their names, and in their packages or most of them. Each kind of evidence is a key, so that time stays linear.
 */
export function findMoves(then: Occurrences, now: Occurrences): Map<Owner, Owner> {
  const onlyIn = (own: Occurrences, other: Occurrences): Owner[] =>
    [...own.owners.values()].filter(
      ({ key, occurrences }) => occurrences.length > 0 && !other.owners.has(key),
    );
  const gone = new Set(onlyIn(then, now));
  const fresh = onlyIn(now, then);
  const packages = memoize(({ occurrences }: Owner) =>
    [...new Set(occurrences.map(({ name, version }) => `${name} ${version}`))].sort().join(),
  );
  const folderName = ({ folder }: Owner): string => path.basename(folder);
  const named = (evidence: (owner: Owner) => string) => (owner: Owner) => `${owner.name}\n${evidence(owner)}`;
  const strongestFirst: ((owner: Owner) => string | null)[] = [
    named((owner) => `${folderName(owner)}\n${packages(owner)}`),
    named(packages),
    named(folderName),
    ({ name }) => name,
    (owner) => (listNames(owner).size >= MANY_PACKAGES ? packages(owner) : null),
  ];
  const moves = new Map<Owner, Owner>();
  for (const evidence of strongestFirst) {
    const keysFor = (owner: Owner): string[] =>
      evidence(owner) === null ? [] : [`${owner.ecosystem}\n${evidence(owner)}`];
    const candidates = indexBy([...gone].reverse(), keysFor);
    for (const owner of fresh.filter((each) => !moves.has(each))) {
      const earlier = candidates.get(keysFor(owner)[0] ?? '')?.pop();
      if (earlier && sharesMostPackages(earlier, owner)) {
        moves.set(owner, earlier);
        gone.delete(earlier);
      }
    }
  }
  return moves;
}

/** Names such as `app` are common, and so are folders such as `src`. */
function sharesMostPackages(earlier: Owner, later: Owner): boolean {
  const [before, after] = [listNames(earlier), listNames(later)];
  return [...before].filter((name) => after.has(name)).length * 2 >= Math.max(before.size, after.size);
}

function listNames({ occurrences }: Owner): Set<string> {
  return new Set(occurrences.map(({ name }) => name));
}
