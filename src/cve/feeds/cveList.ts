import { pick, pickBy, uniqBy } from 'es-toolkit';
import * as v from 'valibot';
import { modelScore } from '../../model/models';
import {
  type AffectedProduct,
  type CveRecord,
  type Cwe,
  type Platform,
  type Ssvc,
} from '../../model/records';
import { CveRecordSchema } from '../../wire/schemas';
import { DAY, toTimestamp } from '../../base/time';
import { affectedProducts, named, ProductSchema } from './cveListProducts';
import {
  CvssDataSchema,
  inEnglish,
  ReferencesSchema,
  replacementIn,
  TextsSchema,
  toCvssEntries,
} from './describe';
import { fetchDocument } from './document';
import { ALWAYS_WAIT, type IdFeed, type RecordPart } from './feed';
import { NVD_SOURCE } from './nvd';
import { isPublished, updatedBy } from './record';
import { ReceivedRecordSchema, toWireRecord } from '../../wire/records';

const API = 'https://cveawg.mitre.org/api';
const text = v.optional(v.string());
const cvssData = v.optional(CvssDataSchema);

const SsvcSchema = v.object({
  type: v.literal('ssvc'),
  content: v.object({ timestamp: text, options: v.array(v.record(v.string(), v.string())) }),
});

const MetricSchema = v.object({
  cvssV4_0: cvssData,
  cvssV3_1: cvssData,
  cvssV3_0: cvssData,
  cvssV2_0: cvssData,
  other: v.fallback(v.optional(SsvcSchema), undefined),
});

const ContainerSchema = v.object({
  providerMetadata: v.optional(v.object({ shortName: text })),
  title: v.fallback(text, undefined),
  descriptions: TextsSchema,
  solutions: v.fallback(TextsSchema, []),
  workarounds: v.fallback(TextsSchema, []),
  rejectedReasons: TextsSchema,
  replacedBy: v.optional(v.array(v.string()), []),
  references: ReferencesSchema,
  affected: v.optional(v.array(ProductSchema), []),
  metrics: v.optional(v.array(MetricSchema), []),
  problemTypes: v.optional(
    v.array(
      v.object({ descriptions: v.optional(v.array(v.object({ cweId: text, description: text })), []) }),
    ),
    [],
  ),
});

const DocumentSchema = v.object({
  cveMetadata: v.object({
    cveId: CveRecordSchema.entries.identifier,
    state: v.picklist(['PUBLISHED', 'REJECTED']),
    dateReserved: text,
    datePublished: text,
    dateUpdated: text,
  }),
  containers: v.object({ cna: ContainerSchema, adp: v.optional(v.array(ContainerSchema), []) }),
});

type Container = v.InferOutput<typeof ContainerSchema>;

/** Reads a CVE JSON 5 document into the fields of a record that it knows. */
export const CveListRecordSchema = v.pipe(
  DocumentSchema,
  v.transform(({ cveMetadata: meta, containers: { cna, adp } }): CveRecord => {
    // The assigner often leaves CVSS, CWE and products to those who enrich the record later.
    const containers = [cna, ...adp];
    return {
      id: meta.cveId,
      description: inEnglish(cna.descriptions) ?? inEnglish(cna.rejectedReasons),
      cvss: toCvssEntries(
        containers.flatMap(({ metrics, providerMetadata }) =>
          metrics
            .flatMap((metric) => [metric.cvssV4_0, metric.cvssV3_1, metric.cvssV3_0, metric.cvssV2_0])
            .flatMap((data) => (data ? [{ data, source: providerMetadata?.shortName }] : [])),
        ),
      ),
      references: [...new Set(containers.flatMap(({ references }) => references.map(({ url }) => url)))],
      cwes: uniqBy(containers.flatMap(cwesIn), (cwe) => cwe.id ?? ''),
      reservedAt: toTimestamp(meta.dateReserved),
      publishedAt: toTimestamp(meta.datePublished),
      updatedAt: toTimestamp(meta.dateUpdated),
      platforms: uniqBy(containers.flatMap(platformsIn), ({ vendor, product }) =>
        JSON.stringify([vendor, product]).toLowerCase(),
      ),
      replacedBy:
        cna.replacedBy.length > 1
          ? cna.replacedBy
          : (cna.replacedBy[0] ?? replacementIn(inEnglish(cna.rejectedReasons))),
      state: meta.state === 'REJECTED' ? 'rejected' : 'published',
      title: named(cna.title),
      affected: affectedIn(containers),
      solutions: adviceIn(cna.solutions),
      workarounds: adviceIn(cna.workarounds),
      ssvc: ssvcIn(adp),
    };
  }),
);

