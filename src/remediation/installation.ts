import { once } from 'es-toolkit';
import { INCLUDED_KIND, kindOfFile } from '../ecosystems/dependencyFiles';
import { LensError } from '../base/errors';
import type { EcosystemName } from '../model/findings';
import { distinctBy, indexBy } from '../base/lists';
import type { Dependency } from '../ecosystems/dependency';
import type { Locked } from '../inventory/usage';
import type { ManagerFinder } from '../ecosystems/managers';
import type {
  Declaration,
  Installation,
  PackageManager,
  Parent,
  ProjectFiles,
  Upgrade,
} from '../ecosystems/packageManager';
import type { ProjectFile } from '../inventory/parsedFiles';
import type { PlanFiles } from '../inventory/planFiles';

/** A manifest, and what a lockfile has for it. */
interface GroupMember {
  readonly manifest: ProjectFile;
  readonly locked: Locked;
}

/** An installation, with its package manager and the graph around it. */
export interface LocalPackage extends Installation {
  readonly manager: PackageManager;
  readonly project: ProjectFiles;
  /** The direct dependencies that bring the package in. */
  readonly roots: () => readonly Declaration[];
  readonly findParents: (entries: readonly Dependency[]) => Parent[];
  /** All that bring these in, the nearest first. */
  readonly findAncestors: (entries: readonly Dependency[]) => ReadonlySet<Dependency>;
}

export type PlannedUpgrade = Upgrade & Omit<LocalPackage, 'roots'>;

/** The same for all who take their version from one place, as the users of a Maven property do. */
export function declarationKey({ manifest, dependency: { requirement } }: Declaration): string | undefined {
  return requirement && `${requirement.file ?? manifest.file}\n${requirement.start}`;
}

export class Installations {
  private readonly members = new Map<
    EcosystemName | null,
    Map<ProjectFile, (GroupMember & { lockfile: ProjectFile })[]>
  >();
  private readonly declarers = new Map<ProjectFile, Map<Dependency, Declaration[]>>();
  private readonly users = new Map<EcosystemName | null, Map<string, Declaration[]>>();
  private readonly projectsByName = new Map<PackageManager, Map<string, string[]>>();

  /** @param files The project's dependency files. Only those of an ecosystem with findings are read. */
  constructor(
    private readonly project: PlanFiles,
    private readonly files: readonly string[],
    private readonly findManager: ManagerFinder,
  ) {}

  find(file: string, name: string, version: string | null): LocalPackage | undefined {
    const read = this.project.read(file, kindOfFile(file) ?? INCLUDED_KIND);
    if (read instanceof LensError) {
      return undefined;
    }
    // Some scanners name the manifest for what its lockfile has.
    const lockfiles = read.content.role === 'manifest' ? this.project.locksOf(read) : [];
    const source = lockfiles.find(({ lockfile }) => lockfile.graph.find(name, version)[0])?.lockfile ?? read;
    const found = source.graph.find(name, version);
    if (source.content.role === 'lockfile') {
      return this.inLockfile(source, found);
    }
    // The pin may have been edited since the check.
    const entries = found.length > 0 ? found : source.graph.find(name, null);
    const declarations = entries.map((dependency) => ({ manifest: source, dependency }));
    return this.describe(source, entries, [], declarations);
  }

  /** All that take their version from the same place as this one. */
  usersOf(declaration: Declaration): readonly Declaration[] {
    const { ecosystem } = declaration.dependency;
    const users =
      this.users.get(ecosystem) ??
      indexBy(
        this.manifestsOf(ecosystem).flatMap((manifest) =>
          manifest.content.dependencies.map((dependency) => ({ manifest, dependency })),
        ),
        (each) => [declarationKey(each) ?? []].flat(),
      );
    this.users.set(ecosystem, users);
    return users.get(declarationKey(declaration) ?? '') ?? [];
  }

