import type { FoundFile } from '../files';
import { Disk } from './disk';
import { type NamedPackage, placePackages } from './places';
import { readReports, type ReportContribution } from './readReports';
import type { Sighting } from './sighting';
import type { Project } from './targets';

/** Few enough that taking in a batch holds the main thread for some milliseconds only. */
const BATCH_SIZE = 500;
const MAX_WAITING_BATCHES = 2;

export const findingJobs = {
  /**
   * Emits each report's sightings in batches, and returns the rest.
   * @param input.waiting Counts the batches that the main thread has yet to take in. It takes in all
   * that are there without a pause, so the next are held back.
   */
  async readReports(
    { reports, project, waiting }: { reports: readonly FoundFile[]; project: Project; waiting: Int32Array },
    emit: (batch: { file: string; sightings: Sighting[] }) => void,
  ): Promise<ReportContribution[]> {
    const contributions = await readReports(reports, project);
    for (const { file, sightings } of contributions) {
      for (let start = 0; start < sightings.length; start += BATCH_SIZE) {
        Atomics.wait(waiting, 0, MAX_WAITING_BATCHES);
        Atomics.add(waiting, 0, 1);
        emit({ file, sightings: sightings.slice(start, start + BATCH_SIZE) });
      }
    }
    return contributions.map((contribution) => ({ ...contribution, sightings: [] }));
  },

  placePackages: ({ packages, project }: { packages: readonly NamedPackage[]; project: Project }) =>
    placePackages(packages, project, new Disk()),
};
