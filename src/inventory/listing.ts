import path from 'node:path';
import { memoize, once, sortBy } from 'es-toolkit';
import { UNKNOWN_USAGE, type Usage } from '../model/findings';
import type { InventoryPackage } from '../model/inventory';
import { indexBy } from '../base/lists';
import type { Problem } from '../model/problems';
import type { Dependency } from '../ecosystems/dependency';
import { packageNameKey } from '../ecosystems/names';
import { type LockMismatch, mismatchesIn } from './outdated';
import { usageInLockfile, usageInManifest } from './usage';
import type { Includes } from './includes';
import { isLocked, type Lock, type Project, type ProjectFile } from './project';
import { ancestorFolders } from './workspaceFiles';

export interface ListedFile {
  readonly file: string;
  readonly ecosystem: string | null;
  readonly packages: readonly InventoryPackage[];
  readonly problems: readonly Problem[];
}

/** Each package is listed where its version is fixed: in the lockfile, or else in the manifest. */
export function listFiles(project: Project, includes: Includes): ListedFile[] {
  const given = new Set(includes.files);
  const manifests = includes.files.filter(({ content }) => content.role === 'manifest');
  const locks = new Map(manifests.map((manifest) => [manifest, project.locksOf(manifest)]));
  const byLockfile = indexBy([...locks.values()].flat(), ({ lockfile }) => [lockfile]);
  const ownNames = new Set(manifests.map(({ content }) => content.ownName));
  const isPinnedElsewhere = pinFinder(includes);
  const versionsElsewhere = lockFinder(includes);

  return [...new Set([...given, ...byLockfile.keys()])].map((read) => {
    const ownLocks = locks.get(read);
    if (!ownLocks) {
      return listLockfile(read, byLockfile.get(read) ?? [], given.has(read));
    }
    if (includes.constraints.has(read)) {
      const pins = read.content.dependencies.filter(({ version }) => version !== null);
      return listed(read, pins, () => UNKNOWN_USAGE);
    }
    // Yarn 1 and pnpm lock nothing for a member of the workspace that another asks for by version.
    const isMember = ({ name, requirement }: Dependency): boolean =>
      ownNames.has(name) && (ownLocks.length > 0 || requirement?.value === '*');
    const own = read.content.dependencies.filter(
      (each) =>
        !each.isDeclarationOnly &&
        !isLocked(each, ownLocks) &&
        !isMember(each) &&
        !isPinnedElsewhere(read, each),
    );
    const unlocked = own.filter((each) => versionsElsewhere(each).length === 0);
    // A version that other projects have locked stays listed here too, as this is the line that people edit.
    const inEffect = own.filter((each) => versionsElsewhere(each).includes(each.version));
    const problems =
      ownLocks.length > 0
        ? outdatedIn(read, unlocked, ownLocks, (lock) =>
            mismatchesIn(lock.locked, project.overridesOf(lock.lockfile)).filter(
              ({ declared }) => !isMember(declared),
            ),
          )
        : unresolvedIn(project, read, unlocked);
    return listed(read, sortBy([...unlocked, ...inEffect], ['line']), usageInManifest(read.graph), problems);
  });
}

/** A member of a workspace may be checked alone. Then only its part of the lockfile is listed. */
function listLockfile(read: ProjectFile, locks: readonly Lock[], isWhole: boolean): ListedFile {
  const manifests = locks.map(({ locked }) => locked);
  const entries = isWhole
    ? read.content.dependencies
    : [...read.graph.reachableFrom(manifests.flatMap((locked) => [...locked.values()].flat()))];
  return listed(read, entries, usageInLockfile(read.graph, manifests));
}

/**
 * Finds the Python ranges that a requirements file pins: one that is joined to theirs by includes, or one
 * beside their `pyproject.toml`.
 */
function pinFinder(includes: Includes): (file: ProjectFile, dependency: Dependency) => boolean {
  const pinned = new Set<string>();
  for (const read of includes.files.filter(({ content }) => content.format === 'requirements.txt')) {
    for (const { name } of read.content.dependencies.filter(({ version }) => version !== null)) {
      pinned.add(`${includes.groupOf(read).file} ${packageNameKey('PyPI', name)}`);
      pinned.add(`${path.dirname(read.file)} ${packageNameKey('PyPI', name)}`);
    }
  }
  return (read, dependency) => {
    const scope =
      read.content.format === 'pyproject.toml' ? path.dirname(read.file) : includes.groupOf(read).file;
    return isRange(dependency) && pinned.has(`${scope} ${packageNameKey('PyPI', dependency.name)}`);
  };
}

