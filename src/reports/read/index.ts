import { LensError } from '../../base/errors';
import type { Problem } from '../../model/problems';
import { formatNumber } from '../../model/wording';
import { separateBulletins } from './bulletins';
import { cycloneDx } from './cycloneDx';
import { dependencyCheckReport } from './dependencyCheck';
import { parseDocument } from './document';
import {
  failedScan,
  isNonEmptyText,
  type NoReport,
  type Report,
  type ReportedFinding,
  type ReportFormat,
} from './format';
import { grypeReport } from './grype';
import { npmAudit } from './npmAudit';
import { osvScannerReport } from './osvScanner';
import { pipAudit } from './pipAudit';
import { sarif } from './sarif';
import { snykReport } from './snyk';
import { trivyReport } from './trivy';
import { listsFindings, detectUnsupportedScanner } from './unsupported';
import { yarnAudit } from './yarnAudit';
import { isObject } from '../../base/validate';

const FORMATS: readonly ReportFormat[] = [
  trivyReport,
  grypeReport,
  osvScannerReport,
  sarif,
  cycloneDx,
  snykReport,
  dependencyCheckReport,
  npmAudit,
  yarnAudit,
  pipAudit,
];

/** A scan of a whole cluster has some tens of thousands. */
export const MAX_FINDINGS = 500_000;

/** It writes several JSON documents to one file, so it is known by its start. */
const GOVULNCHECK_STREAM = /^\s*\{\s*"config":\s*\{\s*"protocol_version"/;

const COMMIT_HASH = /^(?=.*[a-f])[0-9a-f]{7,64}$/;

export interface ReadReport extends Pick<Report, 'findings' | 'scanned'> {
  /** What the scan left out, and what was odd about the file. They have no `file` yet. */
  readonly problems: readonly Problem[];
}

/** What npm and pnpm print in place of a report. Translations and settings have an `error` member too. */
function auditErrorIn(document: unknown): string | undefined {
  if (!isObject(document)) {
    return undefined;
  }
  const { message, statusCode, uri } = document;
  const error = isObject(document.error) ? document.error : {};
  const hasErrorCode = isNonEmptyText(error.code) && /^(E[A-Z\d_]{2,}|pnpm)$/.test(error.code);
  const isNpmError =
    'summary' in error && 'detail' in error && (isNonEmptyText(message) || !isNonEmptyText(error.code));
  const isRefusal = typeof statusCode === 'number' && isNonEmptyText(uri);
  if (!hasErrorCode && !isNpmError && !isRefusal) {
    return undefined;
  }
  return (
    [error.code, error.summary, error.message, message].filter(isNonEmptyText).join(': ') ||
    'npm gave no reason'
  );
}

function detectFormat(document: unknown): ReportFormat | undefined {
  return FORMATS.find((format) => format.recognizes(document));
}

/** Yarn's audits are the only reports in JSON Lines. Others are logs, or reports that were appended. */
function formatOfLines(lines: unknown[]): ReportFormat | undefined {
  if (yarnAudit.recognizes(lines)) {
    return yarnAudit;
  }
  if (lines.some(detectFormat)) {
    throw new LensError(
      'bad-input',
      'The file contains several JSON documents. Give each report its own file.',
    );
  }
  return undefined;
}

function whyUnread(document: unknown, text: string): NoReport {
  if (isObject(document) && 'spdxVersion' in document) {
    return { code: 'report-sbom-only' };
  }
  const scanner =
    detectUnsupportedScanner(document) ?? (listsFindings(text) ? 'an unknown scanner' : undefined);
  return scanner ? { code: 'report-unsupported', scanner } : { code: 'report-unrecognised' };
}

function withoutCommitHashes(finding: ReportedFinding): ReportedFinding {
  const isHash = (fix: string): boolean => COMMIT_HASH.test(fix);
  return finding.fixedVersions?.some(isHash)
    ? { ...finding, fixedVersions: finding.fixedVersions.filter((fix) => !isHash(fix)) }
    : finding;
}

function reportProblems({ unchecked = [], failed = [] }: Report, amidLog: boolean): Problem[] {
  const problems: Problem[] = amidLog ? [{ code: 'report-has-log-lines', severity: 'note' }] : [];
  if (unchecked.length > 0) {
    problems.push({ code: 'report-items-unchecked', severity: 'note', items: unchecked });
  }
  if (failed.length > 0) {
    problems.push({ code: 'report-partly-failed', severity: 'warning', isUnread: true, items: failed });
  }
  return problems;
}

/** Reads a report of any format, known by its content. A failed scan or a damaged file is a `LensError`. */
export function readReport(text: string): ReadReport | NoReport {
  if (GOVULNCHECK_STREAM.test(text)) {
    return { code: 'report-unsupported', scanner: 'govulncheck' };
  }
  const { value, isLines, amidLog } = parseDocument(text);
  if (value === null) {
    throw new LensError(
      'bad-input',
      'The file contains only "null", which old Trivy wrote for both clean and failed scans. Scan with a newer version.',
    );
  }
  const error = auditErrorIn(value);
  if (error) {
    throw failedScan(error);
  }
  const format = isLines && Array.isArray(value) ? formatOfLines(value) : detectFormat(value);
  const report = format?.read(value) ?? whyUnread(value, text);
  if (amidLog && ('code' in report ? report.code !== 'report-unsupported' : report.findings.length === 0)) {
    throw new LensError(
      'bad-input',
      'The file has log lines and no findings, so the scan may have failed. Keep the log out of the report.',
    );
  }
  if ('code' in report) {
    return report;
  }
  if (report.findings.length > MAX_FINDINGS) {
    throw new LensError(
      'limit',
      `The report is over the limit of ${formatNumber(MAX_FINDINGS)} findings. Split the scan.`,
    );
  }
  return {
    findings: separateBulletins(report.findings).map(withoutCommitHashes),
    scanned: report.scanned,
    problems: reportProblems(report, amidLog),
  };
}
