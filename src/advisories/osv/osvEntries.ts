import * as v from 'valibot';
import { emptyAdvisory, type OsvAdvisory, OsvAdvisorySchema } from '../../model/advisory';
import { OsvRecordSchema } from '../../model/osvRecord';
import { DAY } from '../../base/time';
import { fetchDocument } from '../../cve/feeds/document';
import type { IdFeed } from '../../cve/feeds/feed';
import { OSV_API } from '../../cve/feeds/osv';

const EntrySchema = v.object({
  advisory: v.nullable(OsvAdvisorySchema),
  /** For many CVE ids OSV has no record, and names only the aliases. */
  aliases: v.array(v.string()),
});

/** What OSV has under one id. */
export type OsvEntry = v.InferOutput<typeof EntrySchema>;

const DocumentSchema = v.pipe(
  OsvRecordSchema,
  v.transform((advisory): OsvEntry => ({ advisory, aliases: advisory.aliases })),
);

export const osvEntries: IdFeed<OsvEntry> = {
  name: 'osv',
  ttlMs: DAY,
  schema: EntrySchema,
  fetch(client, question) {
    const url = `${OSV_API}/vulns/${encodeURIComponent(question.ids[0])}`;
    return fetchDocument(client, question, { feed: 'osv', url, idsOf: entryIds, ifNotFound }, DocumentSchema);
  },
};

function entryIds({ advisory, aliases }: OsvEntry): string[] {
  return advisory ? [advisory.id, ...aliases] : aliases;
}

function ifNotFound(body: unknown): OsvEntry {
  const message = v.is(v.object({ message: v.string() }), body) ? body.message : '';
  return {
    advisory: null,
    aliases: /aliases were: (.*)/s.exec(message)?.[1]?.match(/[\w:-]+(?:\.[\w:-]+)*/g) ?? [],
  };
}

/** What release 0.1.0 cached of an advisory. It has the fixes, but not the ranges. */
export const ReleasedDetailsSchema = v.object({
  aliases: v.array(v.string()),
  title: v.nullable(v.string()),
  description: v.nullable(v.string()),
  severity: v.nullable(v.string()),
  withdrawn: v.boolean(),
  fixes: v.array(v.object({ ecosystem: v.string(), name: v.string(), versions: v.array(v.string()) })),
});

export function fromReleasedDetails(
  id: string,
  details: v.InferOutput<typeof ReleasedDetailsSchema>,
): OsvEntry {
  const { aliases, title, description, severity, withdrawn, fixes } = details;
  const affected: OsvAdvisory['affected'] = fixes.map(({ ecosystem, name, versions }) => ({
    ecosystem,
    name,
    ranges: [{ type: 'ECOSYSTEM', events: versions.map((version) => ['fixed', version]) }],
    versions: [],
  }));
  return {
    advisory: {
      ...emptyAdvisory(id),
      aliases,
      summary: title,
      details: description,
      severity,
      withdrawn,
      affected,
    },
    aliases,
  };
}
