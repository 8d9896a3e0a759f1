import { splitPath } from '../base/paths';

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
  'dependency-scanning',
  'container-scanning',
  'dependency-track',
  'dependabot',
  'retirejs',
];

/** These are common words too, so they count only as the first word of a name. */
const PREFIXES = ['safety', 'retire', 'nancy', 'clair', 'xray'];

/**
 * The usual names of scanner reports, as globs. What a file is, only its content tells. A glob for each
 * combination would take ten times as long to match.
 */
export const REPORT_NAMES: readonly string[] = [
  '*.{sarif,spdx}',
  `*{${SCANNERS.join()},sbom,cyclonedx}*.{json,jsonl,xml,html,csv,txt}`,
  `*{${WORDS.join()}}*.{json,jsonl}`,
  `{${PREFIXES.join()}}{.json,-*.json,_*.json}`,
  '{bom,vex,*.bom,*-bom,*.cdx,*.vdr,*.vex}.{json,xml}',
];

const REGEX_PARTS: Record<string, string | undefined> = {
  '.': '\\.',
  '*': '.*',
  '{': '(?:',
  ',': '|',
  '}': ')',
};

const REPORT_NAME = new RegExp(
  `^(?:${REPORT_NAMES.join('|').replace(/[.*{,}]/g, (sign) => REGEX_PARTS[sign] ?? sign)})$`,
  'i',
);

export function hasReportName(path: string): boolean {
  return REPORT_NAME.test(splitPath(path).at(-1) ?? '');
}
