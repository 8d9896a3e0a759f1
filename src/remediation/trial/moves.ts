import { uniqBy } from 'es-toolkit';
import { isAllowedBy, upgradeEdits } from '../../ecosystems/managers';
import { nextMajor } from '../../ecosystems/requirements';
import type { ManifestEdit } from '../../model/fixPlan';
import type { Graph, PackageNode } from '../../model/graph';
import { remedyOfGroup, toUpgrade } from '../groupRemedy';
import type { Installed, PackageGroup } from '../groups';
import type { Installations, PlannedUpgrade } from '../installation';
import { listPins, offerOverride } from '../remedy';
import type { Search, Target } from './search';
import type { Move } from './trials';

/** A package of the user's files, and what its tool can do. */
export interface Movable extends PlannedUpgrade {
  readonly from: string;
  readonly isDirect: boolean;
}

/** What keeps a target's open findings in the project. */
export interface Holders {
  /** The packages that have them. */
  readonly own: readonly Movable[];
  /** Their parents that rule the fix out, or may. */
  readonly parents: readonly Movable[];
  /** Those, and all that bring them in. */
  readonly ancestors: readonly Movable[];
}

/** Builds the moves of a search. Edits are always for the user's files, whatever earlier trials did. */
export class Moves {
  private readonly toolGraphs = new Map<string, Graph | undefined>();

  constructor(
    private readonly search: Search,
    private readonly installations: Installations,
  ) {}

  /** Some lockfiles don't record what brings a package in. For the findings that are still open, the tool is asked. */
  async loadMissingEdges(): Promise<void> {
    const { search, toolGraphs } = this;
    for (const { finding, source } of search.targets.flatMap((target) => search.listOpen(target))) {
      const isTransitive =
        this.toMovable(source, finding.packageName ?? '', finding.version)?.isDirect === false;
      if (isTransitive && !search.baseline.state(source).graph.hasEdges && !toolGraphs.has(source)) {
        toolGraphs.set(source, await search.trials.resolveGraph(source));
      }
    }
  }

  /** @param fix The version that the advisories suggest, which tells the parents that allow it. */
  findHolders(target: Target, fix: string | undefined): Holders {
    const { baseline, current } = this.search;
    const found = this.search.listOpen(target).flatMap(({ finding, source }) => {
      const [first, state] = [baseline.state(source), current.state(source)];
      const own = this.toMovable(source, finding.packageName ?? '', finding.version, fix);
      if (!own) {
        return [];
      }
      const toolGraph = this.toolGraphs.get(source);
      const [firstGraph, graph] = [toolGraph ?? first.graph, toolGraph ?? state.graph];
      const copies = toolGraph?.find(own.name, own.from);
      // Where no update is possible, as with a tool that takes the lowest version, a range that allows the fix is no help.
      const allowsFix = (range: string | undefined): boolean =>
        range !== undefined &&
        fix !== undefined &&
        this.canUpdate(own) &&
        isAllowedBy(own.manager, range, own);
      const blocking = (copies ?? state.findAffected(first, finding))
        .map((node) => ({ node, edges: graph.edgesTo(node) }))
        .filter(({ edges }) => !(own.manager.prefersDirect && edges.some(({ from }) => !from)))
        .flatMap(({ node, edges }) =>
          edges.filter(
            ({ range }) => node.isBundled === true || target.bundledIn !== undefined || !allowsFix(range),
          ),
        )
        .flatMap(({ from }) => from ?? []);
      const originals = [...firstGraph.ancestorsOf(copies ?? first.copies(own.name, own.from))];
      const amongOriginals = (nodes: readonly PackageNode[]): Movable[] => {
        const names = new Set(nodes.map(({ name }) => name));
        return originals
          .filter((node) => names.has(node.name) && node.source === 'registry' && !node.isBundled)
          .flatMap(({ name, version }) => this.toMovable(source, name, version) ?? []);
      };
      return [
        {
          own,
          parents: amongOriginals(blocking),
          ancestors: amongOriginals([...blocking, ...graph.ancestorsOf(blocking)]),
        },
      ];
    });
    return {
      own: uniqBy(
        found.map(({ own }) => own),
        movableKey,
      ),
      parents: uniqBy(
        found.flatMap(({ parents }) => parents),
        movableKey,
      ),
      ancestors: uniqBy(
        found.flatMap(({ ancestors }) => ancestors),
        movableKey,
      ),
    };
  }

  /** To the newest version that its ranges allow. A direct dependency with an open range keeps its major version. */
  update(each: Movable, allowsMajor = false): Move[] {
    if (!this.canUpdate(each)) {
      return [];
    }
    const { name, from, to, isDirect, entries } = each;
    const below = nextMajor(from);
    const beyond = { ...each, to: [...below.split('.'), '0', '0'].slice(0, 3).join('.') };
    const isOpen = each.declarations.every(
      ({ dependency: { requirement } }) =>
        !requirement?.value || isAllowedBy(each.manager, requirement.value, beyond),
    );
    const keepsMajor = isDirect && isOpen && !allowsMajor;
    const limits = keepsMajor ? this.rangeEdits(each, from, below) : [];
    const updates = [
      { name, version: from, fix: to === from ? undefined : to, keepsMajor, alias: entries[0]?.alias },
    ];
    return [
      {
        action: isDirect ? 'upgrade' : 'refresh',
        source: each.source.file,
        name,
        from,
        edits: [],
        updates,
        limits,
      },
    ];
  }

