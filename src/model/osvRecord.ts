import * as v from 'valibot';
import { type AffectedPackage, EVENT_KINDS, type OsvAdvisory, type VersionRange } from './advisory';
import { cvssBaseScore } from './cvssScore';
import { cvesAmong, namesOneVulnerability } from './ids';
import { truncate } from './wording';
import { isObject } from '../base/validate';

const MAX_DETAILS_LENGTH = 4000;

const text = v.nullish(v.string());
const texts = v.nullish(v.array(v.string()));
const ratings = v.nullish(v.array(v.object({ type: text, score: text })));

/** Each database fills these members in its own way. */
const freeForm = v.optional(v.unknown());

const RangeSchema = v.object({
  type: text,
  events: v.nullish(v.array(v.object({ introduced: text, fixed: text, last_affected: text, limit: text }))),
});

const AffectedSchema = v.object({
  package: v.nullish(v.object({ ecosystem: text, name: text })),
  ranges: v.nullish(v.array(RangeSchema)),
  versions: texts,
  severity: ratings,
  database_specific: freeForm,
  ecosystem_specific: freeForm,
});

/** Go's database names packages with their symbols, and RustSec names functions. */
const CodeSchema = v.object({
  imports: v.nullish(v.array(v.object({ path: v.string(), symbols: texts }))),
  affects: v.nullish(v.object({ functions: texts })),
  affected_functions: texts,
});

const RecordSchema = v.object({
  id: v.pipe(v.string(), v.nonEmpty()),
  aliases: texts,
  upstream: texts,
  related: texts,
  summary: text,
  details: text,
  withdrawn: text,
  severity: ratings,
  affected: v.nullish(v.array(AffectedSchema)),
  database_specific: freeForm,
});

/** Reads a record in OSV's format, from its API, its zip files or an OSV-Scanner report. */
export const OsvRecordSchema: v.GenericSchema<unknown, OsvAdvisory> = v.pipe(
  RecordSchema,
  v.transform(toAdvisory),
);

function toAdvisory(record: v.InferOutput<typeof RecordSchema>): OsvAdvisory {
  const affected = record.affected ?? [];
  const levels = [record, ...affected];
  const specific = (key: string): string | undefined =>
    levels
      .map(({ database_specific: members }) => isObject(members) && members[key])
      .find((value) => typeof value === 'string');
  const related = record.related?.filter(namesOneVulnerability) ?? [];
  const rated = levels.find(({ severity }) => severity?.length)?.severity;
  return {
    id: record.id,
    aliases: record.aliases ?? [],
    upstream: upstreamIds(record),
    ...(related.length > 0 && { related }),
    summary: record.summary || null,
    details: record.details ? truncate(record.details, MAX_DETAILS_LENGTH) : null,
    severity: specific('severity')?.toLowerCase().replace('moderate', 'medium') ?? null,
    cvss: rated ? newestCvss(rated) : null,
    informational: specific('informational') ?? null,
    withdrawn: Boolean(record.withdrawn),
    affected: affected.map(toAffectedPackage).filter(({ name }) => name),
  };
}

/** Older bulletins list their CVEs under `related`. For other records, that has unrelated flaws too. */
function upstreamIds({ id, aliases, upstream, related }: v.InferOutput<typeof RecordSchema>): string[] {
  const isBulletin = !namesOneVulnerability(id) && cvesAmong([id, ...(aliases ?? [])]).length === 0;
  const cves = cvesAmong(upstream?.length ? upstream : isBulletin ? (related ?? []) : []);
  return cves.length > 0 ? cves : (upstream ?? []);
}

function toAffectedPackage(entry: v.InferOutput<typeof AffectedSchema>): AffectedPackage {
  return {
    ecosystem: entry.package?.ecosystem ?? '',
    name: entry.package?.name ?? '',
    ranges: entry.ranges?.filter(({ type }) => type !== 'GIT').map(toRange) ?? [],
    versions: entry.versions ?? [],
    code: entry.ecosystem_specific ? readAffectedCode(entry.ecosystem_specific) : [],
  };
}

function readAffectedCode(specific: unknown): AffectedPackage['code'] {
  const { success, output } = v.safeParse(CodeSchema, specific);
  if (!success) {
    return [];
  }
  const functions = output.affects?.functions ?? output.affected_functions ?? [];
  return [
    ...(output.imports ?? []).map(({ path, symbols }) => ({ path, symbols: symbols ?? [] })),
    ...(functions.length > 0 ? [{ path: null, symbols: functions }] : []),
  ];
}

function toRange({ type, events }: v.InferOutput<typeof RangeSchema>): VersionRange {
  const range: VersionRange = { type: type === 'SEMVER' ? type : 'ECOSYSTEM', events: [] };
  for (const event of events ?? []) {
    for (const kind of EVENT_KINDS) {
      if (event[kind]) {
        range.events.push([kind, event[kind]]);
      }
    }
  }
  return range;
}

function newestCvss(given: NonNullable<v.InferOutput<typeof ratings>>): OsvAdvisory['cvss'] {
  for (const type of ['CVSS_V4', 'CVSS_V3', 'CVSS_V2']) {
    const vector = given.find((rating) => rating.type === type)?.score;
    const score = vector ? cvssBaseScore(vector) : null;
    if (vector && score !== null) {
      return { score, vector };
    }
  }
  return null;
}
