import path from 'node:path';
import { v5 as uuid } from 'uuid';
import { webUrl } from '../../core/escape';
import type { LocatedFinding } from '../../core/findings';
import { canonicalId, isCveId, isOsvId } from '../../core/ids';
import { segmentsOf } from '../../core/paths';
import { lowestFix } from '../../project/dependencies/fixes';
import { nameKey } from '../../project/dependencies/names';
import { versionKey } from '../../project/dependencies/versions';
import { inSlices } from '../slices';
import type { Sighting } from './sighting';

/** Changing it changes the id of every finding. */
const UUID_NAMESPACE = Buffer.from('6f0c2f5e8d1b4c7a9b3e5a41d2c8e907', 'hex');

/** Sightings of one flaw. */
interface Group {
  /** The same for one target, package and version: a line for each. */
  subject: string;
  readonly ids: Set<string>;
  readonly sightings: Sighting[];
}

export interface MergeOptions {
  /** Paths are shown relative to this folder, or whole if there is none. */
  readonly base: string | undefined;
  /** Gives the aliases of advisories that name no CVE. */
  readonly resolveAliases: (ids: string[]) => Promise<(id: string) => readonly string[] | undefined>;
}

type ShowPath = (file: string) => string;

function pathsFrom(base: string | undefined): ShowPath {
  const shown = new Map<string, string>();
  return (file) => {
    const text = shown.get(file) ?? (base ? path.relative(base, file) : file).split(path.sep).join('/');
    shown.set(file, text);
    return text;
  };
}

/** Scanners leave out or guess a Maven artifact's group. */
function artifactOf({ name }: Sighting): string {
  return name?.slice(name.lastIndexOf(':') + 1) ?? '';
}

function subjectOf(sighting: Sighting, packageName: string, show: ShowPath): string {
  const { file, target, image, report, ecosystem } = sighting;
  const name = nameKey(ecosystem, packageName);
  const version = sighting.version ?? '';
  if (file !== null) {
    return `${show(file)}\n${name}\n${version && versionKey(ecosystem, version)}`;
  }
  // Reports that name no target are about one project only if they share a folder.
  const place = target === null ? show(path.dirname(report ?? '')) : segmentsOf(target).join('/');
  return `${image ?? ''}\n${place}\n${name}\n${version.replace(/^v/, '')}`;
}

/** The subjects that one report has under two groups, as `jstl:jstl` and `javax.servlet:jstl`. */
async function namesakesIn(sightings: readonly Sighting[], show: ShowPath): Promise<Set<string>> {
  const names = new Map<string, string | null>();
  const namesakes = new Set<string>();
  for await (const sighting of inSlices(sightings.filter(({ name }) => name?.includes(':')))) {
    const subject = subjectOf(sighting, artifactOf(sighting), show);
    const key = `${sighting.report ?? ''}\n${subject}`;
    if ((names.get(key) ?? sighting.name) !== sighting.name) {
      namesakes.add(subject);
    }
    names.set(key, sighting.name);
  }
  return namesakes;
}

/** Joins the groups of one subject that share an id, directly or by way of a third. */
async function join(groups: Iterable<Group>): Promise<Set<Group>> {
  const joined = new Set<Group>();
  const owners = new Map<string, Map<string, Group>>();
  for await (const group of inSlices(groups)) {
    const byId = owners.get(group.subject) ?? new Map<string, Group>();
    owners.set(group.subject, byId);
    let kept: Group | undefined;
    const absorb = (into: Group, other: Group): void => {
      joined.delete(other);
      other.sightings.forEach((sighting) => into.sightings.push(sighting));
      for (const id of other.ids) {
        into.ids.add(id);
        byId.set(id, into);
      }
    };
    for (const id of group.ids) {
      const owner = byId.get(id);
      if (owner && kept && owner !== kept) {
        absorb(kept, owner);
      }
      kept ??= owner;
    }
    if (kept) {
      absorb(kept, group);
    } else {
      joined.add(group);
      group.ids.forEach((id) => byId.set(id, group));
    }
  }
  return joined;
}

/**
 * Once a lockfile has moved on, it no longer tells which version npm audit saw. Such a group takes the
 * version of one that has the same target, package and advisory. Returns whether any did.
 */
async function borrowVersions(groups: ReadonlySet<Group>): Promise<boolean> {
  const lacksVersion = ({ sightings }: Group): boolean => sightings[0]?.version === null;
  const keysOf = ({ subject, ids }: Group): string[] =>
    [...ids].map((id) => `${subject.slice(0, subject.lastIndexOf('\n'))}\n${id}`);
  const borrowers = new Map<string, Group>();
  for await (const group of inSlices([...groups].filter(lacksVersion))) {
    keysOf(group).forEach((key) => borrowers.set(key, group));
  }
  let hasBorrowed = false;
  for await (const group of inSlices(borrowers.size > 0 ? groups : [])) {
    for (const borrower of lacksVersion(group)
      ? []
      : keysOf(group).flatMap((key) => borrowers.get(key) ?? [])) {
      borrower.subject = group.subject;
      hasBorrowed = true;
    }
  }
  return hasBorrowed;
}

