import { LensError } from '../base/errors';
import { indexBy } from '../base/lists';
import { lineFinder, type Span } from '../base/span';
import type { Dependency } from '../ecosystems/dependency';
import { INCLUDED_KIND, kindOfFile, kindToRead } from '../ecosystems/dependencyFiles';
import { usableFixes, hasFix } from '../ecosystems/fixedVersions';
import { headlineVersion } from '../ecosystems/targetVersion';
import { findEcosystem } from '../ecosystems';
import { withLineFeeds } from '../ecosystems/lines';
import { loadReaders } from '../ecosystems/readers';
import { lowestAllowedVersion } from '../ecosystems/requirements';
import type { PackageNode } from '../model/graph';
import { findProject, type Inventory, type Project } from '../model/inventory';
import { InventoryReader } from './inventory';
import type { FileMarks, Fix, Hit, Mark, MarkRequest, MarkPlace, Vulnerable } from './markTypes';
import type { ParsedFiles, ProjectFile } from './parsedFiles';
import { usageInManifest } from './usage';

/** Places vulnerable packages on the lines of manifests and lockfiles, as they are in the open documents. */
export async function placeMarks(
  scan: { readonly parsedFiles: ParsedFiles; readonly inventory: Inventory },
  request: MarkRequest,
): Promise<FileMarks[]> {
  const reader = new InventoryReader(scan.parsedFiles.roots, {
    texts: request.texts,
    scanned: scan.parsedFiles,
  });
  const { store } = reader;
  await loadReaders(request.files);
  const withPartners = new Set([
    ...request.files,
    ...request.files.flatMap((file) => store.partnersOf(file)),
  ]);
  const files = [...(request.withPartners ? withPartners : new Set(request.files))].map((file) => ({
    file,
    read: store.read(file, kindToRead(file) ?? INCLUDED_KIND),
  }));
  const current = await reader.read([...withPartners]);
  const byFile = indexBy(request.packages, ({ file }) => [file]);
  return files.map(({ file, read }) => {
    if (read instanceof LensError) {
      return { file, marks: null };
    }
    const scanned = findProject(scan.inventory, file);
    const project = scanned?.resolvedBy ? scanned : findProject(current, file);
    return { file, marks: project ? new Marker(read, project, byFile, request).listMarks() : [] };
  });
}

interface Placement {
  readonly on: PackageNode;
  readonly hit: Hit;
}

/** Marks one file of a project. */
class Marker {
  constructor(
    private readonly read: ProjectFile,
    private readonly project: Project,
    private readonly byFile: ReadonlyMap<string, readonly Vulnerable[]>,
    private readonly request: MarkRequest,
  ) {}

  listMarks(): Mark[] {
    const { read, project, request } = this;
    const isManifest = read.content.role === 'manifest';
    const usageOf = isManifest
      ? usageInManifest(read.graph)
      : (node: PackageNode) => project.graph.usageOf(node);
    const byDependency = indexBy(isManifest ? this.inManifest() : this.inLockfile(), ({ on }) => [on]);
    // A line that a lockfile resolves is no node itself.
    const nodes = new Set(request.withUnchecked ? project.graph.nodes : []);
    const findPlace = placer(withLineFeeds(read.text));
    return read.content.dependencies.flatMap((dependency): Mark[] => {
      const hits = [...new Map(byDependency.get(dependency)?.map(({ hit }) => [hit.index, hit])).values()];
      const notChecked = nodes.has(dependency) ? whyNotChecked(dependency) : undefined;
      if (hits.length === 0 && !notChecked) {
        return [];
      }
      const own = hits.filter(({ isOwn }) => isOwn).flatMap(({ index }) => request.packages[index] ?? []);
      const { requirement } = dependency;
      return [
        {
          place: findPlace(dependency.span),
          versionPlace: requirement && !requirement.file ? findPlace(requirement) : undefined,
          name: dependency.name,
          usage: usageOf(dependency),
          hits,
          fix: fixFor(dependency, own),
          notChecked,
        },
      ];
    });
  }

  private inLockfile(): Placement[] {
    const { read, project } = this;
    // Some scanners name the manifest for what its lockfile has.
    const files = project.files.filter((file) => file === read.file || kindOfFile(file)?.role === 'manifest');
    return this.packagesIn(files).flatMap(({ index, name, version }) =>
      read.graph.find(name, version).map((on) => {
        const [shortest = []] = project.graph.pathsTo(on);
        return { on, hit: { index, isOwn: true, path: describePath(shortest) } };
      }),
    );
  }

