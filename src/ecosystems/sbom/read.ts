import type { EcosystemName } from '../../model/findings';
import { indexBy } from '../../base/lists';
import type { Span } from '../../base/span';
import { packageOfPurl } from '../purl';
import { parseJson } from '../../syntax/json';
import {
  itemsAt,
  nodeAt,
  copySpan,
  stringAt,
  stringsAt,
  type SyntaxNode,
  type Text,
  textAt,
} from '../../syntax/tree';
import { type Entry, type Listing, type ListingProblem, type Need, notThisFormat } from '../dependency';
import { findEcosystem } from '..';
import { findCompositionGaps } from './compositions';

interface Component {
  readonly id: string;
  readonly purl: Text | undefined;
  readonly name: string | undefined;
  readonly version: string | undefined;
  readonly span: Span;
  /** It stands for a file, a folder or a system, and so is not expected to have a package URL. */
  readonly isContainer: boolean;
  readonly dev?: boolean;
}

interface SpdxPackage extends Omit<Component, 'isContainer'> {
  readonly purpose: string | undefined;
  readonly fileName?: string;
}

interface Sbom {
  readonly components: readonly Component[];
  /** The id of the project that the document describes. */
  readonly root: string | undefined;
  readonly edges: readonly (Need & { from: string })[];
}

/** A CycloneDX or SPDX document in JSON, by its package URLs. */
export function readSbom(text: string): Listing {
  const root = parseJson(text);
  const isSpdx = nodeAt(root, 'spdxVersion') ?? nodeAt(root, 'SPDXID');
  const isCycloneDx = nodeAt(root, 'bomFormat') ?? nodeAt(root, 'specVersion');
  const contexts = [stringAt(root, '@context'), ...stringsAt(root, '@context')];
  const isSpdx3 = contexts.some((each) => each?.includes('spdx.org'));
  const sbom = isSpdx3
    ? fromSpdx3(root)
    : isSpdx
      ? fromSpdx(root)
      : isCycloneDx
        ? fromCycloneDx(root)
        : undefined;
  if (!sbom || sbom.components.length === 0) {
    return { entries: [], isUnrelated: true };
  }

  // An edge may lead to a file or a service, which is no package.
  const needs = indexBy(
    sbom.edges.map((edge) => ({ ...edge, mayBeUnlocked: true })),
    ({ from }) => [from],
  );
  const entries: Entry[] = [];
  const unchecked: Component[] = [];
  for (const component of sbom.components.filter(({ id }) => id !== sbom.root)) {
    const entry = componentEntry(component);
    if (entry) {
      entries.push({ ...entry, needs: needs.get(component.id) });
    } else if (component.purl ?? !component.isContainer) {
      unchecked.push(component);
    }
  }
  const types = new Set(
    unchecked.map(({ purl }) => /^pkg:(\w+)/.exec(purl?.value ?? '')?.[1] ?? 'no package URL'),
  );
  const unsupported = unchecked.slice(0, 1).map(({ span }): ListingProblem => ({
    code: 'sbom-packages-unsupported',
    severity: 'warning',
    isUnread: true,
    packages: unchecked.length,
    types: [...types].sort(),
    span,
  }));
  return {
    entries,
    directNeeds: findDirectNeeds(sbom, needs),
    problems: [...unsupported, ...findCompositionGaps(root)],
  };
}

function componentEntry({ id, purl, name: title, version: stated, dev }: Component): Entry | undefined {
  const { ecosystem, name, version = stated ?? '' } = packageOfPurl(purl?.value) ?? {};
  if (!purl || !ecosystem || !name) {
    return undefined;
  }
  // The package URL of a Go module loses its capitals, and may keep the end of its path apart.
  const isFullerName =
    findEcosystem(ecosystem)?.names.isPurlLossy && title?.toLowerCase().startsWith(name.toLowerCase());
  return {
    ecosystem,
    name: (isFullerName ? title?.split(/[@\s]/, 1)[0] : undefined) ?? name,
    version: exactVersion(ecosystem, version),
    span: copySpan(purl),
    source: 'registry',
    dev,
    keys: [id],
  };
}

/** A tool that had only a manifest writes its range as the version. */
function exactVersion(ecosystem: EcosystemName, version: string): string | null {
  return (
    (findEcosystem(ecosystem)?.versions.inSbom ?? /^((?=[a-z.-]*\d)\w[\w.+!-]*)$/i).exec(version)?.[1] ?? null
  );
}

/** Some tools put a component for each lockfile between the project and its packages. */
function findDirectNeeds({ components, root }: Sbom, needs: ReadonlyMap<string, Need[]>): Need[] | undefined {
  const containers = new Set(components.filter(({ purl }) => !purl).map(({ id }) => id));
  const owners = new Set(root === undefined ? [] : [root]);
  const direct: Need[] = [];
  for (const owner of owners) {
    for (const need of needs.get(owner) ?? []) {
      if (containers.has(need.key)) {
        owners.add(need.key);
      } else {
        direct.push(need);
      }
    }
  }
  return direct.length > 0 ? direct : undefined;
}

