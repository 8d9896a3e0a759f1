import * as v from 'valibot';

// The API's shapes are the domain types. Any field but an id may be missing or null, unknown fields
// are kept, and nothing is defaulted, so a record that is read and written again is the same record.

const text = v.nullish(v.string());
const number = v.nullish(v.number());
const flag = v.nullish(v.boolean());
const texts = v.nullish(v.array(v.string()));
const optionalList = <T extends v.GenericSchema>(
  item: T,
): v.NullishSchema<v.ArraySchema<T, undefined>, undefined> => v.nullish(v.array(item));
const optionalMap = <T extends v.GenericSchema>(
  value: T,
): v.NullishSchema<v.RecordSchema<v.StringSchema<undefined>, T, undefined>, undefined> =>
  v.nullish(v.record(v.string(), value));

const probability = v.nullish(v.pipe(v.number(), v.minValue(0), v.maxValue(1)));

export const ScoreSchema = v.looseObject({ score: probability, percentile: probability, computed_at: text });

export const CvssSchema = v.looseObject({
  version: text,
  score: number,
  vector: text,
  metrics: optionalMap(v.unknown()),
  sources: texts,
});

export const CweSchema = v.looseObject({
  identifier: text,
  name: text,
  description: text,
  category_name: text,
  category_id: text,
});

export const FrameworkModuleSchema = v.looseObject({
  name: text,
  fullname: text,
  description: text,
  disclosure_date: text,
  mod_time: text,
  url: text,
});

export const CodeRepoSchema = v.looseObject({
  repo: text,
  prediction: number,
  predicted_at: text,
  repo_created_at: text,
  url: text,
});

const PlatformSchema = v.looseObject({ vendor: text, product: text });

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

const AffectedProductSchema = v.looseObject({
  vendor: text,
  product: text,
  package: text,
  /** Each is a version or a range in words: "5.6.0", "14.0.0 up to 14.2.25". */
  versions: texts,
  /** The unaffected ones among `versions`. */
  except: texts,
  /** What the record says of the versions that it does not list: `affected`, `unaffected` or `unknown`. */
  default_status: text,
});

/** CISA's decision points, in lower case. */
const SsvcSchema = v.looseObject({
  exploitation: text,
  automatable: text,
  technical_impact: text,
  decided_at: text,
});

/** The one member beyond the specification. A record without it is published and complete. */
const CveLensSchema = v.looseObject({
  /** Null when the feeds that report it were unavailable. */
  state: v.nullish(v.picklist(RECORD_STATES)),
  as_of: text,
  missing: texts,
  /** `name` is KEV's own name for the CVE, which free-text search covers. */
  kev: v.nullish(v.looseObject({ due_date: text, required_action: text, ransomware: flag, name: text })),
  // These come from the CVE List. A record that lacks them says nothing about them.
  title: text,
  affected: optionalList(AffectedProductSchema),
  solutions: texts,
  workarounds: texts,
  ssvc: v.nullish(SsvcSchema),
});

/** A record with neutral names. Read outside data with `AnyCveRecordSchema`. */
export const CveRecordSchema = v.looseObject({
  identifier: v.pipe(v.string(), v.regex(/^CVE-\d{4}-\d{4,19}$/)),
  description: text,
  cvss: optionalList(CvssSchema),
  references: texts,
  has_exploitation_activity: flag,
  exploitation_activity: v.nullish(v.looseObject(v.entriesFromList(ACTIVITY_SPANS, flag))),
  tags: v.nullish(v.looseObject(v.entriesFromList(TAG_KINDS, texts))),
  cwes: optionalList(CweSchema),
  reserved_at: text,
  published_at: text,
  last_updated_at: text,
  known_exploited_added_at: text,
  scanner_vulnerability_count: number,
  research_team_project: v.nullish(v.looseObject({ present: flag, patched_at: text })),
  exploits: v.nullish(
    v.looseObject({
      framework_modules: optionalList(FrameworkModuleSchema),
      // The specification leaves this shape open. The public feeds give `{description, url}`.
      exploit_archive: optionalList(v.unknown()),
      code_repos: optionalList(CodeRepoSchema),
    }),
  ),
  bounty_platform_reports_submitted: number,
  scores: optionalMap(v.nullish(ScoreSchema)),
  platforms: optionalList(PlatformSchema),
  most_recent_exploitation_activity_date: text,
  exploitation_activity_source_count: number,
  // Open too: read it with `replacementsOf`.
  replacement_cve: v.optional(v.unknown()),
  cve_lens: v.nullish(CveLensSchema),
});

