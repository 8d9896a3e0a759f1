import { sortBy } from 'es-toolkit';
import type { Dependency, DependencyFile, Need } from '../ecosystems/dependency';
import type { Problem } from '../model/problems';
import { findLockMismatches, type LockMismatch } from './outdated';
import type { Lock, ProjectFile } from './parsedFiles';

// A gap is a problem that says why packages may be missing. A file has one unless there is evidence against it.

const GAP = { severity: 'warning', isUnread: true } as const;

/** A package that the lockfile needs and does not have shows that it lost some. */
export function findLockfileGaps(
  { file, content, graph }: ProjectFile,
  isMember: (name: string) => boolean,
): Problem[] {
  const owners = [{ needs: content.directNeeds, line: undefined }, ...content.dependencies];
  const isOpen = (need: Need): boolean =>
    !need.mayBeUnlocked && graph.findTargets(need).length === 0 && !isMember(need.name ?? need.key);
  const open = owners
    .filter(({ needs }) => needs?.some(isOpen))
    .flatMap(({ needs = [], line }) => needs.filter(isOpen).map(({ key, name = key }) => ({ name, line })));
  const [first] = open;
  const others = new Set(open.map(({ name }) => name)).size - 1;
  return first
    ? [{ ...GAP, ...first, code: 'lockfile-incomplete', file, others, command: content.install }]
    : [];
}

export interface UnlockedManifest {
  readonly manifest: ProjectFile;
  /** What it asks for, and no other file has fixed. */
  readonly unlocked: readonly Dependency[];
  /** It has a lockfile, which could not be read. */
  readonly hasBrokenLockfile: boolean;
}

/** The gap of a manifest that no lockfile covers. */
export function findManifestGaps({ manifest, unlocked, hasBrokenLockfile }: UnlockedManifest): Problem[] {
  const { file, content } = manifest;
  const { withoutLockfile, listsAll, isProgram, lock: command } = content;
  const ranges = unlocked.filter(({ source, version }) => source === 'registry' && version === null);
  const gap = { ...GAP, file, line: ranges[0]?.line, command };
  if (withoutLockfile === 'pins-only' && ranges.length > 0) {
    return [{ ...gap, code: 'versions-not-pinned', unpinned: ranges.length }];
  }
  if (listsAll || (!isProgram && unlocked.every(({ source }) => source === 'workspace'))) {
    return [];
  }
  if (withoutLockfile) {
    return [{ ...gap, code: withoutLockfile, severity: 'note' }];
  }
  return [{ ...gap, code: hasBrokenLockfile ? 'lockfile-unreadable' : 'lockfile-missing' }];
}

/**
 * The gap of a manifest that its lockfiles don't agree with.
 * @param unlocked What none of them has.
 */
export function findDisagreement(
  file: string,
  unlocked: readonly Dependency[],
  locks: readonly Lock[],
  isMember: (name: string) => boolean,
): Problem[] {
  const missing = unlocked.filter(
    ({ name, source, mayBeUnlocked }) =>
      source !== 'workspace' &&
      !mayBeUnlocked &&
      (source === 'registry' || locks.every(({ lockfile }) => lockfile.graph.find(name, null).length === 0)),
  );
  const compared = locks.map(
    ({ lockfile, locked, overrides }): { content: DependencyFile; mismatches: LockMismatch[] } => ({
      content: lockfile.content,
      mismatches: findLockMismatches(locked, overrides).filter(({ declared }) => !isMember(declared.name)),
    }),
  );
  // Of several lockfiles, some may be left over from another package manager.
  const [closest] = sortBy(compared, [({ mismatches }) => mismatches.length]);
  const [first, ...others]: LockMismatch[] = [
    ...(closest?.mismatches ?? []),
    ...missing.map((declared) => ({ declared })),
  ];
  if (!first) {
    const extra = unlocked.find(
      ({ kind, dev, source }) => kind === 'extra' && !dev && source !== 'workspace',
    );
    return extra
      ? [{ ...GAP, code: 'extra-unlocked', severity: 'note', file, line: extra.line, name: extra.name }]
      : [];
  }
  const { declared, lockedVersion } = first;
  const difference = { name: declared.name, line: declared.line, lockedVersion, others: others.length };
  return [{ ...GAP, ...difference, code: 'lockfile-outdated', file, command: closest?.content.install }];
}
