import * as v from 'valibot';
import {
  detail,
  isNonEmptyText,
  reportList,
  parseAs,
  type ReportedFinding,
  type ReportFormat,
  splitVersions,
  text,
} from './format';
import { type Package, packageOfPurl, qualifiedName } from '../../ecosystems/purl';
import { preferredCvss, score } from './scores';
import { isObject } from '../../base/validate';

const ComponentSchema = v.object({
  'bom-ref': text,
  type: text,
  group: text,
  name: text,
  version: text,
  purl: text,
  properties: detail(v.array(v.object({ name: text, value: text }))),
  // Read level by level, so that no depth of nesting can overflow the stack.
  components: reportList(v.unknown()),
});

const VulnerabilitySchema = v.object({
  id: text,
  'bom-ref': text,
  references: reportList(v.object({ id: text })),
  source: detail(v.object({ url: text })),
  advisories: detail(v.array(v.object({ url: text }))),
  ratings: detail(v.array(v.object({ severity: text, method: text, score, vector: text }))),
  description: text,
  detail: text,
  recommendation: text,
  analysis: detail(v.object({ state: text, justification: text })),
  affects: reportList(
    v.object({ ref: text, versions: reportList(v.object({ version: text, status: text })) }),
  ),
});

const ToolsSchema = v.array(v.object({ name: text }));

const DocumentSchema = v.object({
  metadata: detail(
    v.object({
      component: detail(ComponentSchema),
      tools: detail(
        v.union([
          ToolsSchema,
          v.pipe(
            v.object({ components: ToolsSchema }),
            v.transform(({ components }) => components),
          ),
        ]),
      ),
    }),
  ),
  components: reportList(ComponentSchema),
  dependencies: detail(v.array(v.object({ ref: text, dependsOn: reportList(v.string()) }))),
  vulnerabilities: v.nullish(v.array(VulnerabilitySchema)),
});

type Component = v.InferOutput<typeof ComponentSchema>;
type Vulnerability = v.InferOutput<typeof VulnerabilitySchema>;
type Document = v.InferOutput<typeof DocumentSchema>;

const SUPPRESSING_STATES = ['not_affected', 'false_positive', 'resolved', 'resolved_with_pedigree'];
/** Scanners keep the tools of the SBOM that they were given, in any order. */
const SCANNERS = ['trivy', 'grype', 'dependency-track', 'osv-scanner', 'snyk'];
const PATH_PROPERTIES = ['aquasecurity:trivy:FilePath', 'syft:location:0:path'];

function componentsByRef({ metadata, components }: Document): Map<string | undefined, Component> {
  const all = metadata?.component ? [metadata.component, ...components] : [...components];
  // The loop also visits what it appends.
  for (const parent of all) {
    for (const child of parent.components) {
      all.push(parseAs(ComponentSchema, child, 'CycloneDX'));
    }
  }
  return new Map(all.map((component) => [component['bom-ref'] ?? component.purl, component]));
}

/** Trivy makes each lockfile a component, on which the lockfile's packages hang. Each has the first that reaches it. */
function lockfilesByRef(document: Document): Map<string | undefined, string | undefined> {
  const children = new Map(document.dependencies?.map(({ ref, dependsOn }) => [ref, dependsOn]));
  const lockfiles = new Map(
    document.components
      .filter(
        ({ type, properties }) =>
          type === 'application' && properties?.some(({ value }) => value === 'lang-pkgs'),
      )
      .map((lockfile) => [lockfile['bom-ref'], lockfile.name]),
  );
  for (const [ref, lockfile] of lockfiles) {
    children
      .get(ref)
      ?.filter((child) => !lockfiles.has(child))
      .forEach((child) => lockfiles.set(child, lockfile));
  }
  return lockfiles;
}