function toFinding({ subject, ids, sightings }: Group, show: ShowPath): LocatedFinding {
  const first = <Key extends keyof Sighting>(key: Key): Sighting[Key] | null =>
    sightings.find((sighting) => sighting[key] !== null)?.[key] ?? null;
  // One scanner's doubt doesn't undo another's word.
  const unanimous = (key: 'suppressed' | 'stale'): string | null =>
    sightings.every((sighting) => sighting[key] !== null) ? first(key) : null;
  const all = (valuesOf: (sighting: Sighting) => readonly string[]): string[] => {
    const values = new Set<string>();
    sightings.forEach((sighting) => valuesOf(sighting).forEach((value) => values.add(value)));
    return [...values];
  };

  const cves = [...ids].filter(isCveId);
  const [id = ''] = cves.length > 0 ? cves : ids;
  const file = first('file');
  const fixedVersions = all((sighting) => sighting.fixedVersions);
  const hasFix = fixedVersions.length > 0;
  // An id from the reports themselves, so that it stays when OSV names an alias later.
  const [reportedId = ''] = sightings.map((sighting) => sighting.ids[0]).sort();
  return {
    finding: {
      finding_id: uuid(Buffer.from(`${subject}\n${reportedId}`), UUID_NAMESPACE),
      asset_id: null,
      asset_display_name: first('image'),
      source_id: null,
      vuln_id: null,
      state: 'open',
      severity: first('severity'),
      vendor: first('scanner'),
      vendor_issue_id: id,
      title: first('title'),
      description: first('description'),
      first_seen: null,
      last_seen: null,
      state_updated_at: null,
      port: null,
      protocol: null,
      service: null,
      affected_package: first('name'),
      affected_file_path: file === null ? first('target') : show(file),
      scan_output: null,
      has_fix: hasFix || null,
      remediation: hasFix ? `Fixed in ${fixedVersions.join(', ')}.` : null,
      vulnerability_url: webUrl(first('url')) ?? null,
      vendor_attributes_url: null,
      scores: {},
      cve_identifiers: cves,
      cve_rels: [],
    },
    origin: 'project',
    scanners: all((sighting) => [sighting.scanner]),
    matches: sightings.map(({ scanner, id, name, purl, target, report }) => ({
      scanner,
      id,
      name,
      purl,
      target,
      report,
    })),
    aliases: [...ids].filter((other) => other !== id),
    ecosystem: first('ecosystem'),
    version: first('version'),
    fixedVersions,
    file,
    line: first('line'),
    reports: all(({ report }) => (report ? [report] : [])),
    suppressed: unanimous('suppressed'),
    stale: unanimous('stale'),
  };
}

/** The nearest fix. A system package's versions follow rules of their own, so there the scanner's word stands. */
export function fixedVersionOf({ ecosystem, version, fixedVersions }: LocatedFinding): string | null {
  const nearest = fixedVersions.length > 1 ? lowestFix(ecosystem, version, [fixedVersions]) : undefined;
  return nearest ?? fixedVersions[0] ?? null;
}

/** Makes one finding of the sightings on one package, version and target that share an id or an alias. */
export async function mergeSightings(
  sightings: readonly Sighting[],
  { base, resolveAliases }: MergeOptions,
): Promise<LocatedFinding[]> {
  const show = pathsFrom(base);
  const namesakes = await namesakesIn(sightings, show);
  function* singles(): Generator<Group> {
    for (const sighting of sightings) {
      const short = subjectOf(sighting, artifactOf(sighting), show);
      const subject = namesakes.has(short) ? subjectOf(sighting, sighting.name ?? '', show) : short;
      yield { subject, ids: new Set(sighting.ids), sightings: [sighting] };
    }
  }
  let groups = await join(singles());

  const unresolved: (readonly [Group, string])[] = [];
  for await (const group of inSlices(groups)) {
    const ids = [...group.ids];
    unresolved.push(...(ids.some(isCveId) ? [] : ids.filter(isOsvId).map((id) => [group, id] as const)));
  }
  const aliasesOf = await resolveAliases(unresolved.map(([, id]) => id));
  let hasNewAliases = false;
  for await (const [group, id] of inSlices(unresolved)) {
    for (const alias of aliasesOf(id) ?? []) {
      hasNewAliases = true;
      group.ids.add(canonicalId(alias));
    }
  }
  if ((await borrowVersions(groups)) || hasNewAliases) {
    groups = await join(groups);
  }

  const findings: LocatedFinding[] = [];
  for await (const group of inSlices(groups)) {
    findings.push(toFinding(group, show));
  }
  return findings;
}
