import { LensError } from '../base/errors';
import { isFailure, type Problem } from '../model/problems';
import { hasReportName } from '../reports/fileNames';
import { MIB } from '../base/sizes';
import { readReport } from '../reports/read';
import type { NoReport } from '../reports/read/format';
import { isOwnOutput } from '../reports/ownOutput';
import { unreadTextReport } from '../reports/read/unsupported';
import type { FoundFile } from '../workspace/findFiles';
import { asIgnoreFile } from '../suppressions/ignoreFiles';
import { PathProbe } from './disk';
import type { FileSource } from './fileSource';
import { placeFindings, placeTargets } from './places';
import { type LocalFiles, ReportedFiles } from './projectFiles';
import type { OriginFinding } from './originFinding';
import type { ParsedFiles } from '../inventory/parsedFiles';

/** V8's longest string is a little over this. */
export const MAX_REPORT_BYTES = 500 * MIB;

export interface ReportContent {
  readonly file: string;
  readonly findings: readonly OriginFinding[];
  readonly problems: readonly Problem[];
  /** The local files that the scan covers. */
  readonly scannedFiles: readonly string[];
  /** `skipped` is a file that was found by its name, and is something else. */
  readonly status: 'read' | 'skipped' | 'failed';
}

function unrelated(file: string): ReportContent {
  return { file, status: 'skipped', findings: [], problems: [], scannedFiles: [] };
}

function unread(file: string, problem: Problem): ReportContent {
  const status = isFailure(problem) ? 'failed' : 'skipped';
  return { ...unrelated(file), status, problems: [{ ...problem, file }] };
}

/** A report that can't be read fails a gate. Any other file is an error only if the user named it. */
function unreadReportProblem(why: NoReport, named: boolean): Problem {
  return why.code === 'report-unsupported'
    ? { ...why, severity: named ? 'error' : 'warning', isUnread: true }
    : { ...why, severity: named ? 'error' : 'note' };
}

async function readOne({ file, named }: FoundFile, files: ReportedFiles): Promise<ReportContent> {
  const text = await files.disk.source.readText(file, MAX_REPORT_BYTES);
  // Reading the last run's output would keep alive the findings that have since been fixed.
  if (!named && isOwnOutput(text)) {
    return unread(file, { code: 'report-own-output', severity: 'note' });
  }
  const isOtherText = !/\.(?:jsonl?|sarif)$/i.test(file) && !/^\s*(?:\{|\[\s*\{)/.test(text);
  const textReport = isOtherText ? unreadTextReport(text) : undefined;
  // Suppression files and notes are named after scanners too.
  if (isOtherText && !textReport && !named && hasReportName(file)) {
    return unrelated(file);
  }
  const report = textReport ?? readReport(text);
  if ('code' in report) {
    const content = unread(file, unreadReportProblem(report, named));
    // An OpenVEX file has the name of a report, but is read as an ignore file.
    const isIgnoreFile = content.status === 'skipped' && asIgnoreFile(file, text) !== undefined;
    return isIgnoreFile ? unrelated(file) : content;
  }
  const { placedFindings, problems } = await placeFindings(report.findings, file, files);
  return {
    file,
    status: 'read',
    findings: placedFindings,
    problems: [
      ...report.problems.map((problem) => ({ ...problem, file })),
      ...problems,
      ...files.disk.problems.splice(0),
    ],
    scannedFiles: [
      ...new Set([
        // An SBOM with a scanner's results is its own report.
        file,
        ...placedFindings.flatMap(({ file }) => file ?? []),
        ...(await placeTargets(report.scanned ?? [], file, files)),
      ]),
    ],
  };
}

/** Blocks the thread for as long as parsing takes. A report that can't be read is a problem, not an exception. */
export async function readReports(
  reports: readonly FoundFile[],
  project: LocalFiles,
  source?: FileSource,
  scanned?: ParsedFiles,
): Promise<ReportContent[]> {
  const files = new ReportedFiles(new PathProbe({ within: project.within, scanned }, source), project);
  const contributions: ReportContent[] = [];
  for (const report of reports) {
    const contribution = await readOne(report, files).catch((error: unknown) => {
      if (error instanceof LensError) {
        return unread(report.file, {
          code: 'report-unreadable',
          severity: 'error',
          isUnread: true,
          cause: error.message,
        });
      }
      throw error;
    });
    contributions.push(contribution);
  }
  return contributions;
}