function componentPackage(component: Component | undefined, ref: string | undefined): Package {
  if (!component) {
    // A link into another BOM ends in the component's reference there, which is often its package URL.
    return packageOfPurl(ref?.replace(/^urn:cdx:[^#]*#/, '')) ?? { name: ref };
  }
  const { name, version, ecosystem } = packageOfPurl(component.purl) ?? {};
  // A package URL folds the case of some names, and a Maven component may leave its group out.
  const ownName = component.name && qualifiedName(ecosystem, component.group, component.name);
  return {
    name: name && name.toLowerCase() !== ownName?.toLowerCase() ? name : ownName,
    version: component.version ?? version,
    ecosystem,
    purl: component.purl,
  };
}

function analysisSuppression(
  { analysis }: Vulnerability,
  versions: Vulnerability['affects'][number]['versions'],
  installed: string | undefined,
): string | undefined {
  if (SUPPRESSING_STATES.includes(analysis?.state?.toLowerCase() ?? '')) {
    return [analysis?.state, analysis?.justification].filter(isNonEmptyText).join(': ');
  }
  // That some other version is unaffected only names the fix.
  const own = versions.filter(({ version }) => installed === undefined || version === installed);
  return own.length > 0 && own.every(({ status }) => status === 'unaffected') ? 'unaffected' : undefined;
}

/** Trivy writes "Upgrade a to version 1.2, 2.1; Upgrade b to version 3.0". */
function fixesFor(name: string | undefined, recommendation = ''): string[] {
  const start = `Upgrade ${name ?? ''} to version `;
  const advice = recommendation.split('; ').find((sentence) => sentence.startsWith(start));
  return splitVersions(advice?.slice(start.length).replace(/\.$/, ''));
}

function readVulnerabilities(
  document: Document,
  vulnerabilities: Vulnerability[],
  scanner: string,
): ReportedFinding[] {
  const components = componentsByRef(document);
  const lockfiles = lockfilesByRef(document);
  const packages = new Map<string | undefined, Package>();
  const subject = document.metadata?.component;
  return vulnerabilities.flatMap((found) => {
    const ids = [found.id, ...found.references.map(({ id }) => id)].filter(isNonEmptyText);
    const cvss = preferredCvss(
      found.ratings
        ?.filter(({ method = 'CVSS' }) => method.startsWith('CVSS'))
        .map((rating) => ({ ...rating, version: rating.method })),
    );
    const affects = found.affects.length > 0 ? found.affects : [{ ref: subject?.['bom-ref'], versions: [] }];
    return affects.map(({ ref, versions }) => {
      const component = ref === undefined ? subject : components.get(ref);
      const affected = packages.get(ref) ?? componentPackage(component, ref);
      packages.set(ref, affected);
      const path = component?.properties?.find(({ name = '' }) => PATH_PROPERTIES.includes(name))?.value;
      return {
        scanner,
        ids: ids.length > 0 ? ids : [found['bom-ref'] ?? 'unnamed advisory'],
        ...affected,
        fixedVersions: fixesFor(affected.name, found.recommendation),
        target: path ?? lockfiles.get(ref),
        image: subject?.type === 'container' ? subject.name : undefined,
        severity: found.ratings?.find(({ severity }) => severity)?.severity,
        cvss,
        description: found.description ?? found.detail,
        url: found.advisories?.[0]?.url ?? found.source?.url,
        suppressed: analysisSuppression(found, versions, affected.version),
      };
    });
  });
}

export const cycloneDx: ReportFormat = {
  recognizes: (document) =>
    isObject(document) &&
    (document.bomFormat === 'CycloneDX' || ('specVersion' in document && 'vulnerabilities' in document)),

  read(value) {
    const document = parseAs(DocumentSchema, value, 'CycloneDX');
    const { vulnerabilities, metadata } = document;
    const tools = metadata?.tools?.map(({ name }) => name?.toLowerCase()) ?? [];
    const scanner = tools.findLast((tool = '') => SCANNERS.includes(tool)) ?? tools.at(-1) ?? 'cyclonedx';
    // Trivy and some SBOM generators write an empty list whether or not they looked for vulnerabilities.
    const hasScanned = scanner !== 'trivy' && SCANNERS.includes(scanner);
    if (!vulnerabilities || (vulnerabilities.length === 0 && !hasScanned)) {
      return { code: 'report-sbom-only' };
    }
    return { findings: readVulnerabilities(document, vulnerabilities, scanner) };
  },
};
