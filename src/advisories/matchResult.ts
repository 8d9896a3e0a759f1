import type { OsvAdvisory } from '../model/advisory';
import type { EcosystemName } from '../model/findings';
import type { InventoryPackage } from '../model/inventory';
import type { Problem } from '../model/problems';

/** One advisory on one package. Advisories of one vulnerability from several databases are not merged yet. */
export interface AdvisoryMatch {
  readonly package: InventoryPackage;
  readonly advisory: OsvAdvisory;
  /** Only usable ones, lowest first. */
  readonly fixedVersions: readonly string[];
}

export type NotCheckedReason =
  | { readonly cause: 'private' | 'version-not-comparable' }
  | { readonly cause: 'no-database'; readonly isOffline: boolean }
  | { readonly cause: 'osv-failed' | 'database-failed'; readonly detail: string };

/** A package whose version can't be compared with one advisory may still have matches with others. */
export type NotChecked = NotCheckedReason & { readonly package: InventoryPackage };

export interface MatchResult {
  readonly matches: readonly AdvisoryMatch[];
  /** Without the packages that the inventory already gives as `no-version` or `not-from-registry`. */
  readonly notChecked: readonly NotChecked[];
  readonly problems: readonly Problem[];
  /** How many distinct package names were sent to OSV. Cached answers send none. */
  readonly namesSent: number;
  /** When OSV last confirmed the oldest advisories that were used. Absent if none were. */
  readonly asOf?: number;
  /** The local databases that were used, with the time up to which each has OSV's advisories. */
  readonly databases: readonly { readonly ecosystem: EcosystemName; readonly asOf: number }[];
}
