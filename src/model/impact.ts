import type { FixStatus } from './fixStatus';
import type { Problem } from './problems';
import type { CodeUsage } from './codeUsage';

/** Worst first. */
const STATUSES = ['affected', 'unknown', 'not-affected', 'not-used'] as const;
export type ImpactStatus = (typeof STATUSES)[number];

/** A package that an advisory names. */
export interface ListedPackage {
  /** OSV's name. */
  readonly ecosystem: string;
  readonly name: string;
  /** Lowest first. There is often one for each release line. */
  readonly fixedVersions: readonly string[];
}

/** A package of the project that an advisory names, or that a scanner or service has a finding for. */
export interface ProjectPackage {
  readonly status: 'affected' | 'not-affected';
  readonly ecosystem: string | null;
  /** Null for a finding that is not about a package. */
  readonly name: string | null;
  /** The finding's own title. */
  readonly title?: string;
  readonly version: string | null;
  /** Absolute. */
  readonly file: string | null;
  /** From 1. */
  readonly line: number | null;
  /** The absolute folder of its project, if it is in one that was read. */
  readonly project?: string;
  /** The package names from a direct dependency down to this one. Empty when unknown. */
  readonly path: readonly string[];
  /** Used only for development. Null is unknown. */
  readonly dev: boolean | null;
  /** The image, host or path that a finding without a local file is about. */
  readonly asset: string | null;
  readonly fixedVersion: string | null;
  /** What a finding says of a fix that has no version. */
  readonly fixStatus?: FixStatus;
  readonly findingId: string | null;
  readonly isSuppressed: boolean;
  /** Left out if the source was not searched for it. */
  readonly codeUsage?: CodeUsage;
}

/** Whether one vulnerability affects this project. Plain data, so it can cross to a thread or a webview. */
export interface Impact {
  readonly id: string;
  /** The id was rejected as a duplicate of this one, which the answer is about. */
  readonly replacedBy?: string;
  readonly status: ImpactStatus;
  /** The affected ones first. Empty if the status is `not-used` or `unknown`. */
  readonly packages: readonly ProjectPackage[];
  /** What the advisories name, whether or not the project uses it. */
  readonly listed: readonly ListedPackage[];
  /** How many of the project's packages were compared. */
  readonly checked: number;
  /** The day of the oldest advisories that were used. Null if none were available. */
  readonly asOf: string | null;
  /** The failures come first: they say why the status is unknown, or why more may be affected. */
  readonly problems: readonly Problem[];
}

export function byImpact(a: Impact, b: Impact): number {
  return STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status);
}

/** The fix plan has a step only for a finding that counts. */
export function hasUpgrade({ findingId, isSuppressed, file, fixedVersion }: ProjectPackage): boolean {
  return findingId !== null && !isSuppressed && file !== null && fixedVersion !== null;
}

export function isImpactPending({ status, problems }: Impact): boolean {
  return status === 'unknown' && problems[0]?.code === 'project-loading';
}

/** It is unknown because a request to OSV failed, so trying again may help. */
export function isImpactUnavailable({ status, problems }: Impact): boolean {
  return (
    status === 'unknown' && problems.some((each) => each.code === 'packages-unavailable' && !each.isOffline)
  );
}
