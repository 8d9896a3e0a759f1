import path from 'node:path';
import { once } from 'es-toolkit';
import { indexBy } from '../base/lists';
import type { Dependency, Need } from '../ecosystems/dependency';
import { UNKNOWN_USAGE, type Usage } from '../model/findings';
import type { Edge, Graph, PackageNode } from '../model/graph';
import type { FileGraph } from './fileGraph';
import type { Locked } from './usage';

/** The nodes of one file: a lockfile's, or those of a manifest that no lockfile has. */
export interface GraphPart {
  readonly graph: FileGraph;
  readonly nodes: readonly Dependency[];
  /** The manifests' lines that lead to these nodes. */
  readonly manifests: readonly Locked[];
  readonly usageOf: (node: Dependency) => Usage;
}

/**
 * A project's graph. Its nodes are the readers' own entries, and an edge is made when it is asked for, so a
 * check that needs no edges pays for none.
 */
export class ProjectGraph implements Graph {
  readonly nodes: readonly PackageNode[];

  private readonly entries = once(
    () =>
      new Map<PackageNode, { entry: Dependency; part: GraphPart }>(
        this.parts.flatMap((part) => part.nodes.map((entry) => [entry, { entry, part }] as const)),
      ),
  );
  private readonly direct = once(() => {
    const edges = this.parts.flatMap((part) => findDirectEdges(part)).filter(({ to }) => this.has(to));
    return indexBy(edges, ({ to }) => [to]);
  });
  private readonly declarations = once(() => {
    const lines = this.parts.flatMap(({ manifests }) => manifests.flatMap((locked) => [...locked]));
    return indexBy(lines, ([, targets]): readonly PackageNode[] => targets);
  });

  constructor(private readonly parts: readonly GraphPart[]) {
    this.nodes = parts.flatMap(({ nodes }) => nodes);
  }

  get directEdges(): readonly Edge[] {
    return [...this.direct().values()].flat();
  }

  get hasEdges(): boolean {
    return this.parts.some(({ nodes }) => nodes.some(({ needs }) => needs !== undefined));
  }

  find(name: string, version: string | null): PackageNode[] {
    const found = this.parts
      .flatMap(({ graph }) => graph.find(name, version))
      .filter((node) => this.has(node));
    const exact = found.filter((node) => version !== null && node.version !== null);
    return exact.length > 0 ? exact : found;
  }

  edgesFrom(node: PackageNode): Edge[] {
    const { entry, part } = this.entries().get(node) ?? {};
    return (entry?.needs ?? [])
      .flatMap((need) => part?.graph.findTargets(need).map((to) => toEdge(node, to, need)) ?? [])
      .filter(({ to }) => this.has(to));
  }

  edgesTo(node: PackageNode): Edge[] {
    const fromPackages = this.findDependents(node)
      .filter(({ source }) => source !== 'workspace')
      .flatMap((dependent) => this.edgesFrom(dependent).filter(({ to }) => to === node));
    return [...(this.direct().get(node) ?? []), ...fromPackages];
  }

  declarationsOf(node: PackageNode): readonly PackageNode[] {
    return (this.declarations().get(node) ?? []).map(([declaration]) => declaration);
  }

  usageOf(node: PackageNode): Usage {
    const found = this.entries().get(node);
    return found ? found.part.usageOf(found.entry) : UNKNOWN_USAGE;
  }

  pathsTo(node: PackageNode): PackageNode[][] {
    const nextStep = new Map<PackageNode, PackageNode | undefined>([[node, undefined]]);
    const paths: PackageNode[][] = [];
    // A map's loop goes on over what is added to it, which makes this a breadth-first search.
    for (const reached of nextStep.keys()) {
      if (this.direct().has(reached)) {
        const steps = [reached];
        for (let step = nextStep.get(reached); step; step = nextStep.get(step)) {
          steps.push(step);
        }
        paths.push(steps);
      }
      for (const dependent of this.findDependents(reached).filter((each) => !nextStep.has(each))) {
        nextStep.set(dependent, reached);
      }
    }
    return paths;
  }

  ancestorsOf(nodes: readonly PackageNode[]): Set<PackageNode> {
    const above = new Set(nodes.flatMap((node) => this.findDependents(node)));
    for (const node of above) {
      this.findDependents(node).forEach((dependent) => above.add(dependent));
    }
    return above;
  }

  private has(node: PackageNode): boolean {
    return this.entries().has(node);
  }

  private findDependents(node: PackageNode): PackageNode[] {
    const found = this.entries().get(node);
    return [...new Set(found?.part.graph.findDependents(found.entry))].filter((each) => this.has(each));
  }
}

function toEdge(from: PackageNode | null, to: PackageNode, { range, kind, dev }: Need): Edge {
  return { from, to, range, kind, dev };
}

/** A manifest's line says more than a lockfile does, so the lockfile gives only the edges that no line has. */
function findDirectEdges({ graph, nodes, manifests, usageOf }: GraphPart): Edge[] {
  const declared = manifests
    .flatMap((locked) => [...locked])
    .filter(([{ direct = true }]) => direct)
    .flatMap(([declaration, targets]) => {
      const { requirement, kind, dev, file } = declaration;
      const edge = {
        from: null,
        range: requirement?.value,
        kind,
        dev,
        member: path.dirname(file),
        declaration,
      };
      return targets.map((to): Edge => ({ ...edge, to }));
    });
  const known = new Set(declared.map(({ to }) => to));
  const locked = graph.ownNeeds.flatMap((need) =>
    graph
      .findTargets(need)
      .filter((to) => !known.has(to))
      .map((to): Edge => {
        const member = need.member === undefined ? undefined : path.join(path.dirname(to.file), need.member);
        return { ...toEdge(null, to, need), member };
      }),
  );
  locked.forEach(({ to }) => known.add(to));
  const flagged = nodes
    .filter((node) => !known.has(node) && usageOf(node).direct)
    .map((to): Edge => ({ from: null, to, range: to.requested, dev: to.dev }));
  return [...declared, ...locked, ...flagged];
}
