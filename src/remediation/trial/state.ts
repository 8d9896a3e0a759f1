import { once } from 'es-toolkit';
import { indexBy } from '../../base/lists';
import { packageNameKey } from '../../ecosystems/names';
import { fromFixes } from '../../ecosystems/targetVersion';
import type { BundledCopy } from '../../ecosystems/trialTool';
import { compareVersions, versionKey } from '../../ecosystems/versions';
import { findingIds, type RatedFinding } from '../../model/findings';
import type { Graph, PackageNode } from '../../model/graph';
import type { Project } from '../../model/inventory';

/** The packages whose versions one file fixes, and their findings, as one scan saw them. */
export class SourceState {
  readonly graph: Graph;
  private readonly nodesByName: Map<string, PackageNode[]>;
  private readonly nodesByBundled: Map<string, PackageNode[]>;
  private readonly bundledByName: Map<string, BundledCopy[]>;
  private readonly findingsByName: Map<string, RatedFinding[]>;
  private readonly direct = once(() => new Set(this.graph.directEdges.map(({ to }) => to)));

  constructor(
    readonly project: Project,
    readonly nodes: readonly PackageNode[],
    readonly findings: readonly RatedFinding[],
    /** Whether a package was compared with advisories. */
    private readonly isChecked: (node: PackageNode) => boolean,
    bundled: readonly BundledCopy[] = [],
  ) {
    this.graph = project.graph;
    this.nodesByName = indexBy(nodes, ({ name }) => [this.nameKey(name)]);
    this.nodesByBundled = indexBy(nodes, ({ bundles = [] }) => bundles.map((name) => this.nameKey(name)));
    this.bundledByName = indexBy(bundled, ({ name }) => [this.nameKey(name)]);
    this.findingsByName = indexBy(findings, ({ packageName }) => [this.nameKey(packageName ?? '')]);
  }

  nameKey(name: string): string {
    return packageNameKey(this.project.ecosystem, name);
  }

  /** @param version All copies without one. */
  copies(name: string, version?: string | null): PackageNode[] {
    const all = this.nodesByName.get(this.nameKey(name)) ?? [];
    return version ? all.filter((node) => this.isSameVersion(node.version, version)) : all;
  }

  isDirect(node: PackageNode): boolean {
    return this.direct().has(node);
  }

  findingsOn(name: string): readonly RatedFinding[] {
    return this.findingsByName.get(this.nameKey(name)) ?? [];
  }

  /** The findings of the same vulnerability in the same package, at any version. */
  findSame(finding: RatedFinding): RatedFinding[] {
    const ids = new Set(findingIds(finding));
    return this.findingsOn(finding.packageName ?? '').filter((each) =>
      findingIds(each).some((id) => ids.has(id)),
    );
  }

  /** The name keys of a package and of all that bring it in. */
  namesLeadingTo(name: string, version?: string | null): Set<string> {
    const above = this.graph.ancestorsOf(this.copies(name, version));
    return new Set([name, ...[...above].map((node) => node.name)].map((each) => this.nameKey(each)));
  }

  /** The copies that take the place of a package that an earlier state had, the highest first. */
  findSuccessors(earlier: SourceState, name: string, version: string | null): PackageNode[] {
    const listUsers = (state: SourceState, nodes: readonly PackageNode[]): { name: string; id: string }[] =>
      nodes
        .flatMap((node) => state.graph.edgesTo(node))
        .map(({ from, member = '' }) =>
          from
            ? { name: from.name, id: `${from.name} ${from.version}` }
            : { name: `/${member}`, id: `/${member}` },
        );
    const oldUsers = new Set(listUsers(earlier, earlier.copies(name, version)).map((user) => user.name));
    const copies = this.copies(name);
    const isKnown = (node: PackageNode): boolean =>
      node.version !== null && earlier.copies(name, node.version).length > 0;
    // Another old version may have the same user, in a version of its own.
    const isTakenOver = (node: PackageNode): boolean => {
      const own = new Set(listUsers(earlier, earlier.copies(name, node.version)).map(({ id }) => id));
      return listUsers(this, [node]).some((user) => oldUsers.has(user.name) && !own.has(user.id));
    };
    const found = copies.filter((node) => this.isSameVersion(node.version, version) || isTakenOver(node));
    return (found.length > 0 ? found : copies.filter((node) => !isKnown(node))).sort((a, b) =>
      compareVersions(a.ecosystem, b.version ?? '', a.version ?? ''),
    );
  }

