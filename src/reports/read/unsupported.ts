import type { NoReport } from './format';
import { isObject } from '../../base/validate';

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
  // Its OpenVEX is a list of findings, and no team's decision.
  govulncheck: ({ tooling, statements }) =>
    typeof tooling === 'string' &&
    tooling.includes('govulncheck') &&
    Array.isArray(statements) &&
    statements.some((statement) => isObject(statement) && statement.status === 'affected'),
  Clair: (document) => has(document, 'manifest_hash', 'package_vulnerabilities'),
  Nancy: (document) => has(document, 'num_audited', 'num_vulnerable'),
  'JFrog Xray': (document) =>
    has(document, 'scan_id') && listsItemsWith(document.vulnerabilities, 'components'),
};

/** The well-known scanner that wrote a report which has no reader here. Skipping it would hide its findings. */
export function detectUnsupportedScanner(document: unknown): string | undefined {
  const first: unknown = Array.isArray(document) ? document[0] : document;
  return isObject(first) ? Object.entries(OUTLINES).find(([, fits]) => fits(first))?.[0] : undefined;
}

/** What a report says of each finding. A list of ids to ignore has no severity, and a translation no id. */
const FINDING_PARTS = [
  /"(?:CVE-\d{4}-\d{4,}|GHSA(?:-\w{4}){3}|(?:GO|PYSEC|RUSTSEC)-\d{4}-\d+)"/,
  /"\w{0,20}(?:severity|cvss)\w{0,20}"\s*:/i,
  /"(?:\w{0,20}(?:package|pkg|component|artifact|library)\w{0,20}|purl|module_name|coordinates|resource)"\s*:/i,
];

/** Advisories, VEX documents and the output of CVE Lens have those parts too. */
const OTHER_DOCUMENT = /"(?:finding_id|csaf_version|cveMetadata|@context)"\s*:|"affected"\s*:\s*\[/;

/** Whether JSON in an unknown format lists vulnerable packages. */
export function listsFindings(text: string): boolean {
  return FINDING_PARTS.every((part) => part.test(text)) && !OTHER_DOCUMENT.test(text);
}

/** The tables, pages and XML that scanners write. */
const TEXT_OUTLINES: Readonly<Record<string, RegExp>> = {
  'Dependency-Check':
    /<analysis\s[^<>]{0,500}dependency.?check|<title>Dependency-Check Report|^"?Project"?,"?ScanDate"?,/im,
  Trivy: /^Total: \d+ \([A-Z]+: \d|Trivy Report - |<testcase [^<>]{0,500}name="\[[A-Z]+\] (?:CVE|GHSA)-/m,
  Grype: /^NAME +INSTALLED +(?:FIXED.IN +)?(?:TYPE +)?VULNERABILITY/m,
  'OSV-Scanner': /^[|│] OSV URL /m,
  Snyk: /<title>Snyk test report|^(?:✔ )?Tested \d+ dependencies for known /m,
  govulncheck: /^Vulnerability #1: GO-/m,
  'npm audit': /^# npm audit report/m,
  'pip-audit': /^Name +Version +ID +Fix Versions/m,
};

/** Why text that is not JSON gives no findings, if it is a well-known report or SBOM. */
export function unreadTextReport(text: string): NoReport | undefined {
  const isCycloneDx = /<(?:\w+:)?bom\s[^<>]{0,2000}cyclonedx\.org\/schema/.test(text);
  if (isCycloneDx && /<(?:\w+:)?vulnerability[\s>]/.test(text)) {
    return { code: 'report-unsupported', scanner: 'a CycloneDX tool' };
  }
  if (isCycloneDx || /^SPDXVersion:/m.test(text)) {
    return { code: 'report-sbom-only' };
  }
  const scanner = Object.entries(TEXT_OUTLINES).find(([, outline]) => outline.test(text))?.[0];
  return scanner === undefined ? undefined : { code: 'report-unsupported', scanner };
}
