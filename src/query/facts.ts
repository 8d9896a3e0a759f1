import { cvssMajor, mainCvss } from '../model/cvss';
import type { Finding, Usage } from '../model/findings';
import { chooseModel, modelScore, type Scoring } from '../model/models';
import type { CveRecord } from '../model/records';
import type { SourceName } from '../model/sources';
import { toDay } from '../base/time';
import { assess, type Assessment, hasExploit, isExploited, worstAssessment } from '../model/verdict';
import { ACTIVITY_WINDOWS, cweKey } from './keys';
import { type CveValueKey, type FindingValueKey, listConditions, type Query, type RangeKey } from './query';
import { productNameKey } from './words';
import type { CodeUsage } from '../model/codeUsage';

// What each key means. The in-memory matchers and the offline copy's index both read records through these.

type Facts<Key extends string, Value> = Record<Key, (record: CveRecord, scoring: Scoring) => Value>;

function present<T>(values: readonly (T | null | undefined)[]): T[] {
  return values.filter((value): value is T => value != null && value !== '');
}

function names(values: readonly (string | null | undefined)[]): string[] {
  return [...new Set(present(values))].map(productNameKey);
}

function highestCvss({ cvss }: CveRecord, major: number): number | null {
  return mainCvss({ cvss: cvss?.filter((entry) => cvssMajor(entry) === major) })?.score ?? null;
}

/** The value that each range key compares, or null when it is unknown. */
export const CVE_RANGE_VALUES = {
  score: (record, { model }) => modelScore(record, model)?.score ?? null,
  cvss_score: (record) => mainCvss(record)?.score ?? null,
  cvss_v3_score: (record) => highestCvss(record, 3),
  cvss_v4_score: (record) => highestCvss(record, 4),
  published_at: (record) => toDay(record.publishedAt),
} satisfies Facts<RangeKey, number | string | null>;

/** The values that each other key matches. */
export const CVE_VALUES = {
  vendor: ({ platforms }) => names((platforms ?? []).map(({ vendor }) => vendor)),
  product: ({ platforms }) => names((platforms ?? []).map(({ product }) => product)),
  cwe: ({ cwes }) => present((cwes ?? []).map(({ id }) => cweKey(id ?? ''))),
  verdict: (record, scoring): string[] => [assess(record, scoring).verdict],
  has_exploit: (record) => [String(hasExploit(record))],
  exploitation_activity: (record) => [
    String(isExploited(record)),
    ...(record.knownExploitedAt ? ['cisa_kev'] : []),
    ...Object.entries(ACTIVITY_WINDOWS).flatMap(([window, member]) =>
      record.activity?.[member] ? [window] : [],
    ),
  ],
} satisfies Facts<CveValueKey, string[]>;

/** The fields that free text searches. A phrase lies within one of them. */
export function cveTexts({ description, platforms, kev }: CveRecord): string[] {
  const platformNames = (platforms ?? []).flatMap(({ vendor, product }) => [vendor, product]);
  return present([description, ...new Set(platformNames), kev?.name]);
}

/** A finding with what is known of it. A `RatedFinding` with `records` added is one. */
export interface FindingSubject extends Finding {
  /** The records of its CVEs. */
  readonly records: readonly CveRecord[];
  readonly aliases?: readonly string[];
  readonly ecosystem?: string | null;
  readonly usage?: Usage;
  readonly codeUsage?: CodeUsage;
  /** The packages on any path to its own, where its project's graph is known. */
  readonly listAncestors?: () => readonly string[];
  /** By default, that of the worst record. */
  readonly assessment?: Assessment;
}

const DETAIL_KEYS: readonly string[] = [
  'vendor',
  'product',
  'cwe',
  'published_at',
  'cvss_score',
  'cvss_v3_score',
  'cvss_v4_score',
];

/** Whether a query reads more of a CVE's record than its verdict does. */
export function needsDetails(query: Query<FindingValueKey>): boolean {
  return listConditions(query).some((term) => !('key' in term) || DETAIL_KEYS.includes(term.key));
}

/** Whether a query needs the source to be searched. */
export function asksUsage(query: Query<FindingValueKey>): boolean {
  return listConditions(query).some((term) => 'key' in term && term.key === 'usage');
}

const EXPLOIT_SOURCES: readonly SourceName[] = ['metasploit', 'exploit-db'];

const KEY_SOURCES: Partial<Record<string, readonly SourceName[]>> = {
  score: ['epss'],
  has_exploit: EXPLOIT_SOURCES,
  verdict: ['epss', ...EXPLOIT_SOURCES],
};

/** The sources of scores and exploits without which a query may miss a finding. */
export function sourcesNeededBy(query: Query<FindingValueKey>): SourceName[] {
  return listConditions(query).flatMap((term) => ('key' in term ? (KEY_SOURCES[term.key] ?? []) : []));
}

export function subjectIds({ advisoryId, cveIds, aliases = [] }: FindingSubject): string[] {
  return present([advisoryId, ...cveIds, ...aliases]);
}

export function findingTexts(subject: FindingSubject): string[] {
  const { title, description, packageName, displayPath, assetName } = subject;
  return [
    ...present([title, description, packageName, displayPath, assetName]),
    ...subjectIds(subject),
    ...subject.records.flatMap(cveTexts),
  ];
}

function assessSubject({ assessment, records }: FindingSubject, scoring: Scoring): Assessment {
  return assessment ?? worstAssessment(records.map((record) => assess(record, scoring)));
}

/** A finding has one score and one verdict. For the other keys of CVEs, any of its CVEs may match. */
export function findingRangeValues(
  subject: FindingSubject,
  key: RangeKey,
  scoring: Scoring,
): (number | string | null)[] {
  if (key !== 'score') {
    const shown = key === 'cvss_score' ? [subject.assessment?.cvss?.score ?? null] : [];
    return [...shown, ...subject.records.map((record) => CVE_RANGE_VALUES[key](record))];
  }
  const { scores } = subject;
  const scored = Object.keys(scores).filter((model) => scores[model] != null);
  const own = scores[chooseModel(scored, scoring.model) ?? ''];
  return [own ?? assessSubject(subject, scoring).score?.score ?? null];
}

export function findingValues(subject: FindingSubject, key: FindingValueKey, scoring: Scoring): string[] {
  const { records } = subject;
  switch (key) {
    case 'state':
    case 'severity':
      return names([subject[key]]);
    case 'asset':
      return names([subject.assetName, subject.assetId]);
    case 'package':
      return names([subject.packageName]);
    case 'cve':
      return subjectIds(subject).map((id) => id.toUpperCase());
    case 'has_fix':
      return present([subject.hasFix]).map(String);
    case 'dev':
    case 'direct':
      return present([subject.usage?.[key]]).map(String);
    case 'via':
      return names([...(subject.usage?.path.slice(0, -1) ?? []), ...(subject.listAncestors?.() ?? [])]);
    case 'usage':
      return present([subject.codeUsage?.kind]);
    case 'ecosystem':
      return names([subject.ecosystem]);
    case 'verdict':
      return [assessSubject(subject, scoring).verdict];
    case 'has_exploit':
    case 'exploitation_activity': {
      // `false` must hold for all of its CVEs.
      const values = records.flatMap((record) => CVE_VALUES[key](record));
      return values.includes('true') ? values.filter((value) => value !== 'false') : values;
    }
    default:
      return records.flatMap((record) => CVE_VALUES[key](record));
  }
}
