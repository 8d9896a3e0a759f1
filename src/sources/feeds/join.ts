import { epssModelOn } from '../../core/models';
import {
  ACTIVITY_SPANS,
  type CodeRepo,
  type CveRecord,
  type Cwe,
  type FrameworkModule,
  type RecordState,
  TAG_KINDS,
} from '../../core/records';
import { toDay, toTimestamp } from '../../core/time';
import type { EpssPoint } from './epss';
import type { ArchiveEntry } from './exploitDb';
import type { KevEntry } from './kev';
import { NVD_SOURCE } from './nvd';

/** What each feed says of one CVE. Null: the feed doesn't list it. Absent: the feed was not had. */
export interface FeedParts {
  /** A whole record that the other parts bring up to date. */
  readonly base?: CveRecord;
  readonly cveList?: CveRecord | null;
  readonly nvd?: CveRecord | null;
  readonly epss?: EpssPoint | null;
  readonly kev?: KevEntry | null;
  readonly modules?: FrameworkModule[] | null;
  readonly archive?: ArchiveEntry[] | null;
  readonly repos?: CodeRepo[] | null;
  readonly cweNamed?: (id: string) => Cwe | null | undefined;
}

function inEveryWindow(activity: false | null): CveRecord['exploitation_activity'] {
  return Object.fromEntries(ACTIVITY_SPANS.map((window) => [window, activity]));
}

/** Every field of the API's record, with nothing known. */
export function emptyRecord(identifier: string): CveRecord {
  return {
    identifier,
    description: null,
    cvss: [],
    references: [],
    has_exploitation_activity: null,
    exploitation_activity: inEveryWindow(null),
    tags: Object.fromEntries(TAG_KINDS.map((tag) => [tag, []])),
    cwes: [],
    reserved_at: null,
    published_at: null,
    last_updated_at: null,
    known_exploited_added_at: null,
    scanner_vulnerability_count: null,
    research_team_project: null,
    exploits: { framework_modules: [], exploit_archive: [], code_repos: [] },
    bounty_platform_reports_submitted: null,
    scores: {},
    platforms: [],
    most_recent_exploitation_activity_date: null,
    exploitation_activity_source_count: null,
    replacement_cve: null,
    cve_lens: { state: null, as_of: null, missing: [], kev: null },
  };
}

/** The caller fills in `cve_lens.as_of` and `cve_lens.missing`. */
export function joinFeeds(id: string, parts: FeedParts): CveRecord {
  const { base, cveList, nvd, epss, kev, cweNamed } = parts;
  const record = base ? { ...base } : emptyRecord(id);
  for (const description of [nvd, cveList]) {
    Object.assign(record, knownFields(description ?? {}));
  }
  if (cveList?.cvss?.length && base?.cvss) {
    // NVD's own rating is not in the CVE List, so a newer List record doesn't replace it.
    const vectors = cveList.cvss.map(({ vector }) => vector);
    const byNvd = base.cvss.filter(
      ({ sources, vector }) => sources?.includes(NVD_SOURCE) && !vectors.includes(vector),
    );
    record.cvss = [...cveList.cvss, ...byNvd];
  }
  if (epss) {
    const score = { score: epss.epss, percentile: epss.percentile, computed_at: toTimestamp(epss.date) };
    record.scores = { ...record.scores, [epssModelOn(epss.date)]: score };
  }
  if (record.cwes && cweNamed) {
    record.cwes = record.cwes.map((cwe) => ({ ...cwe, ...cweNamed(cwe.identifier ?? '') }));
  }
  const exploits = knownFields({
    framework_modules: parts.modules,
    exploit_archive: parts.archive,
    code_repos: parts.repos,
  });
  if (Object.keys(exploits).length > 0) {
    record.exploits = { ...record.exploits, ...exploits };
  }
  record.cve_lens = { state: stateIn(parts), as_of: null, missing: [], kev: base?.cve_lens?.kev ?? null };
  return kev === undefined ? record : withKev(record, kev);
}

function knownFields(fields: object): Record<string, unknown> {
  const isKnown = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : value != null);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isKnown(value)));
}

export function stateIn({ base, cveList, nvd, epss, kev }: FeedParts): RecordState | null {
  const described = cveList ?? nvd ?? base;
  if (described) {
    return described.cve_lens?.state ?? 'published';
  }
  // A mirror of the CVE List can lag, and "Not found" must not hide a score or a listing.
  if (epss ?? kev) {
    return 'published';
  }
  return cveList === null ? 'not-found' : null;
}

function withKev(record: CveRecord, entry: KevEntry | null): CveRecord {
  if (!entry) {
    // KEV's silence doesn't undo activity that another source has reported.
    return record.has_exploitation_activity == null
      ? {
          ...record,
          has_exploitation_activity: false,
          exploitation_activity: inEveryWindow(false),
          exploitation_activity_source_count: 0,
        }
      : record;
  }
  // KEV says that a CVE was exploited, not when.
  const windows = record.has_exploitation_activity ? record.exploitation_activity : inEveryWindow(null);
  return {
    ...record,
    description: record.description ?? entry.shortDescription ?? null,
    platforms: record.platforms?.length
      ? record.platforms
      : [{ vendor: entry.vendorProject, product: entry.product }],
    has_exploitation_activity: true,
    exploitation_activity: { ...windows, alltime: true },
    exploitation_activity_source_count: Math.max(1, record.exploitation_activity_source_count ?? 0),
    known_exploited_added_at: toTimestamp(entry.dateAdded),
    cve_lens: {
      ...record.cve_lens,
      kev: {
        due_date: toDay(entry.dueDate),
        required_action: entry.requiredAction ?? null,
        // The catalogue's other value is "Unknown", which is not "no".
        ransomware: entry.knownRansomwareCampaignUse === 'Known' ? true : null,
        name: entry.vulnerabilityName ?? null,
      },
    },
  };
}
