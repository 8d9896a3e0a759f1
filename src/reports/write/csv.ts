import { type Cell, csvLine } from '../../base/csv';
import { displayId, type RatedFinding } from '../../model/findings';
import { advisoryTitle } from '../../model/findingTitle';
import { verdictText } from '../../model/wording';
import { type FindingsReport, listRows } from './report';
import type { NewSuppression } from '../../model/comparison';

/** The CSV writer would leave false empty, which reads as unknown. */
function flag(value: boolean | null): Cell {
  return value === null ? null : String(value);
}

const COLUMNS: Record<string, (rated: RatedFinding) => Cell> = {
  id: displayId,
  verdict: ({ assessment }) => verdictText(assessment),
  score: ({ assessment }) => assessment.score?.score,
  model: ({ assessment }) => assessment.score?.model,
  cvss: ({ assessment }) => assessment.cvss?.score,
  ecosystem: ({ ecosystem }) => ecosystem,
  package: (finding) => finding.packageName,
  version: ({ version }) => version,
  fixed_version: ({ fixedVersion }) => fixedVersion,
  file: (finding) => finding.displayPath,
  line: ({ line }) => line,
  asset: (finding) => finding.assetName,
  direct: ({ usage }) => flag(usage.direct),
  dev: ({ usage }) => flag(usage.dev),
  path: ({ usage }) => usage.path.join(' > '),
  aliases: ({ aliases }) => aliases.join(', '),
  scanners: ({ scanners }) => scanners.join(', '),
  title: advisoryTitle,
  url: (finding) => finding.url,
};

/** Only a comparison has these, which are empty for a finding that counts. */
const SUPPRESSION_COLUMNS: Record<string, (suppression: NewSuppression) => Cell> = {
  suppressed_until: ({ expires }) => expires ?? 'no expiry',
  suppression_reason: ({ reason }) => reason,
};

/** No cell can be a formula. */
export function findingsCsv(report: FindingsReport): string {
  const more = report.comparison ? SUPPRESSION_COLUMNS : {};
  const rows = listRows(report).map(({ finding, suppression }) => [
    ...Object.values(COLUMNS).map((cell) => cell(finding)),
    ...Object.values(more).map((cell) => (suppression ? cell(suppression) : null)),
  ]);
  return [Object.keys({ ...COLUMNS, ...more }), ...rows].map(csvLine).join('');
}
