import path from 'node:path';
import { memoize, once, uniqBy } from 'es-toolkit';
import { LensError } from '../base/errors';
import { indexBy } from '../base/lists';
import type { Dependency } from '../ecosystems/dependency';
import { INCLUDED_KIND, kindOfFile, kindToRead, kindToResolve } from '../ecosystems/dependencyFiles';
import type { ManagerFinder } from '../ecosystems/managers';
import type {
  Declaration,
  Installation,
  PackageManager,
  Parent,
  Upgrade,
} from '../ecosystems/packageManager';
import type { ProjectFiles, SourceFile } from '../ecosystems/projectFiles';
import type { PlanFiles } from '../inventory/planFiles';
import type { Graph, PackageNode } from '../model/graph';
import type { Project } from '../model/inventory';

/** A file that fixes versions, with its project and its package manager. */
export interface VersionSource extends Pick<Installation, 'source' | 'members'> {
  readonly owner: Project;
  readonly manager: PackageManager;
  readonly project: ProjectFiles;
}

/** An installation in its project. */
export interface LocalPackage extends Installation, VersionSource {
  /** The direct dependencies that bring the package in. */
  readonly roots: () => readonly Declaration[];
}

export type PlannedUpgrade = Upgrade & VersionSource;

/** The same for all who take their version from one place, as the users of a Maven property do. */
export function declarationKey({ file, requirement }: PackageNode): string | undefined {
  return requirement && `${requirement.file ?? file}\n${requirement.start}`;
}

/** The manifests' lines that set the version of one of a project's packages. */
export function listDeclarations({ graph }: Project): PackageNode[] {
  return [...new Set(graph.nodes.flatMap((node) => graph.declarationsOf(node)))];
}

export function findParents(graph: Graph, entries: readonly PackageNode[]): Parent[] {
  const parents = entries
    .flatMap((entry) => graph.edgesTo(entry))
    .flatMap(({ from, range }) => (from ? { name: from.name, version: from.version, range } : []));
  return uniqBy(parents, ({ name, version, range }) => [name, version, range].join(' '));
}

/** The nodes whose versions this file fixes. Without a lockfile, a project's manifests do that together. */
export function isFixedBy({ file, kind }: Omit<SourceFile, 'text'>): (node: PackageNode) => boolean {
  return (node) =>
    node.file === file || (kind.role === 'manifest' && kindOfFile(node.file)?.role !== 'lockfile');
}

/** The folder of the manifest that a lockfile is made from. For a manifest, its own. */
export function lockfileFolder({ file, kind }: SourceFile): string {
  return path.resolve(file, kind.role === 'lockfile' && kind.subfolder ? '../..' : '..');
}

/** Finds packages in the projects' graphs. */
export class Installations {
  private readonly byFile: Map<string, Project[]>;
  private readonly sourceFile = memoize((file: string): SourceFile => {
    const readText = (): string => this.files.readText(file) ?? '';
    return {
      file,
      kind: kindToRead(file) ?? kindToResolve(file) ?? INCLUDED_KIND,
      get text() {
        return readText();
      },
    };
  });
  private readonly users = memoize((ecosystem: string) =>
    indexBy(this.projects.filter((each) => each.ecosystem === ecosystem).flatMap(listDeclarations), (each) =>
      [declarationKey(each) ?? []].flat(),
    ),
  );
  private readonly manifestsByName = memoize((manager: PackageManager) =>
    indexBy(this.byFile.keys(), (file) => [manager.projectName?.(file)?.toLowerCase() ?? []].flat()),
  );

  /** Undefined for a file of no project. */
  readonly findSource = memoize((file: string): VersionSource | undefined => {
    const [owner] = this.byFile.get(file) ?? [];
    const source = this.sourceFile(file);
    const members = owner && source.kind.role === 'lockfile' ? this.listMembers(owner, source) : [];
    return (
      owner && { owner, source, members, project: this.files, manager: this.findManager(source, this.files) }
    );
  });

  constructor(
    readonly projects: readonly Project[],
    private readonly files: PlanFiles,
    private readonly findManager: ManagerFinder,
  ) {
    this.byFile = indexBy(projects, (project) => project.files);
  }

  /** @param file The one that a finding names. */
  find(file: string, name: string, version: string | null): LocalPackage | undefined {
    const named = this.findSource(file);
    const entries = named ? this.findEntries(named, name, version) : [];
    const found = this.findSource(entries[0]?.file ?? file) ?? named;
    if (!found) {
      return undefined;
    }
    const {
      source,
      owner: { graph },
    } = found;
    const toDeclaration = (dependency: Dependency): Declaration => ({
      manifest: this.sourceFile(dependency.file),
      dependency,
    });
    const ancestors = once(() => [...graph.ancestorsOf(entries)]);
    const declared = entries.flatMap((entry) => [
      ...(entry.requirement ? [entry] : []),
      ...graph.declarationsOf(entry),
    ]);
    const names = found.manager.projectName && this.manifestsByName(found.manager);
    return {
      ...found,
      entries,
      declarations: [...new Set(declared)].map(toDeclaration),
      parents: findParents(graph, entries),
      references: (names ? ancestors() : [])
        .filter((node) => node.source === 'workspace')
        .map((node) => names?.get(node.name.toLowerCase()) ?? [])
        .flatMap((files) => (files.length === 1 ? files : [])),
      roots: once(() =>
        ancestors()
          .flatMap((node): readonly Dependency[] => graph.declarationsOf(node))
          .filter(({ direct }) => direct !== false)
          .map(toDeclaration),
      ),
      findCopies: (other) => graph.find(other, null).filter(isFixedBy(source)),
    };
  }

  /** All that take their version from the same place as this one. */
  usersOf({ dependency }: Declaration): readonly PackageNode[] {
    return this.users(dependency.ecosystem).get(declarationKey(dependency) ?? '') ?? [];
  }

  private findEntries(
    { owner, source }: VersionSource,
    name: string,
    version: string | null,
  ): readonly Dependency[] {
    const found = owner.graph.find(name, version);
    const own = found.filter(({ file }) => file === source.file);
    if (own.length > 0 || source.kind.role === 'lockfile') {
      return own;
    }
    // Some scanners name the manifest for what its lockfile has.
    const locked = found.filter(({ file }) => kindOfFile(file)?.role === 'lockfile');
    if (locked.length > 0 && !source.kind.isShared) {
      return locked.filter(({ file }) => file === locked[0]?.file);
    }
    // The line installs nothing itself, as a catalog's, or its pin was edited since the check.
    const read = this.files.read(source.file, source.kind);
    const lines = read instanceof LensError ? [] : read.graph.find(name, version);
    return lines.length > 0 || read instanceof LensError ? lines : read.graph.find(name, null);
  }

  /** The manifests that a lockfile covers, its own first. */
  private listMembers({ files, graph }: Project, source: SourceFile): SourceFile[] {
    const { file, kind } = source;
    const folder = lockfileFolder(source);
    const own = files.filter(
      (each) => path.dirname(each) === folder && kindOfFile(each)?.format === kind.manifest,
    );
    const declaring = graph.directEdges.flatMap(({ to, declaration }) =>
      to.file === file && declaration ? declaration.file : [],
    );
    return [...new Set([...own, ...declaring.sort()])].map(this.sourceFile);
  }
}
