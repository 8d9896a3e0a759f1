import path from 'node:path';
import { uniqBy } from 'es-toolkit';
import satisfies from 'semver/functions/satisfies';
import { kindOfFile } from '../ecosystems/dependencyFiles';
import { indexBy } from '../base/lists';
import { describeProblem, type Problem } from '../model/problems';
import type { DependencyFinder } from '../inventory/fileGraph';
import type { ReportedFinding } from '../reports/read/format';
import { splitPackage } from '../ecosystems/purl';
import { modifiedAt } from '../workspace/readFile';
import type { PathProbe } from './disk';
import { type LocalFiles, ReportedFiles } from './projectFiles';
import { type FindingPlace, type OriginFinding, toOriginFinding } from './originFinding';
import { TargetResolver } from './targets';

const SBOM_NAME = /(?:bom[^\\/]*\.(?:json|xml)|\.(?:cdx|spdx)(?:\.\w+)?)$/i;

/** A checkout writes a report and its lockfile in either order. */
const SAME_MOMENT_MS = 1000;

function namesNoFile({ target, targetIsSbom, image }: ReportedFinding): boolean {
  return !image && (target === undefined || targetIsSbom === true || SBOM_NAME.test(target));
}

/** One place for each installed version, when the report names none. */
function placesIn(file: string, find: DependencyFinder | undefined, found: ReportedFinding): FindingPlace[] {
  const { name, version, affectedRange } = found;
  const ecosystem = kindOfFile(file)?.ecosystem ?? null;
  const entries = (name && find ? find(name, version ?? null) : []).filter(
    (entry) =>
      version ||
      !affectedRange ||
      !entry.version ||
      satisfies(entry.version, affectedRange, { includePrerelease: true }),
  );
  const places = [...indexBy(entries, (entry) => [version ?? entry.version])].map(([installed, [first]]) => ({
    file,
    line: first?.line ?? null,
    ecosystem,
    version: installed,
  }));
  return places.length > 0 ? places : [{ file, line: null, ecosystem, version: null }];
}

/** The lockfile in the report's folder that holds the package, at the reported version if any does. */
async function lockfileFor(
  found: ReportedFinding,
  files: readonly string[],
  disk: PathProbe,
): Promise<string | undefined> {
  const { name, ecosystem } = found;
  const candidates = files.filter((file) => !ecosystem || kindOfFile(file)?.ecosystem === ecosystem);
  for (const version of name ? new Set([found.version ?? null, null]) : []) {
    for (const file of candidates) {
      const entries = (await disk.finderFor(file))?.(name ?? '', version);
      if (entries?.some((entry) => entry.version !== null)) {
        return file;
      }
    }
  }
  return undefined;
}

async function staleness(report: string, file: string): Promise<Problem | undefined> {
  const [reportTime = Infinity, fileTime = 0] = kindOfFile(file)
    ? await Promise.all([report, file].map(modifiedAt))
    : [];
  return reportTime + SAME_MOMENT_MS < fileTime
    ? {
        code: 'report-stale',
        severity: 'note',
        file: report,
        report: path.basename(report),
        dependencyFile: path.basename(file),
      }
    : undefined;
}

/** Gives each of a report's findings its local file, its line there, and its version if it has none. */
export async function placeFindings(
  findings: readonly ReportedFinding[],
  report: string,
  projectFiles: ReportedFiles,
): Promise<{ placedFindings: OriginFinding[]; problems: Problem[] }> {
  const { disk } = projectFiles;
  const folder = path.dirname(report);
  const targets = [
    ...indexBy(findings, ({ target, image }) => [`${image ?? ''}\n${target ?? ''}`]).values(),
  ].map((packages) => ({
    path: packages[0]?.target ?? '',
    isInImage: Boolean(packages[0]?.image),
    packages,
  }));
  const files = await new TargetResolver(projectFiles, folder).resolveAll(
    targets.filter((target) => target.path),
  );
  const neighbours = disk.dependencyFilesIn(folder);
  const stale = new Map<string, Problem | undefined>();
  const placedFindings: OriginFinding[] = [];
  for (const target of targets) {
    for (const found of target.packages) {
      const file =
        (namesNoFile(found) ? await lockfileFor(found, neighbours, disk) : undefined) ?? files.get(target);
      if (file === undefined) {
        placedFindings.push(toOriginFinding(found, undefined, report, null));
        continue;
      }
      if (!stale.has(file)) {
        stale.set(file, await staleness(report, file));
      }
      const problem = stale.get(file);
      for (const place of placesIn(file, await disk.finderFor(file), found)) {
        placedFindings.push(toOriginFinding(found, place, report, problem ? describeProblem(problem) : null));
      }
    }
  }
  const outdated = uniqBy(
    [...stale.keys()].filter((file) => stale.get(file)),
    (file) => path.basename(file),
  );
  return { placedFindings, problems: outdated.flatMap((file) => stale.get(file) ?? []) };
}

/** The local files among those that a report says it scanned. */
export async function placeTargets(
  paths: readonly string[],
  report: string,
  projectFiles: ReportedFiles,
): Promise<string[]> {
  const targets = paths.map((each) => ({ path: each, isInImage: false, packages: [] }));
  const files = await new TargetResolver(projectFiles, path.dirname(report)).resolveAll(targets);
  return [...files.values()];
}

export type PackageToPlace = readonly [path: string, affectedPackage: string];

/** A service covers many projects, so its finding is here only if the file that it names holds the package. */
export async function placePackages(
  packages: readonly PackageToPlace[],
  project: LocalFiles,
  disk: PathProbe,
): Promise<(FindingPlace | undefined)[]> {
  const resolver = new TargetResolver(new ReportedFiles(disk, project));
  const places: (FindingPlace | undefined)[] = [];
  for (const [reported, affectedPackage] of packages) {
    const found = { scanner: 'service', ids: [], ...splitPackage(affectedPackage) };
    const file = await resolver.resolve({ path: reported, isInImage: false, packages: [found] });
    const [first, second] = file ? placesIn(file, await disk.finderFor(file), found) : [];
    places.push(first && second ? { ...first, version: null } : first);
  }
  return places;
}
