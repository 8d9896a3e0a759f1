import { indexBy } from '../base/lists';
import { MINUTE } from '../base/time';
import { tryStat } from '../workspace/paths';
import type { ReportContent } from './readReports';

/** A scanner may run once for each format. */
const SAME_SCAN_MS = 30 * MINUTE;

/** Without the format, which Dependency-Check also puts before the extension. */
function scanName(file: string): string {
  return file.replace(/(?:-(?:report|gitlab|jenkins))?\.\w+$/, '');
}

function writtenAt(file: string): number {
  return tryStat(file)?.mtimeMs ?? 0;
}

/** The reports in an unsupported format whose scan was also saved in one that was read. */
export function duplicatesAmong(reports: readonly ReportContent[]): Set<string> {
  const read = indexBy(reports, ({ file, status }) => (status === 'read' ? [scanName(file)] : []));
  const duplicates = reports.filter(
    ({ file, problems }) =>
      problems.some(({ code }) => code === 'report-unsupported') &&
      read.get(scanName(file))?.some((other) => writtenAt(other.file) + SAME_SCAN_MS >= writtenAt(file)),
  );
  return new Set(duplicates.map(({ file }) => file));
}
