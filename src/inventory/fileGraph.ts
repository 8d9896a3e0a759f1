import { once } from 'es-toolkit';
import satisfies from 'semver/functions/satisfies';
import { indexBy } from '../base/lists';
import { type Dependency, type DependencyFile, directKey, type Need } from '../ecosystems/dependency';
import { findEcosystem } from '../ecosystems';
import { nameWithoutGroup, packageNameKey } from '../ecosystems/names';
import { versionKey } from '../ecosystems/versions';
import { rangeRules } from '../ecosystems/requirements';

/** What depends on what in one file. */
export class FileGraph {
  readonly find: DependencyFinder;
  private readonly byKey: Map<string, Dependency[]>;
  private asked: Set<string> | undefined;
  private dependents: Map<Dependency, Dependency[]> | undefined;

  constructor(readonly lockfile: DependencyFile) {
    const finder = once(() => dependencyFinder(lockfile));
    this.find = (name, version) => finder()(name, version);
    this.byKey = indexBy(lockfile.dependencies, ({ keys = [] }) => new Set(keys));
  }

  /** What the project's own code depends on. */
  get ownNeeds(): Need[] {
    const { role, dependencies, directNeeds = [] } = this.lockfile;
    // In a manifest, another module of the build is a dependency like any other.
    const members = role === 'lockfile' ? dependencies : [];
    return [
      ...directNeeds,
      ...members.flatMap(({ source, needs = [] }) => (source === 'workspace' ? needs : [])),
    ];
  }

  /**
   * The locked entries of each dependency of a manifest. A manifest that the lockfile doesn't cover has none.
   * @param folder The manifest's, relative to the lockfile's and with `/`. Empty if they are the same.
   * @param isMember The lockfile is known to be made from this manifest.
   */
  resolve(manifest: DependencyFile, folder: string, isMember = folder === ''): Map<Dependency, Dependency[]> {
    const byKeys = manifest.dependencies.map(({ keys = [] }) =>
      keys.flatMap((key) => this.byKey.get(directKey(folder, key)) ?? this.byKey.get(key) ?? []),
    );
    const isCovered = isMember || byKeys.some((locked) => locked.length > 0);
    return new Map(
      manifest.dependencies.map((declared, at) => {
        // No key leads to it after its requirement was edited, or in a workspace's shared list.
        const named = isCovered && declared.source === 'registry' ? this.find(declared.name, null) : [];
        const keyed = byKeys[at] ?? [];
        const candidates = keyed.length > 0 ? keyed : named;
        const allowed = candidates.filter((locked) => this.allows(declared, locked));
        // A manifest below the lockfile may be no member, and only share some of its ranges.
        return [
          declared,
          allowed.length > 0
            ? allowed
            : isMember && keyed.length === 0
              ? this.askedByManifests(named)
              : keyed,
        ];
      }),
    );
  }

  /** Whether the lockfile records that the project asks for a package, be it locked or not. */
  isAskedFor({ ecosystem, name }: Dependency): boolean {
    this.asked ??= new Set(this.ownNeeds.map((need) => packageNameKey(ecosystem, need.name ?? need.key)));
    return this.asked.has(packageNameKey(ecosystem, name));
  }

  /** Those that the declaration's range allows, or all if it allows none. */
  preferAllowed(declared: Dependency, entries: Dependency[]): Dependency[] {
    const allowed = entries.filter((entry) => this.allows(declared, entry));
    return allowed.length > 0 ? allowed : entries;
  }

  findDependents(entry: Dependency): readonly Dependency[] {
    this.dependents ??= indexBy(this.lockfile.dependencies, ({ needs = [] }) =>
      needs.flatMap(({ key }) => this.byKey.get(key) ?? []),
    );
    return this.dependents.get(entry) ?? [];
  }

  /** The entries that a dependency edge leads to. */
  findTargets({ key }: Need): readonly Dependency[] {
    return this.byKey.get(key) ?? [];
  }

  /** These entries, and all that they bring in. */
  reachableFrom(roots: Iterable<Dependency>): Set<Dependency> {
    const reached = new Set(roots);
    for (const { needs = [] } of reached) {
      needs.flatMap(({ key }) => this.byKey.get(key) ?? []).forEach((needed) => reached.add(needed));
    }
    return reached;
  }

  /** Of several versions in a Yarn lockfile, those with a range that no package asks for. */
  private askedByManifests(entries: Dependency[]): Dependency[] {
    const direct = entries.filter((entry) => {
      const needs = this.findDependents(entry).flatMap(({ source, needs = [] }) =>
        source === 'workspace' ? [] : needs,
      );
      return entry.keys?.some((key) => !key.startsWith('/') && !needs.some((need) => need.key === key));
    });
    return this.lockfile.isKeyedByRange && direct.length > 0 ? direct : entries;
  }

  private allows({ requirement }: Dependency, { version }: Dependency): boolean {
    const range = requirement && rangeRules(this.lockfile.ecosystem).toSemver?.(requirement.value);
    return range === undefined || version === null || satisfies(version, range, { includePrerelease: true });
  }
}

export type DependencyFinder = (name: string, version: string | null) => Dependency[];

/**
 * Finds the entries for a package: those at the version, else those whose version is open. With no
 * version it finds all of that name.
 */
function dependencyFinder({ ecosystem, dependencies }: DependencyFile): DependencyFinder {
  const separator = findEcosystem(ecosystem)?.names.groupSeparator;
  const byName = indexBy(dependencies, ({ name }) =>
    (separator ? [name, nameWithoutGroup(ecosystem, name)] : [name]).map((each) =>
      packageNameKey(ecosystem, each),
    ),
  );
  return (name, version) => {
    const named =
      byName.get(packageNameKey(ecosystem, separator ? name.replace('/', separator) : name)) ?? [];
    if (version === null) {
      return named;
    }
    const wanted = versionKey(ecosystem, version);
    const exact = named.filter(
      (each) => each.version !== null && versionKey(ecosystem, each.version) === wanted,
    );
    return exact.length > 0 ? exact : named.filter((each) => each.version === null);
  };
}
