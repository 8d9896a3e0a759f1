import * as v from 'valibot';
import { type Advisory, AdvisorySchema, toAdvisory } from '../../model/answer';
import { OsvRecordSchema } from '../../model/osvRecord';
import { DAY } from '../../base/time';
import { fetchDocument } from './document';
import type { IdFeed } from './feed';

export const OSV_API = 'https://api.osv.dev/v1';

const DocumentSchema = v.pipe(
  OsvRecordSchema,
  v.transform((record) => toAdvisory(record)),
);

export const osv: IdFeed<Advisory> = {
  name: 'osv',
  ttlMs: 3 * DAY,
  schema: AdvisorySchema,
  isIncomplete: ({ affected }) => affected === undefined,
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
