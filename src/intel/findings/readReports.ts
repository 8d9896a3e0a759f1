import { LensError } from '../../core/errors';
import { MIB } from '../../core/sizes';
import { readReport } from '../../project/reports';
import { type FoundFile, readText } from '../files';
import { Disk } from './disk';
import { placeFindings } from './places';
import type { Contribution } from './sighting';
import type { Project } from './targets';

/** V8's longest string is a little over this. */
export const MAX_REPORT_BYTES = 500 * MIB;

export interface ReportContribution extends Contribution {
  readonly file: string;
  /** `skipped` is a file that was found by its name, and is something else. */
  readonly status: 'read' | 'skipped' | 'failed';
}

function unread(file: string, status: 'skipped' | 'failed', cause: string): ReportContribution {
  const problem =
    status === 'failed'
      ? ({ file, message: cause, code: 'untyped', severity: 'error' } as const)
      : ({ file, message: `Skipped. ${cause}`, code: 'untyped', severity: 'note' } as const);
  return { file, status, sightings: [], problems: [problem], sourcesRead: 0 };
}

async function readOne(
  { file, named }: FoundFile,
  project: Project,
  disk: Disk,
): Promise<ReportContribution> {
  const report = readReport(await readText(file, MAX_REPORT_BYTES));
  if ('reason' in report) {
    return unread(file, named ? 'failed' : 'skipped', report.reason);
  }
  // Reading the last run's output would keep alive the findings that have since been fixed.
  if (!named && report.findings[0]?.scanner === 'cve-lens') {
    return unread(file, 'skipped', 'CVE Lens wrote it.');
  }
  const sightings = await placeFindings(report.findings, file, project, disk);
  const notes = [...report.notes, ...new Set(sightings.map(({ stale }) => stale))]
    .filter((message) => message !== null)
    .map((message) => ({ file, message, code: 'untyped', severity: 'note' }) as const);
  return {
    file,
    status: 'read',
    sightings,
    problems: [...notes, ...disk.problems.splice(0)],
    sourcesRead: 1,
  };
}

/** Holds the thread for as long as parsing takes. A report that can't be read is a problem, not an exception. */
export async function readReports(
  reports: readonly FoundFile[],
  project: Project,
): Promise<ReportContribution[]> {
  const disk = new Disk();
  const contributions: ReportContribution[] = [];
  for (const report of reports) {
    const contribution = await readOne(report, project, disk).catch((error: unknown) => {
      if (error instanceof LensError) {
        return unread(report.file, 'failed', error.message);
      }
      throw error;
    });
    contributions.push(contribution);
  }
  return contributions;
}
