import path from 'node:path';
import { once } from 'es-toolkit';
import { isDependencyFile, kindOfFile, kindToRead } from '../ecosystems/dependencyFiles';
import { isIncidentalFile, projectSourceTest } from '../inventory/incidental';
import { POLICY_FILE_NAME } from '../model/policy';
import type { Problem } from '../model/problems';
import { hasReportName } from '../reports/fileNames';
import { findOwnSbomSource } from '../reports/ownOutput';
import { readHead } from '../suppressions/ignoreFiles';
import { type FileFilter, findFiles, type FoundFile, unsearchedFolders } from '../workspace/findFiles';
import { tryStat } from '../workspace/paths';
import { globMatcher } from '../workspace/walk/globs';
import type { FileSource } from './fileSource';
import type { ScanLocation, ScanOptions } from './options';
import { describeBaseImages, isDockerfile } from '../inventory/baseImages';

export interface InputFiles {
  readonly reports: readonly FoundFile[];
  /** A CycloneDX file can be in both lists. */
  readonly dependencyFiles: readonly FoundFile[];
  readonly problems: readonly Problem[];
}

type Search = Pick<ScanOptions, 'locations' | 'outputFiles' | 'within'>;

/** Reports are listed even where git ignores them, as it usually does on purpose. */
export async function findInputFiles(
  { locations, outputFiles = [], within }: Search,
  source: Pick<FileSource, 'findFiles'> = { findFiles },
): Promise<InputFiles> {
  const reports = new Map<string, FoundFile>();
  const dependencyFiles = new Map<string, FoundFile>();
  const dockerfiles = new Set<string>();
  const problems: Problem[] = [];
  const searched = locations.map((location) => location.path);
  for (const location of locations) {
    const isReport = reportFilter(location);
    const isWanted: FileFilter = (file, isInIgnoredFolder) =>
      isReport(file) ||
      isDependencyFile(file, isInIgnoredFolder) ||
      (!isInIgnoredFolder && (isDockerfile(file) || isPolicy(file)));
    const found = await source.findFiles([location.path], isWanted, {
      ...location,
      within,
      isIncidental: isIncidentalFile,
    });
    problems.push(...found.problems, ...unsearchedFolders(found, searched));
    for (const each of found.files.filter(({ file, named }) => named || !isAmong(file, outputFiles))) {
      const { file, named, isInIgnoredFolder = false } = each;
      if (!named && isPolicy(file)) {
        if (!searched.includes(path.dirname(file))) {
          problems.push({ code: 'policy-not-applied', severity: 'note', file });
        }
        continue;
      }
      if (location.isReport && !named && isIncidentalFile(file) && !isReport(file)) {
        continue;
      }
      if (
        !named &&
        isDockerfile(file) &&
        !isReport(file) &&
        !kindToRead(file) &&
        !isDependencyFile(file, false)
      ) {
        dockerfiles.add(file);
        continue;
      }
      const listsDependencies =
        !location.isReport && (isDependencyFile(file, isInIgnoredFolder) || isIncidentalFile(file));
      if (listsDependencies) {
        dependencyFiles.set(file, dependencyFiles.get(file)?.named ? { file, named: true } : each);
      }
      // An SBOM's name says little: it may hold vulnerabilities, or be a scanner's report on an SBOM.
      const mayBeReport =
        isReport(file) || !listsDependencies || (named && kindOfFile(file)?.ecosystem === null);
      if (mayBeReport) {
        reports.set(file, reports.get(file)?.named ? { file, named: true } : each);
      }
    }
  }
  problems.push(...(await describeBaseImages([...dockerfiles])));
  for (const file of await findOwnSboms(dependencyFiles)) {
    problems.push({ code: 'report-own-output', severity: 'note', file });
    dependencyFiles.delete(file);
    reports.delete(file);
  }
  const isSource = projectSourceTest([...dependencyFiles.keys()]);
  const listing = [...dependencyFiles.values()].filter(({ file, named }) => named || !isSource(file));
  return { reports: [...reports.values()], dependencyFiles: listing, problems };
}

function isPolicy(file: string): boolean {
  return path.basename(file) === POLICY_FILE_NAME;
}

/** One that we wrote for a project beside it would repeat its findings, and keep those that are fixed. */
async function findOwnSboms(files: ReadonlyMap<string, FoundFile>): Promise<string[]> {
  const own: string[] = [];
  for (const { file, named } of files.values()) {
    const source = !named && kindOfFile(file)?.ecosystem === null && findOwnSbomSource(await readHead(file));
    const described = source && path.resolve(file, '..', source);
    if (described && described !== file && files.has(described)) {
      own.push(file);
    }
  }
  return own;
}

/** Whether a change to these paths can add a file to the lists or remove one. */
export function mayChangeLists(
  changed: readonly string[],
  known: InputFiles,
  { locations }: Search,
): boolean {
  const filters = locations.map(reportFilter);
  const listed = [...known.reports, ...known.dependencyFiles];
  const paths = known.dependencyFiles.map(({ file }) => file);
  const isSource = once(() => projectSourceTest(paths));
  // Such a file is saved often, and only adding or removing it changes a list.
  const isAddedOrRemoved = (place: string): boolean =>
    !isSource()(place) && paths.includes(place) !== (tryStat(place) !== undefined);
  return changed.some(
    (place) =>
      isDependencyFile(place, false) ||
      (isIncidentalFile(place) && isAddedOrRemoved(place)) ||
      isDockerfile(place) ||
      isPolicy(place) ||
      filters.some((isReport) => isReport(place)) ||
      path.basename(place) === '.gitignore' ||
      locations.some((location) => location.path === place) ||
      // A folder that is moved or deleted gives one event, and none for the files in it.
      (tryStat(place)?.isDirectory() ?? listed.some(({ file }) => file.startsWith(place + path.sep))),
  );
}

function reportFilter({ path: folder, reportGlobs = [] }: ScanLocation): (file: string) => boolean {
  const isMatch = reportGlobs.length > 0 ? globMatcher(reportGlobs) : undefined;
  return (file) =>
    hasReportName(file) || isMatch?.(path.relative(folder, file).replaceAll(path.sep, '/')) === true;
}

function isAmong(file: string, others: NonNullable<Search['outputFiles']>): boolean {
  const stats = others.length > 0 ? tryStat(file) : undefined;
  return others.some(({ dev, ino }) => stats?.ino === ino && stats.dev === dev);
}
