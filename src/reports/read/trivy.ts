import * as v from 'valibot';
import { namesOneVulnerability } from '../../model/ids';
import {
  advisoryId,
  detail,
  reportList,
  parseAs,
  type ReportedFinding,
  type ReportFormat,
  splitVersions,
  text,
  texts,
} from './format';
import { reportedEcosystem } from '../../ecosystems/purl';
import { preferredCvss, score } from './scores';
import { isObject } from '../../base/validate';

/** One source's scores. */
const CvssSchema = v.object({
  V2Score: score,
  V2Vector: text,
  V3Score: score,
  V3Vector: text,
  V40Score: score,
  V40Vector: text,
});

const VulnerabilitySchema = v.object({
  VulnerabilityID: advisoryId,
  VendorIDs: texts,
  PkgName: text,
  PkgPath: text,
  PkgIdentifier: detail(v.object({ PURL: text })),
  InstalledVersion: text,
  FixedVersion: text,
  Severity: text,
  CVSS: detail(v.record(v.string(), CvssSchema)),
  Title: text,
  Description: text,
  PrimaryURL: text,
});

const ResultSchema = v.object({
  Target: text,
  Class: text,
  Type: text,
  Vulnerabilities: reportList(VulnerabilitySchema),
  ExperimentalModifiedFindings: reportList(
    v.object({ Type: text, Status: text, Statement: text, Finding: v.optional(v.unknown()) }),
  ),
});

const ArtifactSchema = v.object({
  ArtifactName: text,
  ArtifactType: text,
  Results: reportList(ResultSchema),
});

const ResourceSchema = v.object({
  Namespace: text,
  Kind: text,
  Name: text,
  Error: text,
  Results: reportList(ResultSchema),
});

const ClusterSchema = v.object({
  Vulnerabilities: reportList(ResourceSchema),
  Resources: reportList(ResourceSchema),
  Findings: reportList(ResourceSchema),
});

/** The targets under which Trivy gathers packages that come from no lockfile. */
const LANGUAGE_TARGETS = ['Node.js', 'Python', 'Java', 'Ruby', 'Conda'];

function readResult(result: v.InferOutput<typeof ResultSchema>, image?: string): ReportedFinding[] {
  const ecosystem = reportedEcosystem(result.Type);
  const targetIsSbom = !image && LANGUAGE_TARGETS.includes(result.Target ?? '');
  const toFinding = (
    found: v.InferOutput<typeof VulnerabilitySchema>,
    suppressed?: string,
  ): ReportedFinding => ({
    scanner: 'trivy',
    ids: [found.VulnerabilityID, ...found.VendorIDs.filter(namesOneVulnerability)],
    name: found.PkgName,
    version: found.InstalledVersion,
    purl: found.PkgIdentifier?.PURL,
    ecosystem,
    fixedVersions: splitVersions(found.FixedVersion),
    target: found.PkgPath ?? result.Target,
    targetIsSbom: targetIsSbom && !found.PkgPath,
    image,
    severity: found.Severity,
    cvss: preferredCvss(
      Object.values(found.CVSS ?? {}).flatMap((source) => [
        { version: '2', score: source.V2Score, vector: source.V2Vector },
        { version: '3', score: source.V3Score, vector: source.V3Vector },
        { version: '4', score: source.V40Score, vector: source.V40Vector },
      ]),
    ),
    title: found.Title,
    description: found.Description,
    url: found.PrimaryURL,
    suppressed,
  });
  return result.Vulnerabilities.map((found) => toFinding(found)).concat(
    result.ExperimentalModifiedFindings.filter(({ Type }) => Type === 'vulnerability').map(
      ({ Finding, Status = 'ignored', Statement }) =>
        toFinding(
          parseAs(VulnerabilitySchema, Finding, 'Trivy'),
          Statement ? `${Status}: ${Statement}` : Status,
        ),
    ),
  );
}

/** Audit logs and cloud settings have a `ClusterName` too. */
function isCluster(document: Record<string, unknown>): boolean {
  const members = Object.keys(document).filter((member) => member !== 'SchemaVersion');
  const lists = [...Object.keys(ClusterSchema.entries), 'Misconfigurations'];
  return 'ClusterName' in document && (members.length === 1 || lists.some((list) => list in document));
}

const SCHEMA_VERSION = 2;

/** Trivy has four outlines: a list of results (until 0.19), an artifact, and two for a Kubernetes cluster. */
export const trivyReport: ReportFormat = {
  recognizes: (document) =>
    Array.isArray(document)
      ? isObject(document[0]) && 'Target' in document[0]
      : isObject(document) &&
        (isCluster(document) ||
          ('SchemaVersion' in document && ('ArtifactName' in document || 'Results' in document))),

  read(document) {
    if (Array.isArray(document)) {
      return {
        findings: parseAs(v.array(ResultSchema), document, 'Trivy').flatMap((each) => readResult(each)),
      };
    }
    // A later schema may keep its findings under other names, and would read as clean.
    if (isObject(document) && Number(document.SchemaVersion) > SCHEMA_VERSION) {
      return { code: 'report-unsupported', scanner: 'a newer Trivy' };
    }
    if (isObject(document) && 'ClusterName' in document) {
      const resources = Object.values(parseAs(ClusterSchema, document, 'Trivy'))
        .flat()
        .map((each) => ({
          ...each,
          title: [each.Namespace, each.Kind, each.Name].filter(Boolean).join('/'),
        }));
      return {
        findings: resources.flatMap(({ Results, title }) =>
          Results.flatMap((each) => readResult(each, title)),
        ),
        failed: resources.flatMap(({ Error, title }) => (Error ? [title] : [])),
      };
    }
    const { ArtifactName = 'image', ArtifactType, Results } = parseAs(ArtifactSchema, document, 'Trivy');
    const image = ArtifactType === 'container_image' || ArtifactType === 'vm' ? ArtifactName : undefined;
    const isSbom = ArtifactType === 'cyclonedx' || ArtifactType === 'spdx';
    const targets = Results.flatMap(({ Class, Target }) => (Class === 'lang-pkgs' && Target ? [Target] : []));
    return {
      findings: Results.flatMap((each) => readResult(each, image)),
      scanned: image ? [] : isSbom ? [ArtifactName] : targets,
    };
  },
};
