import { count, truncate } from '../wording';

interface Items {
  readonly items: readonly string[];
}

function listed(items: readonly string[]): string {
  return truncate(items.join(', '), 200);
}

/** A file that is no report is only a note if it was found in a folder, and an error if the user named it. */
function skipped(severity: string, reason: string): string {
  return severity === 'note' ? `Skipped. ${reason}` : reason;
}

export const REPORT_PROBLEMS = {
  'report-unreadable': ({ cause }: { cause: string }) => cause,
  'report-unsupported': ({ scanner }: { scanner: string }) =>
    `This report from ${scanner} is in a format that CVE Lens can't read, so its findings are missing. Export a supported JSON format, such as SARIF or CycloneDX, or exclude the file.`,
  'report-unrecognised': ({ severity }: { severity: string }) =>
    skipped(
      severity,
      'Its format is not recognized as a report from Trivy, Grype, OSV-Scanner, Snyk, Dependency-Check, npm, pnpm, Yarn or pip-audit, or as SARIF or CycloneDX.',
    ),
  'report-sbom-only': ({ severity }: { severity: string }) =>
    skipped(severity, 'It is an SBOM with no vulnerability data. Scan it, and open the report of that scan.'),
  'report-not-a-dependency-scan': ({ severity, items }: Items & { severity: string }) =>
    skipped(
      severity,
      `This SARIF file from ${listed(items)} is not a dependency scan: it names no advisory.`,
    ),
  'report-own-output': () => 'Skipped. CVE Lens wrote it.',
  'report-has-log-lines': () => 'Log lines around the JSON were skipped. Keep the log out of the report.',
  'report-items-unchecked': ({ items }: Items) =>
    `The scanner left ${count(items.length, 'item')} not checked: ${listed(items)}.`,
  'report-partly-failed': ({ items }: Items) =>
    `Part of the scan failed, so findings may be missing: ${listed(items)}. Run the scanner again.`,
  'report-stale': ({ report, dependencyFile }: { report: string; dependencyFile: string }) =>
    `${report} is older than ${dependencyFile}. Scan again.`,
  'report-target-unreadable': ({ cause }: { cause: string }) => `${cause} Its findings have no line.`,
};
