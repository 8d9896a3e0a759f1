import type { StaleSources } from './sources';
// What is known of a CVE. A member that is absent or null is unknown. Times are ISO text.

type Maybe<T> = T | null | undefined;

/** A service or a bulk file may add members to any of its objects. They are shown and passed on. */
export interface Extensible {
  readonly unknownMembers?: Readonly<Record<string, unknown>>;
}

export interface Score extends Extensible {
  readonly score?: number | null;
  readonly percentile?: number | null;
  readonly computedAt?: string | null;
}

/** By scoring model. */
export type Scores = Readonly<Record<string, Maybe<Score>>>;

export type Cvss = {
  readonly version?: string | null;
  readonly score?: number | null;
  readonly vector?: string | null;
  readonly metrics?: Readonly<Record<string, unknown>> | null;
  readonly sources?: string[] | null;
};

export interface Cwe extends Extensible {
  readonly id?: string | null;
  readonly name?: string | null;
  readonly description?: string | null;
  readonly categoryName?: string | null;
  readonly categoryId?: string | null;
}

export interface FrameworkModule extends Extensible {
  readonly name?: string | null;
  readonly fullName?: string | null;
  readonly description?: string | null;
  readonly disclosedOn?: string | null;
  readonly modifiedAt?: string | null;
  readonly url?: string | null;
}

export interface CodeRepo extends Extensible {
  readonly repo?: string | null;
  readonly prediction?: number | null;
  readonly predictedAt?: string | null;
  readonly createdAt?: string | null;
  readonly url?: string | null;
}

export interface Exploits extends Extensible {
  readonly modules?: readonly FrameworkModule[] | null;
  /** The API leaves their shape open. The public feeds give a description, a date and a URL. */
  readonly archive?: unknown[] | null;
  readonly repos?: readonly CodeRepo[] | null;
}

export type Platform = {
  readonly vendor?: string | null;
  readonly product?: string | null;
};

export interface AffectedProduct extends Platform, Extensible {
  readonly package?: string | null;
  /** Each is a version or a range in words: "5.6.0", "14.0.0 up to 14.2.25". */
  readonly versions?: string[] | null;
  /** The unaffected ones among `versions`. */
  readonly except?: string[] | null;
  /** What the record says of the versions that it does not list: `affected`, `unaffected` or `unknown`. */
  readonly defaultStatus?: string | null;
}

/** CISA's decision points, in lower case. */
export interface Ssvc extends Extensible {
  readonly exploitation?: string | null;
  readonly automatable?: string | null;
  readonly technicalImpact?: string | null;
  readonly decidedAt?: string | null;
}

export interface KevListing extends Extensible {
  readonly dueDate?: string | null;
  readonly requiredAction?: string | null;
  readonly ransomware?: boolean | null;
  /** KEV's own name for the CVE, which free-text search covers. */
  readonly name?: string | null;
}

export interface ResearchProject extends Extensible {
  readonly present?: boolean | null;
  readonly patchedAt?: string | null;
}

export const ACTIVITY_SPANS = [
  '0_to_7_days',
  '8_to_30_days',
  '31_to_90_days',
  '91_to_365_days',
  'alltime',
] as const;

export const TAG_KINDS = [
  'actor',
  'actor_action',
  'attack_vector',
  'component',
  'keywords',
  'outcome',
  'prerequisite',
  'stride',
  'weakness',
] as const;

export const RECORD_STATES = ['published', 'rejected', 'reserved', 'not-found'] as const;

export type RecordState = (typeof RECORD_STATES)[number];

export interface CveRecord extends Extensible {
  readonly id: string;
  /** Null when the feeds that report it were unavailable. A record without one is published. */
  readonly state?: RecordState | null;
  /** When the oldest data that its verdict is based on was current. */
  readonly asOf?: string | null;
  /** The sources that it was made without. */
  readonly missingSources?: string[] | null;
  /** The sources whose data could not be renewed. A server sends it, and each reader applies its own age limit. */
  readonly staleSources?: StaleSources;
  readonly kev?: KevListing | null;
  readonly title?: string | null;
  readonly affected?: readonly AffectedProduct[] | null;
  readonly solutions?: string[] | null;
  readonly workarounds?: string[] | null;
  readonly ssvc?: Ssvc | null;
  readonly description?: string | null;
  readonly cvss?: Cvss[] | null;
  readonly cwes?: readonly Cwe[] | null;
  readonly platforms?: Platform[] | null;
  readonly references?: string[] | null;
  readonly tags?: Partial<Record<(typeof TAG_KINDS)[number], string[] | null>> | null;
  readonly reservedAt?: string | null;
  readonly publishedAt?: string | null;
  readonly updatedAt?: string | null;
  /** The API leaves its shape open: read it with `replacementIds`. */
  readonly replacedBy?: unknown;
  readonly scores?: Scores | null;
  readonly exploits?: Exploits | null;
  readonly knownExploitedAt?: string | null;
  readonly hasActivity?: boolean | null;
  /** Whether exploitation was seen, in each span of time. */
  readonly activity?: Partial<Record<(typeof ACTIVITY_SPANS)[number], boolean | null>> | null;
  readonly lastActivityOn?: string | null;
  readonly activitySourceCount?: number | null;
  readonly scannerCount?: number | null;
  readonly bountyReportCount?: number | null;
  readonly researchProject?: ResearchProject | null;
  /** What a later release of CVE Lens has added to a record that it wrote. It is only passed on. */
  readonly newerMembers?: Readonly<Record<string, unknown>>;
}

export interface MalwareHash {
  readonly md5?: string | null;
  readonly sha1?: string | null;
  readonly sha256?: string | null;
}

export interface Indicator extends Extensible {
  readonly weightCategory?: string | number | null;
  readonly weight?: string | number | null;
  readonly detail?: string | null;
}

/** What one model's score is made of. */
export interface CriticalIndicators extends Extensible {
  readonly model?: string | null;
  readonly byCategory?: Readonly<Record<string, Maybe<Indicator>>> | null;
}

export interface Change extends Extensible {
  /** The record after the change. */
  readonly record?: CveRecord | null;
  /** Open, so it stays in the API's terms. Each member is `{old, new}`; `cvss` and `scores` are the keys seen. */
  readonly diff?: Readonly<Record<string, unknown>> | null;
  readonly generatedAt?: string | null;
}

export interface ScoreHistory {
  readonly id: string;
  /** By scoring model. */
  readonly scores?: Readonly<Record<string, Maybe<readonly Score[]>>> | null;
}

export interface SavedQuery extends Extensible {
  readonly id: string;
  readonly name?: string | null;
  readonly url?: string | null;
  readonly text?: string | null;
}