  /** Raises the requirements of a direct dependency, and of the others that are released with it. */
  upgrade(each: Movable, to: string): Move[] {
    const { manager, owner, source, entries } = each;
    const release = entries[0] && manager.releaseKey?.(entries[0]);
    const siblings = (release === undefined ? [] : owner.graph.nodes)
      .filter((node) => node.name !== each.name && manager.releaseKey?.(node) === release)
      .flatMap(({ name, version }) => this.toMovable(source.file, name, version) ?? []);
    const edits = [each, ...siblings].flatMap((one) => pinEdits({ ...one, to }));
    return this.withEdits({ ...each, to }, 'upgrade', edits);
  }

  /** Lets the tool choose among the versions from `lowest`, and under `below`. */
  widen(each: Movable, lowest: string, below: string | undefined): Move[] {
    return this.withEdits(each, 'upgrade', this.rangeEdits(each, lowest, below));
  }

  /** The edits of the plan without a tool, for a group that has a direct dependency. */
  upgradeGroup(group: PackageGroup, own: readonly Movable[], to: string): Move[] {
    const planned = remedyOfGroup(group, to, new Map());
    if (!planned || 'code' in planned || planned.remedy.action !== 'upgrade') {
      return [];
    }
    const { main, remedy } = planned;
    return own.flatMap((each) =>
      this.withEdits({ ...each, to }, 'upgrade', remedy.edits).map((move) => ({
        ...move,
        name: main.name,
        from: main.version,
      })),
    );
  }

  override(group: PackageGroup, own: readonly Movable[], to: string): Move[] {
    const planned = remedyOfGroup(group, to, new Map());
    const remedy =
      planned && !('code' in planned) && planned.remedy.action === 'override' ? planned.remedy : undefined;
    return own
      .filter(
        ({ entries, parents, isDirect }) =>
          !entries.some(({ isBundled }) => isBundled) && (parents.length > 0 || !isDirect),
      )
      .flatMap((each) => {
        const upgrade = { ...each, to };
        const edits = remedy?.edits.length
          ? remedy.edits
          : [...pinEdits(upgrade), ...(offerOverride(upgrade, each.parents)?.edits ?? [])];
        return this.withEdits(upgrade, 'override', edits);
      });
  }

  toMovable(source: string, name: string, from: string | null, to = from): Movable | undefined {
    const installation = this.installations.find(source, name, from);
    const [entry] = installation?.entries ?? [];
    const installed: Installed | undefined = entry && {
      ecosystem: entry.ecosystem,
      name: entry.name,
      version: from,
      findings: [],
      installation,
    };
    const upgrade = installed && to !== null ? toUpgrade(installed, to) : undefined;
    const version = entry?.version ?? from;
    // No quoting keeps a program from taking a name that starts with a hyphen for an option.
    if (!upgrade || version === null || [upgrade.name, entry?.alias].some((each) => each?.startsWith('-'))) {
      return undefined;
    }
    const isDirect = upgrade.declarations.some(({ dependency }) => dependency.direct !== false);
    return { ...upgrade, from: version, to: upgrade.to === from ? version : upgrade.to, isDirect };
  }

  private canUpdate({ source: { file }, entries }: Movable): boolean {
    const { trials } = this.search;
    const source = trials.sources.get(file);
    return (
      source?.tool.canUpdate(trials.context(source)) === true && !entries.every(({ isBundled }) => isBundled)
    );
  }

  private withEdits(each: Movable, action: Move['action'], edits: readonly ManifestEdit[]): Move[] {
    const updates = this.update(each, true).flatMap((move) => move.updates);
    return edits.length > 0
      ? [{ action, source: each.source.file, name: each.name, from: each.from, edits, updates }]
      : [];
  }

  private rangeEdits(each: Movable, lowest: string, below: string | undefined): ManifestEdit[] {
    const text = this.search.trials.sources.get(each.source.file)?.tool.writeRange?.(lowest, below);
    return listPins({ ...each, to: each.from }, each.manager).flatMap(
      ({ file, requirement: { start, end } }) =>
        text === undefined ? [] : { kind: 'replace', file, start, end, text },
    );
  }
}

export function movableKey({ source, name, from }: Movable): string {
  return [source.file, name, from].join('\n');
}

function pinEdits(upgrade: PlannedUpgrade): ManifestEdit[] {
  return listPins(upgrade, upgrade.manager).flatMap((pin) => upgradeEdits(upgrade, pin) ?? []);
}
