import { uniqBy } from 'es-toolkit';
import * as v from 'valibot';
import {
  advisoryId,
  detail,
  failedScan,
  isNonEmptyText,
  reportList,
  parseAs,
  type ReportedFinding,
  type ReportFormat,
  text,
  texts,
} from './format';
import { reportedEcosystem } from '../../ecosystems/purl';
import { preferredCvss, score } from './scores';
import { isObject } from '../../base/validate';

const IssueSchema = v.object({
  id: advisoryId,
  type: text,
  identifiers: detail(v.object({ CVE: texts, GHSA: texts })),
  packageName: text,
  version: text,
  packageManager: text,
  purl: text,
  fixedIn: texts,
  nearestFixedInVersion: text,
  severity: text,
  cvssScore: score,
  CVSSv3: text,
  title: text,
  description: text,
  filtered: detail(v.object({ ignored: reportList(v.object({ reason: text })) })),
});

const projectEntries = {
  error: v.optional(v.unknown()),
  path: text,
  displayTargetFile: text,
  targetFile: text,
  packageManager: text,
  vulnerabilities: reportList(IssueSchema),
  filtered: detail(v.object({ ignore: reportList(IssueSchema) })),
};

const ProjectSchema = v.object({
  ...projectEntries,
  docker: v.optional(v.unknown()),
  /** The projects that were found inside a container image. */
  applications: reportList(v.object(projectEntries)),
});

type Issue = v.InferOutput<typeof IssueSchema>;
type Project = v.InferOutput<typeof ProjectSchema>;

const SYSTEM_PACKAGE_MANAGERS = ['deb', 'apk', 'rpm', 'linux'];

/** `--all-projects` writes a list. */
function projectList(document: unknown): unknown[] {
  return Array.isArray(document) ? document : [document];
}

function isProject(project: unknown): boolean {
  if (!isObject(project)) {
    return false;
  }
  const isFailure = project.ok === false && isNonEmptyText(project.error);
  const hasSnykMember = ['ok', 'packageManager', 'displayTargetFile'].some((member) => member in project);
  return isFailure || (hasSnykMember && 'vulnerabilities' in project);
}

function readProject(project: Project['applications'][number], image?: string): ReportedFinding[] {
  const toFinding = (issue: Issue, suppressed?: string): ReportedFinding => ({
    scanner: 'snyk',
    ids: [issue.id, ...(issue.identifiers?.CVE ?? []), ...(issue.identifiers?.GHSA ?? [])],
    name: issue.packageName,
    version: issue.version,
    purl: issue.purl,
    ecosystem: reportedEcosystem(issue.packageManager ?? project.packageManager),
    fixedVersions:
      issue.fixedIn.length > 0 ? issue.fixedIn : [issue.nearestFixedInVersion].filter(isNonEmptyText),
    target: project.displayTargetFile ?? project.targetFile,
    image,
    severity: issue.severity,
    cvss: preferredCvss([{ score: issue.cvssScore, vector: issue.CVSSv3 }]),
    title: issue.title,
    description: issue.description,
    url: `https://security.snyk.io/vuln/${encodeURIComponent(issue.id)}`,
    suppressed,
  });
  const isVulnerability = ({ id, type }: Issue): boolean => type !== 'license' && !id.startsWith('snyk:lic:');
  const open = project.vulnerabilities.filter(isVulnerability).map((issue) => toFinding(issue));
  const ignored = (project.filtered?.ignore ?? [])
    .filter(isVulnerability)
    .map((issue) => toFinding(issue, issue.filtered?.ignored[0]?.reason ?? 'ignored'));
  // Snyk repeats an issue for each dependency path. It is open if it is open on any of them.
  return uniqBy([...open, ...ignored], ({ ids, name, version }) => [ids[0], name, version].join('\n'));
}

function imageName({ docker, packageManager = '', path }: Project): string | undefined {
  return docker || SYSTEM_PACKAGE_MANAGERS.includes(packageManager) ? (path ?? 'image') : undefined;
}

/** `snyk test --json` and `snyk container test --json`. */
export const snykReport: ReportFormat = {
  recognizes: (document) => projectList(document).some(isProject),

  read(document) {
    const projects = parseAs(v.array(ProjectSchema), projectList(document), 'Snyk');
    const failed = projects.filter(({ error }) => error);
    if (failed.length === projects.length) {
      throw failedScan(failed.map(({ error }) => error).find(isNonEmptyText) ?? 'Snyk gave no reason');
    }
    return {
      findings: projects.flatMap((project) =>
        [project, ...project.applications].flatMap((each) => readProject(each, imageName(project))),
      ),
      scanned: projects.flatMap((project) =>
        project.error || imageName(project) ? [] : (project.displayTargetFile ?? project.targetFile ?? []),
      ),
      failed: failed.map(({ displayTargetFile, path }) => displayTargetFile ?? path ?? 'a project'),
    };
  },
};
