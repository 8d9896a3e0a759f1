import type { Problem, ProblemCode } from './problems';

/**
 * - `complete`: something lists every package, such as a lockfile that agrees with its manifests.
 * - `declared`: only what the manifests name is known.
 * - `unread`: a file that can add packages was not understood.
 */
export type Completeness = 'complete' | 'declared' | 'unread';

/** The problems of a project whose files were understood. It takes a package manager to name all its packages. */
const DECLARED: readonly ProblemCode[] = [
  'lockfile-missing',
  'lockfile-outdated',
  'extra-unlocked',
  'vendor-outdated',
  'versions-not-pinned',
  'dependencies-dynamic',
  'maven-missing',
  'maven-modules-unread',
  'maven-no-version',
  'maven-profiles-inactive',
  'resolve-incomplete',
  'sbom-incomplete',
  'pins-only',
  'declared-only',
];

/** Whether all of a project's packages are known. */
export interface ProjectStatus {
  /** OSV's name, also for an ecosystem that isn't read. Null for an SBOM, which can hold any. */
  readonly ecosystem: string | null;
  /** Absolute. */
  readonly folder: string;
  /** Its manifests and lockfiles, and the files that they include. Absolute. */
  readonly files: readonly string[];
  readonly completeness: Completeness;
  /** The code of the problem that keeps it from being complete. */
  readonly reason: ProblemCode | null;
  /** The command that would complete it, to run in its folder. Null if it is complete, or if none would. */
  readonly command: string | null;
  /** Set if the graph came from the project's own tool. */
  readonly resolvedBy?: ResolvedBy;
}

export interface ResolvedBy {
  /** As people call it, such as `Gradle`. */
  readonly tool: string;
  readonly resolvedAt: number;
}

export function needsPackageManager({ code }: Problem): boolean {
  return DECLARED.includes(code);
}

/** These fail no gate and get no message of their own, as most such projects have nothing better to commit. */
export function isAcceptedGap(code: string | null | undefined): boolean {
  return code === 'pins-only' || code === 'declared-only';
}

/** The one rule: a project is complete only if no problem says that packages may be missing. */
export function judgeCompleteness(
  problems: readonly Problem[],
): Pick<ProjectStatus, 'completeness' | 'reason' | 'command'> {
  const gaps = problems.filter(({ isUnread }) => isUnread);
  const unread = gaps.find((gap) => !needsPackageManager(gap));
  const worst = unread ?? gaps.find(({ code }) => !isAcceptedGap(code)) ?? gaps[0];
  return {
    completeness: unread ? 'unread' : worst ? 'declared' : 'complete',
    reason: worst?.code ?? null,
    command: worst?.command ?? null,
  };
}

/** What projects with a problem of this code have in common, without the details of any one of them. */
const CAUSES: Partial<Record<ProblemCode, string>> = {
  'lockfile-missing': 'There is no lockfile',
  'lockfile-outdated': 'The lockfile is outdated',
  'lockfile-incomplete': 'The lockfile is incomplete',
  'lockfile-cut-off': 'The lockfile ends too early',
  'versions-not-pinned': 'Some versions are not pinned',
  'dependencies-dynamic': 'The build sets the dependencies',
  'maven-missing': 'The local Maven repository lacks some dependencies',
};

/** The cause that a problem shares with those of other projects which the same command completes. */
export function findSharedCause({ code, command }: Problem): { title: string; command: string } | undefined {
  const title = CAUSES[code];
  return title && command ? { title, command } : undefined;
}
