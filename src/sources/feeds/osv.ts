import * as v from 'valibot';
import { type Advisory, AdvisorySchema } from '../../core/answer';
import { DAY } from '../../core/time';
import { opening } from '../../core/wording';
import { fetchDocument } from './document';
import type { IdFeed } from './feed';

export const OSV_API = 'https://api.osv.dev/v1';

const ids = v.nullish(v.array(v.string()), []);
const text = v.nullish(v.string());

const DocumentSchema = v.pipe(
  v.object({ id: v.string(), aliases: ids, upstream: ids, summary: text, details: text, withdrawn: text }),
  v.transform((osv): Advisory => ({
    id: osv.id,
    // A distribution's advisory names the CVEs that it fixes as `upstream`.
    aliases: [...new Set([...osv.aliases, ...osv.upstream])],
    summary: osv.summary ?? (osv.details ? opening(osv.details) : null),
    withdrawn: Boolean(osv.withdrawn),
  })),
);

export const osv: IdFeed<Advisory> = {
  name: 'osv',
  ttlMs: 3 * DAY,
  schema: AdvisorySchema,
  fetch(client, question) {
    const url = `${OSV_API}/vulns/${encodeURIComponent(question.ids[0])}`;
    return fetchDocument(
      client,
      question,
      { feed: 'osv', url, idsOf: ({ id, aliases }) => [id, ...aliases] },
      DocumentSchema,
    );
  },
};
