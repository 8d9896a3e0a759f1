import type { FileProblem } from '../../core/findings';
import { checkDependencies } from '../dependencies/check';
import type { Engine } from '../engine';
import type { FoundFile } from '../files';
import type { ReportOutcome } from './jobs';
import { type Sighting, toSighting } from './sighting';
import type { Project } from './targets';

/** What a report, or the OSV check, adds to the list. */
export interface Contribution {
  readonly sightings: readonly Sighting[];
  readonly problems: readonly FileProblem[];
  /** How many files it stands for. With none at all, an empty list is not a clean one. */
  readonly sourcesRead: number;
}

export type ReportContribution = Contribution & ReportOutcome;

/** Reads the reports in a worker. One that can't be read is a problem, not an exception. */
export async function readReports(
  engine: Engine,
  reports: readonly FoundFile[],
  project: Project,
  signal?: AbortSignal,
): Promise<ReportContribution[]> {
  if (reports.length === 0) {
    return [];
  }
  const sightings = new Map<string, Sighting[]>(reports.map(({ file }) => [file, []]));
  const unread = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const outcomes = await engine.workers.run(
    'readReports',
    { reports, project, unread },
    {
      signal,
      onEvent(batch) {
        sightings.get(batch.file)?.push(...batch.sightings);
        setImmediate(() => {
          Atomics.sub(unread, 0, 1);
          Atomics.notify(unread, 0);
        });
      },
    },
  );
  return outcomes.map((outcome) => ({
    ...outcome,
    sightings: sightings.get(outcome.file) ?? [],
    sourcesRead: Number(outcome.status === 'read'),
  }));
}

/** Sends the files' package names and versions to OSV. */
export async function askOsv(engine: Engine, files: string[], signal?: AbortSignal): Promise<Contribution> {
  const { findings, problems, checked } = await checkDependencies(engine, files, { signal });
  const sightings = findings.map(
    ({ id, aliases, name, fixedVersions, severity, title, description, url, ...place }) =>
      toSighting(
        {
          scanner: 'osv',
          ids: [id, ...aliases],
          name,
          fixedVersions,
          severity: severity ?? undefined,
          title: title ?? undefined,
          description: description ?? undefined,
          url: url ?? undefined,
        },
        place,
        null,
        null,
      ),
  );
  return { sightings, problems, sourcesRead: checked.length };
}
