import { ACTIVITY_SPANS, type CveRecord, TAG_KINDS } from '../../model/records';

export function inEveryWindow(activity: false | null): CveRecord['activity'] {
  return Object.fromEntries(ACTIVITY_SPANS.map((window) => [window, activity]));
}

/** Every field that the API has, with nothing known. */
export function emptyRecord(id: string): CveRecord {
  return {
    id,
    description: null,
    cvss: [],
    references: [],
    hasActivity: null,
    activity: inEveryWindow(null),
    tags: Object.fromEntries(TAG_KINDS.map((tag) => [tag, []])),
    cwes: [],
    reservedAt: null,
    publishedAt: null,
    updatedAt: null,
    knownExploitedAt: null,
    scannerCount: null,
    researchProject: null,
    exploits: { modules: [], archive: [], repos: [] },
    bountyReportCount: null,
    scores: {},
    platforms: [],
    lastActivityOn: null,
    activitySourceCount: null,
    replacedBy: null,
    state: null,
    asOf: null,
    missingSources: [],
    kev: null,
  };
}

/** The fields that have a value: an empty list says no more than null. */
function knownFields(fields: object): Record<string, unknown> {
  const isKnown = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : value != null);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isKnown(value)));
}

/** For a CVE that a feed lists. A mirror of the CVE List can lag, and "Not found" must not hide a listing. */
export function asListed(record: CveRecord): CveRecord {
  return (record.state ?? 'not-found') === 'not-found' ? { ...record, state: 'published' } : record;
}

/** The record with every field that `newer` knows. */
export function updatedBy(record: CveRecord, newer: CveRecord): CveRecord {
  return { ...record, ...knownFields(newer), state: newer.state ?? 'published' };
}

export function withExploits(record: CveRecord, exploits: NonNullable<CveRecord['exploits']>): CveRecord {
  const known = knownFields(exploits);
  return Object.keys(known).length > 0 ? { ...record, exploits: { ...record.exploits, ...known } } : record;
}

export function isPublished({ state }: CveRecord): boolean {
  return state === 'published';
}