  /** The packages that still have a finding of the first state, or may. It is cleared if there are none. */
  findAffected(first: SourceState, finding: RatedFinding): PackageNode[] {
    const { ecosystem, version, fixedVersions } = finding;
    const name = finding.packageName ?? '';
    const reported = this.findSame(finding);
    // The scan has no advisory for what only a scanner's report lists.
    const hasAdvisory = first.findSame(finding).length > 0;
    const mayBeAffected = (node: PackageNode): boolean =>
      node.version === null ||
      node.source !== 'registry' ||
      this.isSameVersion(node.version, version) ||
      reported.some((each) => this.isSameVersion(each.version, node.version)) ||
      (!(hasAdvisory && this.isChecked(node)) && fromFixes(ecosystem, fixedVersions).affects(node.version));
    const copies = new Set([...this.findSuccessors(first, name, version), ...this.findAdded(first, name)]);
    return [...[...copies].filter(mayBeAffected), ...this.findBundling(first, finding)];
  }

  /** The packages whose archives have a copy with a finding of the first state, or may. */
  findBundling(first: SourceState, finding: RatedFinding): PackageNode[] {
    const { ecosystem, version, fixedVersions } = finding;
    const name = finding.packageName ?? '';
    const unlisted = this.nodesByBundled.get(this.nameKey(name)) ?? [];
    const installed = (this.bundledByName.get(this.nameKey(name)) ?? [])
      .filter(
        (each) =>
          this.isSameVersion(each.version, version) ||
          fromFixes(ecosystem, fixedVersions).affects(each.version),
      )
      .flatMap(({ parent }) => this.copies(parent))
      .filter((node) => !first.has(node) || first.namesLeadingTo(name, version).has(this.nameKey(node.name)));
    return [...installed, ...unlisted.filter((node) => !first.has(node))];
  }

  /** Whether this state's findings show that no copy of a package has one. */
  isClean(name: string): boolean {
    return this.findingsOn(name).length === 0 && this.copies(name).every(this.isChecked);
  }

  /** The findings that an earlier state does not have. */
  findIntroduced(earlier: SourceState): RatedFinding[] {
    return this.findings.filter((finding) => earlier.findSame(finding).length === 0);
  }

  hasChanged(earlier: SourceState, name: string): boolean {
    const versions = (state: SourceState): string =>
      [...new Set(state.copies(name).map(({ version }) => version))].sort().join();
    return versions(this) !== versions(earlier);
  }

  /** The names of the packages that are added, removed or at another version. */
  listChanged(earlier: SourceState): string[] {
    const names = new Set([...earlier.nodesByName.keys(), ...this.nodesByName.keys()]);
    return [...names].filter((name) => this.hasChanged(earlier, name));
  }

  /** The new copies of a package that take the place of no earlier one, as a new parent brings them in. */
  private findAdded(earlier: SourceState, name: string): PackageNode[] {
    const isSuccessor = (node: PackageNode): boolean =>
      earlier.copies(name).some(({ version }) => this.findSuccessors(earlier, name, version).includes(node));
    return this.copies(name).filter((node) => !earlier.has(node) && !isSuccessor(node));
  }

  private has({ name, version, source }: PackageNode): boolean {
    return this.copies(name).some((node) => node.version === version && node.source === source);
  }

  private isSameVersion(a: string | null, b: string | null): boolean {
    const { ecosystem } = this.project;
    return a !== null && b !== null && (a === b || versionKey(ecosystem, a) === versionKey(ecosystem, b));
  }
}
