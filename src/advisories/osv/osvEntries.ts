import * as v from 'valibot';
import { OsvAdvisorySchema } from '../../model/advisory';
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
