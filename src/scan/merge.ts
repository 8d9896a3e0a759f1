import { memoize, partition, sortBy } from 'es-toolkit';
import { webUrl } from '../base/escape';
import { type LocatedFinding, UNKNOWN_USAGE } from '../model/findings';
import { canonicalId, cvesAmong, isCveId, isOsvId, namesOneVulnerability } from '../model/ids';
import { indexBy } from '../base/lists';
import { fixedVersion, usableFixes } from '../ecosystems/fixedVersions';
import { showPathFrom } from '../workspace/paths';
import { findingIdMaker, subjectFinder } from './findingIdentity';
import type { OriginFinding } from './originFinding';
import { serviceFinding, withServiceFindings } from './serviceFindings';
import { joinAffectedCode } from '../model/codeUsage';

/** Findings of one vulnerability, from any origins. */
interface Group {
  /** The same for one target, package and version: a line for each. */
  subject: string;
  readonly ids: Set<string>;
  readonly members: OriginFinding[];
}

export interface MergeOptions {
  /** Paths are shown relative to this folder, or whole if there is none. */
  readonly base: string | undefined;
  /** The folder that a path counts from in an id. By default it is the base. */
  readonly findRoot?: (folder: string) => string | undefined;
  /** Gives the aliases of advisories that name no CVE. */
  readonly aliasesOf: (id: string) => readonly string[] | undefined;
}

type ShowPath = (file: string) => string;

