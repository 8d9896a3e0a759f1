import { memoize } from 'es-toolkit';
import type { RatedFinding } from '../../model/findings';
import { findMoves } from './moves';
import { type Occurrence, type Occurrences, type Owner, sharesId, toOccurrence } from './occurrences';

/** What the merge base had of a finding. */
export interface Earlier {
  /** The same advisory on the same package in the same project. Absent if the package was there without it. */
  readonly counterpart?: RatedFinding;
}

/**
 * Traces each finding back through a moved project, another package manager's file, or an upgrade that kept it.
 * One that is left out has a package, or a further copy of one, that the merge base did not show.
 */
export function traceFindings(then: Occurrences, now: Occurrences): Map<RatedFinding, Earlier> {
  const moves = findMoves(then, now);
  // A project's files can have been those of others, as when several become one workspace.
  const earlierOwners = memoize((owner: Owner) =>
    [
      ...new Set([
        then.owners.get(owner.key),
        moves.get(owner),
        ...owner.files.map((file) => then.findOwner(file)),
      ]),
    ].filter((each) => each !== undefined),
  );
  const upgraded = new Set<Occurrence>();

  const trace = (rated: RatedFinding): Earlier | undefined => {
    const own = toOccurrence(rated);
    const isSame = (each: Occurrence): boolean => each.rated !== undefined && sharesId(each.rated, rated);
    const owner = now.findOwner(own.place);
    const gone = (owner ? earlierOwners(owner) : [])
      .flatMap((earlier) => then.inOwner(own.name, earlier))
      .filter((each) => now.exactly(each).length === 0);
    const inPlace = then.exactly(own);
    const sameVersion = inPlace.length > 0 ? inPlace : gone.filter(({ version }) => version === own.version);
    if (sameVersion.length > 0) {
      return { counterpart: sameVersion.find(isSame)?.rated };
    }
    // Each earlier copy becomes at most one, so a second vulnerable copy is new.
    const installed = new Set(owner && now.inOwner(own.name, owner).map(({ version }) => version));
    const replaced = gone.find((each) => isSame(each) && !installed.has(each.version) && !upgraded.has(each));
    if (replaced) {
      upgraded.add(replaced);
    }
    return replaced && { counterpart: replaced.rated };
  };
  return new Map(
    now.result.findings.flatMap((rated) => {
      const earlier = trace(rated);
      return earlier ? [[rated, earlier] as const] : [];
    }),
  );
}
