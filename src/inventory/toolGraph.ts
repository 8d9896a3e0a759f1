import path from 'node:path';
import { indexBy } from '../base/lists';
import type { Dependency, DependencyFile } from '../ecosystems/dependency';
import { kindOfFile } from '../ecosystems/dependencyFiles';
import { packageNameKey } from '../ecosystems/names';
import type { PackageNode } from '../model/graph';
import type { Project } from '../model/inventory';
import { judgeCompleteness, type ResolvedBy } from '../model/project';
import { FileGraph } from './fileGraph';
import { type GraphPart, ProjectGraph } from './graph';
import { listPackages } from './packages';
import { usageInLockfile } from './usage';

type Place = Pick<PackageNode, 'file' | 'line' | 'span'>;

/**
 * The project with the graph that its own tool gave, in place of what its files tell.
 * @param content As if it were a lockfile. Its problems replace the project's: one with `isUnread`, as for a
 * dependency that the tool could not resolve, keeps the project incomplete.
 */
export function withToolGraph(project: Project, content: DependencyFile, resolvedBy: ResolvedBy): Project {
  const { directEdges, nodes } = project.graph;
  // A list of pins does not say which are direct, but the tool was asked for each.
  const pins = nodes.filter((node) => node.requirement && project.graph.usageOf(node).direct === null);
  const declarations = [
    ...new Set([...directEdges.flatMap(({ declaration }) => declaration ?? []), ...pins]),
  ].map((declaration): Dependency => declaration);
  // The graph is in no file, so each package goes on the line of the direct dependency that brings it in.
  const unplaced = toPart(content, declarations);
  const places = new Map<Dependency, Place>();
  for (const [declaration, targets] of unplaced.manifests.flatMap((locked) => [...locked])) {
    targets.filter((target) => !places.has(target)).forEach((target) => places.set(target, declaration));
  }
  for (const [{ needs = [] }, place] of places) {
    const children = needs.flatMap((need) => unplaced.graph.findTargets(need));
    children.filter((child) => !places.has(child)).forEach((child) => places.set(child, place));
  }
  const start: Place = { file: findMainFile(project), line: 1, span: { start: 0, end: 0 } };
  const dependencies = content.dependencies.map((node) => {
    const { file, line, span } = places.get(node) ?? start;
    return { ...node, file, line, span };
  });
  const part = toPart({ ...content, dependencies }, declarations);
  const problems = content.problems.map((problem) =>
    project.problems.includes(problem) ? problem : { ...problem, file: start.file, line: undefined },
  );
  return {
    ...project,
    ...judgeCompleteness(problems),
    graph: new ProjectGraph([part]),
    packages: listPackages(part),
    problems,
    resolvedBy,
  };
}

function toPart(content: DependencyFile, declarations: readonly Dependency[]): GraphPart {
  const graph = new FileGraph(content);
  const usageAlone = usageInLockfile(graph, []);
  const nameKey = ({ ecosystem, name }: Dependency): string => packageNameKey(ecosystem, name);
  const byName = indexBy(content.dependencies, (node) => [nameKey(node)]);
  const locked = new Map(
    declarations.map((declaration) => {
      const named = byName.get(nameKey(declaration)) ?? [];
      const direct = named.filter((node) => usageAlone(node).direct);
      return [declaration, graph.preferAllowed(declaration, direct.length > 0 ? direct : named)];
    }),
  );
  return {
    graph,
    nodes: content.dependencies,
    manifests: [locked],
    usageOf: usageInLockfile(graph, [locked]),
  };
}

function findMainFile({ files, folder }: Project): string {
  const manifests = files.filter(
    (file) => path.dirname(file) === folder && kindOfFile(file)?.role !== 'lockfile',
  );
  return manifests[0] ?? files[0] ?? folder;
}
