import { kindOfFile } from '../../core/dependencyFiles';
import { idsOf, type LocatedFinding } from '../../core/findings';
import type { Problem } from '../../core/problems';
import type { Intel } from '../../core/intel';
import type { Scoring } from '../../core/models';
import type { Finding } from '../../core/records';
import { count } from '../../core/wording';
import type { Engine } from '../engine';
import { inSlices } from '../slices';
import type { Place } from './sighting';
import type { Project } from './targets';

/** Few enough that handing them to a worker takes some milliseconds only. */
const BATCH_SIZE = 5000;

export interface ServiceFindings {
  readonly findings: readonly LocatedFinding[];
  readonly problems: readonly Problem[];
}

function keyOf({ affected_file_path: path, affected_package: name }: Finding): string {
  return `${path ?? ''}\n${name ?? ''}`;
}

async function placesOf(
  engine: Engine,
  findings: readonly Finding[],
  project: Project,
  signal: AbortSignal | undefined,
): Promise<Map<string | undefined, Place | undefined>> {
  const wanted = new Map<string, readonly [string, string]>();
  for await (const finding of inSlices(project.roots.length > 0 ? findings : [], signal)) {
    const { affected_file_path: path, affected_package: name } = finding;
    if (path && name && kindOfFile(path)) {
      wanted.set(keyOf(finding), [path, name]);
    }
  }
  const [keys, packages] = [[...wanted.keys()], [...wanted.values()]];
  const places = new Map<string | undefined, Place | undefined>();
  for (let start = 0; start < packages.length; start += BATCH_SIZE) {
    const input = { packages: packages.slice(start, start + BATCH_SIZE), project };
    const batch = await engine.workers.run('placePackages', input, { signal });
    batch.forEach((place, at) => places.set(keys[start + at], place));
  }
  return places;
}

function locate(finding: Finding, place?: Place): LocatedFinding {
  return {
    finding,
    origin: 'service',
    scanners: [finding.vendor ?? 'service'],
    matches: [],
    aliases: finding.cve_identifiers?.filter((id) => id !== finding.vendor_issue_id) ?? [],
    ecosystem: place?.ecosystem ?? null,
    version: place?.version ?? null,
    fixedVersions: [],
    file: place?.file ?? null,
    line: place?.line ?? null,
    reports: [],
    suppressed: null,
    stale: null,
  };
}

interface SearchOptions {
  readonly project: Project;
  readonly scoring: Scoring;
  readonly signal?: AbortSignal;
  /** Gets the start of a long list, not yet matched to files. */
  readonly onPartial?: (first: LocatedFinding[]) => void;
}

/** Passes the query to the service as it is, and matches its findings to the project's files. */
export async function searchService(
  engine: Engine,
  service: Intel,
  query: string,
  { project, scoring, signal, onPartial }: SearchOptions,
): Promise<ServiceFindings> {
  const problems: Problem[] = [];
  const skipped: string[] = [];
  const options = {
    signal,
    model: scoring.model === 'auto' ? undefined : scoring.model,
    onPartial: (first: Finding[]) => onPartial?.(first.map((finding) => locate(finding))),
    onSkipped: (reason: string) => skipped.push(reason),
    onNotice: (notice: Problem) => problems.push(notice),
  };
  const found = await service.searchFindings(query, options);
  if (skipped[0] !== undefined) {
    const message = `${count(skipped.length, 'finding')} of the service could not be read: ${skipped[0]}`;
    problems.push({ message, code: 'untyped', severity: 'error' });
  }
  const places = await placesOf(engine, found, project, signal);
  const findings: LocatedFinding[] = [];
  for await (const finding of inSlices(found, signal)) {
    findings.push(locate(finding, places.get(keyOf(finding))));
  }
  return { findings, problems };
}

/**
 * One list of both. A finding that both have stays the project's, which knows its fix, and names the
 * service's scanner too. It stands for one of the service's only: the others are on other assets.
 */
export async function withServiceFindings(
  own: readonly LocatedFinding[],
  service: readonly LocatedFinding[],
): Promise<readonly LocatedFinding[]> {
  if (own.length === 0 || service.length === 0) {
    return own.concat(service);
  }
  const keysOf = (located: LocatedFinding): string[] => [
    located.finding.finding_id,
    ...(located.line === null
      ? []
      : idsOf(located).map((id) => `${located.file ?? ''}\n${located.line}\n${id}`)),
  ];
  const all = [...own];
  const positions = new Map<string, number>();
  for await (const [position, finding] of inSlices(own.entries())) {
    keysOf(finding).forEach((key) => positions.set(key, position));
  }
  for await (const finding of inSlices(service)) {
    const position =
      keysOf(finding)
        .map((key) => positions.get(key))
        .find((each) => each !== undefined) ?? -1;
    const twin = own[position];
    if (twin && twin === all[position] && twin.suppressed === null) {
      all[position] = { ...twin, scanners: [...new Set([...twin.scanners, ...finding.scanners])] };
    } else if (twin?.finding.finding_id !== finding.finding.finding_id) {
      all.push(finding);
    }
  }
  return all;
}
