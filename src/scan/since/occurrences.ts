import path from 'node:path';
import { indexBy } from '../../base/lists';
import { packageNameKey } from '../../ecosystems/names';
import { versionKey } from '../../ecosystems/versions';
import { type EcosystemName, findingIds, type RatedFinding } from '../../model/findings';
import { findProject } from '../../model/inventory';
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

/** A project, or what stands for one: the folder of a file that is not read, or a report on an image. */
export interface Owner {
  /** The same in both results, unless it has moved. */
  readonly key: string;
  readonly folder: string;
  readonly ecosystem: string | null;
  readonly name: string | null;
  readonly files: readonly string[];
  readonly occurrences: Occurrence[];
}

/** Where one result has each package, by its inventory and by its findings. */
export class Occurrences {
  readonly owners = new Map<string, Owner>();
  private readonly ownerByPlace = new Map<string, Owner>();
  private readonly byPlace: Map<string, Occurrence[]>;
  private readonly byOwner: Map<string, Occurrence[]>;

  constructor(readonly result: Snapshot) {
    const all = [
      ...result.inventory.packages.map(({ ecosystem, name, version, file }) =>
        occurrence(ecosystem, name, version, file),
      ),
      ...result.findings.filter(({ outdated }) => outdated === null).map(toOccurrence),
    ];
    result.inventory.files.forEach(({ file }) => this.addOwner({ place: file }));
    all.forEach((each) => this.addOwner(each).occurrences.push(each));
    this.byPlace = indexBy(all, ({ name, place }) => [`${name}\n${place}`]);
    this.byOwner = indexBy(all, ({ name, place }) => [`${name}\n${this.findOwner(place)?.key}`]);
  }

  findOwner(place: string): Owner | undefined {
    return this.ownerByPlace.get(place);
  }

  /** Every version of the package in one project. */
  inOwner(name: string, { key }: Owner): readonly Occurrence[] {
    return this.byOwner.get(`${name}\n${key}`) ?? [];
  }

  /** Every version of the package in one place. */
  inPlace({ name, place }: Pick<Occurrence, 'name' | 'place'>): readonly Occurrence[] {
    return this.byPlace.get(`${name}\n${place}`) ?? [];
  }

  exactly(wanted: Occurrence): Occurrence[] {
    return this.inPlace(wanted).filter(({ version }) => version === wanted.version);
  }

  private addOwner({ place, rated }: Pick<Occurrence, 'place' | 'rated'>): Owner {
    const known = this.findOwner(place);
    if (known) {
      return known;
    }
    const project = findProject(this.result.inventory, place);
    const { ecosystem = null, name = null, files = [] } = project ?? {};
    const folder = project?.folder ?? (rated?.file === null ? (rated.reports[0] ?? '') : path.dirname(place));
    const key = `${ecosystem} ${folder}`;
    const owner = this.owners.get(key) ?? { key, folder, ecosystem, name, files, occurrences: [] };
    this.owners.set(key, owner);
    this.ownerByPlace.set(place, owner);
    return owner;
  }
}
