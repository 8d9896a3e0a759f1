import { uniqBy } from 'es-toolkit';
import * as v from 'valibot';
import { type CveRecord, type Platform } from '../../model/records';
import { CveRecordSchema } from '../../wire/schemas';
import { DAY, SECOND, toTimestamp } from '../../base/time';
import {
  CvssDataSchema,
  inEnglish,
  ReferencesSchema,
  replacementIn,
  TextsSchema,
  toCvssEntries,
} from './describe';
import { errorsById, readEntries } from './entries';
import type { IdFeed, RecordPart } from './feed';
import { isPublished, updatedBy } from './record';
import { ReceivedRecordSchema, toWireRecord } from '../../wire/records';

export const NVD_SOURCE = 'nvd@nist.gov';

const text = v.optional(v.string());
const lenientList = <T>(item: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T[]> =>
  v.optional(v.array(item), []);
const ratings = lenientList(v.object({ source: text, cvssData: CvssDataSchema }));
const MatchSchema = v.object({ vulnerable: v.optional(v.boolean(), true), criteria: v.string() });

/** Reads the `cve` member of an NVD 2.0 entry into the fields of a record that it knows. */
export const NvdRecordSchema = v.pipe(
  v.object({
    id: CveRecordSchema.entries.identifier,
    published: text,
    lastModified: text,
    vulnStatus: text,
    descriptions: TextsSchema,
    references: ReferencesSchema,
    metrics: v.optional(
      v.object({
        cvssMetricV40: ratings,
        cvssMetricV31: ratings,
        cvssMetricV30: ratings,
        cvssMetricV2: ratings,
      }),
    ),
    weaknesses: lenientList(v.object({ description: TextsSchema })),
    configurations: lenientList(
      v.object({ nodes: lenientList(v.object({ cpeMatch: lenientList(MatchSchema) })) }),
    ),
  }),
  v.transform((cve): CveRecord => {
    const description = inEnglish(cve.descriptions);
    const rejected = cve.vulnStatus === 'Rejected';
    const weaknesses = cve.weaknesses.flatMap((weakness) => weakness.description.map(({ value }) => value));
    const matches = cve.configurations.flatMap(({ nodes }) => nodes).flatMap(({ cpeMatch }) => cpeMatch);
    return {
      id: cve.id,
      description,
      cvss: toCvssEntries(
        Object.values(cve.metrics ?? {}).flatMap((list) =>
          list.map(({ cvssData: data, source }) => ({ data, source })),
        ),
      ),
      references: [...new Set(cve.references.map(({ url }) => url))],
      // `NVD-CWE-Other` and `NVD-CWE-noinfo` name no weakness.
      cwes: [...new Set(weaknesses)].filter((id) => id.startsWith('CWE-')).map((id) => ({ id })),
      publishedAt: toTimestamp(cve.published),
      updatedAt: toTimestamp(cve.lastModified),
      platforms: uniqBy(
        matches.filter(({ vulnerable }) => vulnerable).map(({ criteria }) => parseCpe(criteria)),
        ({ vendor, product }) => `${vendor ?? ''}:${product ?? ''}`,
      ),
      replacedBy: rejected ? replacementIn(description) : null,
      state: rejected ? 'rejected' : 'published',
    };
  }),
);

function parseCpe(cpe: string): Platform {
  const [vendor = null, product = null] = cpe
    .split(/(?<!\\):/, 5)
    .slice(3)
    .map((part) => part.replaceAll('\\', ''));
  return { vendor, product };
}

const PageSchema = v.object({ vulnerabilities: v.array(v.unknown()) });
const EntrySchema = v.object({ cve: NvdRecordSchema });
const EntryIdSchema = v.pipe(
  v.object({ cve: v.object({ id: v.string() }) }),
  v.transform(({ cve }) => cve.id),
);

export const nvd: IdFeed<CveRecord> & RecordPart<CveRecord> = {
  name: 'nvd',
  ttlMs: 3 * DAY,
  schema: ReceivedRecordSchema,
  toStored: toWireRecord,
  batch: { size: 100 },
  rateLimit: { calls: 5, perMs: 30 * SECOND },
  timing: { quick: 'background', summary: 'background', full: 'wait' },
  // Its rate limit is too tight to replace a CVE List that has not answered.
  isNeeded: (record, lookUp) => isPublished(record) && !record.cvss?.length && !lookUp.lacks('cve-list'),
  async fetch(client, { ids, priority }) {
    const url = `https://services.nvd.nist.gov/rest/json/cves/2.0?cveIds=${ids.join(',')}`;
    const { vulnerabilities } = await client.json({ feed: 'nvd', url, priority }, PageSchema);
    const { valid, invalid } = readEntries('NVD', vulnerabilities, EntrySchema);
    return {
      values: new Map(valid.map(({ cve }) => [cve.id, cve])),
      errors: errorsById(invalid, EntryIdSchema),
    };
  },
  fill(record, read) {
    const rated = read();
    // It only adds what the record lacks.
    return rated ? updatedBy(updatedBy(record, rated), record) : record;
  },
};