/** Hosted deployments put brands where the specification has neutral names. */
const NEUTRAL_NAMES = {
  record: { cisa_kev_added_at: 'known_exploited_added_at' },
  exploits: { metasploit: 'framework_modules', exploitdb: 'exploit_archive', github: 'code_repos' },
};

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function renamed(value: unknown, names: Record<string, string>): unknown {
  let result = value;
  for (const [branded, neutral] of Object.entries(names)) {
    if (isObject(result) && branded in result) {
      const { [branded]: member, ...rest } = result;
      result = { ...rest, [neutral]: rest[neutral] ?? member };
    }
  }
  return result;
}

/** Returns the same object when it has no branded name. */
export function withNeutralNames(value: unknown): unknown {
  const record = renamed(value, NEUTRAL_NAMES.record);
  if (!isObject(record)) {
    return record;
  }
  const exploits = renamed(record.exploits, NEUTRAL_NAMES.exploits);
  return exploits === record.exploits ? record : { ...record, exploits };
}

/** A record in either spelling. */
export const AnyCveRecordSchema = v.pipe(v.unknown(), v.transform(withNeutralNames), CveRecordSchema);

export const MalwareHashSchema = v.looseObject({ md5: text, sha1: text, sha256: text });

const numeral = v.nullish(v.union([v.string(), v.number()]));

export const CriticalIndicatorsSchema = v.looseObject({
  scoring_model: text,
  critical_indicators_data: optionalMap(
    v.nullish(v.looseObject({ weight_category: numeral, weight: numeral, detail: text })),
  ),
});

export const ChangeSchema = v.looseObject({
  data: v.nullish(AnyCveRecordSchema),
  /** Each member is `{old, new}`. `cvss` and `scores` are the keys seen; there may be others. */
  diff: optionalMap(v.unknown()),
  generated_at: text,
});

export const ScoreHistorySchema = v.looseObject({
  identifier: v.string(),
  scores: optionalMap(optionalList(ScoreSchema)),
});

export const SavedQuerySchema = v.looseObject({ id: v.string(), name: text, url: text, query_string: text });

export const ErrorBodySchema = v.object({ error: v.object({ code: text, message: text }) });

export type Score = v.InferOutput<typeof ScoreSchema>;
export type Cvss = v.InferOutput<typeof CvssSchema>;
export type Cwe = v.InferOutput<typeof CweSchema>;
export type FrameworkModule = v.InferOutput<typeof FrameworkModuleSchema>;
export type CodeRepo = v.InferOutput<typeof CodeRepoSchema>;
export type Platform = v.InferOutput<typeof PlatformSchema>;
export type AffectedProduct = v.InferOutput<typeof AffectedProductSchema>;
export type Ssvc = v.InferOutput<typeof SsvcSchema>;
export type RecordState = (typeof RECORD_STATES)[number];
export type CveRecord = v.InferOutput<typeof CveRecordSchema>;
export type MalwareHash = v.InferOutput<typeof MalwareHashSchema>;
export type CriticalIndicators = v.InferOutput<typeof CriticalIndicatorsSchema>;
export type Change = v.InferOutput<typeof ChangeSchema>;
export type ScoreHistory = v.InferOutput<typeof ScoreHistorySchema>;
export type SavedQuery = v.InferOutput<typeof SavedQuerySchema>;