/** Joins the groups of one subject that share an id, directly or by way of a third. */
function join(groups: Iterable<Group>): Set<Group> {
  const joined = new Set<Group>();
  const owners = new Map<string, Map<string, Group>>();
  for (const group of groups) {
    const byId = owners.get(group.subject) ?? new Map<string, Group>();
    owners.set(group.subject, byId);
    let kept: Group | undefined;
    const absorb = (into: Group, other: Group): void => {
      joined.delete(other);
      other.members.forEach((member) => into.members.push(member));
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
function borrowVersions(groups: ReadonlySet<Group>): boolean {
  const lacksVersion = ({ members }: Group): boolean => members[0]?.version === null;
  const keysOf = ({ subject, ids }: Group): string[] =>
    [...ids].map((id) => `${subject.slice(0, subject.lastIndexOf('\n'))}\n${id}`);
  const borrowers = new Map<string, Group>();
  for (const group of [...groups].filter(lacksVersion)) {
    keysOf(group).forEach((key) => borrowers.set(key, group));
  }
  let hasBorrowed = false;
  for (const group of borrowers.size > 0 ? groups : []) {
    for (const borrower of lacksVersion(group)
      ? []
      : keysOf(group).flatMap((key) => borrowers.get(key) ?? [])) {
      borrower.subject = group.subject;
      hasBorrowed = true;
    }
  }
  return hasBorrowed;
}

type Fixes = Pick<LocatedFinding, 'fixedVersions' | 'fixedVersion'>;
type Reported = Pick<LocatedFinding, 'ecosystem' | 'version' | 'fixedVersions'>;

function reportedFixes({ ecosystem, version, fixedVersions: reported }: Reported): Fixes {
  const fixedVersions = usableFixes(ecosystem, version, reported);
  return { fixedVersions, fixedVersion: fixedVersion(ecosystem, fixedVersions) };
}

function toFinding(
  { ids, members }: Group,
  ownId: string,
  show: ShowPath,
  findFixes: typeof reportedFixes,
): LocatedFinding {
  const first = <Key extends keyof OriginFinding>(key: Key): OriginFinding[Key] | null =>
    members.find((member) => member[key] !== null)?.[key] ?? null;
  // A finding stays open and current as long as one scanner says so.
  const unanimous = (key: 'suppressed' | 'stale'): string | null =>
    members.every((member) => member[key] !== null) ? first(key) : null;
  const all = (valuesOf: (member: OriginFinding) => readonly string[]): string[] => {
    const values = new Set<string>();
    members.forEach((member) => valuesOf(member).forEach((value) => values.add(value)));
    return [...values];
  };

  const cves = [...ids].filter(isCveId);
  const [id = ''] = cves.length > 0 ? cves : ids;
  const file = first('file');
  const [ecosystem, version] = [first('ecosystem'), first('version')];
  const { fixedVersions, fixedVersion: nearest } = findFixes({
    ecosystem,
    version,
    fixedVersions: all((member) => member.fixedVersions),
  });
  const hasFix = fixedVersions.length > 0;
  const affectedCode = joinAffectedCode(members.map((member) => member.affectedCode));
  return {
    id: ownId,
    advisoryId: id,
    cveIds: cves,
    vendor: first('scanner'),
    packageName: first('name'),
    displayPath: file === null ? first('target') : show(file),
    assetId: null,
    assetName: first('image'),
    title: first('title'),
    description: first('description'),
    severity: first('severity'),
    state: 'open',
    url: webUrl(first('url')) ?? null,
    hasFix: hasFix || null,
    remediation: hasFix ? `Fixed in ${fixedVersions.join(', ')}.` : null,
    scores: {},
    origin: 'project',
    scanners: all((member) => [member.scanner]),
    matches: members.map(({ scanner, id, name, purl, target, report }) => ({
      scanner,
      id,
      name,
      purl,
      target,
      report,
    })),
    aliases: [...ids].filter((other) => other !== id),
    ecosystem,
    version,
    fixedVersions,
    fixedVersion: nearest,
    cvss: first('cvss'),
    informational: first('informational'),
    usage: UNKNOWN_USAGE,
    ...(affectedCode.length > 0 && { affectedCode }),
    file,
    line: first('line'),
    reports: all(({ report }) => (report ? [report] : [])),
    suppressed: unanimous('suppressed'),
    outdated: null,
    stale: unanimous('stale'),
  };
}

/** A bulletin that its report gave no CVEs for becomes a finding for each CVE that OSV knows it to cover. */
function splitBulletin(member: OriginFinding, aliasesOf: MergeOptions['aliasesOf']): OriginFinding[] {
  const cves = member.ids.some(namesOneVulnerability)
    ? []
    : cvesAmong(member.ids.flatMap((id) => aliasesOf(id) ?? []));
  return cves.length > 1 ? cves.map((cve) => ({ ...member, ids: [cve] })) : [member];
}

/**
 * Aliases can join two distinct CVEs. They are distinct if each was also reported alone, or if the dependency check
 * matched more than one of GitHub's advisories for them. Each is then a finding, with the other ids that were reported with it and no other CVE.
 */
function separateCves(group: Group): Group[] {
  const cves = [...group.ids].filter(isCveId);
  if (cves.length < 2) {
    return [group];
  }
  const listCves = ({ ids }: OriginFinding): string[] => ids.filter(isCveId);
  const alone = indexBy(group.members, (member) => (listCves(member).length === 1 ? listCves(member) : []));
  const reviewed = group.members.filter(({ scanner, id }) => scanner === 'osv' && id.startsWith('GHSA-'));
  if (alone.size < 2 && new Set(reviewed.map(({ id }) => id)).size < 2) {
    return [group];
  }
  const idsAlone = new Map(cves.map((cve) => [cve, new Set(alone.get(cve)?.flatMap(({ ids }) => ids))]));
  return cves
    .map((cve) => {
      const isOfOthers = (id: string): boolean =>
        isCveId(id)
          ? id !== cve
          : !idsAlone.get(cve)?.has(id) && cves.some((other) => idsAlone.get(other)?.has(id));
      const members = group.members
        .filter(
          (member) =>
            member.ids.includes(cve) || (listCves(member).length === 0 && !member.ids.some(isOfOthers)),
        )
        .map((member) => (listCves(member).length > 1 ? { ...member, ids: [cve] } : member));
      const ids = new Set(
        [cve, ...members.flatMap((member) => [...member.ids, canonicalId(member.id)])].filter(
          (id) => !isOfOthers(id),
        ),
      );
      return {
        subject: `${group.subject}\n${cve}`,
        ids,
        members: sortBy(members, [({ ids }) => -ids.length]),
      };
    })
    .filter(({ members }) => members.length > 0);
}

/** Adds the aliases of the advisories that name no CVE. Returns whether there were any. */
function addAliases(groups: Iterable<Group>, aliasesOf: MergeOptions['aliasesOf']): boolean {
  let hasAdded = false;
  for (const { ids } of groups) {
    const known = [...ids];
    for (const alias of known.some(isCveId)
      ? []
      : known.filter(isOsvId).flatMap((id) => aliasesOf(id) ?? [])) {
      hasAdded = true;
      ids.add(canonicalId(alias));
    }
  }
  return hasAdded;
}

/** Makes one finding of those on one package, version and target that share an id or an alias. */
export function mergeFindings(
  reported: readonly OriginFinding[],
  { base, findRoot, aliasesOf }: MergeOptions,
): readonly LocatedFinding[] {
  const [tracked, own] = partition(reported, ({ record }) => record !== undefined);
  const show = memoize(showPathFrom(base));
  const findSubject = subjectFinder(own, (folder) => findRoot?.(folder) ?? base);
  const singles = own
    .flatMap((member) => splitBulletin(member, aliasesOf))
    .map((member) => ({ subject: findSubject(member), ids: new Set(member.ids), members: [member] }));
  let groups = join(singles);
  const hasNewAliases = addAliases(groups, aliasesOf);
  if (borrowVersions(groups) || hasNewAliases) {
    groups = join(groups);
  }
  const separate = [...groups].flatMap(separateCves);
  // Comparing versions is slow, and a long list has the same few again and again.
  const findFixes = memoize(reportedFixes, {
    getCacheKey: ({ ecosystem, version, fixedVersions }) => [ecosystem, version, ...fixedVersions].join(' '),
  });
  const makeId = findingIdMaker();
  return withServiceFindings(
    separate.map((group) => toFinding(group, makeId(group.subject, group.members), show, findFixes)),
    tracked.flatMap((each) => (each.record ? [serviceFinding(each.record, each)] : [])),
  );
}