function fromCycloneDx(root: SyntaxNode): Sbom {
  const nestedIn = (parent: SyntaxNode | undefined): SyntaxNode[] =>
    itemsAt(parent, 'components').flatMap((child) => [child, ...nestedIn(child)]);
  const components = [...nestedIn(nodeAt(root, 'metadata', 'component')), ...nestedIn(root)].map(
    (node): Component => {
      const scope = stringAt(node, 'scope');
      const isMarkedDev = itemsAt(node, 'properties').some(
        (each) =>
          stringAt(each, 'name')?.endsWith(':package:development') && stringAt(each, 'value') === 'true',
      );
      return {
        id: stringAt(node, 'bom-ref') ?? '',
        purl: textAt(node, 'purl'),
        name: stringAt(node, 'name'),
        version: stringAt(node, 'version'),
        span: copySpan(node),
        isContainer: !isLibrary(stringAt(node, 'type') ?? 'library', stringAt(node, 'name')),
        dev: isMarkedDev || scope === 'excluded' || (scope === 'required' ? false : undefined),
      };
    },
  );
  const edges = itemsAt(root, 'dependencies').flatMap((node) =>
    stringsAt(node, 'dependsOn').map((key) => ({ from: stringAt(node, 'ref') ?? '', key })),
  );
  return { components, edges, root: stringAt(root, 'metadata', 'component', 'bom-ref') };
}

function fromSpdx(root: SyntaxNode): Sbom {
  const packages = itemsAt(root, 'packages').map((node): SpdxPackage => {
    const reference = itemsAt(node, 'externalRefs').find((each) =>
      /(^|\/)purl$/.test(stringAt(each, 'referenceType') ?? ''),
    );
    const version = stringAt(node, 'versionInfo')?.replace('NOASSERTION', '') || undefined;
    return {
      id: stringAt(node, 'SPDXID') ?? '',
      purl: textAt(reference, 'referenceLocator'),
      name: stringAt(node, 'name'),
      version,
      span: copySpan(node),
      purpose: stringAt(node, 'primaryPackagePurpose'),
      fileName: stringAt(node, 'packageFileName'),
    };
  });
  const described = new Set(stringsAt(root, 'documentDescribes'));
  const edges: (Need & { from: string })[] = [];
  for (const node of itemsAt(root, 'relationships')) {
    const [subject = '', type = '', object = ''] = [
      'spdxElementId',
      'relationshipType',
      'relatedSpdxElement',
    ].map((key) => stringAt(node, key));
    if (type === 'DESCRIBES') {
      described.add(object);
    } else if (type === 'DEPENDS_ON') {
      edges.push({ from: subject, key: object });
    } else if (type.endsWith('DEPENDENCY_OF')) {
      edges.push({ from: object, key: subject, dev: /^(DEV|TEST)_/.test(type) || undefined });
    }
  }
  return joinSpdx(packages, edges, described);
}

function fromSpdx3(root: SyntaxNode): Sbom {
  const elements = nodeAt(root, '@graph') ? itemsAt(root, '@graph') : [root];
  const ofType = (pattern: RegExp): SyntaxNode[] =>
    elements.filter((node) => pattern.test(stringAt(node, 'type') ?? stringAt(node, '@type') ?? ''));
  const packages = ofType(/Package$/).map((node): SpdxPackage => {
    const identifier = itemsAt(node, 'externalIdentifier').find(
      (each) => stringAt(each, 'externalIdentifierType') === 'packageUrl',
    );
    return {
      id: stringAt(node, 'spdxId') ?? stringAt(node, '@id') ?? '',
      purl: textAt(node, 'software_packageUrl') ?? textAt(identifier, 'identifier'),
      name: stringAt(node, 'name'),
      version: stringAt(node, 'software_packageVersion'),
      span: copySpan(node),
      purpose: stringAt(node, 'software_primaryPurpose'),
    };
  });
  if (packages.length === 0 && ofType(/(SpdxDocument|Sbom)$/).length === 0) {
    throw notThisFormat('an SPDX 3 document that CVE Lens can read', 'package in its "@graph"');
  }
  const edges = ofType(/Relationship$/)
    .filter((node) => stringAt(node, 'relationshipType') === 'dependsOn')
    .flatMap((node) =>
      stringsAt(node, 'to').map((key) => ({
        from: stringAt(node, 'from') ?? '',
        key,
        dev: ['development', 'test'].includes(stringAt(node, 'scope') ?? '') || undefined,
      })),
    );
  const ids = new Set(packages.map(({ id }) => id));
  const described = elements.flatMap((node) => stringsAt(node, 'rootElement')).filter((id) => ids.has(id));
  return joinSpdx(packages, edges, new Set(described));
}

function joinSpdx(
  packages: readonly SpdxPackage[],
  edges: Sbom['edges'],
  described: ReadonlySet<string>,
): Sbom {
  const parents = new Set(edges.map(({ from }) => from));
  const components = packages.map(({ purpose, fileName, ...component }): Component => {
    const { id, name, version } = component;
    // Most tools give no purpose. Their package for the project or a lockfile has no version either.
    const isStructure = !version && (parents.has(id) || (described.has(id) && described.size === 1));
    const isContainer = !isLibrary(purpose ?? (isStructure ? 'source' : 'library'), fileName ?? name);
    return { ...component, isContainer };
  });
  // Some tools say that the document describes any or all of its packages. Only a parent is the project.
  const [first = '', ...others] = described;
  return { components, edges, root: others.length === 0 && parents.has(first) ? first : undefined };
}

function isLibrary(type: string, fileName = ''): boolean {
  return /^(library|framework)$/i.test(type) || /\d\.\d[^/]{0,100}\.(jar|aar|whl|gem|nupkg)$/i.test(fileName);
}
