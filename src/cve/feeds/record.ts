import { ACTIVITY_SPANS, type CveRecord, type RecordState, TAG_KINDS } from '../../model/records';

export function inEveryWindow(activity: false | null): CveRecord['exploitation_activity'] {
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

/** The fields that have a value: an empty list says no more than null. */
function knownFields(fields: object): Record<string, unknown> {
  const isKnown = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : value != null);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isKnown(value)));
}

export function withState(record: CveRecord, state: RecordState): CveRecord {
  return { ...record, cve_lens: { ...record.cve_lens, state } };
}

/** For a CVE that a feed lists. A mirror of the CVE List can lag, and "Not found" must not hide a listing. */
export function asListed(record: CveRecord): CveRecord {
  return (record.cve_lens?.state ?? 'not-found') === 'not-found' ? withState(record, 'published') : record;
}

/** The record with every field that `newer` knows. */
export function updatedBy(record: CveRecord, newer: CveRecord): CveRecord {
  const updated = { ...record, ...knownFields(newer), cve_lens: { ...record.cve_lens, ...newer.cve_lens } };
  return withState(updated, newer.cve_lens?.state ?? 'published');
}

export function withExploits(record: CveRecord, exploits: NonNullable<CveRecord['exploits']>): CveRecord {
  const known = knownFields(exploits);
  return Object.keys(known).length > 0 ? { ...record, exploits: { ...record.exploits, ...known } } : record;
}

export function isPublished({ cve_lens }: CveRecord): boolean {
  return cve_lens?.state === 'published';
}
