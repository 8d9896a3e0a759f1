import path from 'node:path';
import { kindOfFile } from '../../core/dependencyFiles';
import type { LocatedFinding } from '../../core/findings';
import type { Problem } from '../../core/problems';
import { hasReportName } from '../../core/reportFiles';
import type { Engine } from '../engine';
import { findFiles, type FoundFile } from '../files';
import { mergeSightings } from './merge';
import { askOsv, readReportsInWorker } from './origins';
import { readReports } from './readReports';

export interface LoadOptions {
  /** Also check the dependency files against OSV. */
  readonly osv?: boolean;
  /** Leaves out a file that was found in a folder. */
  readonly skip?: (file: string) => boolean;
  /** The thread has nothing else to do, so the findings need not be copied over from a worker. */
  readonly mayBlock?: boolean;
  readonly signal?: AbortSignal;
}

export interface LoadedFindings {
  /** Merged, in the order of the reports. Those with `suppressed` set are not to be counted. */
  readonly findings: LocatedFinding[];
  readonly problems: Problem[];
  /** How many reports were read and dependency files checked. With none, an empty list is not a clean one. */
  readonly sourcesRead: number;
}

/** The findings of the files and folders on a command line. Their paths are relative to the working directory. */
export async function loadFindings(
  engine: Engine,
  paths: readonly string[],
  { osv = false, mayBlock = false, skip, signal }: LoadOptions = {},
): Promise<LoadedFindings> {
  const listsDependencies = ({ file }: Pick<FoundFile, 'file'>): boolean => kindOfFile(file) !== undefined;
  const { files, problems } = await findFiles(
    paths,
    (file) => (hasReportName(file) || (osv && listsDependencies({ file }))) && !skip?.(file),
  );
  const dependencyFiles = files.filter(listsDependencies).map(({ file }) => file);
  for (const file of osv ? [] : dependencyFiles) {
    problems.push({
      file,
      message: 'It lists dependencies, and is no report. Check it with --osv.',
      code: 'untyped',
      severity: 'error',
    });
  }
  const base = process.cwd();
  const roots = [base, ...paths.map((given) => path.resolve(given))].filter(
    (root) => !files.some(({ file }) => file === root),
  );
  const reports = files.filter((file) => !listsDependencies(file));
  const contributions = (
    await Promise.all([
      mayBlock ? readReports(reports, { roots }) : readReportsInWorker(engine, reports, { roots }, signal),
      osv ? askOsv(engine, dependencyFiles, signal) : [],
    ])
  ).flat();
  const findings = await mergeSightings(
    contributions.flatMap(({ sightings }) => sightings),
    {
      base,
      async resolveAliases(ids) {
        const answers = await engine.lookUp(ids, { depth: 'aliases', signal });
        return (id) => answers.get(id)?.advisory?.aliases;
      },
    },
  );
  return {
    findings,
    problems: [...problems, ...contributions.flatMap((contribution) => contribution.problems)],
    sourcesRead: contributions.reduce((sum, { sourcesRead }) => sum + sourcesRead, 0),
  };
}