  private inManifest(): Placement[] {
    const { file, content, graph } = this.read;
    const throughGraph = this.packagesIn(this.project.files).flatMap((vulnerable) =>
      this.onDeclarations(vulnerable),
    );
    const placed = new Set(throughGraph.map(({ hit }) => hit.index));
    const declaredAt = indexBy(content.dependencies, ({ direct, span }) =>
      direct === false ? [] : [span.start],
    );
    const byName = this.packagesIn([file])
      .filter(({ index }) => !placed.has(index))
      .flatMap(({ index, name, version }) => {
        // A pin that has changed since the scan keeps its mark until the next.
        const found = graph.find(name, version);
        const entries = found.length > 0 ? found : graph.find(name, null);
        return entries.map((entry) => {
          // A transitive entry of a pom has the span of the dependency that brings it in.
          const [parent] = entry.direct === false ? (declaredAt.get(entry.span.start) ?? []) : [];
          const path = parent ? [...(entry.path ?? []).slice(0, -1), dependencyLabel(entry)] : [];
          return { on: parent ?? entry, hit: { index, isOwn: !parent, path } };
        });
      });
    // Of several ways from one dependency to one package the last is kept, so the shortest goes last.
    return [...throughGraph, ...byName].sort((a, b) => b.hit.path.length - a.hit.path.length);
  }

  /** The manifest's lines that bring in a package whose version a lockfile or the project's tool has fixed. */
  private onDeclarations({ index, file, name, version }: Vulnerable): Placement[] {
    const { read } = this;
    const { graph, resolvedBy } = this.project;
    const isMeant = (node: PackageNode): boolean =>
      kindOfFile(node.file)?.role === 'lockfile' && [node.file, read.file].includes(file);
    // A tool's graph has the lines of the saved file, which may have moved since.
    const listLines = (direct: PackageNode): PackageNode[] =>
      graph
        .declarationsOf(direct)
        .filter((line) => line.file === read.file)
        .flatMap((line) => (resolvedBy ? read.graph.find(line.name, null) : line));
    return graph
      .find(name, version)
      .filter((node) => resolvedBy ?? isMeant(node))
      .flatMap((node) => graph.pathsTo(node))
      .flatMap((steps) => {
        const hit = { index, isOwn: steps.length === 1, path: describePath(steps) };
        return steps
          .slice(0, 1)
          .flatMap(listLines)
          .map((on) => ({ on, hit }));
      });
  }

  private packagesIn(files: readonly string[]): Vulnerable[] {
    return files.flatMap((file) => this.byFile.get(file) ?? []);
  }
}

/** Why OSV can't be asked about a dependency, as the end of "… as". The project's own code needs no check. */
function whyNotChecked({ ecosystem, source, version }: PackageNode): string | undefined {
  if (source === 'remote') {
    return 'the source is not a registry';
  }
  const isOpen = source === 'registry' && version === null && !findEcosystem(ecosystem)?.versions.isMovingTag;
  return isOpen ? 'no exact version is pinned or locked' : undefined;
}

/** Empty for a direct dependency. */
function describePath(steps: readonly PackageNode[]): string[] {
  return steps.length > 1 ? steps.map(dependencyLabel) : [];
}

function dependencyLabel({ name, version }: PackageNode): string {
  return version === null ? name : `${name} ${version}`;
}

function placer(text: string): (span: Span) => MarkPlace {
  const lineOf = lineFinder(text);
  return ({ start, end }) => ({
    line: lineOf(start) - 1,
    character: start - (start > 0 ? text.lastIndexOf('\n', start - 1) + 1 : 0),
    text: text.slice(start, end).split(/[\r\n]/, 1)[0] ?? '',
  });
}

function fixFor({ ecosystem, requirement }: Dependency, own: readonly Vulnerable[]): Fix | undefined {
  const all = own.flatMap(({ fixes, version, urgent }) =>
    fixes.map((each, index) => ({ fixes: usableFixes(ecosystem, version, each), isUrgent: index < urgent })),
  );
  const worst = all.find(({ fixes }) => fixes.length > 0)?.fixes;
  const version = headlineVersion(ecosystem, own[0]?.version ?? null, all);
  if (!worst || version === undefined) {
    return undefined;
  }
  const floor = requirement && lowestAllowedVersion(ecosystem, requirement.value);
  const requested = floor && hasFix(ecosystem, floor, worst) ? floor : undefined;
  const unfixed = all.filter(({ fixes }) => fixes.length === 0 || !hasFix(ecosystem, version, fixes)).length;
  return { version, unfixed, requested };
}
