import { checkDependencies } from '../dependencies/check';
import type { Engine } from '../engine';
import type { FoundFile } from '../files';
import type { ReportContribution } from './readReports';
import { type Contribution, type Sighting, toSighting } from './sighting';
import type { Project } from './targets';

export async function readReportsInWorker(
  engine: Engine,
  reports: readonly FoundFile[],
  project: Project,
  signal?: AbortSignal,
): Promise<ReportContribution[]> {
  if (reports.length === 0) {
    return [];
  }
  const sightings = new Map<string, Sighting[]>(reports.map(({ file }) => [file, []]));
  const waiting = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const outcomes = await engine.workers.run(
    'readReports',
    { reports, project, waiting },
    {
      signal,
      onEvent(batch) {
        sightings.get(batch.file)?.push(...batch.sightings);
        setImmediate(() => {
          Atomics.sub(waiting, 0, 1);
          Atomics.notify(waiting, 0);
        });
      },
    },
  );
  return outcomes.map((outcome) => ({
    ...outcome,
    sightings: sightings.get(outcome.file) ?? [],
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
          url,
        },
        place,
        null,
        null,
      ),
  );
  return { sightings, problems, sourcesRead: checked.length };
}
