import { isObject } from '../../core/records';

type Outline = (document: Record<string, unknown>) => boolean;

function has(value: unknown, ...members: string[]): boolean {
  return isObject(value) && members.every((member) => member in value);
}

function listsItemsWith(list: unknown, ...members: string[]): boolean {
  return Array.isArray(list) && list.some((item) => has(item, ...members));
}

function isGitLabScan({ vulnerabilities, scan, dependency_files: files }: Record<string, unknown>): boolean {
  const type = isObject(scan) ? scan.type : undefined;
  const scansPackages = type === 'dependency_scanning' || type === 'container_scanning';
  return Array.isArray(vulnerabilities) && (scansPackages || Array.isArray(files));
}

/** For a report that is a list, the outline is that of its first item. */
const OUTLINES: Readonly<Record<string, Outline>> = {
  'Dependency-Track': (document) =>
    has(document, 'meta', 'project', 'findings') || has(document, 'matrix', 'vulnerability'),
  'cargo audit': ({ vulnerabilities }) => has(vulnerabilities, 'found', 'list'),
  'Composer audit': ({ advisories, abandoned }) =>
    (typeof advisories === 'object' && typeof abandoned === 'object') ||
    (isObject(advisories) && Object.values(advisories).some((list) => listsItemsWith(list, 'advisoryId'))),
  'bundler-audit': (document) => has(document, 'version', 'created_at') && Array.isArray(document.results),
  'bun audit': (document) =>
    Object.values(document).some((list) => listsItemsWith(list, 'vulnerable_versions', 'severity')),
  Safety: (document) =>
    has(document, 'report_meta', 'vulnerabilities') || has(document, 'meta', 'scan_results'),
  'dotnet list package': ({ parameters }) =>
    typeof parameters === 'string' && parameters.includes('--vulnerable'),
  'Retire.js': (document) =>
    has(document, 'file', 'results') || listsItemsWith(document.data, 'file', 'results'),
  GitLab: isGitLabScan,
  Dependabot: (document) => has(document, 'security_advisory', 'dependency'),
  Clair: (document) => has(document, 'manifest_hash', 'package_vulnerabilities'),
  Nancy: (document) => has(document, 'num_audited', 'num_vulnerable'),
  'JFrog Xray': (document) =>
    has(document, 'scan_id') && listsItemsWith(document.vulnerabilities, 'components'),
};

/** The well-known scanner that wrote a report which has no reader here. Skipping it would hide its findings. */
export function unsupportedScannerOf(document: unknown): string | undefined {
  const first: unknown = Array.isArray(document) ? document[0] : document;
  return isObject(first) ? Object.entries(OUTLINES).find(([, fits]) => fits(first))?.[0] : undefined;
}
