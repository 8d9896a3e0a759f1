import * as v from 'valibot';
import { LensError } from '../../base/errors';
import type { CveRecord } from '../../model/records';
import { decodeText } from '../../base/text';
import { DAY, formatDay, HOUR, toDay, toTimestamp } from '../../base/time';
import { formatNumber } from '../../model/wording';
import { parseReply } from '../../platform/http/reply';
import { readEntries, readFileEntries } from './entries';
import { ALWAYS_WAIT, type RecordPart, type TableFeed } from './feed';
import { asListed, inEveryWindow } from './record';

const FILE = 'known_exploited_vulnerabilities.json';
const trimmed = v.pipe(v.string(), v.trim());

/** The catalog has lost only a few entries in all its years. */
const MAX_LOSS = 0.02;

/** Its second address can be a few days behind. */
const MAX_ROLLBACK_MS = 7 * DAY;

const day = v.pipe(trimmed, v.regex(/^\d{4}-\d\d-\d\d/));

const ListedSchema = v.object({
  cveID: trimmed,
  // The suppression review needs it, to tell what has become exploited since it was ignored.
  dateAdded: day,
  vendorProject: v.nullish(trimmed),
  product: v.nullish(trimmed),
  vulnerabilityName: v.nullish(trimmed),
  shortDescription: v.nullish(trimmed),
  requiredAction: v.nullish(trimmed),
  dueDate: v.nullish(trimmed),
  knownRansomwareCampaignUse: v.nullish(trimmed),
});

/** What is kept of an invalid entry: its CVE is exploited all the same. */
const DamagedSchema = v.object({ cveID: trimmed, dateAdded: v.fallback(v.optional(day), undefined) });

const KevEntrySchema = v.object({
  ...ListedSchema.entries,
  dateAdded: v.optional(day),
  /** The catalog's own date. */
  dateReleased: v.optional(day),
});

type KevEntry = v.InferOutput<typeof KevEntrySchema>;

const CatalogSchema = v.object({
  dateReleased: v.fallback(v.optional(day), undefined),
  count: v.nullish(v.number()),
  vulnerabilities: v.array(v.unknown()),
});

export const kev: TableFeed<KevEntry> & RecordPart<KevEntry> = {
  name: 'kev',
  ttlMs: 6 * HOUR,
  schema: KevEntrySchema,
  url: `https://www.cisa.gov/sites/default/files/feeds/${FILE}`,
  // CISA's own site answers 403 on some networks.
  fallbackUrls: [`https://raw.githubusercontent.com/cisagov/kev-data/develop/${FILE}`],
  maxLoss: MAX_LOSS,
  timing: ALWAYS_WAIT,
  parse(bytes) {
    const { dateReleased, count, vulnerabilities } = parseReply('KEV', decodeText(bytes), CatalogSchema);
    if (count && vulnerabilities.length < count) {
      const sizes = `${formatNumber(vulnerabilities.length)} of its ${formatNumber(count)} entries`;
      throw new LensError('bad-reply', `KEV sent an incomplete list: only ${sizes}.`);
    }
    const { valid, invalid } = readFileEntries('KEV', vulnerabilities, ListedSchema);
    const damaged = readEntries(
      'KEV',
      invalid.map(({ entry }) => entry),
      DamagedSchema,
    ).valid;
    return new Map(
      [...damaged, ...valid].map((entry) => [entry.cveID.toUpperCase(), { ...entry, dateReleased }]),
    );
  },
  refuseOlder(next, copy) {
    const [sent, stored] = [releaseTime(next), releaseTime(copy)];
    // A date in the future is a mistake, and must not block every later file.
    if (stored - sent > MAX_ROLLBACK_MS && stored <= Date.now() + DAY) {
      const days = `${formatDay(sent)} instead of ${formatDay(stored)}`;
      throw new LensError('bad-reply', `KEV sent a much older list than before: from ${days}.`);
    }
  },
  fill(record, read) {
    const entry = read();
    return entry === undefined ? record : withKev(entry ? asListed(record) : record, entry);
  },
};

function releaseTime(entries: ReadonlyMap<string, KevEntry>): number {
  return [...entries.values()].reduce(
    (latest, { dateReleased, dateAdded }) =>
      Math.max(latest, Date.parse(dateReleased ?? dateAdded ?? '') || 0),
    0,
  );
}

function withKev(record: CveRecord, entry: KevEntry | null): CveRecord {
  if (!entry) {
    // A missing KEV entry doesn't undo activity that another source has reported.
    return record.hasActivity == null
      ? {
          ...record,
          hasActivity: false,
          activity: inEveryWindow(false),
          activitySourceCount: 0,
        }
      : record;
  }
  // KEV says that a CVE was exploited, not when.
  const windows = record.hasActivity ? record.activity : inEveryWindow(null);
  return {
    ...record,
    description: record.description ?? entry.shortDescription ?? null,
    platforms: record.platforms?.length
      ? record.platforms
      : [{ vendor: entry.vendorProject, product: entry.product }],
    hasActivity: true,
    activity: { ...windows, alltime: true },
    activitySourceCount: Math.max(1, record.activitySourceCount ?? 0),
    knownExploitedAt: toTimestamp(entry.dateAdded),
    kev: {
      dueDate: toDay(entry.dueDate),
      requiredAction: entry.requiredAction ?? null,
      // The catalog's other value is "Unknown", which is not "no".
      ransomware: entry.knownRansomwareCampaignUse === 'Known' ? true : null,
      name: entry.vulnerabilityName ?? null,
    },
  };
}
