import { memoize } from 'es-toolkit';
import { indexBy } from '../../base/lists';
import type { PackageNames, ProjectNames } from '../../ecosystems/sourceRules';
import type { AffectedCode, UsageQuestion } from '../../model/codeUsage';
import type { Edge, Graph, PackageNode } from '../../model/graph';
import type { SourceSearch } from '../../syntax/source/facts';

/** A package under one of the names that the project gives it. */
export interface NamedPackage {
  readonly node: PackageNode;
  readonly alias: string | undefined;
  readonly names: PackageNames;
}

/** The packages whose imports answer one question. */
export interface Routes {
  readonly own: readonly NamedPackage[];
  /** Those that bring it in, by any path. */
  readonly carriers: readonly NamedPackage[];
  /** Those that may load it, or one of its carriers, as a peer, an extra or a plugin. */
  readonly loaders: readonly NamedPackage[];
}

export function edgeAlias({ declaration, to }: Edge): string | undefined {
  return declaration ? declaration.alias : to.alias;
}

/** Finds the routes within one project's graph, and keeps what several questions share. */
export class RouteFinder {
  private readonly directEdges: ReadonlyMap<PackageNode, Edge[]>;
  private readonly edgesTo = memoize((node: PackageNode) => this.graph.edgesTo(node));
  private readonly name = memoize((node: PackageNode) => this.nameWith(node, []));
  private readonly findAbove = memoize((node: PackageNode) => this.searchAbove(node));

  constructor(
    private readonly graph: Graph,
    readonly projectNames: ProjectNames,
  ) {
    this.directEdges = indexBy(graph.directEdges, ({ to }) => [to]);
  }

  async find({ file, name, version, affectedCode }: UsageQuestion): Promise<Routes> {
    const copies = this.graph.find(name, version);
    const inFile = copies.filter((node) => node.file === file);
    const nodes = inFile.length > 0 ? inFile : copies;
    const code = affectedCode === 'unknown' ? [] : affectedCode;
    const own = await Promise.all(
      nodes.map((node) => (code.length > 0 ? this.nameWith(node, code) : this.name(node))),
    );
    const above = await Promise.all(nodes.map(this.findAbove));
    return {
      own: own.flat(),
      carriers: above.flatMap(({ carriers }) => carriers),
      loaders: above.flatMap(({ loaders }) => loaders),
    };
  }

  private async searchAbove(start: PackageNode): Promise<Omit<Routes, 'own'>> {
    // A reader that resolves versions itself gives one path, and no edges.
    const [top] = this.graph.hasEdges ? [] : this.graph.usageOf(start).path.slice(0, -1);
    const carriers = new Set([start, ...(top ? this.graph.find(top, null) : [])]);
    for (const node of carriers) {
      for (const { from, kind } of this.edgesTo(node)) {
        if (from && kind !== 'peer' && kind !== 'extra' && !from.peers?.includes(node.name)) {
          carriers.add(from);
        }
      }
    }
    const all = new Set(carriers);
    for (const node of all) {
      const loadedBy = (await this.name(node)).flatMap(({ names }) => names.loadedBy ?? []);
      this.edgesTo(node).forEach(({ from }) => from && all.add(from));
      loadedBy.flatMap((name) => this.graph.find(name, null)).forEach((loader) => all.add(loader));
    }
    const named = (await Promise.all([...all].slice(1).map(this.name))).flat();
    const external = named.filter(({ node }) => node.source !== 'workspace');
    return {
      carriers: external.filter(({ node }) => carriers.has(node)),
      loaders: external.filter(({ node }) => !carriers.has(node)),
    };
  }

  private nameWith(node: PackageNode, code: readonly AffectedCode[]): Promise<NamedPackage[]> {
    const aliases = new Set(this.directEdges.get(node)?.map(edgeAlias) ?? [node.alias]);
    return Promise.all(
      [...aliases].map(async (alias) => ({
        node,
        alias,
        names: await this.projectNames.findNames(node, alias, code),
      })),
    );
  }
}

/** In a fixed order, so that two searches can be compared. */
export function toSearch(routes: readonly Routes[], { known = [] }: ProjectNames): SourceSearch {
  const packages = new Set(routes.flatMap(({ own, carriers, loaders }) => [...own, ...carriers, ...loaders]));
  const all = [...packages].map(({ names }) => names);
  const symbols = new Map(
    all.flatMap((each) => each.symbols ?? []).map((each) => [`${each.name} ${each.symbol}`, each]),
  );
  return {
    names: [...new Set(all.flatMap(({ imports }) => imports))].sort(),
    words: [...new Set(all.flatMap(({ words = [] }) => words))].filter(Boolean).sort(),
    symbols: [...symbols.keys()].sort().flatMap((key) => symbols.get(key) ?? []),
    known,
  };
}
