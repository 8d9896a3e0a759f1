import { readFileSync } from 'node:fs';
import path from 'node:path';
import { memoize } from 'es-toolkit';
import { v5 as uuid } from 'uuid';
import { splitPath } from '../base/paths';
import { packageNameKey } from '../ecosystems/names';
import { versionKey } from '../ecosystems/versions';
import { findRepository } from '../workspace/git';
import { foldersUpFrom, showPathFrom, tryStat } from '../workspace/paths';
import type { ScanLocation } from './options';
import type { OriginFinding } from './originFinding';

/** Changing it changes the id of every finding. */
const UUID_NAMESPACE = Buffer.from('6f0c2f5e8d1b4c7a9b3e5a41d2c8e907', 'hex');

/** Tells the repositories of one scan apart. What follows it in a subject is the same on every machine. */
const ROOT_END = '\0';

type SplitAtRoot = (folder: string) => [root: string, below: string];

/** Gives what a finding is about, which is the same for one target, package and version: a line for each. */
export function subjectFinder(
  members: readonly OriginFinding[],
  findRoot: (folder: string) => string | undefined,
): (member: OriginFinding) => string {
  const split = memoize<SplitAtRoot>((folder) => {
    const root = findRoot(folder);
    return [root ?? '', showPathFrom(root)(folder)];
  });
  const ambiguous = ambiguousSubjects(members, split);
  return (member) => {
    const short = findingSubject(member, artifactKey(member), split);
    return ambiguous.has(short) ? findingSubject(member, member.name ?? '', split) : short;
  };
}

/** For the findings of one scan. Two repositories can have the same one, and the later then has its root in its id. */
export function findingIdMaker(): (subject: string, members: readonly OriginFinding[]) => string {
  const taken = new Set<string>();
  return (subject, members) => {
    // An id from the reports themselves, so that it stays when OSV names an alias later.
    const [reportedId = ''] = members.map((member) => member.ids[0]).sort();
    const whole = `${subject}\n${reportedId}`;
    const portable = whole.slice(whole.indexOf(ROOT_END) + 1);
    const name = taken.has(portable) ? whole : portable;
    taken.add(name);
    return uuid(Buffer.from(name), UUID_NAMESPACE);
  };
}

/**
 * Gives the folder that a path counts from in a finding's id, so that the id is the same wherever the scan
 * starts: the repository's root, or else the outermost folder that is checked.
 */
export function findingRootFinder(
  locations: readonly ScanLocation[],
): (folder: string) => string | undefined {
  const checked = new Set(
    locations
      .filter(({ isReport }) => !isReport)
      .map(({ path: place }) => (tryStat(place)?.isFile() ? path.dirname(place) : place)),
  );
  return memoize(
    (folder: string) =>
      findSuperproject(path.join(folder, '.git')) ??
      foldersUpFrom(folder).findLast((each) => checked.has(each)),
  );
}

/** A submodule's files count as those of the repository that has it. */
function findSuperproject(file: string): string | undefined {
  const root = findRepository(file);
  const link = path.join(root ?? '', '.git');
  const isSubmodule =
    root && tryStat(link)?.isFile() && /\.git[\\/](?:.+[\\/])?modules[\\/]/.test(readFileSync(link, 'utf8'));
  return (isSubmodule ? findSuperproject(root) : undefined) ?? root;
}

/** Scanners leave out or guess a Maven artifact's group. */
function artifactKey({ name }: OriginFinding): string {
  return name?.slice(name.lastIndexOf(':') + 1) ?? '';
}

function findingSubject(member: OriginFinding, packageName: string, split: SplitAtRoot): string {
  const { file, target, image, report, ecosystem } = member;
  const name = packageNameKey(ecosystem, packageName);
  const version = member.version ?? '';
  if (file !== null) {
    const [root, folder] = split(path.dirname(file));
    const place = `${folder && `${folder}/`}${path.basename(file)}`;
    return `${root}${ROOT_END}${place}\n${name}\n${version && versionKey(ecosystem, version)}`;
  }
  // Reports that name no target are about one project only if they share a folder.
  const [root, place] =
    target === null && report ? split(path.dirname(report)) : ['', splitPath(target ?? '').join('/')];
  return `${root}${ROOT_END}${image ?? ''}\n${place}\n${name}\n${version.replace(/^v/, '')}`;
}

/** The subjects that one report has under two groups, as `jstl:jstl` and `javax.servlet:jstl`. */
function ambiguousSubjects(members: readonly OriginFinding[], split: SplitAtRoot): Set<string> {
  const names = new Map<string, string | null>();
  const ambiguous = new Set<string>();
  for (const member of members.filter(({ name }) => name?.includes(':'))) {
    const subject = findingSubject(member, artifactKey(member), split);
    const key = `${member.report ?? ''}\n${subject}`;
    if ((names.get(key) ?? member.name) !== member.name) {
      ambiguous.add(subject);
    }
    names.set(key, member.name);
  }
  return ambiguous;
}
