import { LensError } from '../../core/errors';
import type { FileProblem } from '../../core/findings';
import { readReport } from '../../project/reports';
import { type FoundFile, MEGABYTE, readText } from '../files';
import { Disk } from './disk';
import { placeFindings, placePackages } from './places';
import type { Sighting } from './sighting';
import type { Project } from './targets';

/** V8's longest string is a little over this. */
export const MAX_REPORT_BYTES = 500 * MEGABYTE;

/** Few enough that taking in a batch holds the main thread for some milliseconds only. */
const BATCH_SIZE = 500;

export interface ReportOutcome {
  readonly file: string;
  /** `skipped` is a file that was found by its name, and is something else. */
  readonly status: 'read' | 'skipped' | 'failed';
  readonly problems: readonly FileProblem[];
}

async function readOne(
  { file, named }: FoundFile,
  project: Project,
  disk: Disk,
): Promise<ReportOutcome & { sightings?: Sighting[] }> {
  const failed = (message: string): ReportOutcome => ({
    file,
    status: 'failed',
    problems: [{ file, message, severity: 'error' }],
  });
  const skipped = (reason: string): ReportOutcome => ({
    file,
    status: 'skipped',
    problems: [{ file, message: `Skipped. ${reason}`, severity: 'note' }],
  });
  try {
    const report = readReport(await readText(file, MAX_REPORT_BYTES));
    if ('reason' in report) {
      return named ? failed(report.reason) : skipped(report.reason);
    }
    // Reading the last run's output would keep alive the findings that have since been fixed.
    if (!named && report.findings[0]?.scanner === 'cve-lens') {
      return skipped('CVE Lens wrote it.');
    }
    const sightings = await placeFindings(report.findings, file, project, disk);
    const notes = [...report.notes, ...new Set(sightings.flatMap(({ stale }) => stale ?? []))];
    return {
      file,
      status: 'read',
      sightings,
      problems: notes.map((message) => ({ file, message, severity: 'note' })),
    };
  } catch (error) {
    if (error instanceof LensError) {
      return failed(error.message);
    }
    throw error;
  }
}

export const findingJobs = {
  /**
   * Emits each report's sightings in batches.
   * @param input.unread Counts the batches that the main thread has yet to take in. It takes in all
   * that are waiting without a pause, so the next is held back.
   */
  async readReports(
    { reports, project, unread }: { reports: readonly FoundFile[]; project: Project; unread: Int32Array },
    emit: (batch: { file: string; sightings: Sighting[] }) => void,
  ): Promise<ReportOutcome[]> {
    const disk = new Disk();
    const outcomes: ReportOutcome[] = [];
    for (const report of reports) {
      const { sightings = [], ...outcome } = await readOne(report, project, disk);
      for (let start = 0; start < sightings.length; start += BATCH_SIZE) {
        Atomics.wait(unread, 0, 2);
        Atomics.add(unread, 0, 1);
        emit({ file: report.file, sightings: sightings.slice(start, start + BATCH_SIZE) });
      }
      outcomes.push({ ...outcome, problems: [...outcome.problems, ...disk.problems.splice(0)] });
    }
    return outcomes;
  },

  placePackages: ({
    packages,
    project,
  }: {
    packages: Parameters<typeof placePackages>[0];
    project: Project;
  }) => placePackages(packages, project, new Disk()),
};
