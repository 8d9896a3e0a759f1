import { segmentsOf } from './paths';

const TOOLS = [
  'trivy',
  'grype',
  'osv',
  'audit',
  'snyk',
  'sarif',
  'vex',
  'dependency-check',
  'govulncheck',
  'dependency-scanning',
  'container-scanning',
];

/** The usual names of scanner reports, as globs. What a file is, only its content tells. */
export const REPORT_NAMES: readonly string[] = [
  '*.sarif',
  '*.cdx.json',
  'bom.json',
  ...TOOLS.flatMap((tool) => [`*${tool}*.json`, `*${tool}*.jsonl`]),
];

const REPORT_NAME = new RegExp(
  `^(?:${REPORT_NAMES.join('|').replaceAll('.', '\\.').replaceAll('*', '.*')})$`,
  'i',
);

export function hasReportName(path: string): boolean {
  return REPORT_NAME.test(segmentsOf(path).at(-1) ?? '');
}
