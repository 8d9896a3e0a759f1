import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { sortBy, uniq } from 'es-toolkit';
import { version as toolVersion } from '../../../package.json';
import { indexBy } from '../../base/lists';
import { packageNameKey } from '../../ecosystems/names';
import { GAP_PROPERTY } from '../../ecosystems/sbom/meta';
import { packageUrl } from '../../ecosystems/purl';
import { versionKey } from '../../ecosystems/versions';
import type { Justification } from '../../model/decisions';
import { displayId, findingIds, type RatedFinding } from '../../model/findings';
import { decodeHash, type PackageNode } from '../../model/graph';
import type { InventoryPackage, Project } from '../../model/inventory';
import type { Completeness } from '../../model/project';

export interface SbomInput {
  /** What the projects are called together. */
  readonly name: string;
  readonly projects: readonly Project[];
  readonly findings?: readonly DecidedFinding[];
  readonly showPath: (file: string) => string;
}

export interface DecidedFinding extends RatedFinding {
  /** What an OpenVEX statement that suppresses it says. */
  readonly statement?: { readonly isFixed: boolean; readonly justification?: Justification };
}

const AGGREGATES: Record<Completeness, string> = {
  complete: 'complete',
  declared: 'incomplete',
  unread: 'unknown',
};

const HASH_NAMES = new Map(
  Object.entries({ md5: 'MD5', sha1: 'SHA-1', sha256: 'SHA-256', sha384: 'SHA-384', sha512: 'SHA-512' }),
);
const HASH_LENGTHS = [32, 40, 64, 96, 128];

const JUSTIFICATION_NAMES: Record<Justification, string> = {
  component_not_present: 'code_not_present',
  vulnerable_code_not_present: 'code_not_present',
  vulnerable_code_not_in_execute_path: 'code_not_reachable',
  vulnerable_code_cannot_be_controlled_by_adversary: 'protected_at_runtime',
  inline_mitigations_already_exist: 'protected_by_mitigating_control',
};

type Package = Pick<InventoryPackage, 'ecosystem' | 'name' | 'version'>;

/** A CycloneDX 1.6 document. Only its serial number and its timestamp differ from run to run. */
export function toCycloneDx({ name, projects: found, findings, showPath }: SbomInput): object {
  const projectRef = ({ ecosystem, folder, files }: Project): string =>
    `project:${ecosystem ?? 'sbom'}:${showPath(files.toSorted()[0] ?? folder)}`;
  const projects = sortBy(found, [projectRef]);
  const copies = indexBy(
    projects.flatMap(({ packages }) => packages),
    (used) => [packageKey(used)],
  );
  const nodes = indexBy(
    projects.flatMap(({ graph }) => graph.nodes),
    (node) => [packageKey(node)],
  );
  const refs = new Map([...copies].flatMap(([key, [used]]) => (used ? [[key, packageRef(used)]] : [])));
  const findRef = (used: Package): string | undefined => refs.get(packageKey(used));

  const applications = projects.map((project) => ({
    type: 'application',
    'bom-ref': projectRef(project),
    name: project.name ?? (showPath(project.folder) || path.basename(project.folder)),
    ...(project.reason && { properties: [{ name: GAP_PROPERTY, value: project.reason }] }),
  }));
  const libraries = [...copies].flatMap(([key, all]) => toComponent(all, nodes.get(key) ?? []) ?? []);
  const [only] = applications.length === 1 ? applications : [];
  const edges = projects.flatMap((project) => listEdges(project, projectRef(project), findRef));
  if (!only) {
    edges.push({ ref: 'root', dependsOn: projects.map(projectRef) });
  }
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    serialNumber: `urn:uuid:${randomUUID()}`,
    version: 1,
    metadata: {
      timestamp: new Date().toISOString(),
      tools: { components: [{ type: 'application', name: 'cve-lens', version: toolVersion }] },
      component: only ?? { type: 'application', 'bom-ref': 'root', name },
    },
    components: [...(only ? [] : applications), ...sortBy(libraries, ['bom-ref'])],
    dependencies: sortBy(
      [...indexBy(edges, ({ ref }) => [ref])].map(([ref, all]) => ({
        ref,
        dependsOn: uniq(all.flatMap(({ dependsOn }) => dependsOn)).sort(),
      })),
      ['ref'],
    ),
    compositions: projects.map((project) => ({
      aggregate: AGGREGATES[project.completeness],
      assemblies: [projectRef(project)],
      dependencies: [projectRef(project)],
    })),
    vulnerabilities: findings && listVulnerabilities(findings, findRef),
  };
}

