import * as v from 'valibot';
import { ACTIVITY_SPANS, RECORD_STATES, TAG_KINDS } from '../model/records';
import { isObject } from '../base/validate';

// The API's shapes, which JSON output, bulk files and the stores use too. Any field but an id may be missing
// or null, unknown fields are kept, and nothing is defaulted.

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

export const AffectedProductSchema = v.looseObject({
  vendor: text,
  product: text,
  package: text,
  versions: texts,
  except: texts,
  default_status: text,
});

export const SsvcSchema = v.looseObject({
  exploitation: text,
  automatable: text,
  technical_impact: text,
  decided_at: text,
});

export const KevListingSchema = v.looseObject({
  due_date: text,
  required_action: text,
  ransomware: flag,
  name: text,
});

/** The one member beyond the specification. A record without it is published and complete. */
export const CveLensSchema = v.looseObject({
  state: v.nullish(v.picklist(RECORD_STATES)),
  as_of: text,
  missing: texts,
  /** The sources whose data could not be renewed, each with the time when it last confirmed that data. */
  stale: optionalMap(v.string()),
  kev: v.nullish(KevListingSchema),
  // These come from the CVE List. A record that lacks them says nothing about them.
  title: text,
  affected: optionalList(AffectedProductSchema),
  solutions: texts,
  workarounds: texts,
  ssvc: v.nullish(SsvcSchema),
});

export const ResearchProjectSchema = v.looseObject({ present: flag, patched_at: text });

export const ExploitsSchema = v.looseObject({
  framework_modules: optionalList(FrameworkModuleSchema),
  exploit_archive: optionalList(v.unknown()),
  code_repos: optionalList(CodeRepoSchema),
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
  research_team_project: v.nullish(ResearchProjectSchema),
  exploits: v.nullish(ExploitsSchema),
  bounty_platform_reports_submitted: number,
  scores: optionalMap(v.nullish(ScoreSchema)),
  platforms: optionalList(PlatformSchema),
  most_recent_exploitation_activity_date: text,
  exploitation_activity_source_count: number,
  replacement_cve: v.optional(v.unknown()),
  cve_lens: v.nullish(CveLensSchema),
});

/** Hosted deployments put brands where the specification has neutral names. */
const NEUTRAL_NAMES = {
  record: Object.entries({ cisa_kev_added_at: 'known_exploited_added_at' }),
  exploits: Object.entries({
    metasploit: 'framework_modules',
    exploitdb: 'exploit_archive',
    github: 'code_repos',
  }),
};

function renamed(value: unknown, names: readonly [string, string][]): unknown {
  let result = value;
  for (const [branded, neutral] of names) {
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

export const IndicatorSchema = v.looseObject({ weight_category: numeral, weight: numeral, detail: text });

export const CriticalIndicatorsSchema = v.looseObject({
  scoring_model: text,
  critical_indicators_data: optionalMap(v.nullish(IndicatorSchema)),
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

export const FindingSchema = v.looseObject({
  finding_id: v.string(),
  asset_id: text,
  asset_display_name: text,
  source_id: text,
  vuln_id: text,
  state: text,
  severity: text,
  vendor: text,
  vendor_issue_id: text,
  title: text,
  description: text,
  first_seen: text,
  last_seen: text,
  state_updated_at: text,
  port: number,
  protocol: text,
  service: text,
  affected_package: text,
  affected_file_path: text,
  scan_output: text,
  has_fix: flag,
  remediation: text,
  vulnerability_url: text,
  vendor_attributes_url: text,
  scores: optionalMap(number),
  cve_identifiers: texts,
  cve_rels: texts,
});

export const SavedQuerySchema = v.looseObject({ id: v.string(), name: text, url: text, query_string: text });

export const ErrorBodySchema = v.object({ error: v.object({ code: text, message: text }) });

export type WireRecord = v.InferOutput<typeof CveRecordSchema>;

export type WireFinding = v.InferOutput<typeof FindingSchema>;
