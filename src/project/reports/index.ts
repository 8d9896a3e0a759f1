import { LensError } from '../../core/errors';
import { isObject } from '../../core/records';
import { count, formatNumber, truncate } from '../../core/wording';
import { cycloneDx } from './cycloneDx';
import { parseDocument } from './document';
import { failedScan, isText, type NoReport, type ReportedFinding, type ReportFormat } from './format';
import { grype } from './grype';
import { npmAudit } from './npmAudit';
import { osvScanner } from './osvScanner';
import { pipAudit } from './pipAudit';
import { sarif } from './sarif';
import { trivy } from './trivy';
import { yarnAudit } from './yarnAudit';

const FORMATS: readonly ReportFormat[] = [
  trivy,
  grype,
  osvScanner,
  sarif,
  cycloneDx,
  npmAudit,
  yarnAudit,
  pipAudit,
];

/** A scan of a whole cluster has some tens of thousands. */
export const MAX_FINDINGS = 500_000;

export interface ReadReport {
  readonly findings: readonly ReportedFinding[];
  /** Sentences on what the scan left out, and on what was odd about the file. */
  readonly notes: readonly string[];
}

/** What npm, pnpm and Snyk print in place of a report. */
function errorIn(document: unknown): string | undefined {
  if (!isObject(document) || !document.error) {
    return undefined;
  }
  const { error, message } = document;
  const parts = isObject(error) ? [error.code, error.summary, error.message, message] : [error];
  return parts.filter(isText).join(': ') || 'the scanner gave no reason';
}

function formatOf(document: unknown): ReportFormat | undefined {
  return FORMATS.find((format) => format.recognises(document));
}

/** Yarn's audits are the only reports in JSON Lines. Others are logs, or reports that were appended. */
function formatOfLines(lines: unknown[]): ReportFormat | undefined {
  if (yarnAudit.recognises(lines)) {
    return yarnAudit;
  }
  if (lines.some(formatOf)) {
    throw new LensError('bad-input', 'The file holds several JSON documents. Give each report its own file.');
  }
  return undefined;
}

/** Reads a report of any format, known by its content. A failed scan or a damaged file is a `LensError`. */
export function readReport(text: string): ReadReport | NoReport {
  const { value, isLines, amidLog } = parseDocument(text);
  if (value === null) {
    throw new LensError(
      'bad-input',
      'The file holds only "null", which old Trivy wrote for a clean scan and a failed one alike. Scan with a newer version.',
    );
  }
  const error = errorIn(value);
  if (error) {
    throw failedScan(error);
  }
  const format = isLines && Array.isArray(value) ? formatOfLines(value) : formatOf(value);
  const report = format?.read(value) ?? {
    reason:
      'Its format is not recognised as a report of Trivy, Grype, OSV-Scanner, npm, pnpm, Yarn or pip-audit, nor as SARIF or CycloneDX.',
  };
  if (amidLog && ('reason' in report || report.findings.length === 0)) {
    throw new LensError(
      'bad-input',
      'The file has log lines and no findings, so the scan may have failed. Keep the log out of the report.',
    );
  }
  if ('reason' in report) {
    return report;
  }
  const { findings, unchecked = [] } = report;
  if (findings.length > MAX_FINDINGS) {
    throw new LensError(
      'limit',
      `The report is over the limit of ${formatNumber(MAX_FINDINGS)} findings. Split the scan.`,
    );
  }
  const notes = [
    amidLog && 'Log lines around the JSON were skipped. Keep the log out of the report.',
    unchecked.length > 0 &&
      `The scanner left ${count(unchecked.length, 'item')} not checked: ${truncate(unchecked.join(', '), 200)}.`,
  ];
  return { findings, notes: notes.filter(isText) };
}