function packageKey({ ecosystem, name, version }: Package): string {
  return `${ecosystem} ${packageNameKey(ecosystem, name)} ${version && versionKey(ecosystem, version)}`;
}

function packageRef(used: Package): string {
  return packageUrl(used) ?? `${used.ecosystem}:${used.name}@${used.version ?? ''}`;
}

/** One version of a package, from all of its copies. */
function toComponent(
  copies: readonly InventoryPackage[],
  nodes: readonly PackageNode[],
): (Record<string, unknown> & { 'bom-ref': string }) | undefined {
  const [used] = copies;
  const hashes = uniq(nodes.flatMap((node) => node.hashes ?? []))
    .sort()
    .flatMap(toHash);
  const isRequired = copies.some(({ dev }) => dev === false);
  return (
    used && {
      type: 'library',
      'bom-ref': packageRef(used),
      name: used.name,
      version: used.version ?? undefined,
      // CycloneDX calls what is only for development "excluded".
      scope: copies.every(({ dev }) => dev) ? 'excluded' : isRequired ? 'required' : undefined,
      hashes: hashes.length > 0 ? hashes : undefined,
      purl: packageUrl(used),
    }
  );
}

function toHash(written: string): { alg: string; content: string }[] {
  const { algorithm = '', hex: content = '' } = decodeHash(written) ?? {};
  const alg = HASH_NAMES.get(algorithm);
  return alg && HASH_LENGTHS.includes(content.length) ? [{ alg, content }] : [];
}

/** An empty list claims that a package needs nothing, so the packages of a format without edges get none. */
function listEdges(
  { graph }: Project,
  ownRef: string,
  findRef: (used: Package) => string | undefined,
): { ref: string; dependsOn: string[] }[] {
  const between = graph.nodes.flatMap((node) => {
    const ref = node.source === 'workspace' ? undefined : findRef(node);
    return ref ? [{ ref, dependsOn: graph.edgesFrom(node).flatMap(({ to }) => findRef(to) ?? []) }] : [];
  });
  return [
    { ref: ownRef, dependsOn: graph.directEdges.flatMap(({ to }) => findRef(to) ?? []) },
    ...(between.some(({ dependsOn }) => dependsOn.length > 0) ? between : []),
  ];
}

/** A component that several projects share has one entry, which is suppressed only if it is in all of them. */
function listVulnerabilities(
  findings: readonly DecidedFinding[],
  findRef: (used: Package) => string | undefined,
): object[] {
  const placed = findings.flatMap((finding) => {
    const { ecosystem, packageName: name, version } = finding;
    const ref = ecosystem && name ? findRef({ ecosystem, name, version }) : undefined;
    return ref ? [{ finding, ref, key: `${displayId(finding)} ${ref}` }] : [];
  });
  const leastCleared = ({ finding: { suppressed, statement } }: (typeof placed)[number]): number =>
    suppressed === null ? 0 : statement ? 2 : 1;
  const groups = indexBy(sortBy(placed, ['key', leastCleared]), ({ key }) => [key]);
  return [...groups.values()].flatMap(([first]) =>
    first ? [toVulnerability(first.finding, first.ref)] : [],
  );
}

function toVulnerability(finding: DecidedFinding, ref: string): object {
  const { assessment, title, fixedVersion, suppressed, statement } = finding;
  const id = displayId(finding);
  const source = { name: finding.vendor ?? 'osv' };
  return {
    id,
    source,
    references: findingIds(finding).flatMap((alias) => (alias === id ? [] : [{ id: alias, source }])),
    ratings: assessment.cvss ? [{ score: assessment.cvss.score }] : undefined,
    description: title ?? undefined,
    recommendation: fixedVersion ? `Upgrade to ${fixedVersion}.` : undefined,
    analysis: suppressed === null ? undefined : { ...toAnalysis(statement), detail: suppressed },
    affects: [{ ref }],
    properties: [{ name: 'cve-lens:verdict', value: assessment.verdict }],
  };
}

/** An ignore file accepts a risk. Only a statement says that there is none. */
function toAnalysis(statement: DecidedFinding['statement']): object {
  if (!statement || statement.isFixed) {
    return { state: statement ? 'resolved' : 'exploitable' };
  }
  const { justification } = statement;
  return { state: 'not_affected', justification: justification && JUSTIFICATION_NAMES[justification] };
}