/** Finds a dependency's versions in the lockfiles of its `lockedIn`. */
function lockFinder({ files }: Includes): (dependency: Dependency) => (string | null)[] {
  const lockfiles = files.filter(({ content }) => content.role === 'lockfile');
  const byFolder = once(() => indexBy(lockfiles, ({ file }) => ancestorFolders(file)));
  const lockedBelow = memoize((folder: string) => {
    const entries = (byFolder().get(folder) ?? []).flatMap(({ content }) =>
      content.dependencies.map(({ ecosystem, name, version }) => ({
        key: `${content.format} ${packageNameKey(ecosystem, name)}`,
        version,
      })),
    );
    return indexBy(entries, ({ key }) => [key]);
  });
  return ({ ecosystem, name, lockedIn }) =>
    lockedIn?.formats
      .flatMap(
        (format) => lockedBelow(lockedIn.below).get(`${format} ${packageNameKey(ecosystem, name)}`) ?? [],
      )
      .map(({ version }) => version) ?? [];
}

function isRange({ source, version }: Dependency): boolean {
  return source === 'registry' && version === null;
}

function unresolvedIn(
  project: Project,
  { file, content }: ProjectFile,
  unlocked: readonly Dependency[],
): Problem[] {
  const ranges = unlocked.filter(isRange);
  const failure = { file, line: ranges[0]?.line, severity: 'warning', isUnread: true } as const;
  if (content.format === 'requirements.txt') {
    return ranges.length > 0 ? [{ ...failure, code: 'versions-not-pinned', unpinned: ranges.length }] : [];
  }
  if (content.lock === undefined || unlocked.every(({ source }) => source !== 'registry')) {
    return [];
  }
  const [unreadable] = project.partnersOf(file);
  if (unreadable !== undefined) {
    return [{ ...failure, code: 'lockfile-unreadable' }];
  }
  const severity = ranges.length > 0 || content.needsLockfile ? 'warning' : 'note';
  return [{ ...failure, severity, code: 'lockfile-missing', command: content.lock }];
}

function outdatedIn(
  { file, content }: ProjectFile,
  unlocked: readonly Dependency[],
  locks: readonly Lock[],
  mismatchesOf: (lock: Lock) => LockMismatch[],
): Problem[] {
  const missing = unlocked.filter(({ source, mayBeUnlocked }) => source === 'registry' && !mayBeUnlocked);
  const stale = locks.map((lock) => ({
    ...lock,
    mismatches: mismatchesOf(lock),
  }));
  // Of several lockfiles, some may be left over from another package manager.
  const [closest] = sortBy(stale, [({ mismatches }) => mismatches.length]);
  const mismatches = closest?.mismatches ?? [];
  const [first, ...others]: LockMismatch[] = [...mismatches, ...missing.map((declared) => ({ declared }))];
  if (!first) {
    return [];
  }
  const isFailure = mismatches.length > 0 || missing.some(isRange) || content.needsLockfile;
  return [
    {
      code: 'lockfile-outdated',
      severity: isFailure ? 'warning' : 'note',
      isUnread: true,
      file,
      line: first.declared.line,
      name: first.declared.name,
      lockedVersion: first.lockedVersion,
      others: others.length,
      command: closest?.lockfile.content.install ?? '',
    },
  ];
}

function listed(
  { file, content }: ProjectFile,
  entries: readonly Dependency[],
  usageOf: (entry: Dependency) => Usage,
  problems: readonly Problem[] = [],
): ListedFile {
  const packages = new Map<string, InventoryPackage>();
  for (const entry of entries.filter(({ source }) => source !== 'workspace')) {
    const { ecosystem, name, version, line, source } = entry;
    const isExact = version !== null && !entry.isBranch;
    const unchecked = source === 'remote' ? 'not-from-registry' : isExact ? null : 'no-version';
    const key = `${ecosystem} ${packageNameKey(ecosystem, name)} ${version} ${unchecked}`;
    const [first, usage] = [packages.get(key), usageOf(entry)];
    packages.set(
      key,
      first
        ? { ...first, ...merged(first, usage) }
        : { ecosystem, name, version, file, line, ...usage, unchecked },
    );
  }
  return {
    file,
    ecosystem: content.ecosystem,
    packages: [...packages.values()],
    problems: [...content.problems, ...problems],
  };
}

/** One version can be installed in several places. It is direct if any copy is, and for development if all are. */
function merged(a: Usage, b: Usage): Usage {
  const prefersB = b.direct ? !a.direct : !a.direct && (a.path.length === 0 || (a.dev && b.dev === false));
  return {
    direct: a.direct || b.direct || (a.direct ?? b.direct),
    dev: a.dev === false || b.dev === false ? false : a.dev && b.dev,
    path: prefersB ? b.path : a.path,
  };
}