function cwesIn({ problemTypes }: Container): Cwe[] {
  return problemTypes
    .flatMap(({ descriptions }) => descriptions)
    .flatMap(({ cweId, description = '' }) => {
      const id = /^CWE-\d+/.exec(cweId ?? description)?.[0];
      return id ? [{ id, name: description.replace(/^CWE-\d+\W*/, '').trim() || null }] : [];
    });
}

function platformsIn({ affected }: Container): Platform[] {
  return affectedProducts(affected)
    .map(({ vendor, product }) => ({ vendor, product }))
    .filter(({ vendor, product }) => vendor ?? product);
}

/** The assigner's list, unless only someone who enriched the record gives versions. */
function affectedIn(containers: readonly Container[]): AffectedProduct[] {
  const lists = containers
    .map(({ affected }) => affectedProducts(affected))
    .filter(({ length }) => length > 0);
  return lists.find((list) => list.some(({ versions }) => versions?.length)) ?? lists[0] ?? [];
}

/** Unlike a description, advice may have several entries in one language. */
function adviceIn(texts: Container['solutions']): string[] {
  const english = texts.filter(({ lang }) => /^en/i.test(lang));
  return [...new Set((english.length > 0 ? english : texts).flatMap(({ value }) => named(value) ?? []))];
}

function ssvcIn(enrichments: readonly Container[]): Ssvc | null {
  const decision = enrichments
    .filter(({ providerMetadata }) => providerMetadata?.shortName?.startsWith('CISA'))
    .flatMap(({ metrics }) => metrics)
    .find(({ other }) => other)?.other?.content;
  if (!decision) {
    return null;
  }
  const chosen = (point: string): string | null =>
    decision.options.find((option) => option[point])?.[point]?.toLowerCase() ?? null;
  return {
    exploitation: chosen('Exploitation'),
    automatable: chosen('Automatable'),
    technicalImpact: chosen('Technical Impact'),
    decidedAt: toTimestamp(decision.timestamp),
  };
}

const IdStateSchema = v.pipe(
  v.object({ state: v.string() }),
  v.transform(({ state }) => (state === 'REJECTED' ? 'rejected' : 'reserved')),
);

export const cveList: IdFeed<CveRecord> & RecordPart<CveRecord> = {
  name: 'cve-list',
  ttlMs: DAY,
  schema: ReceivedRecordSchema,
  toStored: toWireRecord,
  timing: ALWAYS_WAIT,
  // A verdict needs the record only to learn why there is no score: the CVE may have been replaced.
  isNeeded: (record, lookUp) =>
    lookUp.depth !== 'verdict' ||
    (!(isPublished(record) && modelScore(record, 'auto')) && !lookUp.isLoading('epss')),
  async fetch(client, question) {
    const [id] = question.ids;
    const request = { feed: 'cve-list', url: `${API}/cve/${id}` } as const;
    const record = await fetchDocument(
      client,
      question,
      { ...request, idsOf: ({ id }) => [id] },
      CveListRecordSchema,
    );
    if (record === 'unchanged' || record.values.size > 0) {
      return record;
    }
    // Reserved and unknown ids both get 404, so ask which this one is.
    const reservation = await fetchDocument(
      client,
      { ...question, etag: undefined },
      { ...request, url: `${API}/cve-id/${id}` },
      IdStateSchema,
    );
    const state = reservation === 'unchanged' ? undefined : reservation.values.get(id);
    return { values: new Map(state ? [[id, { id, state }]] : []) };
  },
  fill(record, read) {
    const listed = read();
    if (!listed) {
      return listed === null && !record.state ? { ...record, state: 'not-found' } : record;
    }
    // Only a published CVE gets a score, so a reservation is out of date.
    if (listed.state === 'reserved' && modelScore(record, 'auto')) {
      return record;
    }
    // NVD's own rating is not in the CVE List, so a newer record there doesn't replace it.
    const vectors = (listed.cvss ?? []).map(({ vector }) => vector);
    const byNvd = (record.cvss ?? []).filter(
      ({ sources, vector }) => sources?.includes(NVD_SOURCE) && !vectors.includes(vector),
    );
    // Only the CVE List has these, so there "none" replaces what an older record says.
    const own = pickBy(
      pick(listed, ['title', 'affected', 'solutions', 'workarounds', 'ssvc']),
      (each) => each !== undefined,
    );
    const cvss = listed.cvss?.length ? [...listed.cvss, ...byNvd] : [];
    return { ...updatedBy(record, { ...listed, cvss }), ...own };
  },
};
