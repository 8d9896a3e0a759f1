import { once } from 'es-toolkit';
import { type EcosystemName, findingIds, type RatedFinding } from '../../model/findings';
import { indexBy } from '../../base/lists';
import { packageNameKey } from '../../ecosystems/names';
import { versionKey } from '../../ecosystems/versions';
import type { Snapshot } from '../snapshot';

/** A package in a file or a scanned target. */
export interface Occurrence {
  readonly name: string;
  readonly version: string | null;
  readonly place: string;
  /** Absent for a package of the inventory. */
  readonly rated?: RatedFinding;
}

function occurrence(
  ecosystem: EcosystemName | null,
  name: string,
  version: string | null,
  place: string,
): Occurrence {
  return { name: packageNameKey(ecosystem, name), version: version && versionKey(ecosystem, version), place };
}

export function toOccurrence(rated: RatedFinding): Occurrence {
  const { ecosystem, version, file } = rated;
  const place = file ?? `${rated.assetName ?? ''}\n${rated.displayPath ?? ''}`;
  const name = rated.packageName ?? rated.advisoryId ?? '';
  return { ...occurrence(ecosystem, name, version, place), rated };
}

export function sharesId(a: RatedFinding, b: RatedFinding): boolean {
  const ids = findingIds(a);
  return findingIds(b).some((id) => ids.includes(id));
}

/** Where one result has each package, by its inventory and by its findings. */
export class Occurrences {
  private readonly all: readonly Occurrence[];
  private readonly byVersion: Map<string, Occurrence[]>;
  private readonly byPlace: Map<string, Occurrence[]>;
  private readonly byName = once(() => indexBy(this.all, ({ name }) => [name]));
  private readonly movedFrom = new Map<string, string | undefined>();

  constructor(readonly result: Snapshot) {
    this.all = [
      ...result.inventory.packages.map(({ ecosystem, name, version, file }) =>
        occurrence(ecosystem, name, version, file),
      ),
      ...result.findings.filter(({ outdated }) => outdated === null).map(toOccurrence),
    ];
    this.byVersion = indexBy(this.all, ({ name, version }) => [`${name}\n${version}`]);
    this.byPlace = indexBy(this.all, ({ name, place }) => [`${name}\n${place}`]);
  }

  /** Every version of the package, anywhere. */
  named(name: string): readonly Occurrence[] {
    return this.byName().get(name) ?? [];
  }

  /** Every version of the package in one place. */
  inPlace({ name, place }: Pick<Occurrence, 'name' | 'place'>): readonly Occurrence[] {
    return this.byPlace.get(`${name}\n${place}`) ?? [];
  }

  exactly(wanted: Occurrence): Occurrence[] {
    return this.inPlace(wanted).filter(({ version }) => version === wanted.version);
  }

  /**
   * Where this result has the package and version of a later finding. That is its own place, or one that
   * no longer has it: a file that was moved, or replaced by that of another package manager.
   */
  earlierPlaceOf(rated: RatedFinding, later: Occurrences): string | undefined {
    const own = toOccurrence(rated);
    const key = `${own.name}\n${own.version}`;
    if (this.exactly(own).length > 0) {
      return own.place;
    }
    if (!this.movedFrom.has(key)) {
      this.movedFrom.set(
        key,
        this.byVersion.get(key)?.find((each) => later.exactly(each).length === 0)?.place,
      );
    }
    return this.movedFrom.get(key);
  }

  /** The same finding in this result. */
  counterpartOf(rated: RatedFinding, place: string): RatedFinding | undefined {
    return this.exactly({ ...toOccurrence(rated), place }).find(
      (each) => each.rated && sharesId(each.rated, rated),
    )?.rated;
  }
}
