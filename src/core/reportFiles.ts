import { segmentsOf } from './paths';

/** Their names are in few other files' names, so their tables, pages and XML are looked at too. */
const SCANNERS = [
  'trivy',
  'grype',
  'osv-scanner',
  'snyk',
  'dependency-check',
  'dependency_check',
  'dependencycheck',
  'govulncheck',
  'npm-audit',
  'pip-audit',
];

const WORDS = [
  'osv',
  'audit',
  'sarif',
  'vex',
  'sbom',
  'cyclonedx',
  'dependency-scanning',
  'container-scanning',
  'dependency-track',
  'dependabot',
];

/** These are common words too, so they count only at the start of a name. */
const PREFIXES = ['safety', 'retire', 'nancy', 'clair', 'xray'];

const SBOMS = ['bom', '*.bom', '*-bom', '*.cdx', '*.vdr'];

/** The usual names of scanner reports, as globs. What a file is, only its content tells. */
export const REPORT_NAMES: readonly string[] = [
  '*.sarif',
  ...[...SCANNERS, ...WORDS].flatMap((word) => [`*${word}*.json`, `*${word}*.jsonl`]),
  ...[...PREFIXES.map((word) => `${word}*`), ...SBOMS].map((name) => `${name}.json`),
  ...SCANNERS.flatMap((word) => ['xml', 'html', 'csv', 'txt'].map((extension) => `*${word}*.${extension}`)),
  ...[...SBOMS, '*sbom*', '*cyclonedx*', 'vex', '*.vex'].map((name) => `${name}.xml`),
];

const REPORT_NAME = new RegExp(
  `^(?:${REPORT_NAMES.join('|').replaceAll('.', '\\.').replaceAll('*', '.*')})$`,
  'i',
);

/** Most files fail this quick test. */
const EXTENSION = /\.(?:sarif|jsonl?|xml|html|csv|txt)$/i;

export function hasReportName(path: string): boolean {
  return EXTENSION.test(path) && REPORT_NAME.test(segmentsOf(path).at(-1) ?? '');
}