  private inLockfile(source: ProjectFile, entries: readonly Dependency[]): LocalPackage {
    const members = this.membersOf(source);
    const declarers =
      this.declarers.get(source) ??
      indexBy(
        members.flatMap(({ manifest, locked }) =>
          [...locked].map(([dependency, targets]) => ({ manifest, dependency, targets })),
        ),
        ({ targets }) => targets,
      );
    this.declarers.set(source, declarers);
    const declarations = [...new Set(entries.flatMap((entry) => declarers.get(entry) ?? []))];
    return this.describe(source, entries, members, declarations);
  }

  private describe(
    source: ProjectFile,
    entries: readonly Dependency[],
    members: readonly GroupMember[],
    declarations: readonly Declaration[],
  ): LocalPackage {
    const manager = this.findManager(source, this.project);
    return {
      manager,
      project: this.project,
      source,
      entries,
      members: members.map(({ manifest }) => manifest),
      declarations,
      parents: findParents(source, entries),
      references: manager.projectName ? this.findReferences(source, entries, manager) : [],
      roots: once(() => findRoots(source, entries, members)),
      findCopies: (name) => source.graph.find(name, null),
      findParents: (some) => findParents(source, some),
      findAncestors: (some) => source.graph.leadingTo(some),
    };
  }

  private findReferences(
    { graph }: ProjectFile,
    entries: readonly Dependency[],
    manager: PackageManager,
  ): string[] {
    const projects =
      this.projectsByName.get(manager) ??
      indexBy(this.files, (file) => [manager.projectName?.(file)?.toLowerCase() ?? []].flat());
    this.projectsByName.set(manager, projects);
    return [...graph.leadingTo(entries)]
      .filter(({ source }) => source === 'workspace')
      .map(({ name }) => projects.get(name.toLowerCase()) ?? [])
      .flatMap((files) => (files.length === 1 ? files : []));
  }

  private membersOf(source: ProjectFile): readonly GroupMember[] {
    const { ecosystem } = source.content;
    const byLockfile =
      this.members.get(ecosystem) ??
      indexBy(
        this.manifestsOf(ecosystem).flatMap((manifest) =>
          this.project.locksOf(manifest).map((lock) => ({ manifest, ...lock })),
        ),
        ({ lockfile }) => [lockfile],
      );
    this.members.set(ecosystem, byLockfile);
    return byLockfile.get(source) ?? [];
  }

  private manifestsOf(ecosystem: EcosystemName | null): ProjectFile[] {
    // A lockfile that was named alone still has its manifests.
    const files = this.files
      .filter((file) => kindOfFile(file)?.ecosystem === ecosystem)
      .flatMap((file) => (kindOfFile(file)?.role === 'lockfile' ? this.project.partnersOf(file) : file));
    return [...new Set(files)]
      .map((file) => this.project.read(file))
      .flatMap((read) => (read instanceof LensError ? [] : [read]));
  }
}

function findParents({ graph }: ProjectFile, entries: readonly Dependency[]): Parent[] {
  const parents = entries.flatMap((entry): Parent[] => {
    const resolved = entry.path?.at(-2);
    if (resolved !== undefined) {
      return [{ name: resolved, version: graph.find(resolved, null)[0]?.version ?? null }];
    }
    return graph
      .dependentsOf(entry)
      .filter(({ source }) => source !== 'workspace')
      .flatMap(({ name, version, needs = [] }) =>
        needs
          .filter((need) => graph.targetsOf(need).includes(entry))
          .map(({ range }) => ({ name, version, range })),
      );
  });
  return distinctBy(parents, ({ name, version, range }) => [name, version, range].join(' '));
}

function findRoots(
  source: ProjectFile,
  entries: readonly Dependency[],
  members: readonly GroupMember[],
): Declaration[] {
  const names = new Set(entries.flatMap(({ path: way = [] }) => (way.length > 1 ? way.slice(0, 1) : [])));
  const resolved = [...names].flatMap((name) => source.graph.find(name, null));
  const above = source.graph.leadingTo(entries);
  return [
    ...resolved.map((dependency) => ({ manifest: source, dependency })),
    ...members.flatMap(({ manifest, locked }) =>
      [...locked]
        .filter(([, targets]) => targets.some((target) => above.has(target)))
        .map(([dependency]) => ({ manifest, dependency })),
    ),
  ];
}
